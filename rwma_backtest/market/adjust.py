"""From prices as a source quotes them to prices whose moves are returns: splits and dividends are put in."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import date

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.false_prices import ROUNDING, SETTLEMENT
from rwma_backtest.market.quality.recent import (
    MONTH,
    QUARTER,
    log_moves,
    move_sizes,
    previous,
    trailing_sum,
    typical_move,
)
from rwma_backtest.market.quality.splits import USUAL_RATIOS
from rwma_backtest.settings import Settings

Columns = dict[str, np.ndarray]


def adjust(quoted: Prices, settings: Settings) -> Prices:
    """One symbol's prices with every column on the scale of the close that counts."""
    columns = dict(quoted.columns)
    if settings.raw_close and "close" in columns:
        columns.pop("adj_close", None)
        columns.pop("adj_volume", None)
    origin = replace(
        quoted.origin,
        adjusted=quoted.origin.adjusted or "adj_close" in columns,
        calendar=settings.calendar or quoted.origin.calendar,
    )
    if {"close", "adj_close"} <= columns.keys():
        origin = replace(origin, bad_adjustments=_bad_adjustments(quoted))
    if "close" in columns and ("adj_close" in columns or settings.splits):
        origin = replace(origin, quotes=(quoted.dates, columns["close"]))
    prices = Prices(quoted.dates, _scaled(columns), origin)
    prices = _on_one_scale(prices, lacks_raw_close="close" not in columns)
    if isinstance(settings.splits, str):
        return prices.noting(real_jumps=True)
    return _with_splits(prices, settings.splits)


def _scaled(quoted: Columns) -> Columns:
    """Scale every price by adjusted / raw."""
    close = quoted["adj_close"] if "adj_close" in quoted else quoted["close"]
    raw = quoted.get("close", close)
    with np.errstate(all="ignore"):
        factor = np.where(raw == close, 1.0, close / raw)
    factor[~np.isfinite(factor)] = np.nan
    columns: Columns = {}
    for name in ("open", "high", "low"):
        if name in quoted:
            values = quoted[name] * factor
            at_the_close = quoted[name] == raw  # scaling must not part a price from a close that it equals
            values[at_the_close] = close[at_the_close]
            # Vendors write 0 for a price that they do not know. NaN gets one bit pattern, for the hash.
            values[(quoted[name] == 0) | np.isnan(values)] = np.nan
            columns[name] = values
    columns["close"] = np.where(raw <= 0, raw, close)
    if "adj_volume" in quoted:
        columns["volume"] = quoted["adj_volume"]
    elif "volume" in quoted:
        columns["volume"] = _volume_across_splits(quoted["volume"], _splits_in(factor))
    return columns


def _splits_in(factor: np.ndarray) -> dict[int, float]:
    """The ratio of each split, by its row. A step of the adjustment by any other size is a dividend."""
    steps = log_moves(factor)
    large = np.flatnonzero(np.abs(steps) > 0.3).tolist()
    usual = np.log(USUAL_RATIOS)
    return {row: factor[row] / factor[row - 1] for row in large if np.abs(usual - abs(steps[row])).min() < 0.02}


def _volume_across_splits(volume: np.ndarray, ratios: Mapping[int, float]) -> np.ndarray:
    """Volume in today's shares.

    Some vendors have adjusted it already. The split's own day tells: raw volume steps with the number of shares.
    """
    adjusted = volume.copy()
    for row, ratio in ratios.items():
        before = volume[max(row - MONTH, 0) : row]
        before = before[before > 0]
        if len(before) and volume[row] > 0:
            step = volume[row] / np.median(before)
            if abs(math.log(step / ratio)) < abs(math.log(step)):
                adjusted[:row] *= ratio
    return adjusted


def _bad_adjustments(quoted: Prices) -> tuple[date, ...]:
    """The days on which adjusting makes a jump. A right adjustment only ever takes one away."""
    adjusted, raw = log_moves(quoted.columns["adj_close"]), log_moves(quoted.columns["close"])
    added = (adjusted - raw) * np.sign(adjusted)
    suspect = (np.abs(adjusted) > 0.05) & (added > np.abs(adjusted) / 2)
    if suspect.any():
        suspect &= np.abs(adjusted) > 6 * typical_move(move_sizes(raw))
    return tuple(quoted.dates[suspect].tolist())


def _on_one_scale(prices: Prices, lacks_raw_close: bool) -> Prices:
    """Trades at a raw open, marked to an adjusted close, would make or lose money out of nothing."""
    close = prices.close
    if prices.has_range:
        margin = ROUNDING if lacks_raw_close else SETTLEMENT
        apart = (close > (1 + margin) * prices.columns["high"]) | (close < (1 - margin) * prices.columns["low"])
        apart &= close > 0
        if np.count_nonzero(apart) > max(len(close) / 10, 2):
            raise DataError(
                f"the close lies outside the day's range on {np.count_nonzero(apart):,} of {len(close):,} days, from "
                f"{prices.dates[apart][0]}, as when it is adjusted and the other prices are not. "
                "Add the raw close, or remove open, high and low."
            )
    elif "open" in prices.columns and lacks_raw_close:
        without_opens = replace(prices, columns={key: each for key, each in prices.columns.items() if key != "open"})
        return without_opens.noting("The opens are not used: without the raw close they cannot be adjusted.")
    elif "open" in prices.columns:
        _refuse_opens_on_one_side(prices)
    return prices


def _refuse_opens_on_one_side(prices: Prices) -> None:
    """A true open lies above the closes on both sides of it on about one day in four, and as often below."""
    opens, close = prices.columns["open"], prices.close
    span = min(QUARTER, len(prices) - 1)
    above = opens > (1 + ROUNDING) * np.maximum(close, previous(close))
    below = opens < (1 - ROUNDING) * np.minimum(close, previous(close))
    if span < MONTH:
        return
    for side in (above, below):
        lopsided = trailing_sum(side, span) > 0.8 * span
        if lopsided.any():
            raise DataError(
                f"the opens lie on one side of the closes for months, up to {prices.dates[lopsided][-1]}, as when the "
                "close is adjusted and the open is not. Add the raw close, or remove the opens."
            )


def _with_splits(prices: Prices, splits: Mapping[date, float]) -> Prices:
    """Put in the splits that the user names. One from before or after these prices changes nothing."""
    if not splits:
        return prices
    factor = np.ones(len(prices))
    ratios = {}  # by row
    for day, ratio in splits.items():
        row = int(np.searchsorted(prices.dates, np.datetime64(day)))
        if 0 < row < len(prices):
            _refuse_misfit(prices, row, ratio)
            factor[:row] /= ratio
            ratios[row] = ratio
    columns = {name: values * factor for name, values in prices.columns.items()}
    if "volume" in columns:
        columns["volume"] = _volume_across_splits(prices.columns["volume"], ratios)
    settled = prices.dates[list(ratios)].tolist()
    return replace(prices, columns=columns).noting(settled_days=(*prices.origin.settled_days, *settled))


def _refuse_misfit(prices: Prices, row: int, ratio: float) -> None:
    """A split on the wrong day, of the wrong size or of another symbol would put in a jump of its own."""
    traded = prices.close[:row][prices.close[:row] > 0]
    if ratio == 1 or not len(traded):
        return
    first_prices = np.array([prices.columns.get("open", prices.close)[row], prices.close[row]])
    left_over = np.abs(np.log(first_prices[first_prices > 0] * ratio / traded[-1]))
    usual = np.nanmedian(np.abs(np.append(log_moves(prices.close), 0)))
    if left_over.min(initial=np.inf) > min(max(0.15, 10 * usual), 0.4):
        day, close = prices.dates[row], prices.close[row]
        raise DataError(
            f"a split of {ratio:g} for 1 on {day} does not fit: the close goes from {traded[-1]:,.6g} to "
            f"{close:,.6g}. --split takes the first day at the new price, and the new shares for one old one. "
            "Leave it out if the prices allow for it already."
        )
