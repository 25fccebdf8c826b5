"""The window: the days of a backtest, with the market and every expert's votes on them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.lookahead import check_pool
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.experts.voting import collect_votes
from rwma_backtest.jit import blocks
from rwma_backtest.market.other_series import OtherSeries, refuse_late_rates
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, follow_targets
from rwma_backtest.trading.fills import Market, fill_warnings, make_market
from rwma_backtest.trading.ledger import Books, Tally, keep_books
from rwma_backtest.trading.metrics import Hits, Money, count_hits, measure_money
from rwma_backtest.trading.money import Terms

CURVE_CELLS = 5_000_000  # of equity curves in memory at once


@dataclass(frozen=True)
class Window:
    """What every learner plays on, and is measured against."""

    prices: Prices  # up to the end, the warm-up included
    series: OtherSeries
    market: Market  # the window's days alone
    terms: Terms
    experts: Experts
    votes: np.ndarray  # days x experts
    full: int  # the vote that means the whole equity: 100 if any strategy is sized, and else 1
    lags: Mapping[str, int]  # the least at which strategies read each of the other series
    notices: list[Notice]
    plugins: list[str]  # the strategies in the pool that are not built in
    inputs: list[Path]  # the files behind it, which no output may replace
    longer: "Window | None" = None  # the same from an earlier day, if learning begins before the accounts do

    def __len__(self) -> int:
        return len(self.votes)

    @property
    def dates(self) -> np.ndarray:
        return self.market.dates

    @property
    def learning(self) -> "Window":
        """The days on which a learner learns."""
        return self.longer or self

    @property
    def lead_in(self) -> int:
        """How many of those lie before this window."""
        return len(self.learning) - len(self)

    def since(self, row: int) -> "Window":
        """The days from `row` on. Every account starts afresh there, but a learner keeps what it has learned."""
        if row == 0:
            return self
        return replace(self, market=self.market[row:], votes=self.votes[row:], longer=self.learning)

    def until(self, row: int) -> "Window":
        """The days up to and including `row`."""
        return replace(
            self,
            prices=self.prices[: len(self.prices) - len(self) + row + 1],
            market=self.market[: row + 1],
            votes=self.votes[: row + 1],
            longer=self.longer and self.longer.until(self.lead_in + row),
        )

    @cached_property
    def outcomes(self) -> np.ndarray:
        """The sign of the move after each day's close; 0 where it is flat or not yet known."""
        return self.market.outcomes

    @property
    def scored_days(self) -> int:
        return int(np.count_nonzero(self.outcomes))

    @cached_property
    def expert_hits(self) -> Hits:
        return count_hits(self.votes, self.outcomes, self.full)

    @cached_property
    def expert_books(self) -> Books:
        return keep_books(self.votes, self.market, self.terms, self.full)

    @cached_property
    def expert_money(self) -> Money:
        return self.measure(self.expert_books.tally)

    def measure(self, tally: Tally) -> Money:
        return measure_money(tally, self.dates, self.market.interest)

    def exposure(self, tally: Tally) -> np.ndarray:
        """The share of the closes after the first at which each account held a position."""
        return tally.days_invested / (len(self) - 1)

    @cached_property
    def holding(self) -> Account:
        """Buy-and-hold."""
        return follow_targets(np.ones(len(self)), self.market, self.terms)

    @property
    def best_by_hit_rate(self) -> int:
        return int(self.expert_hits.mistakes.argmin())

    @property
    def best_by_return(self) -> int:
        return int(self.expert_money.total_return.argmax())

    @cached_property
    def halves(self) -> tuple["Window", "Window"]:
        """The first and the second half. The second starts from the close on which the first ends."""
        middle = len(self) // 2
        return self.until(middle), self.since(middle)

    def expert_curves(self) -> Iterator[np.ndarray]:
        """Days x experts of equity, a block of experts at a time."""
        for columns in blocks(len(self.experts), max(CURVE_CELLS // len(self), 16)):
            yield keep_books(
                self.votes[:, columns], self.market, self.terms, self.full, curves=True, with_risk=False
            ).curves


def make_window(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> Window:
    """Screen the prices, let the experts vote, check them for look-ahead on `cuts` cuts, and choose the start."""
    screened = screen(prices.until(settings.end))
    prices, series = screened.prices, pool.series
    bars = Bars(prices, series.others)
    votes = collect_votes(pool.experts, bars, pool.optional)
    check_pool(votes, prices, cuts, series.others)
    if prices.close[-1] == 0:
        votes.table[-1] = 0  # after a bankruptcy there is nothing left to call

    first, start = _first_bars(prices.dates, votes.ready, settings)
    screened.refuse_doubts(first)
    refuse_late_rates(series.rates, prices.dates[first].item(), "--learn-from" if settings.learn_from else "--start")
    market = make_market(screened, settings.fill, series.rates)
    pool_warnings = [*pool.warnings, *votes.warnings, *_late_experts(votes.experts, votes.ready, first)]
    window = Window(
        prices=prices,
        series=series,
        market=market[first:],
        terms=Terms.of(settings),
        experts=votes.experts,
        votes=votes.table[first:],
        full=votes.full,
        lags=bars.used_others,
        notices=[
            *screened.notices(first),
            *notices_of(Kind.SOURCE, series.warnings(prices.dates[-1].item())),
            *notices_of(Kind.FILLS, fill_warnings(market[start:], settings.fill)),
            *notices_of(Kind.POOL, pool_warnings),
        ],
        plugins=[each.name for each in votes.strategies if not each.built_in or each in pool.signals],
        inputs=[prices.origin.path, *pool.inputs] if prices.origin.path else pool.inputs,
    )
    return window.since(start - first)


def _first_bars(dates: np.ndarray, ready: np.ndarray, settings: Settings) -> tuple[int, int]:
    """The rows on which the learning and the accounts begin.

    By default both begin when all experts are ready. One that needs over half of the history is not waited for.
    """
    start = int(ready[2 * ready <= len(dates)].max(initial=0))
    if settings.start:
        start = int(np.searchsorted(dates, np.datetime64(settings.start)))
    first = start
    if settings.learn_from:
        first = int(np.searchsorted(dates, np.datetime64(settings.learn_from)))
        start = max(start, first)
    if len(dates) - start < 2:
        asked = settings.start or settings.learn_from or dates[min(start, len(dates) - 1)]
        raise DataError(
            f"The window is empty: it needs two bars from {asked} on, and the prices run from {dates[0]} to "
            f"{dates[-1]}. Choose an earlier --start or a longer history."
        )
    return first, start


def _late_experts(experts: Experts, ready: np.ndarray, first: int) -> list[str]:
    late = [experts.names[column] for column in np.flatnonzero(ready > first)]
    if not late:
        return []
    return [
        f"Too little history before the start for {counted(len(late), 'expert')}, "
        f"abstaining until ready: {some(late, 8)}."
    ]
