"""Drawing the expert to follow.

In one symbol, experts with the same target need not be told apart, so a target is drawn. Picture the day's targets
stacked on the line from 0 to 1, highest first, each as long as its weight. A number on that line picks the target
whose stretch holds it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.learners.player import TIE

ACTIONS = np.array(["CASH", "BUY", "SELL"])  # indexed by a sign


@dataclass(frozen=True)
class Stack:
    """The weight behind each target on each day."""

    targets: np.ndarray  # int8, highest first
    weights: np.ndarray  # days x targets, each row summing to 1

    @cached_property
    def edges(self) -> np.ndarray:
        """A row per day of where each stretch begins, and then where the last ends, which is at exactly 1."""
        edges = np.zeros((len(self.weights), len(self.targets) + 1))
        for at, weight in enumerate(self.weights.T):
            edges[:, at + 1] = edges[:, at] + weight
        return edges / edges[:, -1:]

    @property
    def is_split(self) -> bool:
        """Whether on any day there is more than one target to draw."""
        return bool(np.any((self.edges > 0) & (self.edges < 1)))


def sides_of(calls: np.ndarray) -> np.ndarray:
    """+1, -1 or 0 for each day. A portfolio's is -1 if it is short on balance, and 0 if it holds nothing."""
    if calls.ndim == 1:
        return np.sign(calls)
    return np.where(calls.sum(axis=1) < -TIE, -1, calls.any(axis=1))


def actions_of(calls: np.ndarray) -> np.ndarray:
    """BUY, SELL or CASH for each day."""
    return ACTIONS[sides_of(calls)]


class Drawn(NamedTuple):
    targets: np.ndarray  # days x seeds
    first_points: np.ndarray  # where the first seed's draw fell on the line, on each day


def uniforms(seeds: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Days x seeds of random numbers in [0, 1), each fixed by its seed and date alone."""
    out = np.empty((len(dates), len(seeds)))
    _write_uniforms(seeds.astype(np.uint64), dates.astype(np.uint64), out)
    return out


def draw_targets(stack: Stack, seeds: np.ndarray, dates: np.ndarray, lazy: bool) -> Drawn:
    """Each day's target for each seed, by the numbers of `uniforms`.

    The independent draw takes each number as it is. The lazy one scales it into the stretch that yesterday's target
    had yesterday, so the target changes only as far as the weights have moved. No draw with these chances trades less.
    """
    drawn = Drawn(np.empty((len(dates), len(seeds)), np.int8), np.empty(len(dates)))
    stretches = np.zeros(len(seeds), np.uint64)
    _write_targets(stack.targets, stack.edges, seeds.astype(np.uint64), dates.astype(np.uint64), lazy, stretches, drawn)
    return drawn


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    """The SplitMix64 mixing function."""
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _uniform(scrambled_seed: np.uint64, day: np.uint64) -> float:
    return float(np.int64(_scramble(scrambled_seed + day) >> np.uint64(11)) * 2.0**-53)


@kernel
def _write_uniforms(seeds: np.ndarray, days: np.ndarray, out: np.ndarray) -> None:
    for s in range(len(seeds)):
        seeds[s] = _scramble(seeds[s])
    for t in range(len(days)):
        for s in range(len(seeds)):
            out[t, s] = _uniform(seeds[s], days[t])


@kernel
def _write_targets(
    targets: np.ndarray,
    edges: np.ndarray,
    seeds: np.ndarray,
    days: np.ndarray,
    lazy: bool,
    stretches: np.ndarray,
    drawn: Drawn,
) -> None:
    """`stretches` holds the place in the stack of each seed's last target. Unsigned, it needs no test of its sign."""
    one = np.uint64(1)
    for s in range(len(seeds)):
        seeds[s] = _scramble(seeds[s])
    for t in range(len(days)):
        day, today, yesterday, row = days[t], edges[t], edges[max(t - 1, 0)], drawn.targets[t]
        for s in range(len(seeds)):
            point, at = _uniform(seeds[s], day), stretches[s]
            if lazy and t:
                bottom, top = yesterday[at], yesterday[at + one]
                point = bottom + point * (top - bottom)
                if point >= top:  # rounding must not carry it out of the stretch
                    point = bottom
            while point < today[at]:
                at -= one
            while point >= today[at + one]:
                at += one
            stretches[s], row[s] = at, targets[at]
            if s == 0:
                drawn.first_points[t] = point


def draw_experts(weights: np.ndarray, numbers: np.ndarray, lazy: bool) -> np.ndarray:
    """Days x seeds of experts, from days x experts of `weights` and as many random `numbers`. -1 where all sleep.

    Among several symbols hardly two experts have the same targets, so one is drawn whole. The lazy draw keeps it with
    the chance today's weight / yesterday's. Otherwise it draws among those whose weight rose, by how much.
    """
    drawn = np.empty(numbers.shape, np.int32)
    _write_experts(weights, numbers, lazy, drawn)
    return drawn


@kernel
def _write_experts(weights: np.ndarray, numbers: np.ndarray, lazy: bool, drawn: np.ndarray) -> None:
    tops = np.empty(weights.shape[1])
    for day in range(len(weights)):
        goes_on = lazy and day > 0 and drawn[day - 1, 0] >= 0
        today, total = weights[day], 0.0
        for i in range(len(today)):
            total += max(today[i] - weights[day - 1, i], 0.0) if goes_on else today[i]
            tops[i] = total
        for s in range(numbers.shape[1]):
            number = numbers[day, s]
            if goes_on:
                expert = drawn[day - 1, s]
                keeping = today[expert] / weights[day - 1, expert]
                if number < keeping or (total == 0 and keeping > 0):  # rounding may lower a weight and raise none
                    drawn[day, s] = expert
                    continue
                number = (number - keeping) / (1 - keeping)
            drawn[day, s] = np.searchsorted(tops, min(number, 1 - 1e-15) * total, side="right") if total > 0 else -1


def heavier_side(up: np.ndarray, down: np.ndarray) -> np.ndarray:
    """+1 or -1, from the weight on each side. A tie goes up, but never to a side that nobody takes."""
    says_up = (up > 0) & (up >= down - TIE)
    return np.where(says_up, 1.0, -np.sign(down))


def majority_targets(longs: np.ndarray, shorts: np.ndarray) -> np.ndarray:
    """All that the experts stake on a symbol, long or short, goes to its heavier side."""
    return (longs + shorts) * heavier_side(longs, shorts)
