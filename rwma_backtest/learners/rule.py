"""What a learning rule provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rwma_backtest.errors import RwmaError


class Block(NamedTuple):
    """Some consecutive rounds."""

    losses: np.ndarray  # rounds x experts
    scored: np.ndarray  # rounds; an unscored one is played, but teaches nothing and stops the clock
    awake: np.ndarray  # rounds x experts; rounds x 0 when nobody can sleep


@dataclass(frozen=True)
class Record:
    """What a bound may depend on."""

    prior: np.ndarray  # the starting weights, summing to 1
    losses: np.ndarray  # each expert's total over its waking rounds
    rounds: int  # scored so far

    @property
    def surprise(self) -> np.ndarray:
        """ln(1/prior): ln n for every expert when all start equal."""
        return -np.log(self.prior)


class Rule(ABC):
    """A way to turn past losses into weights. It holds parameters; what it learns lives in a state."""

    name: ClassVar[str]
    any_losses: ClassVar[bool] = False  # else they must lie in [0, 1]
    can_sleep: ClassVar[bool] = True
    majority: ClassVar[bool] = False  # follows the heavier side instead of drawing

    @abstractmethod
    def start(self, prior: np.ndarray, seed: int) -> Any:
        """The state before the first round."""

    @abstractmethod
    def advance(self, state: Any, block: Block, weights: np.ndarray) -> None:
        """Write each round's weights, in any scale and 0 for sleepers, then learn from its losses."""

    def count_mistakes(
        self, state: Any, votes: np.ndarray, outcomes: np.ndarray, mistakes: np.ndarray
    ) -> np.ndarray | None:
        """A quicker `advance`, if the rule has one, for losses that are mistakes and experts that never sleep.

        It brings each expert's total of `mistakes` up to date, and returns each round's weighted mean vote.
        """
        return None

    def bound(self, state: Any, record: Record) -> np.ndarray | float | None:
        """The most that the expected regret against each expert can be, or None without a guarantee."""
        return None


class Learner(Rule):
    """Base class for a learner of your own: write `start`, `weights` and `update`.

    `weights` is always asked before `update` sees that round's losses, so it cannot peek.
    """

    name = "custom"
    can_sleep = False

    @abstractmethod
    def weights(self, state: Any) -> np.ndarray:
        """A weight of zero or more for each expert, in any scale."""

    @abstractmethod
    def update(self, state: Any, losses: np.ndarray) -> None:
        """Change `state` in place, given each expert's loss in the round just played."""

    def advance(self, state: Any, block: Block, weights: np.ndarray) -> None:
        for row, losses, scored in zip(weights, block.losses, block.scored, strict=True):
            given = np.asarray(self.weights(state), dtype=float)
            if given.shape != row.shape or not (given.min() >= 0 and 0 < given.sum() < np.inf):
                raise RwmaError(
                    f"The learner {type(self).__name__} must give {len(row)} finite weights, "
                    "none negative and not all zero."
                )
            row[:] = given
            if scored:
                self.update(state, losses.copy())
