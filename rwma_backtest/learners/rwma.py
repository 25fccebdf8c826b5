"""The Randomized Weighted Majority Algorithm (Littlestone and Warmuth, 1994)."""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.learners.bounds import anytime_regret, hoeffding_regret, rwma_bound
from rwma_backtest.learners.exponential import Totals, charge, charge_sleepers, weigh
from rwma_backtest.learners.rule import Block, Record, Rule


@dataclass(frozen=True)
class Rwma(Rule):
    """Each mistake multiplies a weight by `beta`. Without one, the rate in round t is 2 sqrt(ln n / t)."""

    beta: float | None = None
    name = "rwma"

    def start(self, prior: np.ndarray, seed: int) -> Totals:
        return Totals.begin(prior)

    def advance(self, state: Totals, block: Block, weights: np.ndarray) -> None:
        _advance(*state, -math.log(self.beta) if self.beta else 0.0, *block, weights)

    def bound(self, state: Totals, record: Record) -> np.ndarray:
        if self.beta is None:
            return anytime_regret(record.surprise, record.rounds, len(record.prior))
        return np.minimum(
            rwma_bound(record.surprise, record.losses, self.beta) - record.losses,
            hoeffding_regret(record.surprise, record.rounds, self.beta),
        )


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
        rate = fixed_rate or 2 * math.sqrt(math.log(max(len(totals), 2)) / (rounds[0] + 1))
        before = weigh(log_prior, totals, rate, awake[t], weights[t])
        if scored[t]:
            rounds[0] += 1
            charge(totals, losses[t])
            if len(scratch):
                after = weigh(log_prior, totals, rate, awake[t], scratch)
                charge_sleepers(totals, losses[t], awake[t], (before - after) / rate)
