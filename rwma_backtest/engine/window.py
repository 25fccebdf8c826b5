"""The window: the days of a backtest, with the market and every expert's votes on them.

There are two kinds. In a joint window the market, the outcomes and every account have one more axis, for the symbols.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.market.other_series import OtherSeries
from rwma_backtest.notices import Notice
from rwma_backtest.settings import Settings
from rwma_backtest.trading.books import Books, Flows, Tally
from rwma_backtest.trading.fills import Market, by_symbol, in_any_symbol
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.metrics import Hits, Money, count_hits, measure_money
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.targets import Targets

Table = np.ndarray | Targets  # days x accounts of votes in one symbol, or of rows of targets in several


@dataclass(frozen=True, kw_only=True)
class Window(ABC):
    """What every learner plays on, and is measured against."""

    name: str  # of the symbol, or of the portfolio
    symbols: tuple[str, ...]
    sources: tuple[str | None, ...]  # as the user typed them; None for what no command could name
    dividends_known: bool  # all prices came with an adjusted close
    series: OtherSeries
    market: Market  # the window's days alone
    terms: Terms
    experts: Experts
    votes: Table  # days x experts
    full: int  # the vote that means the whole equity: 100 if one symbol's votes are in percent, and else 1
    lags: Mapping[str, int]  # the least at which strategies read each of the other series
    notices: list[Notice]
    plugins: list[str]  # the strategies in the pool that are not built in
    inputs: list[Path]  # the files behind it, which no output may replace
    longer: Self | None = None  # the same from an earlier day, if learning begins before the accounts do

    @property
    @abstractmethod
    def data_hash(self) -> str:
        """Of all the prices up to the end, the warm-up included."""

    @property
    @abstractmethod
    def holding_targets(self) -> np.ndarray:
        """Those of buy-and-hold after each close, as shares of equity."""

    @abstractmethod
    def equal_vote(self) -> np.ndarray:
        """The calls of following the majority of the experts."""

    @abstractmethod
    def as_table(self, calls: np.ndarray) -> Table:
        """One account's calls, which are in the units of the votes, as a table with one column."""

    @abstractmethod
    def votes_of(self, column: int) -> np.ndarray:
        """One expert's, as calls."""

    @abstractmethod
    def targets_on(self, row: int) -> np.ndarray:
        """Experts x symbols of shares of equity, after one day's close."""

    @abstractmethod
    def expert_curves(self) -> Iterator[np.ndarray]:
        """Days x experts of equity, a block of experts at a time."""

    @abstractmethod
    def _without_last_bars(self, count: int) -> Self:
        """With prices that end so many days sooner."""

    def __len__(self) -> int:
        return len(self.votes)

    @property
    def failed(self) -> dict[str, str]:
        """The reason for each symbol that could not be run. Its share stays in cash."""
        return {}

    @property
    def dates(self) -> np.ndarray:
        return self.market.dates

    @property
    def learning(self) -> Self:
        """The days on which a learner learns."""
        return self.longer or self

    @property
    def lead_in(self) -> int:
        """How many of those lie before this window."""
        return len(self.learning) - len(self)

    def since(self, row: int) -> Self:
        """The days from `row` on. Every account starts afresh there, but a learner keeps what it has learned."""
        if row == 0:
            return self
        return replace(self, market=self.market[row:], votes=self.votes[row:], longer=self.learning)

    def until(self, row: int) -> Self:
        """The days up to and including `row`."""
        return replace(
            self._without_last_bars(len(self) - 1 - row),
            market=self.market[: row + 1],
            votes=self.votes[: row + 1],
            longer=self.longer and self.longer.until(self.lead_in + row),
        )

    @cached_property
    def outcomes(self) -> np.ndarray:
        """The sign of the move after each day's close; 0 where it is flat or not yet known."""
        return self.market.outcomes

    @cached_property
    def scored(self) -> np.ndarray:
        """The days after whose close anything moved."""
        return in_any_symbol(self.outcomes)

    @property
    def scored_days(self) -> int:
        return int(np.count_nonzero(self.scored))

    def leads(self, targets: np.ndarray) -> np.ndarray:
        """One account's hits less its misses on each day, from -1 to 1. Each target counts by its share of equity."""
        return np.einsum("ds,ds->d", by_symbol(targets), by_symbol(self.outcomes), dtype=float)

    @cached_property
    def expert_hits(self) -> Hits:
        return count_hits(self.votes, self.outcomes, self.full)

    @cached_property
    def expert_books(self) -> Books:
        return keep_books(self.votes, self.market, self.terms, self.full)

    def books_with_flows(self, shares: np.ndarray) -> Books:
        """The experts' books with the flows of their `shares`. The pass gives `expert_books` too, if need be."""
        is_known = "expert_books" in vars(self)
        books = keep_books(self.votes, self.market, self.terms, self.full, shares=shares, with_risk=not is_known)
        if not is_known:
            vars(self)["expert_books"] = books._replace(flows=Flows(*np.empty((len(Flows._fields), 0))))
        return books

    @cached_property
    def expert_money(self) -> Money:
        return self.measure(self.expert_books.tally)

    def measure(self, tally: Tally) -> Money:
        return measure_money(tally, self.dates, self.market.interest)

    def exposure(self, tally: Tally) -> np.ndarray:
        """The share of the closes after the first at which each account held a position."""
        return tally.days_invested / (len(self) - 1)

    def holding_table(self) -> Table:
        """The calls of buy-and-hold, as a table with one column."""
        return self.as_table(self.full * self.holding_targets)

    @cached_property
    def holding_equity(self) -> np.ndarray:
        """That of buy-and-hold, at each close."""
        targets = self.holding_table()
        return keep_books(targets, self.market, self.terms, self.full, curves=True, with_risk=False).curves[:, 0]

    @property
    def best_by_hit_rate(self) -> int:
        return int(self.expert_hits.mistakes.argmin())

    @property
    def best_by_return(self) -> int:
        return int(self.expert_money.total_return.argmax())

    @cached_property
    def halves(self) -> tuple[Self, Self]:
        """The first and the second half. The second starts from the close on which the first ends."""
        middle = len(self) // 2
        return self.until(middle), self.since(middle)


def first_bars(dates: np.ndarray, ready: np.ndarray, settings: Settings) -> tuple[int, int]:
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


def late_experts(experts: Experts, ready: np.ndarray, first: int) -> list[str]:
    late = [experts.names[column] for column in np.flatnonzero(ready > first)]
    if not late:
        return []
    return [
        f"Too little history before the start for {counted(len(late), 'expert')}, "
        f"abstaining until ready: {some(late, 8)}."
    ]
