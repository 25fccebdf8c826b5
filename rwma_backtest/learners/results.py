"""What `learn` and `combine` return, and the game that it comes from."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rwma_backtest.learners.player import Player
from rwma_backtest.learners.rounds import Rounds
from rwma_backtest.learners.rule import Rule


@dataclass(frozen=True)
class Learned:
    """How a learner did. Where experts sleep, each one's totals cover only its waking rounds.

    Attributes
    ----------
    losses : ndarray, rounds
        The learner's expected loss in each round.
    expected_loss : float
        Their sum.
    expert_losses : ndarray, experts
        Each expert's total loss.
    loss_while_awake : ndarray, experts
        The learner's total over each expert's waking rounds. Without sleepers, all are `expected_loss`.
    weights : ndarray, rounds x experts
        The weights that were played, each round's from earlier rounds alone.
    final_weights : ndarray, experts
        The weights for the next round, summing to 1.
    regret : float
        The learner's total less an expert's, for the expert where that is largest.
    regret_bound : float or None
        The most that `regret` could have been. None for a learner without a guarantee.
    regret_bounds : ndarray or None
        The bound on the regret against each expert.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> run = rb.learn([[0, 1], [0, 1]], beta=0.5)
    >>> run.weights.round(3)
    array([[0.5  , 0.5  ],
           [0.667, 0.333]])
    >>> run.losses.round(3)
    array([0.5  , 0.333])
    >>> run.expert_losses
    array([0., 2.])
    >>> round(run.regret, 3), round(run.regret_bound, 3)
    (0.833, 1.173)
    """

    losses: np.ndarray
    expected_loss: float
    expert_losses: np.ndarray
    loss_while_awake: np.ndarray
    final_weights: np.ndarray
    regret: float
    regret_bound: float | None
    regret_bounds: np.ndarray | None
    _game: Game = field(repr=False)

    @cached_property
    def weights(self) -> np.ndarray:
        """Rounds x experts: the weights that were played. They are computed when first asked for."""
        return self._game.every_weight()


@dataclass(frozen=True)
class Combined(Learned):
    """How a learner did on votes: all that `Learned` holds, with mistakes as the losses.

    Attributes
    ----------
    p_up : ndarray, days
        Each day's chance of saying up, with weights from earlier days alone. NaN where all experts sleep.
    expected_mistakes : float
        The learner's mistakes, on average over its draws.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> run = rb.combine([[1, -1], [1, -1]], [1, 1], beta=0.5)
    >>> run.p_up.round(3)
    array([0.5  , 0.667])
    >>> round(run.expected_mistakes, 3)
    0.833
    """

    p_up: np.ndarray

    @property
    def expected_mistakes(self) -> float:
        """`expected_loss`, by the name that suits votes."""
        return self.expected_loss


@dataclass(frozen=True)
class Game:
    """All that decides a run, so that it can be played again."""

    rule: Rule
    prior: np.ndarray
    seed: int
    rounds: Rounds

    def play(self) -> tuple[Learned, np.ndarray]:
        """How the learner did, and each round's p_up."""
        player = self._new_player()
        played = player.play(self.rounds)
        final_weights = player.weights()
        regret = player.regret()
        learned = Learned(
            losses=played.losses,
            expected_loss=player.total_loss,
            expert_losses=player.expert_losses,
            loss_while_awake=player.loss_while_awake,
            final_weights=final_weights,
            regret=regret.amount,
            regret_bound=regret.bound,
            regret_bounds=player.bounds(),
            _game=self,
        )
        return learned, played.p_up

    def every_weight(self) -> np.ndarray:
        """Rounds x experts. `play` does not keep these, since a large pool's would fill the memory."""
        player, awake = self._new_player(), self.rounds.awake
        weights = np.empty((len(self.rounds.scored), len(self.prior)))
        for t in range(len(weights)):
            weights[t] = player.weights(None if awake is None else awake[t])
            player.play(self.rounds, t, t + 1)
        return weights

    def _new_player(self) -> Player:
        return Player(self.rule, self.prior, self.seed, sleeping=self.rounds.awake is not None)
