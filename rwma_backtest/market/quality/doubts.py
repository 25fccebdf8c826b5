"""Prices that may be right or wrong. Only the user can tell, so the run stops and says how to settle it.

These tests look at later bars too. That is safe, since they stop a run and never change its result.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.false_prices import false_opens
from rwma_backtest.market.quality.recent import MONTH, WILD_MOVE, Moves, log_prices
from rwma_backtest.market.quality.splits import NEIGHBOURS, SMALLEST_SPLIT, is_wild, split_ratio

LEAST_JUMP = 0.05  # as a log, like every move here
LEAST_SPIKE = math.log(1.25)
LEAST_SPIKE_OF_A_BAR = math.log(1.5)  # a high and low that went with the close speak for it
ABSURD_JUMP = math.log(8)  # a slipped decimal point, or pence for pounds
LONGEST_SPIKE = 3  # bars


@dataclass(frozen=True)
class Doubt:
    """A bar that stops a backtest, with the cause and the remedy."""

    row: int
    text: str


def doubts(prices: Prices, moves: Moves, first: int) -> list[Doubt]:
    """What stops a backtest that uses the bars from row `first` on, earliest first."""
    found = [*_bad_adjustments(prices), *_early_opens(prices, moves.typical, first), *_false_closes(prices, moves)]
    one_a_day = {doubt.row: doubt for doubt in reversed(found)}
    settled = set(prices.origin.settled_days)
    return [one_a_day[row] for row in sorted(one_a_day) if row >= first and prices.dates[row].item() not in settled]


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


def _early_opens(prices: Prices, typical: np.ndarray, first: int) -> Iterator[Doubt]:
    """False opens in the first bars, where only later ones can tell what a typical move is."""
    if len(prices) <= MONTH or first >= MONTH:
        return
    head = prices[:MONTH]
    false = false_opens(head, _in_hindsight(typical)[:MONTH]) & ~false_opens(head, typical[:MONTH])
    for row in np.flatnonzero(false[1:]) + 1:  # nothing is traded at the first open
        yield _mistyped(prices, "open", int(row))


def _in_hindsight(typical: np.ndarray) -> np.ndarray:
    """The typical moves, with that of the first month for the bars that have none yet."""
    if len(typical) <= MONTH:
        return typical
    return np.where(typical == WILD_MOVE, typical[MONTH], typical)


def _false_closes(prices: Prices, moves: Moves) -> Iterator[Doubt]:
    sizes = moves.sizes
    if not (sizes > LEAST_JUMP).any():
        return
    # A bar that contradicts itself is no jump, so `--split none` does not speak for it.
    mistyped = _outside_own_bar(prices, sizes, _in_hindsight(moves.typical))
    jumps = np.zeros(len(prices), bool)
    if not prices.origin.real_jumps:
        mistyped |= _spikes(moves, LEAST_SPIKE_OF_A_BAR if prices.has_range else LEAST_SPIKE)
        jumps = sizes > SMALLEST_SPLIT
    for row in np.flatnonzero(mistyped | jumps).tolist():
        is_way_back = mistyped[row - 1]
        if mistyped[row]:
            yield _mistyped(prices, "close", row)
        elif not is_way_back and len(prices) > 2 * NEIGHBOURS:
            yield from _lasting_jump(prices, sizes, row)


def _mistyped(prices: Prices, name: str, row: int) -> Doubt:
    day = prices.dates[row]
    return Doubt(
        row,
        f"the {name} of {day}, {prices.columns[name][row]:,.6g}, looks mistyped: the prices around it do not bear "
        f"it out. Mend or delete that row. If it is right, say so with --split {day}=1.",
    )


def _lasting_jump(prices: Prices, sizes: np.ndarray, row: int) -> Iterator[Doubt]:
    day, move = prices.dates[row], _move(prices, row)
    fell = prices.close[row] < prices.close[row - 1]
    is_collapse = fell and is_wild(prices, row, sizes[row]) and row < len(prices) - 1
    if ratio := split_ratio(prices, sizes, row):
        yield Doubt(
            row,
            f"the close moves {move} on {day}, which looks like a split that the prices do not allow for. "
            f"If it is one, add --split {day}={ratio} (new shares for old). If the move is real, add "
            f"--split {day}=1, or --split none to say that of every jump.",
        )
    elif sizes[row] > ABSURD_JUMP and not is_collapse:
        yield Doubt(
            row,
            f"the close moves {move} on {day}, as when a price is mistyped, is split or changes its unit. Mend "
            f"the prices, or give the exact factor by which they shrink with --split {day}=FACTOR; here it is about "
            f"{prices.close[row - 1] / prices.close[row]:.3g}. If the move is real, add --split {day}=1.",
        )


def _outside_own_bar(prices: Prices, sizes: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """A close that has jumped away from both the close before it and its own high and low."""
    if not prices.has_range:
        return np.zeros(len(prices), bool)
    high, low = prices.columns["high"], prices.columns["low"]
    if not ((prices.close > high) | (prices.close < low)).any():
        return np.zeros(len(prices), bool)
    above = log_prices(prices.close) - log_prices(np.maximum(high, low))
    below = log_prices(np.minimum(high, low)) - log_prices(prices.close)
    far = np.maximum(5 * typical, LEAST_JUMP)
    jumped = np.append(sizes[1], sizes[1:]) > far  # the first close has only the second to go by
    return (np.maximum(above, below) > far) & jumped


def _spikes(moves: Moves, least: float) -> np.ndarray:
    """A jump that another soon undoes, and that is far larger than any lasting move of this market."""
    signed, sizes, typical = moves
    spikes, ways_back = np.zeros((2, len(sizes)), bool)
    if len(sizes) <= MONTH or sizes.max() <= least:
        return spikes
    for bars in range(1, LONGEST_SPIKE + 1):
        later = np.append(signed[bars:], np.full(bars, np.nan))
        undone = (np.abs(signed + later) < sizes / 4) & (sizes > least)
        spikes |= undone
        ways_back |= np.roll(undone, bars)
    largest_lasting = sizes[~(spikes | ways_back)].max()
    usual = np.minimum(typical, 2 * np.median(sizes[sizes > 0]))  # a fault inflates the typical move after it
    return spikes & (((sizes > 1.5 * largest_lasting) & (sizes > 12 * usual)) | (sizes > ABSURD_JUMP))


def _move(prices: Prices, row: int) -> str:
    return f"{prices.close[row] / prices.close[row - 1] - 1:+,.0%}"
