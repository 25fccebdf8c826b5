"""ML-Poly.

Gaillard, Stoltz and van Erven, "A Second-order Bound with Excess Losses" (2014).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import summing_kernel
from rwma_backtest.learners.exponential import average
from rwma_backtest.learners.rule import Block, Record, Rule


class Regrets(NamedTuple):
    """The state of ML-Poly. A round's regret against an expert is the learner's expected loss less that expert's."""

    prior: np.ndarray
    sums: np.ndarray  # of the regrets against each expert
    squares: np.ndarray  # the sums of their squares


@dataclass(frozen=True)
class MlPoly(Rule[Regrets]):
    """Weights follow the regret against each expert, at a rate of that expert's own.

    A weight is prior * regret / (1 + the summed squares of its rounds' regrets). An expert that has done no better
    than the learner gets none. If no expert has done better, the weights are the prior.
    """

    name = "mlpoly"

    def start(self, prior: np.ndarray, seed: int) -> Regrets:
        return Regrets(prior=prior.copy(), sums=np.zeros(len(prior)), squares=np.zeros(len(prior)))

    def advance(self, state: Regrets, block: Block, weights: np.ndarray) -> None:
        _advance(state.prior, state.sums, state.squares, block.losses, block.scored, block.awake, weights)

    def bound(self, state: Regrets, record: Record) -> np.ndarray:
        """It is tighter against an expert whose losses have stayed close to the learner's."""
        return np.sqrt((1 + math.log1p(record.rounds)) * (1 + state.squares) / record.prior)


@summing_kernel
def _advance(
    prior: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each round's `weights`, then add its regrets to `sums` and `squares`. A sleeper's do not change."""
    present = np.empty(len(prior))  # 1 if awake, 0 if asleep
    present[:] = 1.0
    for t in range(len(losses)):
        playing, loss = weights[t], losses[t]
        for i in range(awake.shape[1]):
            present[i] = awake[t, i]
        total = 0.0
        for i in range(len(prior)):
            regret = sums[i] if sums[i] > 1e-12 else 0.0  # rounding must not pick a sole leader
            playing[i] = present[i] * prior[i] * regret / (1 + squares[i])
            total += playing[i]
        if total == 0:
            for i in range(len(prior)):
                playing[i] = present[i] * prior[i]
        if scored[t]:
            expected = average(playing, loss)
            for i in range(len(prior)):
                excess = present[i] * (expected - loss[i])
                sums[i] += excess
                squares[i] += excess * excess
