"""Closes that may be right or wrong. Only the user can tell, so the run stops and says how to settle it.

These tests look at later bars too. That is safe, since they stop a run and never change its result.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import MONTH, log_moves, log_prices, typical_move

SPLIT_RATIOS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100, 200, 1000)
NEAR_A_RATIO = 0.06
LEAST_JUMP = 0.05  # as a log, like every move here
LEAST_SPIKE = math.log(1.25)
LEAST_SPIKE_OF_A_BAR = math.log(1.5)  # a high and low that went with the close speak for it
ABSURD_JUMP = math.log(8)  # a slipped decimal point, or pence for pounds
NEIGHBOURS = 3  # bars on either side, which are calm around a split


@dataclass(frozen=True)
class Doubt:
    """A bar that stops a backtest, with the cause and the remedy."""

    row: int
    text: str


def doubts(prices: Prices, first: int) -> list[Doubt]:
    """What stops a backtest that uses the bars from row `first` on, earliest first."""
    settled = set(prices.origin.settled_days)
    found = list(_bad_adjustments(prices))
    if not found and not prices.origin.real_jumps:
        found = list(_jumps(prices))
    return [doubt for doubt in found if doubt.row >= first and prices.dates[doubt.row].item() not in settled]


def nonpositive(prices: Prices, first: int) -> list[Doubt]:
    """Returns need prices above zero. The one exception is a bankruptcy's last close."""
    for name in ("close", "low", "high", "open"):
        values = prices.columns.get(name, prices.close)
        bad = values <= 0
        if values[-1] == 0 and len(values) - first > 1:
            bad[-1] = False
        if bad[first:].any():
            row = first + int(bad[first:].argmax())
            text = (
                f"the {name} is {values[row]:g} on {prices.dates[row]}, and returns need prices above zero. "
                "Use --end or --start to backtest before or after it."
            )
            return [Doubt(row, text)]
    return []


def _bad_adjustments(prices: Prices) -> Iterator[Doubt]:
    for day in prices.origin.bad_adjustments:
        row = int(np.searchsorted(prices.dates, np.datetime64(day)))
        if 0 < row < len(prices):
            yield Doubt(
                row,
                f"the adjusted close moves {_move(prices, row)} on {day} and the raw close does not, so the "
                "adjustment looks wrong. Use --raw-close, which leaves dividends out. "
                f"If the move is real, say so with --split {day}=1.",
            )


def _jumps(prices: Prices) -> Iterator[Doubt]:
    moves = log_moves(prices.close)
    sizes = np.nan_to_num(np.abs(moves))
    if not (sizes > LEAST_JUMP).any():
        return
    typical = typical_move(moves)
    mistyped = _outside_own_bar(prices, sizes, typical) | _spikes(
        moves, typical, LEAST_SPIKE_OF_A_BAR if prices.has_range else LEAST_SPIKE
    )
    large = sizes > math.log(SPLIT_RATIOS[0]) - 2 * NEAR_A_RATIO
    for row in np.flatnonzero(mistyped | large).tolist():
        day, move = prices.dates[row], _move(prices, row)
        if mistyped[row]:
            yield Doubt(
                row,
                f"the close of {day}, {prices.close[row]:,.6g}, looks mistyped: it is a move of {move} that the "
                f"prices around it do not bear out. Mend or delete that row. If it is right, say so with "
                f"--split {day}=1.",
            )
        elif mistyped[row - 1]:
            continue  # the way back from it
        elif ratio := _split_ratio(prices, sizes, row):
            yield Doubt(
                row,
                f"the close moves {move} on {day}, which looks like a split that the prices do not allow for. "
                f"If it is one, add --split {day}={ratio} (new shares for old). If the move is real, add "
                f"--split {day}=1, or --split none to say that of every jump.",
            )
        elif sizes[row] > ABSURD_JUMP and len(prices) > MONTH:
            yield Doubt(
                row,
                f"the close moves {move} on {day}, as when a price is mistyped or its unit changes. Mend the "
                f"prices, or give the factor by which they shrink, like --split {day}=100 from pence to pounds. "
                f"If the move is real, add --split {day}=1.",
            )


def _outside_own_bar(prices: Prices, sizes: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """A close that has jumped away from both the close before it and its own high and low."""
    if not prices.has_range:
        return np.zeros(len(prices), bool)
    high, low = prices.columns["high"], prices.columns["low"]
    above = log_prices(prices.close) - log_prices(np.maximum(high, low))
    below = log_prices(np.minimum(high, low)) - log_prices(prices.close)
    far = np.maximum(5 * typical, LEAST_JUMP)
    return (np.maximum(above, below) > far) & (sizes > far)


def _spikes(moves: np.ndarray, typical: np.ndarray, least: float) -> np.ndarray:
    """A jump that the next bar undoes, and that is far larger than any lasting move of this market."""
    sizes = np.nan_to_num(np.abs(moves))
    undone = np.abs(moves + np.append(moves[1:], np.nan)) < sizes / 4
    spikes = undone & (sizes > least)
    if not spikes.any() or len(moves) <= MONTH:
        return np.zeros(len(moves), bool)
    there_and_back = spikes | np.roll(spikes, 1)
    largest_lasting = sizes[~there_and_back].max()
    usual = np.minimum(typical, 2 * np.median(sizes[sizes > 0]))  # the first bars have no typical move yet
    return spikes & (((sizes > 1.5 * largest_lasting) & (sizes > 12 * usual)) | (sizes > ABSURD_JUMP))


def _split_ratio(prices: Prices, sizes: np.ndarray, row: int) -> str | None:
    """The ratio, as `--split` takes it, if the jump on this bar looks like a split.

    A split opens at a usual ratio and is otherwise a dull day. A real crash is wild, and has wild neighbours.
    """
    if prices.origin.adjusted or len(prices) <= NEIGHBOURS * 2:
        return None
    opening = prices.columns.get("open", prices.close)[row]
    gap = math.log((opening if opening > 0 else prices.close[row]) / prices.close[row - 1])
    if abs(gap) < sizes[row] / 2:  # the open is stale, so the close must tell
        gap = math.log(prices.close[row] / prices.close[row - 1])
    ratio = min(SPLIT_RATIOS, key=lambda ratio: abs(abs(gap) - math.log(ratio)))
    around = np.delete(sizes, row)[max(row - NEIGHBOURS, 0) : row + NEIGHBOURS]
    is_split = (
        abs(abs(gap) - math.log(ratio)) < NEAR_A_RATIO
        and abs(gap) > 10 * np.median(sizes)
        and abs(gap) > 3 * around.max()
        and not _is_wild(prices, row, abs(gap))
    )
    if not is_split:
        return None
    return f"{ratio:g}" if gap < 0 else f"1:{ratio:g}"


def _is_wild(prices: Prices, row: int, gap: float) -> bool:
    """Whether a bar's range is far wider than usual, and large beside its opening gap."""
    if not prices.has_range:
        return False
    recent = slice(max(row - MONTH, 0), row + 1)
    ranges = np.nan_to_num(log_prices(prices.columns["high"][recent]) - log_prices(prices.columns["low"][recent]))
    return bool(ranges[-1] > 3 * np.median(ranges) and ranges[-1] > gap / 6)


def _move(prices: Prices, row: int) -> str:
    return f"{prices.close[row] / prices.close[row - 1] - 1:+,.0%}"
