"""Drawing the expert to follow.

In one symbol, experts with the same target need not be told apart, so a target is drawn. Picture the day's targets
stacked on the line from 0 to 1, highest first, each as long as its weight. A number on that line picks the target
whose stretch holds it.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import kernel, lean_kernel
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
    points: np.ndarray  # where the last seed's draw fell on the line, on each day


def uniforms(seeds: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Days x seeds of random numbers in [0, 1), each fixed by its seed and date alone. Do not change them."""
    return _uniforms(seeds.astype(np.uint64).tobytes(), dates.tobytes())


@lru_cache(3)
def _uniforms(seeds: bytes, days: bytes) -> np.ndarray:
    """They are kept, since the symbols of a list and the choices of a comparison mostly have the same dates."""
    seed_numbers, day_numbers = np.frombuffer(seeds, np.uint64).copy(), np.frombuffer(days, np.uint64)
    out = np.empty((len(day_numbers), len(seed_numbers)))
    _write_uniforms(seed_numbers, day_numbers, out)
    return out


def draw_targets(stack: Stack, numbers: np.ndarray, lazy: bool) -> Drawn:
    """Days x seeds of targets, from as many random `numbers`.

    The independent draw takes each number as it is. The lazy one scales it into the stretch that yesterday's target
    had yesterday, so the target changes only as far as the weights have moved. No draw with these chances trades less.
    """
    drawn = Drawn(np.empty(numbers.shape, np.int8), np.empty(len(numbers)))
    _write_targets(stack.targets, stack.edges, numbers, lazy, np.zeros(numbers.shape[1], np.uint64), drawn)
    return drawn


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    """The SplitMix64 mixing function."""
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _write_uniforms(seeds: np.ndarray, days: np.ndarray, out: np.ndarray) -> None:
    for s in range(len(seeds)):
        seeds[s] = _scramble(seeds[s])
    for t in range(len(days)):
        for s in range(len(seeds)):
            out[t, s] = np.int64(_scramble(seeds[s] + days[t]) >> np.uint64(11)) * 2.0**-53


@lean_kernel
def _write_targets(
    targets: np.ndarray, edges: np.ndarray, numbers: np.ndarray, lazy: bool, stretches: np.ndarray, drawn: Drawn
) -> None:
    """`stretches` holds the place in the stack of each seed's last target. Unsigned, it needs no test of its sign."""
    one = np.uint64(1)
    for day in range(len(numbers)):
        today, yesterday, own_numbers, row = edges[day], edges[max(day - 1, 0)], numbers[day], drawn.targets[day]
        point = 0.0
        for s in range(len(stretches)):
            point, at = own_numbers[s], stretches[s]
            if lazy and day:
                bottom, top = yesterday[at], yesterday[at + one]
                point = bottom + point * (top - bottom)
                if point >= top:  # rounding must not carry it out of the stretch
                    point = bottom
            while point < today[at]:
                at -= one
            while point >= today[at + one]:
                at += one
            stretches[s], row[s] = at, targets[at]
        drawn.points[day] = point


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
