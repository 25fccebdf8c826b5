"""The Randomized Weighted Majority Algorithm (Littlestone and Warmuth, 1994)."""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel, summing_kernel
from rwma_backtest.learners.bounds import anytime_regret, hoeffding_regret, rwma_bound
from rwma_backtest.learners.exponential import Totals, charge, charge_sleepers, decay, weigh
from rwma_backtest.learners.rule import Block, Record, Rule


@dataclass(frozen=True)
class Rwma(Rule):
    """Each mistake multiplies a weight by `beta`. Without one, the rate in round t is 2 sqrt(ln n / t)."""

    beta: float | None = None
    name = "rwma"

    def start(self, prior: np.ndarray, seed: int) -> Totals:
        return Totals.begin(prior)

    def advance(self, state: Totals, block: Block, weights: np.ndarray) -> None:
        _advance(*state, self._fixed_rate, *block, weights)

    def count_mistakes(
        self, state: Totals, votes: np.ndarray, outcomes: np.ndarray, mistakes: np.ndarray
    ) -> np.ndarray:
        halves, lead = (2 * state.losses).astype(np.int32), np.empty(len(votes))
        _count(np.exp(state.log_prior), halves, state.clock, self._fixed_rate, votes, outcomes, lead)
        state.losses[:] = mistakes[:] = halves / 2
        return lead

    @property
    def _fixed_rate(self) -> float:
        return -math.log(self.beta) if self.beta else 0.0

    def bound(self, state: Totals, record: Record) -> np.ndarray:
        if self.beta is None:
            return anytime_regret(record.surprise, record.rounds, len(record.prior))
        return np.minimum(
            rwma_bound(record.surprise, record.losses, self.beta) - record.losses,
            hoeffding_regret(record.surprise, record.rounds, self.beta),
        )


@kernel
def _rate(fixed_rate: float, experts: int, rounds: float) -> float:
    return fixed_rate or 2 * math.sqrt(math.log(max(experts, 2)) / (rounds + 1))


@kernel
def _count(
    prior: np.ndarray,
    halves: np.ndarray,
    rounds: np.ndarray,
    fixed_rate: float,
    votes: np.ndarray,
    outcomes: np.ndarray,
    lead: np.ndarray,
) -> None:
    table = np.empty(len(prior))
    least, most = _add_halves(halves, np.empty(0, np.int8), 0)
    for t in range(len(votes)):
        rate = _rate(fixed_rate, len(prior), rounds[0]) / 2
        lead[t] = _mean_vote(prior, halves, least, most, rate, votes[t], table)
        if outcomes[t]:
            rounds[0] += 1
            least, most = _add_halves(halves, votes[t], outcomes[t])


@kernel
def _add_halves(halves: np.ndarray, votes: np.ndarray, outcome: int) -> tuple[int, int]:
    """Add each vote's half mistakes; return the least and the most that any expert now has."""
    least, most = np.int32(2**31 - 1), np.int32(0)
    for i in range(len(halves)):
        count = np.int32(halves[i] + (1 - outcome * votes[i] if len(votes) else 0))
        halves[i], least, most = count, min(least, count), max(most, count)
    return int(least), int(most)


@summing_kernel
def _mean_vote(
    prior: np.ndarray, halves: np.ndarray, least: int, most: int, rate: float, votes: np.ndarray, table: np.ndarray
) -> float:
    """In a large pool many experts share a count of mistakes, so each count's weight is computed once."""
    tabled = most - least < len(table)
    for behind in range(most - least + 1 if tabled else 0):
        table[behind] = decay(-rate * behind)
    total = voted = 0.0
    for i in range(len(prior)):
        gap = np.uint32(halves[i] - least)
        weight = prior[i] * (table[gap] if tabled else decay(-rate * float(gap)))
        total += weight
        voted += weight * votes[i]
    return voted / total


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
    scratch = np.empty(awake.shape[1])
    for t in range(len(losses)):
        rate = _rate(fixed_rate, len(totals), rounds[0])
        before = weigh(log_prior, totals, rate, awake[t], weights[t])
        if scored[t]:
            rounds[0] += 1
            charge(totals, losses[t])
            if len(scratch):
                after = weigh(log_prior, totals, rate, awake[t], scratch)
                charge_sleepers(totals, losses[t], awake[t], (before - after) / rate)
