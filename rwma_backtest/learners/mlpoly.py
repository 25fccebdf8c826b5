"""ML-Poly (Gaillard, Stoltz and van Erven, 2014)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import summing_kernel
from rwma_backtest.learners.exponential import average
from rwma_backtest.learners.rule import Block, Record, Rule


class Regrets(NamedTuple):
    prior: np.ndarray
    sums: np.ndarray
    squares: np.ndarray


@dataclass(frozen=True)
class MlPoly(Rule):
    """Weights follow the regret against each expert, at a rate of that expert's own."""

    name = "mlpoly"

    def start(self, prior: np.ndarray, seed: int) -> Regrets:
        return Regrets(prior.copy(), np.zeros(len(prior)), np.zeros(len(prior)))

    def advance(self, state: Regrets, block: Block, weights: np.ndarray) -> None:
        _advance(*state, *block, weights)

    def bound(self, state: Regrets, record: Record) -> np.ndarray:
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
    present = np.empty(len(prior))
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
