"""The steps that all exponential-weights rules share.

An expert's weight is prior * exp(-rate * its total loss). The rules keep those totals, never products of weights,
so nothing underflows and a lost leader can return.

A round's *mix loss* is the loss that would shrink one weight by as much as the sum of all weights shrank. An expert
that sleeps is charged that, and so wakes with the share that it had (Freund, Schapire, Singer and Warmuth,
"Using and Combining Predictors That Specialize", 1997).
"""

import math
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import summing_kernel

ASLEEP = -1e300  # the log weight of an expert that sits a round out
LN2 = math.log(2)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))  # of e^x, highest power first


class Totals(NamedTuple):
    """The state of an exponential-weights rule."""

    log_prior: np.ndarray
    losses: np.ndarray  # each expert's total, with sleepers charged the mix loss
    clock: np.ndarray  # one number, from which the rule takes its rate: the rounds scored, or AdaHedge's gap

    @classmethod
    def begin(cls, prior: np.ndarray) -> Totals:
        """The state before the first round."""
        return cls(log_prior=np.log(prior), losses=np.zeros(len(prior)), clock=np.zeros(1))


@summing_kernel
def decay(exponent: float) -> float:
    """e to a power of zero or less, good to 1e-14.

    A large pool needs 10^8 of these. Unlike `math.exp`, a polynomial runs on vector instructions.
    """
    # e^x = e^rest / 2^halvings, where rest is so near zero that a short series is enough.
    bounded = max(exponent, -600.0)
    halvings = np.int32(0.5 - bounded * (1 / LN2))
    rest = bounded + halvings * LN2
    power = 0.0
    for coefficient in _TAYLOR:
        power = power * rest + coefficient
    # The bits of the float 2^-halvings: its exponent, with a bias of 1023, above 52 bits of zeros.
    scale = np.int64((1023 - np.int64(halvings)) << 52).view(np.float64)
    return float(power * scale) if exponent > -600.0 else 0.0


@summing_kernel
def _in_order(bits: np.int64) -> np.int64:
    """A float's bits as an integer that sorts as the float does, and back. Only integer maxima vectorise."""
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


@summing_kernel
def weigh(log_prior: np.ndarray, losses: np.ndarray, rate: float, awake: np.ndarray, out: np.ndarray) -> float:
    """Write weights in proportion to prior * exp(-rate * loss); return the log of their unscaled sum.

    They are scaled so that the heaviest is 1. A sleeper's is 0, and an empty `awake` means that nobody sleeps.
    """
    highest = _in_order(np.float64(ASLEEP).view(np.int64))
    for i in range(len(out)):
        score = log_prior[i] - rate * losses[i] if len(awake) == 0 or awake[i] else ASLEEP
        out[i] = score
        highest = max(highest, _in_order(np.float64(score).view(np.int64)))
    top = np.int64(_in_order(highest)).view(np.float64)
    total = 0.0
    for i in range(len(out)):
        out[i] = decay(out[i] - top)
        total += out[i]
    return float(top + math.log(total))


@summing_kernel
def charge(totals: np.ndarray, losses: np.ndarray) -> None:
    """Add one round's `losses` to the experts' `totals`."""
    for i in range(len(totals)):
        totals[i] += losses[i]


@summing_kernel
def charge_sleepers(totals: np.ndarray, losses: np.ndarray, awake: np.ndarray, mix_loss: float) -> None:
    """After `charge`: give sleepers the mix loss instead, which leaves their share of the weight as it was."""
    for i in range(len(awake)):
        totals[i] += 0.0 if awake[i] else mix_loss - losses[i]


@summing_kernel
def average(weights: np.ndarray, values: np.ndarray) -> float:
    """The weighted mean of `values`. The weights may have any scale."""
    weighted = total = 0.0
    for i in range(len(weights)):
        weighted += weights[i] * values[i]
        total += weights[i]
    return weighted / total
