"""Measures of the recent past. Each value rests on its own bar and earlier ones alone."""

from typing import NamedTuple

import numpy as np

MONTH = 20  # bars
QUARTER = 60
YEAR = 252
LEAST_MOVES = 5  # to tell what is typical
WILD_MOVE = 0.125  # is assumed until then


def previous(values: np.ndarray, first: float = np.nan) -> np.ndarray:
    """For each bar, the value of the bar before. The first bar gets `first`."""
    return np.concatenate([np.full(1, first, values.dtype), values[:-1]])


def repeats(values: np.ndarray) -> np.ndarray:
    """Where a value equals the one before."""
    return np.concatenate([[False], values[1:] == values[:-1]])


def trailing_sum(values: np.ndarray, bars: int) -> np.ndarray:
    """The sum over the last `bars` bars, this one included."""
    sums = np.cumsum(values)
    sums[bars:] -= sums[:-bars].copy()
    return sums


def mostly(flags: np.ndarray) -> np.ndarray:
    """Where a flag was set on more than half of the last 20 bars."""
    seen = np.minimum(np.arange(1, len(flags) + 1), MONTH)
    return 2 * trailing_sum(flags, MONTH) > seen


def latest(flags: np.ndarray) -> np.ndarray:
    """For each bar, the row of the latest flag up to it; 0 if there is none yet."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))


def log_prices(prices: np.ndarray) -> np.ndarray:
    """Logarithms, whose differences are moves that weigh a halving like a doubling. NaN at zero or less."""
    return np.log(np.where(prices > 0, prices, np.nan))


def log_moves(close: np.ndarray) -> np.ndarray:
    """Each bar's move from the close before."""
    logs = log_prices(close)
    return logs - previous(logs)


def move_sizes(moves: np.ndarray) -> np.ndarray:
    """How large each move is, up or down; 0 where it is unknown."""
    sizes = np.abs(moves)
    sizes[np.isnan(sizes)] = 0
    return sizes


def typical_move(sizes: np.ndarray) -> np.ndarray:
    """The mean of the `move_sizes` in the 60 bars before each one. Flat days are not counted."""
    count = trailing_sum(sizes > 0, QUARTER)
    total = trailing_sum(sizes, QUARTER)
    typical = np.where(count >= LEAST_MOVES, total / np.maximum(count, 1), WILD_MOVE)
    return previous(typical, WILD_MOVE)


class Moves(NamedTuple):
    """The moves of a close, which many tests share."""

    signed: np.ndarray  # see `log_moves`
    sizes: np.ndarray  # see `move_sizes`
    typical: np.ndarray  # see `typical_move`

    @classmethod
    def of(cls, close: np.ndarray) -> Moves:
        moves = log_moves(close)
        sizes = move_sizes(moves)
        return cls(moves, sizes, typical_move(sizes))
