"""Drawing the expert to follow. Experts with the same target need not be told apart, so a target is drawn.

Picture the day's targets stacked on the line from 0 to 1, highest first, each as long as its weight. A number on
that line picks the target whose stretch holds it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rwma_backtest.jit import kernel

ACTIONS = np.array(["CASH", "BUY", "SELL"])  # indexed by a sign


@dataclass(frozen=True)
class Stack:
    """The weight behind each target on each day."""

    targets: np.ndarray  # int8, highest first
    weights: np.ndarray  # days x targets, each row summing to 1

    @cached_property
    def tops(self) -> np.ndarray:
        """Days x targets: where each stretch ends. The last ends at exactly 1."""
        tops = np.cumsum(self.weights, axis=1)
        return tops / tops[:, -1:]

    @property
    def is_split(self) -> bool:
        """Whether on any day there is more than one target to draw."""
        return bool(np.any((self.tops > 0) & (self.tops < 1)))


def uniforms(seeds: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Days x seeds of random numbers in [0, 1), each fixed by its seed and date alone."""
    out = np.empty((len(dates), len(seeds)))
    _write_uniforms(seeds.astype(np.uint64), dates.view(np.uint64).copy(), out)
    return out


def draw_targets(stack: Stack, numbers: np.ndarray, lazy: bool) -> np.ndarray:
    """Days x seeds of targets, from as many random `numbers`. Each is replaced by the point on the line that it gave.

    The independent draw takes each number as it is. The lazy one scales it into the stretch that yesterday's target
    had yesterday, so the target changes only as far as the weights have moved. No draw with these chances trades less.
    """
    drawn = np.empty(numbers.shape, np.int8)
    _write_targets(stack.targets, stack.tops, numbers, lazy, drawn)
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
            out[t, s] = (_scramble(seeds[s] + days[t]) >> np.uint64(11)) * 2.0**-53


@kernel
def _write_targets(targets: np.ndarray, tops: np.ndarray, numbers: np.ndarray, lazy: bool, drawn: np.ndarray) -> None:
    seeds = numbers.shape[1]
    bottom, top = np.empty(seeds), np.empty(seeds)  # of the stretch that each seed's last target had
    for day in range(len(tops)):
        points, today = numbers[day], drawn[day]
        if lazy and day:
            for s in range(seeds):
                point = bottom[s] + points[s] * (top[s] - bottom[s])
                points[s] = point if point < top[s] else bottom[s]  # rounding must not carry it out of the stretch
        start = 0.0
        for level in range(len(targets)):
            end, target = tops[day, level], targets[level]
            if end > start:
                for s in range(seeds):
                    reached = points[s] >= start
                    today[s] = target if reached else today[s]
                    bottom[s] = start if reached else bottom[s]
                    top[s] = end if reached else top[s]
            start = end
