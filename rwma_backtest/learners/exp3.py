"""Exp3 (Auer, Cesa-Bianchi, Freund and Schapire, 2002), in its anytime form on losses."""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel, summing_kernel
from rwma_backtest.learners.bounds import anytime_regret
from rwma_backtest.learners.exponential import Totals, weigh
from rwma_backtest.learners.rule import Block, Record, Rule

State = tuple[Totals, np.random.Generator]


@dataclass(frozen=True)
class Exp3(Rule):
    """Bandit feedback: each round it draws one expert and learns that expert's loss alone."""

    name = "exp3"
    can_sleep = False

    def start(self, prior: np.ndarray, seed: int) -> State:
        return Totals.begin(prior), np.random.default_rng(seed)

    def advance(self, state: State, block: Block, weights: np.ndarray) -> None:
        totals, generator = state
        _advance(*totals, generator.random(np.count_nonzero(block.scored)), *block, weights)

    def bound(self, state: State, record: Record) -> np.ndarray:
        experts = len(record.prior)
        return 2 * math.sqrt(experts) * anytime_regret(record.surprise, record.rounds, experts)


@summing_kernel
def _sum(weights: np.ndarray) -> float:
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
    experts, used = len(estimates), 0
    for t in range(len(losses)):
        rate = math.sqrt(math.log(experts) / (experts * (rounds[0] + 1)))
        weigh(log_prior, estimates, rate, awake[t], weights[t])
        if scored[t]:
            total = _sum(weights[t])
            drawn, left = 0, uniforms[used] * total
            while drawn < experts - 1 and left >= weights[t, drawn]:
                left -= weights[t, drawn]
                drawn += 1
            estimates[drawn] += losses[t, drawn] * total / max(weights[t, drawn], 1e-200)
            rounds[0] += 1
            used += 1
