"""Plays a rule through rounds and keeps the score. Every way into the learners goes through here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rwma_backtest.errors import RwmaError
from rwma_backtest.jit import blocks, kernel, summing_kernel
from rwma_backtest.learners.exponential import charge
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rounds import Rounds
from rwma_backtest.learners.rule import Block, Record, Rule

BLOCK_CELLS = 40_000  # a block's losses and weights stay in the processor's cache
TIE = 1e-12  # a mean vote this close to zero is a tie


class Played(NamedTuple):
    """A value for each round that was played."""

    p_up: np.ndarray  # the chance of saying up, if it must be up or down. NaN where all experts sleep
    losses: np.ndarray  # the learner's expected loss
    by_vote: np.ndarray  # rounds x every possible vote, highest first: the share of the weight behind it


class _Advance(NamedTuple):
    """What some rounds' weights came to. Each array has a row per round."""

    lead: np.ndarray  # the weighted mean vote
    cast: np.ndarray  # the share of the weight that did not abstain
    expected: np.ndarray  # the learner's loss
    by_size: np.ndarray  # for votes in percent, the weight behind each; else without columns


class Regret(NamedTuple):
    """The learner's expected loss less an expert's, for the expert where that is largest."""

    amount: float
    bound: float | None  # None for a rule without a guarantee


def starting_weights(prior: ArrayLike | None, experts: int) -> np.ndarray:
    """`prior` scaled to sum to 1. None means equal weights, as does the word "equal"."""
    if prior is None or (isinstance(prior, str) and prior == "equal"):
        return np.full(experts, 1 / experts)
    demand = f"prior must hold a weight above zero for each of the {experts} experts."
    try:
        weights = np.array(prior, dtype=float)
    except TypeError, ValueError:
        raise RwmaError(demand) from None
    if weights.shape != (experts,) or not (weights.min() > 0 and np.isfinite(weights.sum())):
        raise RwmaError(demand)
    return np.maximum(weights / weights.sum(), 1e-300)  # the rules take its logarithm


def vote_share(lead: np.ndarray) -> np.ndarray:
    """p_up from the lead, which is the weighted mean vote, from -1 to 1. Rounding must not break a tie."""
    lead = np.where(np.abs(lead) <= TIE, 0, np.clip(lead, -1, 1))
    return (1 + lead) / 2


class Player:
    """One run of a rule: what it has learned so far, and the totals from which its regret follows.

    `prior` comes from `starting_weights`. If `sleeping`, the rounds that it plays say who is awake.
    """

    def __init__(self, rule: Rule, prior: np.ndarray, seed: int, sleeping: bool) -> None:
        if sleeping and not rule.can_sleep:
            raise RwmaError(f"The learner {rule_spec(rule)} has no option sleeping.")
        self.rule = rule
        self.prior = prior
        self.sleeping = sleeping
        self.state = rule.start(prior.copy(), seed)
        self.rounds = 0  # scored so far
        self.total_loss = 0.0  # the learner's, as an expectation
        self.expert_losses = np.zeros(len(prior))  # over each expert's waking rounds
        self._loss_while_awake = np.zeros(len(prior))

    def play(self, rounds: Rounds, first: int = 0, stop: int | None = None, kept: np.ndarray | None = None) -> Played:
        """Play the rounds from `first` up to `stop`, by default all, and add them to the totals.

        Rounds without votes can have their weights `kept`, in an array of those rounds x experts and in any scale.
        """
        if self.rule.majority and rounds.outcomes is None:
            raise RwmaError(f"The learner {self.rule.name} counts wrong votes, so it needs the objective hits.")
        if stop is None:
            stop = len(rounds.scored)
        rows = slice(first, stop)
        all_asleep = np.zeros(stop - first, bool)
        if rounds.awake is not None:
            all_asleep[:] = ~rounds.awake[rows].any(axis=1)
        scored = rounds.scored[rows] & ~all_asleep

        advance = self._advance(rounds, rows, scored, kept)
        lead, expected = advance.lead, advance.expected
        if self.rule.majority and len(self.prior) > 1 and rounds.outcomes is not None:
            # The heavier side takes the whole call, and a tie goes up.
            lead = np.where(lead >= -TIE, 1.0, -1.0)
            wrong = scored & (lead != rounds.outcomes[rows])
            expected = wrong.astype(float)

        if rounds.awake is not None:
            _add_while_awake(expected, rounds.awake[rows], self._loss_while_awake)
        self.rounds += int(np.count_nonzero(scored))
        self.total_loss += float(expected.sum())
        return Played(p_up=np.where(all_asleep, np.nan, vote_share(lead)), losses=expected, by_vote=_by_vote(advance))

    def _advance(self, rounds: Rounds, rows: slice, scored: np.ndarray, kept: np.ndarray | None) -> _Advance:
        """Let the rule learn from some rounds, by its quick way if it can."""
        if rounds.outcomes is not None and rounds.votes is not None and rounds.full == 1 and not self.sleeping:
            outcomes = rounds.outcomes[rows]
            means = self.rule.count_mistakes(self.state, rounds.votes[rows], outcomes, self.expert_losses)
            if means is not None:
                lead, cast = means.T
                expected_mistakes = (np.abs(outcomes) - outcomes * lead) / 2
                return _Advance(lead, cast, expected_mistakes, np.empty((len(lead), 0)))
        return self._advance_in_blocks(rounds, rows, scored, kept)

    def _advance_in_blocks(self, rounds: Rounds, rows: slice, scored: np.ndarray, kept: np.ndarray | None) -> _Advance:
        """The way that every rule has: make a block of losses, let the rule weigh it, and score those weights."""
        experts = len(self.prior)
        size = max(1, min(BLOCK_CELLS // experts, len(scored)))
        loss_buffer, weight_buffer = np.empty((2, size, experts))
        lead, cast, expected = np.zeros((3, len(scored)))
        by_size = np.zeros((len(scored), 0 if rounds.full == 1 else 2 * rounds.full + 1))
        # The kernels take an array without columns in place of None.
        votes = np.empty((rows.stop, 0), np.int8) if rounds.votes is None else rounds.votes
        for here in blocks(len(scored), size):
            count = here.stop - here.start
            part = slice(rows.start + here.start, rows.start + here.stop)  # `here`, among all the rounds
            losses, weights = loss_buffer[:count], weight_buffer[:count]
            awake = np.empty((count, 0), bool) if rounds.awake is None else rounds.awake[part] != 0
            rounds.write_losses(part, losses)
            self.rule.advance(self.state, Block(losses, scored[here], awake), weights)
            sums = lead[here], cast[here], expected[here]
            _score(weights, losses, scored[here], awake, votes[part], *sums, self.expert_losses)
            if kept is not None:
                kept[here] = weights
            if rounds.full > 1:
                _add_by_size(weights, votes[part], rounds.full, by_size[here])
        return _Advance(lead / rounds.full, cast, expected, by_size)

    def weights(self, awake: np.ndarray | None = None) -> np.ndarray:
        """The next round's weights, summing to 1 over the experts that are `awake` (all zero if none is)."""
        if awake is not None and not awake.any():
            return np.zeros(len(self.prior))
        is_awake = np.empty(0, bool) if awake is None else awake != 0
        weights = np.zeros(len(self.prior))
        self.rule.write_next_weights(self.state, is_awake, weights)
        return weights / weights.sum()

    @property
    def loss_while_awake(self) -> np.ndarray:
        """The learner's expected loss over each expert's waking rounds."""
        if self.sleeping:
            return self._loss_while_awake
        return np.full(len(self.prior), self.total_loss)

    def bounds(self) -> np.ndarray | None:
        """The bound on the regret against each expert, or None for a rule without a guarantee."""
        if len(self.prior) == 1:
            return np.zeros(1)
        bounds = self.rule.bound(self.state, Record(self.prior, self.expert_losses, self.rounds))
        if bounds is None:
            return None
        return np.broadcast_to(bounds, self.prior.shape)

    def regret(self) -> Regret:
        """The largest regret against any expert, and its bound."""
        if len(self.prior) == 1:  # it is simply followed; the two sums differ by rounding alone
            return Regret(0.0, 0.0)
        regrets = self.loss_while_awake - self.expert_losses
        best = int(regrets.argmax())
        amount, bounds = float(regrets[best]), self.bounds()
        if bounds is None:
            return Regret(amount, None)
        if self.sleeping:  # totals over different rounds say nothing about each other
            return Regret(amount, float(bounds[best]))
        # Each expert's loss plus its bound limits the learner's loss. With an unequal prior, the lowest of
        # those limits may not be the best expert's.
        behind_best = self.expert_losses - self.expert_losses[best]
        return Regret(amount, float((behind_best + bounds).min()))


def _by_vote(advance: _Advance) -> np.ndarray:
    """All sums behind `lead` and `cast` run in one order, so a vote that nobody gives gets exactly zero."""
    if advance.by_size.shape[1]:
        return advance.by_size
    lead, cast = advance.lead, advance.cast
    return np.maximum(np.column_stack([(cast + lead) / 2, 1 - cast, (cast - lead) / 2]), 0)


@kernel
def _add_by_size(weights: np.ndarray, votes: np.ndarray, full: int, by_size: np.ndarray) -> None:
    """Add each expert's share of the weight to the column of its vote."""
    for t in range(len(weights)):
        total = 0.0
        for i in range(weights.shape[1]):
            total += weights[t, i]
            by_size[t, full - votes[t, i]] += weights[t, i]
        if total > 0:
            for column in range(by_size.shape[1]):
                by_size[t, column] /= total


@summing_kernel
def _score(
    weights: np.ndarray,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    votes: np.ndarray,
    lead: np.ndarray,
    cast: np.ndarray,
    expected: np.ndarray,
    expert_losses: np.ndarray,
) -> None:
    """Write each round's `lead`, `cast` and `expected` loss under its `weights`, and add to `expert_losses`.

    A sleeper's entry in `losses` is set to zero. The loops multiply by masks, since a branch would slow them.
    """
    for t in range(len(weights)):
        weight, loss, vote = weights[t], losses[t], votes[t]
        for i in range(awake.shape[1]):
            loss[i] *= awake[t, i]
        # One loop makes all sums in one order, scored or not, so a unanimous vote comes to exactly 1
        # and the last day's vote keeps every bit once its outcome is known.
        total = voted = voting = lost = 0.0
        for i in range(len(weight)):
            total += weight[i]
            said = float(vote[i]) if len(vote) else 0.0
            voted += weight[i] * said
            voting += weight[i] * min(abs(said), 1.0)
            lost += weight[i] * loss[i]
        if total > 0:
            lead[t], cast[t], expected[t] = voted / total, voting / total, scored[t] * lost / total
        if scored[t]:
            charge(expert_losses, loss)


@summing_kernel
def _add_while_awake(expected: np.ndarray, awake: np.ndarray, totals: np.ndarray) -> None:
    """Add each round's `expected` loss to the total of every expert that was awake in it."""
    for t in range(len(expected)):
        for i in range(awake.shape[1]):
            totals[i] += expected[t] * (awake[t, i] != 0)
