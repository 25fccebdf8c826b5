"""Fixed Share (Herbster and Warmuth, 1998)."""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import summing_kernel
from rwma_backtest.learners.bounds import hoeffding_regret
from rwma_backtest.learners.exponential import decay
from rwma_backtest.learners.rule import Block, Record, Rule

State = tuple[np.ndarray, np.ndarray]  # the prior, and the shares of all experts now


@dataclass(frozen=True)
class FixedShare(Rule):
    """RWMA that hands a share `alpha` of all weight back each round, so old evidence is forgotten."""

    beta: float = 0.9
    alpha: float = 0.001
    name = "fixed_share"

    def start(self, prior: np.ndarray, seed: int) -> State:
        return prior.copy(), prior.copy()

    def advance(self, state: State, block: Block, weights: np.ndarray) -> None:
        # Past this rate one loss would round every weight to zero.
        _advance(*state, min(-math.log(self.beta), 500.0), self.alpha, *block, weights)

    def bound(self, state: State, record: Record) -> np.ndarray:
        staying = -max(record.rounds - 1, 0) * math.log1p(-self.alpha)
        return hoeffding_regret(record.surprise + staying, record.rounds, self.beta)


@summing_kernel
def _advance(
    prior: np.ndarray,
    shares: np.ndarray,
    rate: float,
    alpha: float,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    weights: np.ndarray,
) -> None:
    kept = np.empty(len(shares))
    for t in range(len(losses)):
        playing, loss = weights[t], losses[t]
        for i in range(len(shares)):
            playing[i] = shares[i]
        for i in range(awake.shape[1]):
            playing[i] *= awake[t, i]
        if not scored[t]:
            continue
        before = after = 0.0
        for i in range(len(shares)):
            kept[i] = playing[i] * decay(-rate * loss[i])
            before += playing[i]
            after += kept[i]
        refill = before / after  # those awake keep their joint share, so sleepers keep theirs
        for i in range(len(shares)):
            share = kept[i] * refill if playing[i] > 0 else shares[i]
            shares[i] = alpha * prior[i] + (1 - alpha) * share
