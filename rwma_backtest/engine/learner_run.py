"""What a learner's way through a window offers. Rules and the wealth mixture are the two kinds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rwma_backtest.engine.window import Window
from rwma_backtest.trading.accounts import Account
from rwma_backtest.trading.draws import draw_calls, uniforms
from rwma_backtest.trading.money import Terms

BAND_SEEDS = 300


@dataclass(frozen=True)
class Snapshot:
    """A learner after one day's close."""

    weights: np.ndarray  # of the experts, summing to 1
    regret: float
    bound: float | None  # None where no guarantee holds
    shortfall: float | None = None  # the wealth mixture's, for starting cash of 1
    by_expert: dict[str, np.ndarray] = field(default_factory=dict)  # more columns for the table of experts


@dataclass(frozen=True)
class LearnerRun(ABC):
    """All that a learner has decided, before any seed is chosen."""

    window: Window
    name: str  # its spec
    draw: str
    regret_unit: str
    p_up: np.ndarray  # for each day
    last: Snapshot  # after the last close

    @abstractmethod
    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        """The learner on each of some rising rows. It is computed again, since all days' weights would not fit."""

    @abstractmethod
    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        """The learner's account on some terms. If `late`, every trade waits one bar more."""

    @abstractmethod
    def equity_over_seeds(self, terms: Terms, every_day: bool = False) -> np.ndarray:
        """The final equity for each of the seeds 0 to 299, or days x seeds. One seed, if nothing is drawn."""

    def calls(self, seeds: Sequence[int]) -> np.ndarray:
        """Days x seeds: +1 BUY, -1 SELL, 0 CASH."""
        chances = uniforms(np.array(seeds), self.window.dates)
        return draw_calls(self.p_up, self.window.nobody_votes, chances, self.draw)


def delayed(targets: np.ndarray) -> np.ndarray:
    """Each day's targets a day later."""
    return np.concatenate([np.zeros_like(targets[:1]), targets[:-1]])
