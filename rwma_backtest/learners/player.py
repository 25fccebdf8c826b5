"""Plays a rule through rounds and keeps the score. Every way into the learners goes through here."""

from typing import Any

import numpy as np

from rwma_backtest.errors import RwmaError
from rwma_backtest.jit import blocks, summing_kernel
from rwma_backtest.learners.exponential import charge
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rounds import Rounds
from rwma_backtest.learners.rule import Block, Record, Rule

BLOCK_CELLS = 40_000  # a block's losses and weights stay in the processor's cache
TIE = 1e-12


def starting_weights(prior: Any, experts: int) -> np.ndarray:
    """`prior` scaled to sum to 1; None means equal."""
    if prior is None or (isinstance(prior, str) and prior == "equal"):
        return np.full(experts, 1 / experts)
    try:
        weights = np.array(prior, dtype=float)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (experts,) or not (weights.min() > 0 and np.isfinite(weights.sum())):
        raise RwmaError(f"prior must hold a weight above zero for each of the {experts} experts.")
    return np.maximum(weights / weights.sum(), 1e-300)


def vote_share(lead: np.ndarray) -> np.ndarray:
    """p_up from the weighted mean vote. Rounding must not break a tie."""
    return (1 + np.where(np.abs(lead) <= TIE, 0, np.clip(lead, -1, 1))) / 2


class Player:
    def __init__(self, rule: Rule, prior: np.ndarray, seed: int, sleeping: bool) -> None:
        if sleeping and not rule.can_sleep:
            raise RwmaError(f"The learner {rule_spec(rule)} has no option sleeping.")
        self.rule, self.prior, self.sleeping = rule, prior, sleeping
        self.state = rule.start(prior.copy(), seed)
        self.rounds = 0
        self.total_loss = 0.0
        self.expert_losses = np.zeros(len(prior))  # over each expert's waking rounds
        self._loss_while_awake = np.zeros(len(prior))

    def play(self, rounds: Rounds, first: int = 0, stop: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Play rounds `first` to `stop`. Returns each one's p_up (NaN if all sleep) and expected loss."""
        if self.rule.majority and rounds.outcomes is None:
            raise RwmaError(f"The learner {self.rule.name} counts wrong votes, so it needs the objective hits.")
        stop = len(rounds.scored) if stop is None else stop
        rows = slice(first, stop)
        nobody = np.zeros(stop - first, bool)
        if rounds.awake is not None:
            nobody[:] = ~rounds.awake[rows].any(axis=1)
        scored = rounds.scored[rows] & ~nobody
        lead, expected = self._at_once(rounds, rows) or self._in_blocks(rounds, rows, scored)
        if self.rule.majority and len(self.prior) > 1 and rounds.outcomes is not None:
            lead = np.where(lead >= -TIE, 1.0, -1.0)
            expected = 1.0 * scored * (lead != rounds.outcomes[rows])
        if rounds.awake is not None:
            _add_while_awake(expected, rounds.awake[rows], self._loss_while_awake)
        self.rounds += int(np.count_nonzero(scored))
        self.total_loss += float(expected.sum())
        return np.where(nobody, np.nan, vote_share(lead)), expected

    def _at_once(self, rounds: Rounds, rows: slice) -> tuple[np.ndarray, np.ndarray] | None:
        if rounds.outcomes is None or rounds.votes is None or self.sleeping:
            return None
        outcomes = rounds.outcomes[rows]
        lead = self.rule.count_mistakes(self.state, rounds.votes[rows], outcomes, self.expert_losses)
        return None if lead is None else (lead, (np.abs(outcomes) - outcomes * lead) / 2)

    def _in_blocks(self, rounds: Rounds, rows: slice, scored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each round's weighted mean vote, and its expected loss."""
        experts = len(self.prior)
        size = max(1, min(BLOCK_CELLS // experts, len(scored)))
        losses, weights = np.empty((2, size, experts))
        lead, expected = np.zeros((2, len(scored)))
        votes = np.empty((rows.stop, 0), np.int8) if rounds.votes is None else rounds.votes
        for here in blocks(len(scored), size):
            count, part = here.stop - here.start, slice(rows.start + here.start, rows.start + here.stop)
            awake = np.empty((count, 0), bool) if rounds.awake is None else rounds.awake[part] != 0
            block = Block(losses[:count], scored[here], awake)
            rounds.write_losses(part, block.losses)
            self.rule.advance(self.state, block, weights[:count])
            _score(weights[:count], *block, votes[part], lead[here], expected[here], self.expert_losses)
        return lead, expected

    def weights(self, awake: np.ndarray | None = None) -> np.ndarray:
        """The next round's weights, summing to 1 over the experts that are `awake` (all zero if none is)."""
        row = np.zeros((1, len(self.prior)))
        if awake is not None and not awake.any():
            return row[0]
        mask = np.empty((1, 0), bool) if awake is None else (awake != 0)[None]
        self.rule.advance(self.state, Block(row.copy(), np.zeros(1, bool), mask), row)
        return row[0] / row.sum()

    @property
    def loss_while_awake(self) -> np.ndarray:
        """The learner's expected loss over each expert's waking rounds."""
        return self._loss_while_awake if self.sleeping else np.full(len(self.prior), self.total_loss)

    def bounds(self) -> np.ndarray | None:
        """The bound on the regret against each expert."""
        if len(self.prior) == 1:
            return np.zeros(1)
        bounds = self.rule.bound(self.state, Record(self.prior, self.expert_losses, self.rounds))
        return None if bounds is None else np.broadcast_to(bounds, self.prior.shape)

    def regret(self) -> tuple[float, float | None]:
        """The largest regret against any expert, and its bound."""
        regrets, bounds = self.loss_while_awake - self.expert_losses, self.bounds()
        worst = int(regrets.argmax())
        if len(self.prior) == 1:  # it is simply followed; the two sums differ by rounding alone
            return 0.0, 0.0
        if bounds is None:
            return float(regrets[worst]), None
        if self.sleeping:  # totals over different rounds say nothing about each other
            return float(regrets[worst]), float(bounds[worst])
        return float(regrets[worst]), float((self.expert_losses - self.expert_losses[worst] + bounds).min())


@summing_kernel
def _score(
    weights: np.ndarray,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    votes: np.ndarray,
    lead: np.ndarray,
    expected: np.ndarray,
    expert_losses: np.ndarray,
) -> None:
    for t in range(len(weights)):
        weight, loss, vote = weights[t], losses[t], votes[t]
        for i in range(awake.shape[1]):
            loss[i] *= awake[t, i]
        # One loop makes all sums in one order, scored or not, so a unanimous vote comes to exactly 1
        # and the last day's vote keeps every bit once its outcome is known.
        total = voted = lost = 0.0
        for i in range(len(weight)):
            total += weight[i]
            voted += weight[i] * (vote[i] if len(vote) else 0)
            lost += weight[i] * loss[i]
        if total > 0:
            lead[t], expected[t] = voted / total, scored[t] * lost / total
        if scored[t]:
            charge(expert_losses, loss)


@summing_kernel
def _add_while_awake(expected: np.ndarray, awake: np.ndarray, totals: np.ndarray) -> None:
    for t in range(len(expected)):
        for i in range(awake.shape[1]):
            totals[i] += expected[t] * (awake[t, i] != 0)
