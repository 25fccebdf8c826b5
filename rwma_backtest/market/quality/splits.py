"""Telling a split from a real jump.

A split opens at its ratio and is otherwise a dull day. A real crash is wild, and has wild neighbours.
"""

import math

import numpy as np

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import MONTH, log_prices

USUAL_RATIOS = (1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100, 200, 1000)
NEAR_A_RATIO = 0.06  # as a log, like every move here
SMALLEST_SPLIT = math.log(USUAL_RATIOS[0]) - 2 * NEAR_A_RATIO  # with the day's own move against it
ANY_RATIO = math.log(3)  # a dull day with a larger gap is in doubt, usual ratio or not
MISSED_BY_VENDOR = math.log(4) - NEAR_A_RATIO  # adjusted closes often miss a reverse split; rises so large are rare
NEIGHBOURS = 3  # bars on either side


def split_ratio(prices: Prices, sizes: np.ndarray, row: int) -> str | None:
    """The ratio, as `--split` takes it, if the jump on this bar looks like a split.

    `sizes` is the size of each bar's move.
    """
    gap = _opening_gap(prices, sizes, row)
    if prices.origin.adjusted and gap < MISSED_BY_VENDOR:
        return None
    size = abs(gap)
    largest_neighbour = np.delete(sizes, row)[max(row - NEIGHBOURS, 0) : row + NEIGHBOURS].max()
    stands_out = size > 10 * np.median(sizes) and size > 3 * largest_neighbour
    if not stands_out or is_wild(prices, row, size):
        return None

    ratio = min(USUAL_RATIOS, key=lambda ratio: abs(size - math.log(ratio)))
    near = max(NEAR_A_RATIO, min(largest_neighbour, size / 8))  # in a rough week, the day's own move blurs the ratio
    if abs(size - math.log(ratio)) >= near:
        if size < ANY_RATIO:
            return None
        ratio = round(math.exp(size) * 2) / 2
    return f"{ratio:g}" if gap < 0 else f"1:{ratio:g}"


def is_wild(prices: Prices, row: int, gap: float) -> bool:
    """Whether a bar's range is far wider than usual, and large beside its opening gap."""
    if not prices.has_range:
        return False
    recent = slice(max(row - MONTH, 0), row + 1)
    ranges = np.nan_to_num(log_prices(prices.columns["high"][recent]) - log_prices(prices.columns["low"][recent]))
    return bool(ranges[-1] > 3 * np.median(ranges) and ranges[-1] > gap / 6)


def _opening_gap(prices: Prices, sizes: np.ndarray, row: int) -> float:
    """The move from the close before to the open, or to the close where the open is missing or stale."""
    before = prices.close[row - 1]
    opening = prices.columns.get("open", prices.close)[row]
    if opening > 0 and abs(math.log(opening / before)) >= sizes[row] / 2:
        return math.log(opening / before)
    return math.log(prices.close[row] / before)
