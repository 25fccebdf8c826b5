"""The window: the days of a backtest, with the market and every expert's votes on them."""

from collections.abc import Iterator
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
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import Market, fill_warnings, make_market
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.metrics import Hits, Money, count_hits, measure_money
from rwma_backtest.trading.money import Terms

CURVE_CELLS = 5_000_000  # of equity curves in memory at once


@dataclass(frozen=True)
class Window:
    """What every learner plays on, and is measured against."""

    prices: Prices  # up to the end, the warm-up included
    market: Market  # the window's days alone
    terms: Terms
    experts: Experts
    votes: np.ndarray  # days x experts
    notices: list[Notice]
    plugins: list[str]  # the strategies in the pool that are not built in
    inputs: list[Path]  # the files behind it, which no output may replace

    def __len__(self) -> int:
        return len(self.votes)

    def __getitem__(self, rows: slice) -> "Window":
        """A part of the window, in which every account starts afresh."""
        return replace(self, market=self.market[rows], votes=self.votes[rows])

    @property
    def dates(self) -> np.ndarray:
        return self.market.dates

    @cached_property
    def outcomes(self) -> np.ndarray:
        """The sign of the move after each day's close; 0 where it is flat or not yet known."""
        return self.market.outcomes

    @property
    def scored_days(self) -> int:
        return int(np.count_nonzero(self.outcomes))

    @cached_property
    def nobody_votes(self) -> np.ndarray:
        """True on the days when every expert abstains."""
        quiet: np.ndarray = np.logical_not(self.votes[:, :16].any(axis=1))  # the first few experts settle most days
        quiet[quiet] = ~self.votes[quiet].any(axis=1)
        return quiet

    @cached_property
    def expert_hits(self) -> Hits:
        return count_hits(self.votes, self.outcomes)

    @cached_property
    def expert_money(self) -> Money:
        return measure_money(keep_books(self.votes, self.market, self.terms).tally, self.dates)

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
        return self[: middle + 1], self[middle:]

    def expert_curves(self) -> Iterator[np.ndarray]:
        """Days x experts of equity, a block of experts at a time."""
        for columns in blocks(len(self.experts), max(CURVE_CELLS // len(self), 16)):
            yield keep_books(self.votes[:, columns], self.market, self.terms, curves=True).curves


def make_window(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> Window:
    """Screen the prices, let the experts vote, check them for look-ahead on `cuts` cuts, and choose the start."""
    screened = screen(prices.until(settings.end))
    prices = screened.prices
    votes = collect_votes(pool.experts, Bars(prices), pool.optional)
    check_pool(votes, prices, cuts)
    if prices.close[-1] == 0:
        votes.table[-1] = 0  # after a bankruptcy there is nothing left to call

    first = _first_bar(prices.dates, votes.ready, settings)
    screened.refuse_doubts(first)
    market = make_market(screened, settings.fill)[first:]
    pool_warnings = [*pool.warnings, *votes.warnings, *_late_experts(votes.experts, votes.ready, first)]
    return Window(
        prices=prices,
        market=market,
        terms=Terms.of(settings),
        experts=votes.experts,
        votes=votes.table[first:],
        notices=[
            *screened.notices(first),
            *notices_of(Kind.FILLS, fill_warnings(market, settings.fill)),
            *notices_of(Kind.POOL, pool_warnings),
        ],
        plugins=[each.name for each in votes.strategies if not each.built_in or each in pool.signals],
        inputs=[prices.origin.path, *pool.inputs] if prices.origin.path else pool.inputs,
    )


def _first_bar(dates: np.ndarray, ready: np.ndarray, settings: Settings) -> int:
    """The row that was asked for, or else the first on which all experts are ready.

    An expert that needs more than half of the history is not waited for.
    """
    if settings.start is None:
        first = int(ready[2 * ready <= len(dates)].max(initial=0))
    else:
        first = int(np.searchsorted(dates, np.datetime64(settings.start)))
    if len(dates) - first < 2:
        raise DataError(
            f"The window is empty: it needs two bars from {settings.start or dates[min(first, len(dates) - 1)]} on, "
            f"and the prices run from {dates[0]} to {dates[-1]}. Choose an earlier --start or a longer history."
        )
    return first


def _late_experts(experts: Experts, ready: np.ndarray, first: int) -> list[str]:
    late = [experts.names[column] for column in np.flatnonzero(ready > first)]
    if not late:
        return []
    return [
        f"Too little history before the start for {counted(len(late), 'expert')}, "
        f"abstaining until ready: {some(late, 8)}."
    ]
