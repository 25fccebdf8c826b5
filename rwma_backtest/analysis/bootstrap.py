"""Resampling days in blocks, which keeps the streaks of calm and wild days that markets have."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.results.summary import Interval

RESAMPLES = 1000
LEAST_DAYS = 60  # a shorter window gets no test of luck


def block_length(days: int) -> int:
    return max(round(days ** (1 / 3)), 1)


@lru_cache(maxsize=1)
def resample_counts(days: int, block: int) -> np.ndarray:
    """Resamples x days: how often each day is drawn by the stationary bootstrap (Politis and Romano, 1994).

    With these, all resampled means are one matrix product.
    """
    generator = np.random.default_rng(0)
    resamples = RESAMPLES if days <= 100_000 else RESAMPLES // 5
    enough_blocks = math.ceil(days / block * 1.2) + 10
    starts = generator.integers(days, size=(resamples, enough_blocks))
    lengths = generator.geometric(1 / block, size=(resamples, enough_blocks))
    counts = np.zeros((resamples, days), np.float32)
    _count(starts, lengths, counts)
    return counts


@kernel
def _count(starts: np.ndarray, lengths: np.ndarray, counts: np.ndarray) -> None:
    """Lay blocks end to end until a resample is as long as the history. A block wraps round at the end."""
    days, blocks = counts.shape[1], starts.shape[1]
    for resample in range(len(counts)):
        row, left = counts[resample], days
        for block in range(blocks):
            length = left if block == blocks - 1 else min(lengths[resample, block], left)
            start = starts[resample, block]
            for day in range(start, start + length):
                row[day - days if day >= days else day] += 1
            left -= length


def mean_errors(values: np.ndarray, block: int | None = None) -> np.ndarray:
    """Resamples x columns: each resampled mean of `values` (days x columns), less the true one."""
    counts = resample_counts(len(values), block or block_length(len(values)))
    return counts @ (values - values.mean(axis=0)).astype(np.float32) / len(values)


def mean_interval(values: np.ndarray) -> Interval:
    """The mean of daily `values`, with its 95% interval."""
    mean = float(values.mean())
    low, high = np.quantile(mean_errors(values[:, None]), [0.025, 0.975]).tolist()
    return Interval(mean, mean + low, mean + high)


def spa_p_value(leads: Iterable[np.ndarray], block: int | None = None) -> float:
    """Hansen's (2005) consistent test that no column has a true lead; a small p says that one has.

    `leads` yields blocks of days x models: each model's daily return less the benchmark's.
    """
    best, simulated = 0.0, np.zeros(1)
    for values in leads:
        errors = mean_errors(values, block)
        spread = errors.std(axis=0)
        differs = spread > 1e-12  # a copy of the benchmark has no lead to test
        scores = values.mean(axis=0)[differs] / spread[differs]
        # A model that is far behind keeps its deficit, so that adding bad ones cannot hide a good one.
        hopeless = scores < -math.sqrt(2 * math.log(math.log(len(values))))
        draws = errors[:, differs] / spread[differs] + np.where(hopeless, scores, 0)
        best = scores.max(initial=best)
        simulated = np.maximum(simulated, draws.max(axis=1, initial=0))
    return float((1 + np.count_nonzero(simulated >= best)) / (1 + len(simulated)))


def shuffled_in_blocks(outcomes: np.ndarray, shuffles: int) -> np.ndarray:
    """Shuffles x days: the same outcomes, in blocks of a new order."""
    generator = np.random.default_rng(0)
    days, block = len(outcomes), block_length(len(outcomes))
    pieces = np.arange(math.ceil(days / block) * block).reshape(-1, block)
    shuffled = np.empty((shuffles, days), outcomes.dtype)
    for row in shuffled:
        order = generator.permutation(pieces).ravel()
        row[:] = np.roll(outcomes[order[order < days]], generator.integers(days))
    return shuffled


def flips_in_blocks(days: int, shuffles: int) -> np.ndarray:
    """Shuffles x days of +1 and -1, each the same over a block of days."""
    block = block_length(days)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (shuffles, math.ceil(days / block)))
    return signs.repeat(block, axis=1)[:, :days]
