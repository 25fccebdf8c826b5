"""What a learning rule provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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


class Rule[State](ABC):
    """A way to turn past losses into weights.

    A rule holds only its parameters. What it learns lives in a state, which `start` makes and `advance` changes in
    place, so one rule can serve many runs at once.
    """

    name: ClassVar[str]  # as `--learner` takes it
    any_losses: ClassVar[bool] = False  # else they must lie in [0, 1]
    can_sleep: ClassVar[bool] = True  # lets experts sit rounds out
    majority: ClassVar[bool] = False  # follows the heavier side instead of drawing

    @abstractmethod
    def start(self, prior: np.ndarray, seed: int) -> State:
        """The state before the first round. `prior` holds each expert's starting weight, and sums to 1."""

    @abstractmethod
    def advance(self, state: State, block: Block, weights: np.ndarray) -> None:
        """Play a block: for each round write a row of `weights`, and only then learn from its losses.

        The weights may have any scale. A sleeper's is 0.
        """

    def write_next_weights(self, state: State, awake: np.ndarray, weights: np.ndarray) -> None:
        """Write the next round's `weights`, and learn nothing. An empty `awake` means that nobody sleeps."""
        unscored = Block(losses=np.zeros((1, len(weights))), scored=np.zeros(1, bool), awake=awake[np.newaxis])
        self.advance(state, unscored, weights[np.newaxis])

    def count_mistakes(
        self, state: State, votes: np.ndarray, outcomes: np.ndarray, mistakes: np.ndarray
    ) -> np.ndarray | None:
        """A quicker `advance`, if the rule has one, for losses that are mistakes and experts that never sleep.

        It brings each expert's total of `mistakes` up to date, and returns rounds x 2: the weighted mean of each
        round's votes, and the share of the weight that did not abstain.
        A rule without one returns None and changes nothing.
        """
        return None

    def bound(self, state: State, record: Record) -> np.ndarray | float | None:
        """The most that the expected regret against each expert can be, or None without a guarantee."""
        return None


class Learner[State](Rule[State]):
    """Base class for a learner of your own: write `start`, `weights` and `update`.

    `weights` is always asked before `update` sees that round's losses, so it cannot peek. Give an instance as
    `learner` to `backtest`, `combine`, `learn` or `Online`.

    Methods
    -------
    start(prior, seed)
        Return the state: any object that can be changed in place. `prior` holds each expert's starting weight.
    weights(state)
        Return a weight of zero or more for each expert, in any scale.
    update(state, losses)
        Change the state, given each expert's loss from 0 to 1.
    bound(state, record)
        Optional. Return the most that the regret can be, from `record.prior`, `record.losses` and `record.rounds`.

    Examples
    --------
    >>> import numpy as np
    >>> import rwma_backtest as rb
    >>> class FollowTheLeader(rb.Learner):
    ...     def start(self, prior, seed):
    ...         return np.zeros(len(prior))
    ...
    ...     def weights(self, state):
    ...         return state == state.min()
    ...
    ...     def update(self, state, losses):
    ...         state += losses
    >>> rb.learn([[0, 1], [0, 1]], FollowTheLeader()).weights
    array([[0.5, 0.5],
           [1. , 0. ]])
    """

    name = "custom"
    can_sleep = False

    @abstractmethod
    def weights(self, state: State) -> ArrayLike:
        """A weight of zero or more for each expert, in any scale."""

    @abstractmethod
    def update(self, state: State, losses: np.ndarray) -> None:
        """Change `state` in place, given each expert's loss in the round just played."""

    def advance(self, state: State, block: Block, weights: np.ndarray) -> None:
        """Ask for `weights`, check them and `update`, one round at a time."""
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
