"""AdaHedge.

De Rooij, van Erven, Grünwald and Koolen, "Follow the Leader If You Can, Hedge If You Must" (2014).
"""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel, summing_kernel
from rwma_backtest.learners.exponential import Totals, average, charge, charge_sleepers, weigh
from rwma_backtest.learners.rule import Block, Record, Rule


@dataclass(frozen=True)
class AdaHedge(Rule[Totals]):
    """Exponential weights that set their own rate, and so need no scale for the losses.

    The rate is ln n / D. The *gap* D sums what hedging has cost so far: each round's expected loss less its mix loss.
    While one expert leads clearly the gap stays small, and the learner all but follows that leader.
    """

    name = "adahedge"
    any_losses = True

    def start(self, prior: np.ndarray, seed: int) -> Totals:
        return Totals.begin(prior)

    def advance(self, state: Totals, block: Block, weights: np.ndarray) -> None:
        _advance(state.log_prior, state.losses, state.clock, block.losses, block.scored, block.awake, weights)

    def bound(self, state: Totals, record: Record) -> np.ndarray:
        """Twice the gap, if all start equal."""
        gap = state.clock[0]
        return gap * (1 + record.surprise / math.log(len(record.prior)))


@summing_kernel
def _extremes(losses: np.ndarray, awake: np.ndarray) -> tuple[float, float]:
    """The least and the greatest loss among the experts that are awake."""
    least, most = 1e300, -1e300
    for i in range(len(losses)):
        if len(awake) == 0 or awake[i]:
            least, most = min(least, losses[i]), max(most, losses[i])
    return least, most


@kernel
def _advance(
    log_prior: np.ndarray,
    totals: np.ndarray,
    gap: np.ndarray,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each round's `weights`, then add its `losses` to `totals` and its cost of hedging to `gap`."""
    scratch = np.empty(len(totals))
    for t in range(len(losses)):
        # Until the gap opens all totals are equal, so a rate of zero gives the weights of an infinite one.
        rate = math.log(len(totals)) / gap[0] if gap[0] > 1e-200 else 0.0
        before = weigh(log_prior, totals, rate, awake[t], weights[t])
        if not scored[t]:
            continue
        charge(totals, losses[t])
        expected = average(weights[t], losses[t])
        if rate:
            after = weigh(log_prior, totals, rate, awake[t], scratch)
            mix_loss = (before - after) / rate
        else:  # at an infinite rate, the mix loss is the least loss
            mix_loss, most = _extremes(losses[t], awake[t])
            if mix_loss == most:  # rounding alone must not open the gap
                expected = mix_loss
        gap[0] += max(0.0, expected - mix_loss)
        charge_sleepers(totals, losses[t], awake[t], mix_loss)
