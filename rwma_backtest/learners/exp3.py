"""Exp3, in its anytime form on losses.

Auer, Cesa-Bianchi, Freund and Schapire, "The Nonstochastic Multiarmed Bandit Problem" (2002).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import kernel, summing_kernel
from rwma_backtest.learners.bounds import anytime_regret
from rwma_backtest.learners.exponential import Totals, weigh
from rwma_backtest.learners.rule import Block, Record, Rule


class Estimates(NamedTuple):
    """The state of Exp3."""

    totals: Totals  # its losses are estimates, since most are never seen
    generator: np.random.Generator  # draws the expert of each scored round


@dataclass(frozen=True)
class Exp3(Rule[Estimates]):
    """Bandit feedback: each round it draws one expert and learns that expert's loss alone.

    It divides that loss by the chance of the draw, which makes every expert's estimated total right on average.
    The rate in round t is sqrt(ln n / (n t)).
    """

    name = "exp3"
    can_sleep = False

    def start(self, prior: np.ndarray, seed: int) -> Estimates:
        return Estimates(Totals.begin(prior), np.random.default_rng(seed))

    def advance(self, state: Estimates, block: Block, weights: np.ndarray) -> None:
        totals = state.totals
        uniforms = state.generator.random(np.count_nonzero(block.scored))
        _advance(
            totals.log_prior, totals.losses, totals.clock, uniforms, block.losses, block.scored, block.awake, weights
        )

    def bound(self, state: Estimates, record: Record) -> np.ndarray:
        """2 sqrt(T n ln n) if all start equal. It holds on average over seeds, not for each."""
        experts = len(record.prior)
        return 2 * math.sqrt(experts) * anytime_regret(record.surprise, record.rounds, experts)


@summing_kernel
def _sum(weights: np.ndarray) -> float:
    """The sum, in a kernel of its own so that it may use vector instructions."""
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    return total


@kernel
def _advance(
    log_prior: np.ndarray,
    estimates: np.ndarray,
    rounds: np.ndarray,
    uniforms: np.ndarray,
    losses: np.ndarray,
    scored: np.ndarray,
    awake: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write each round's `weights`. If it is scored, draw an expert with the next of `uniforms`, and charge it."""
    experts, used = len(estimates), 0
    for t in range(len(losses)):
        rate = math.sqrt(math.log(experts) / (experts * (rounds[0] + 1)))
        weigh(log_prior, estimates, rate, awake[t], weights[t])
        if scored[t]:
            total = _sum(weights[t])
            # With the weights laid end to end, the random number falls within the drawn expert's.
            drawn, left = 0, uniforms[used] * total
            while drawn < experts - 1 and left >= weights[t, drawn]:
                left -= weights[t, drawn]
                drawn += 1
            estimates[drawn] += losses[t, drawn] * total / max(weights[t, drawn], 1e-200)
            rounds[0] += 1
            used += 1
