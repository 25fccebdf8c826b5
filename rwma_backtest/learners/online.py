"""Learning from experts without prices: `combine` for votes, `learn` for losses, `Online` step by step."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rwma_backtest.errors import RwmaError
from rwma_backtest.jit import blocks, kernel
from rwma_backtest.learners.player import Player, starting_weights
from rwma_backtest.learners.registry import make_rule, rule_spec
from rwma_backtest.learners.rounds import Rounds, given_losses, mistakes
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import switch, whole


@dataclass(frozen=True)
class Learned:
    """How a learner did. In sleeping mode an expert's totals cover its waking rounds."""

    losses: np.ndarray  # the learner's expected loss in each round
    expected_loss: float
    expert_losses: np.ndarray
    loss_while_awake: np.ndarray  # the learner's total, over each expert's rounds
    final_weights: np.ndarray  # for the next round, summing to 1
    regret: float  # against the expert where it is largest
    regret_bound: float | None
    regret_bounds: np.ndarray | None  # against each expert
    _replay: tuple[Rule, np.ndarray, int, Rounds]

    @cached_property
    def weights(self) -> np.ndarray:
        """Rounds x experts: the weights that were played. They are computed when first asked for."""
        rule, prior, seed, rounds = self._replay
        player = Player(rule, prior, seed, rounds.awake is not None)
        played = np.empty((len(rounds.scored), len(prior)))
        for t in range(len(played)):
            played[t] = player.weights(None if rounds.awake is None else rounds.awake[t])
            player.play(rounds, t, t + 1)
        return played


@dataclass(frozen=True)
class Combined(Learned):
    p_up: np.ndarray  # each day's chance of saying up, from earlier days alone; NaN if all sleep

    @property
    def expected_mistakes(self) -> float:
        return self.expected_loss


def combine(
    votes: Any,
    outcomes: Any,
    learner: str | Rule = "rwma",
    beta: float | None = None,
    seed: int = 0,
    *,
    sleeping: bool = False,
    prior: Any = None,
    **parameters: Any,
) -> Combined:
    """Combine a days x experts matrix of votes (+1, -1, 0 abstains) against outcomes (+1, -1, 0 flat).

    >>> combine([[1, -1], [1, -1]], [1, 1], beta=0.5).p_up.round(3)
    array([0.5  , 0.667])
    """
    rule = make_rule(learner, beta=beta, **parameters)
    votes, outcomes = _signs("votes", votes, 2), _signs("outcomes", outcomes, 1)
    if len(outcomes) != len(votes):
        raise RwmaError(f"The shapes differ: votes has {len(votes)} rows, outcomes has {len(outcomes)}.")
    rounds = mistakes(votes, outcomes, switch("sleeping", sleeping))
    p_up, facts = _play(rule, starting_weights(prior, votes.shape[1]), seed, rounds)
    return Combined(*facts, p_up=p_up)  # type: ignore[misc]


def learn(
    losses: Any,
    learner: str | Rule = "rwma",
    *,
    awake: Any = None,
    prior: Any = None,
    seed: int = 0,
    **parameters: Any,
) -> Learned:
    """Learn from a rounds x experts matrix of losses. Where `awake` is False an expert sits the round out.

    >>> learn([[0, 1], [0, 1]], beta=0.5).final_weights.round(3)
    array([0.8, 0.2])
    """
    rule = make_rule(learner, **parameters)
    losses = _losses(rule, losses, 2)
    rounds = given_losses(losses, _awake(awake, losses.shape))
    return Learned(*_play(rule, starting_weights(prior, losses.shape[1]), seed, rounds)[1])


class Online:
    """A learner played one round at a time, for losses that depend on its own play.

    >>> learner = Online(2, beta=0.5)
    >>> learner.update([0, 1])
    0.5
    >>> learner.weights().round(3)
    array([0.667, 0.333])
    """

    def __init__(
        self,
        experts: int,
        learner: str | Rule = "rwma",
        *,
        sleeping: bool = False,
        prior: Any = None,
        seed: int = 0,
        **parameters: Any,
    ) -> None:
        weights = starting_weights(prior, whole("experts", experts, least=1, most=10**8))
        self._player = Player(make_rule(learner, **parameters), weights, whole("seed", seed), sleeping)

    def weights(self, awake: Any = None) -> np.ndarray:
        """The weights to play now, summing to 1."""
        return self._player.weights(self._mask(awake))

    def update(self, losses: Any, awake: Any = None) -> float:
        """Learn from each expert's loss in this round. Returns the learner's expected loss in it."""
        losses, mask = _losses(self._player.rule, losses, 1), self._mask(awake)
        if losses.shape != self._player.prior.shape:
            raise RwmaError(f"The shapes differ: {len(losses)} losses for {len(self._player.prior)} experts.")
        _, expected = self._player.play(given_losses(losses[None], None if mask is None else mask[None]))
        return float(expected[0])

    @property
    def regret(self) -> float:
        return self._player.regret()[0]

    @property
    def regret_bound(self) -> float | None:
        return self._player.regret()[1]

    def _mask(self, awake: Any) -> np.ndarray | None:
        shape = self._player.prior.shape
        if self._player.sleeping:
            return np.ones(shape, bool) if awake is None else _awake(awake, shape)
        if awake is not None:
            raise RwmaError("awake needs a learner that was made with sleeping=True.")
        return None


def _play(rule: Rule, prior: np.ndarray, seed: int, rounds: Rounds) -> tuple[np.ndarray, tuple[Any, ...]]:
    """Each round's p_up, and the fields of `Learned`."""
    player = Player(rule, prior, whole("seed", seed), rounds.awake is not None)
    p_up, losses = player.play(rounds)
    totals = player.total_loss, player.expert_losses, player.loss_while_awake
    return p_up, (
        losses,
        *totals,
        player.weights(),
        *player.regret(),
        player.bounds(),
        (rule, prior, seed, rounds),
    )


def _numbers(name: str, values: Any, dimensions: int) -> np.ndarray:
    shape = "a rounds x experts matrix with at least one expert" if dimensions == 2 else "one row"
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biuf":
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise RwmaError(f"{name} must be {shape}, all numbers: {error}") from error
    if array.ndim != dimensions or 0 in array.shape[1:]:
        raise RwmaError(f"{name} must be {shape}, but its shape is {array.shape}.")
    return array


def _signs(name: str, values: Any, dimensions: int) -> np.ndarray:
    array = _numbers(name, values, dimensions)
    if array.dtype.kind == "b":
        raise RwmaError(f"{name} must be -1, 0 or 1, not booleans. Use np.where({name}, 1, -1).")
    signs = np.empty(array.shape, np.int8)
    native = array.dtype.isnative and array.dtype != np.float16
    for rows in blocks(len(array), 256):  # a column-major matrix is reordered a piece at a time
        piece = np.ascontiguousarray(array[rows], array.dtype if native else float)
        if not _copy_signs(piece.reshape(-1), signs[rows].reshape(-1)):
            raise _bad_cell(f"{name} must be -1, 0 or 1", array, ~np.isin(array, (-1, 0, 1)))
    return signs


@kernel
def _copy_signs(values: np.ndarray, signs: np.ndarray) -> bool:
    valid = True
    for i in range(len(values)):
        up, down = values[i] == 1, values[i] == -1
        signs[i] = np.int8(up) - np.int8(down)
        valid &= up | down | (values[i] == 0)
    return valid


def _losses(rule: Rule, values: Any, dimensions: int) -> np.ndarray:
    losses = _numbers("losses", values, dimensions).astype(float)
    least, most = losses.min(initial=0), losses.max(initial=0)
    if not -1e100 < least <= most < 1e100:
        raise _bad_cell("losses must be finite, not NaN", losses, ~(np.abs(losses) < 1e100))
    if not rule.any_losses and (least < 0 or most > 1):
        demand = f"losses must lie in [0, 1] for {rule_spec(rule)} (adahedge takes any)"
        raise _bad_cell(demand, losses, (losses < 0) | (losses > 1))
    return losses


def _awake(awake: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    if awake is None:
        return None
    mask = _numbers("awake", awake, len(shape)) != 0
    if mask.shape != shape:
        raise RwmaError(f"The shapes differ: awake is {mask.shape}, the losses are {shape}.")
    return np.ascontiguousarray(mask)


def _bad_cell(demand: str, array: np.ndarray, bad: np.ndarray) -> RwmaError:
    place = np.unravel_index(bad.argmax(), bad.shape)
    return RwmaError(f"{demand}, but the value at {[int(index) for index in place]} is {array[place]}.")
