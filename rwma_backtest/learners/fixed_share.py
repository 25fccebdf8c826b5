"""Fixed Share.

Herbster and Warmuth, "Tracking the Best Expert" (1998).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import summing_kernel
from rwma_backtest.learners.bounds import hoeffding_regret
from rwma_backtest.learners.exponential import decay
from rwma_backtest.learners.rule import Block, Record, Rule

MOST_RATE = 500.0  # past this, one loss would round every weight to zero


class Shares(NamedTuple):
    """The state of Fixed Share. Each array has a value per expert, and sums to 1."""

    prior: np.ndarray
    now: np.ndarray


@dataclass(frozen=True)
class FixedShare(Rule[Shares]):
    """RWMA that hands a share `alpha` of all weight back each round, so old evidence is forgotten.

    That share is split as the prior is. No weight falls below alpha times its prior, so an expert that turns good
    can soon take the lead.
    """

    beta: float = 0.9
    alpha: float = 0.001
    name = "fixed_share"

    def start(self, prior: np.ndarray, seed: int) -> Shares:
        return Shares(prior=prior.copy(), now=prior.copy())

    def advance(self, state: Shares, block: Block, weights: np.ndarray) -> None:
        rate = min(-math.log(self.beta), MOST_RATE)
        _advance(state.prior, state.now, rate, self.alpha, block.losses, block.scored, block.awake, weights)

    def bound(self, state: Shares, record: Record) -> np.ndarray:
        """RWMA's bound, for an expert whose weight also pays the share `alpha` in every round after the first."""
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
    """Write each round's `weights`, then shrink `shares` by its `losses` and mix them with the `prior`."""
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
