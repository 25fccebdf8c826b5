"""The window of several symbols in one account."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rwma_backtest.engine import joint_losses
from rwma_backtest.engine.window import Window
from rwma_backtest.market.universe import UniversePrices
from rwma_backtest.trading.draws import majority_targets
from rwma_backtest.trading.targets import Targets


@dataclass(frozen=True, kw_only=True)
class JointWindow(Window):
    universe: UniversePrices  # up to the end, the warm-up included
    prices_hash: str
    shares: np.ndarray  # on those dates x symbols: each one's share of the equity, if all are held
    votes: Targets

    @property
    def failed(self) -> dict[str, str]:
        return dict(self.universe.failed)

    @property
    def data_hash(self) -> str:
        return self.series.digest(self.prices_hash, self.dates[-1])

    @property
    def holding_targets(self) -> np.ndarray:
        return self.shares[-len(self) :]

    def equal_vote(self) -> np.ndarray:
        return majority_targets(*self.votes.weighted(np.full(self.votes.shape, 1 / len(self.experts))))

    def as_table(self, calls: np.ndarray) -> Targets:
        return Targets.of(calls)

    def votes_of(self, column: int) -> np.ndarray:
        return self.votes.of_account(column)

    def targets_on(self, row: int) -> np.ndarray:
        return self.votes.on_day(row)

    def expert_curves(self) -> Iterator[np.ndarray]:
        yield self.expert_books.curves

    def _without_last_bars(self, count: int) -> Self:
        kept = slice(len(self.universe) - count)
        return replace(self, universe=self.universe[kept], shares=self.shares[kept])

    # Each of these is days x experts. They are kept, since a comparison lets every learner learn from them.

    @cached_property
    def expert_leads(self) -> np.ndarray:
        """Hits less misses, from -1 to 1."""
        return self.votes.times(self.outcomes)

    @cached_property
    def awake(self) -> np.ndarray:
        """Whether it holds anything."""
        return self.votes.times(np.ones_like(self.outcomes), by_size=True) > 0

    @cached_property
    def expert_charges(self) -> np.ndarray:
        """What its change of targets costs, in mistakes."""
        return joint_losses.charges(self.votes, self.universe, self.terms)

    @cached_property
    def expert_gains(self) -> np.ndarray:
        """The next day's return of its targets, after costs."""
        return joint_losses.gains(self.votes, self.market, self.terms)
