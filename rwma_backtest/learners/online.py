"""Learning from experts without prices: `combine` for votes, `learn` for losses, `Online` step by step."""

import numpy as np
from numpy.typing import ArrayLike

from rwma_backtest.errors import RwmaError
from rwma_backtest.learners.inputs import as_awake, as_losses, as_signs
from rwma_backtest.learners.player import Player, starting_weights
from rwma_backtest.learners.registry import make_rule
from rwma_backtest.learners.results import Combined, Game, Learned
from rwma_backtest.learners.rounds import given_losses, mistakes
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import switch, whole


def combine(
    votes: ArrayLike,
    outcomes: ArrayLike,
    learner: str | Rule = "rwma",
    beta: float | None = None,
    seed: int = 0,
    *,
    alpha: float | None = None,
    sleeping: bool = False,
    prior: ArrayLike | None = None,
) -> Combined:
    """Combine experts' votes day by day, trusting each by its mistakes so far.

    A wrong vote is one mistake, and an abstention half of one. A flat day is not scored.

    Parameters
    ----------
    votes : array_like, days x experts
        +1 for up, -1 for down and 0 to abstain.
    outcomes : array_like, days
        What followed each day's votes: +1 up, -1 down or 0 flat.
    learner : str or Learner, default "rwma"
        "rwma", "wma", "adahedge", "fixed_share", "mlpoly", "exp3", or a learner of your own.
    beta : float, optional
        What a mistake multiplies a weight by, between 0 and 1. For "rwma", "wma" and "fixed_share".
    seed : int, default 0
        For a learner that draws, which of the built-in ones only "exp3" does.
    alpha : float, optional
        The share of all weight that "fixed_share" hands back each day, between 0 and 1.
    sleeping : bool, default False
        Let an expert that abstains sit the day out, at no cost.
    prior : array_like, optional
        A starting weight above zero for each expert, in any scale. By default all are equal.

    Returns
    -------
    Combined
        Each day's `p_up`, the `expected_mistakes`, and all that `learn` gives.

    Examples
    --------
    The second expert is wrong on the first day, which halves its weight.

    >>> run = combine([[1, -1], [1, -1]], [1, 1], beta=0.5)
    >>> run.p_up.round(3)
    array([0.5  , 0.667])
    """
    rule = make_rule(learner, beta=beta, alpha=alpha)
    votes = as_signs("votes", votes, dimensions=2)
    outcomes = as_signs("outcomes", outcomes, dimensions=1)
    if len(outcomes) != len(votes):
        raise RwmaError(f"The shapes differ: votes has {len(votes)} rows, outcomes has {len(outcomes)}.")
    rounds = mistakes(votes, outcomes, switch("sleeping", sleeping))
    game = Game(rule, starting_weights(prior, votes.shape[1]), whole("seed", seed), rounds)
    learned, p_up = game.play()
    return Combined(**vars(learned), p_up=p_up)


def learn(
    losses: ArrayLike,
    learner: str | Rule = "rwma",
    *,
    beta: float | None = None,
    alpha: float | None = None,
    awake: ArrayLike | None = None,
    prior: ArrayLike | None = None,
    seed: int = 0,
) -> Learned:
    """Weigh experts round by round, from their losses in the rounds before.

    Parameters
    ----------
    losses : array_like, rounds x experts
        From 0 to 1, where less is better. "adahedge" takes losses of any size.
    learner : str or Learner, default "rwma"
        "rwma", "adahedge", "fixed_share", "mlpoly", "exp3", or a learner of your own.
    beta : float, optional
        What a loss of 1 multiplies a weight by, between 0 and 1. For "rwma" and "fixed_share".
    alpha : float, optional
        The share of all weight that "fixed_share" hands back each round, between 0 and 1.
    awake : array_like, rounds x experts, optional
        False where an expert sits the round out.
    prior : array_like, optional
        A starting weight above zero for each expert, in any scale. By default all are equal.
    seed : int, default 0
        For a learner that draws, which of the built-in ones only "exp3" does.

    Returns
    -------
    Learned
        The weights, the learner's expected loss, and its regret with the bound on it.

    Examples
    --------
    Two losses leave the second expert a quarter of the first one's weight.

    >>> learn([[0, 1], [0, 1]], beta=0.5).final_weights.round(3)
    array([0.8, 0.2])
    """
    rule = make_rule(learner, beta=beta, alpha=alpha)
    losses = as_losses(rule, losses, dimensions=2)
    rounds = given_losses(losses, as_awake(awake, losses.shape))
    game = Game(rule, starting_weights(prior, losses.shape[1]), whole("seed", seed), rounds)
    learned, _ = game.play()
    return learned


class Online:
    """A learner played one round at a time, for losses that depend on its own play.

    Parameters
    ----------
    experts : int
        How many there are.
    learner : str or Learner, default "rwma"
        "rwma", "adahedge", "fixed_share", "mlpoly", "exp3", or a learner of your own.
    beta : float, optional
        What a loss of 1 multiplies a weight by, between 0 and 1. For "rwma" and "fixed_share".
    alpha : float, optional
        The share of all weight that "fixed_share" hands back each round, between 0 and 1.
    sleeping : bool, default False
        Let experts sit rounds out: `weights` and `update` then take `awake`.
    prior : array_like, optional
        A starting weight above zero for each expert, in any scale. By default all are equal.
    seed : int, default 0
        For a learner that draws, which of the built-in ones only "exp3" does.

    Examples
    --------
    >>> learner = Online(2, beta=0.5)
    >>> learner.update([0, 1])
    0.5
    >>> learner.weights().round(3)
    array([0.667, 0.333])
    >>> learner.regret, round(learner.regret_bound, 3)
    (0.5, 1.087)
    """

    def __init__(
        self,
        experts: int,
        learner: str | Rule = "rwma",
        *,
        beta: float | None = None,
        alpha: float | None = None,
        sleeping: bool = False,
        prior: ArrayLike | None = None,
        seed: int = 0,
    ) -> None:
        weights = starting_weights(prior, whole("experts", experts, least=1, most=10**8))
        rule = make_rule(learner, beta=beta, alpha=alpha)
        self._player = Player(rule, weights, whole("seed", seed), sleeping)

    def weights(self, awake: ArrayLike | None = None) -> np.ndarray:
        """The weights to play now.

        Parameters
        ----------
        awake : array_like, optional
            False for each expert that sits this round out. It needs `sleeping=True`.

        Returns
        -------
        ndarray
            A weight for each expert. They sum to 1, unless all sleep.

        Examples
        --------
        >>> Online(3, sleeping=True).weights(awake=[True, False, True])
        array([0.5, 0. , 0.5])
        """
        return self._player.weights(self._mask(awake))

    def update(self, losses: ArrayLike, awake: ArrayLike | None = None) -> float:
        """Learn from the round just played.

        Parameters
        ----------
        losses : array_like
            Each expert's loss, from 0 to 1. "adahedge" takes losses of any size.
        awake : array_like, optional
            False for each expert that sat this round out. It needs `sleeping=True`.

        Returns
        -------
        float
            The learner's expected loss in this round, by the weights that it had before.

        Examples
        --------
        >>> round(Online(2, prior=[3, 1]).update([0, 1]), 3)
        0.25
        """
        losses = as_losses(self._player.rule, losses, dimensions=1)
        mask = self._mask(awake)
        if losses.shape != self._player.prior.shape:
            raise RwmaError(f"The shapes differ: {len(losses)} losses for {len(self._player.prior)} experts.")
        if mask is not None:
            mask = mask[np.newaxis]
        one_round = given_losses(losses[np.newaxis], mask)
        return float(self._player.play(one_round).losses[0])

    @property
    def regret(self) -> float:
        """The learner's expected loss so far, less the best expert's."""
        return self._player.regret().amount

    @property
    def regret_bound(self) -> float | None:
        """The most that `regret` can be by now, or None for a learner without a guarantee."""
        return self._player.regret().bound

    def _mask(self, awake: ArrayLike | None) -> np.ndarray | None:
        """Who is awake in this round; None for a learner whose experts cannot sleep."""
        shape = self._player.prior.shape
        if not self._player.sleeping:
            if awake is not None:
                raise RwmaError("awake needs a learner that was made with sleeping=True.")
            return None
        if awake is None:
            return np.ones(shape, bool)
        return as_awake(awake, shape)
