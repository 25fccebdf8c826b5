"""The Randomized Weighted Majority Algorithm.

Littlestone and Warmuth, "The Weighted Majority Algorithm" (1994). The rate that falls with time is from
Chernov and Zhdanov, "Prediction with Expert Advice under Discounted Loss" (2010).
"""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel, summing_kernel
from rwma_backtest.learners.bounds import anytime_regret, hoeffding_regret, rwma_bound
from rwma_backtest.learners.exponential import Totals, charge, charge_sleepers, decay, weigh
from rwma_backtest.learners.rule import Block, Record, Rule


@dataclass(frozen=True)
class Rwma(Rule[Totals]):
    """Follow each expert with a chance in proportion to its weight. Each mistake multiplies a weight by `beta`.

    Without a beta, the rate ln(1/beta) is 2 sqrt(ln n / t) in round t. That needs no tuning, and keeps the regret
    under sqrt(t ln n) in every round.
    """

    beta: float | None = None
    name = "rwma"

    def start(self, prior: np.ndarray, seed: int) -> Totals:
        return Totals.begin(prior)

    def advance(self, state: Totals, block: Block, weights: np.ndarray) -> None:
        _advance(
            state.log_prior,
            state.losses,
            state.clock,
            self._fixed_rate,
            block.losses,
            block.scored,
            block.awake,
            weights,
        )

    def write_next_weights(self, state: Totals, awake: np.ndarray, weights: np.ndarray) -> None:
        """Without `advance`, which a run that only counts mistakes then need not compile."""
        rate = _rate(self._fixed_rate, len(weights), state.clock[0])
        weigh(state.log_prior, state.losses, rate, awake, weights)

    def count_mistakes(
        self, state: Totals, votes: np.ndarray, outcomes: np.ndarray, mistakes: np.ndarray
    ) -> np.ndarray:
        """Mistakes come in halves, so they are counted in integers, and no matrix of losses or weights is made."""
        halves = (2 * state.losses).astype(np.int32)
        means = np.empty((len(votes), 2))
        _count(np.exp(state.log_prior), halves, state.clock, self._fixed_rate, votes, outcomes, means)
        state.losses[:] = halves / 2
        mistakes[:] = state.losses
        return means

    @property
    def _fixed_rate(self) -> float:
        """ln(1/beta). To the kernels, 0 means the rate that falls with time."""
        if self.beta is None:
            return 0.0
        return -math.log(self.beta)

    def bound(self, state: Totals, record: Record) -> np.ndarray:
        """With a fixed beta two bounds hold, so this is the smaller."""
        if self.beta is None:
            return anytime_regret(record.surprise, record.rounds, len(record.prior))
        return np.minimum(
            rwma_bound(record.surprise, record.losses, self.beta) - record.losses,
            hoeffding_regret(record.surprise, record.rounds, self.beta),
        )


@kernel
def _rate(fixed_rate: float, experts: int, rounds: float) -> float:
    """The rate for the next round, after so many `rounds` were scored."""
    if fixed_rate:
        return fixed_rate
    return 2 * math.sqrt(math.log(max(experts, 2)) / (rounds + 1))


@kernel
def _count(
    prior: np.ndarray,
    halves: np.ndarray,
    rounds: np.ndarray,
    fixed_rate: float,
    votes: np.ndarray,
    outcomes: np.ndarray,
    means: np.ndarray,
) -> None:
    """Write each round's `means`, then add its half mistakes to `halves` and count it in `rounds`."""
    table = np.empty(len(prior))
    least, most = _add_halves(halves, np.empty(0, np.int8), np.int8(0))  # adds nothing, and finds the range
    for t in range(len(votes)):
        rate = _rate(fixed_rate, len(prior), rounds[0]) / 2  # per half mistake
        means[t, 0], means[t, 1] = _mean_vote(prior, halves, least, most, rate, votes[t], table)
        if outcomes[t]:
            rounds[0] += 1
            least, most = _add_halves(halves, votes[t], outcomes[t])


@kernel
def _add_halves(halves: np.ndarray, votes: np.ndarray, outcome: np.int8) -> tuple[int, int]:
    """Add 0 for a right vote, 1 for an abstention and 2 for a wrong one. Returns the least and the most of `halves`."""
    least, most = np.int32(2**31 - 1), np.int32(0)
    for i in range(len(halves)):
        count = np.int32(halves[i] + (1 - outcome * votes[i] if len(votes) else 0))
        halves[i], least, most = count, min(least, count), max(most, count)
    return int(least), int(most)


@summing_kernel
def _mean_vote(
    prior: np.ndarray, halves: np.ndarray, least: int, most: int, rate: float, votes: np.ndarray, table: np.ndarray
) -> tuple[float, float]:
    """The weighted mean of one round's `votes`, and the share of the weight that did not abstain.

    In a large pool many experts share a count of mistakes, so each count's weight is computed once, into `table`.
    If there are more counts than experts, each expert's is computed directly.
    """
    tabled = most - least < len(table)
    for behind in range(most - least + 1 if tabled else 0):
        table[behind] = decay(-rate * behind)
    total = voted = cast = 0.0
    for i in range(len(prior)):
        gap = np.uint32(halves[i] - least)
        weight = prior[i] * (table[gap] if tabled else decay(-rate * float(gap)))
        total += weight
        vote = float(votes[i])
        voted += weight * vote
        cast += weight * abs(vote)
    return voted / total, cast / total


@kernel
def _advance(
    log_prior: np.ndarray,
    totals: np.ndarray,
    rounds: np.ndarray,
    fixed_rate: float,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each round's `weights`, then add its `losses` to `totals` and count it in `rounds`."""
    scratch = np.empty(awake.shape[1])
    for t in range(len(losses)):
        rate = _rate(fixed_rate, len(totals), rounds[0])
        before = weigh(log_prior, totals, rate, awake[t], weights[t])
        if scored[t]:
            rounds[0] += 1
            charge(totals, losses[t])
            if len(scratch):  # experts can sleep
                after = weigh(log_prior, totals, rate, awake[t], scratch)
                mix_loss = (before - after) / rate
                charge_sleepers(totals, losses[t], awake[t], mix_loss)
