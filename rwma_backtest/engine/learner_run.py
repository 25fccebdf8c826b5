"""What a learner's way through a window offers. Rules and the wealth mixture are the two kinds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rwma_backtest.engine.window import Table, Window
from rwma_backtest.learners.player import TIE
from rwma_backtest.trading.accounts import Account
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.targets import Targets

BAND_SEEDS = 300
FEWER_SEEDS = 100
MANY_SYMBOLS = 30  # a portfolio of more gets fewer seeds, each of which costs a run of them all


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
    """All that a learner has decided, before any seed is chosen. Arrays and rows are those of `window`."""

    window: Window
    terms: Terms  # of its own account
    name: str  # its spec
    draw: str  # lazy, independent, fractional or none
    regret_unit: str
    p_up: np.ndarray  # the weight of the experts that say up. In a joint run, the mean share that they hold long
    p_down: np.ndarray
    expected_call: np.ndarray  # the mean over all seeds, from -1 to 1; for a fractional draw, the mean target
    last: Snapshot  # after the last close

    @abstractmethod
    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        """The learner on each of some rising rows. It is computed again, since all days' weights would not fit."""

    @abstractmethod
    def calls(self, seed: int) -> np.ndarray:
        """What is scored on each day, in the units of the votes. Its sign is the action: BUY, CASH or SELL."""

    @abstractmethod
    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        """The learner's account on some terms. If `late`, every trade waits one bar more."""

    def final_equity(self, seed: int, terms: Terms, late: bool = False) -> float:
        """The end of `trade`."""
        return float(self.trade(seed, terms, late).equity[-1])

    def followed(self, seed: int) -> np.ndarray | None:
        """The expert that it follows on each day, if it draws one whole. -1 where all sleep."""
        return None

    def equity_over_seeds(self, terms: Terms, every_day: bool = False, seeds: int | None = None) -> np.ndarray:
        """The final equity for each of the first `seeds`, or days x seeds. One seed, if nothing is drawn."""
        curves = self.trade(0, terms).equity[:, np.newaxis]
        return curves if every_day else curves[-1]

    def random_points(self, seed: int) -> np.ndarray | None:
        """Where each day's draw fell on the line from 0 to 1, if there is a draw."""
        return None

    def _side_of_the_mean(self) -> np.ndarray:
        """The calls of a learner that draws nothing. Rounding must not break a tie."""
        if self.window.market.is_joint:  # a portfolio has no one side, so it is scored on what it holds
            return self.expected_call
        sides = np.where(np.abs(self.expected_call) <= TIE, 0, np.sign(self.expected_call))
        return (sides * self.window.full).astype(np.int8)


def band_seeds(symbols: int) -> int:
    """How many seeds the band of a run has."""
    return BAND_SEEDS if symbols <= MANY_SYMBOLS else FEWER_SEEDS


def delayed(targets: Table) -> Table:
    """Each day's targets a day later."""
    if isinstance(targets, Targets):
        return targets.a_day_late()
    return np.concatenate([np.zeros_like(targets[:1]), targets[:-1]])
