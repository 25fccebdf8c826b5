"""Faults in clean prices: those that forbid a backtest, and those that its reader should know of."""

import numpy as np

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.market.prices import Prices

LONG_GAP_DAYS = 11  # longer than any exchange's holidays
SPLIT_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20])


def refuse_nonpositive(window: Prices) -> None:
    prices = {name: values for name, values in reversed(window.columns.items()) if name != "volume"}
    for name, values in prices.items():
        if len(bad := np.flatnonzero(values <= 0)):
            raise DataError(
                f"{window.origin.symbol}: the {name} is {values[bad[0]]:g} on {window.dates[bad[0]]}, and "
                "returns need prices above zero. Use --end or --start to backtest before or after it."
            )


def findings(prices: Prices) -> list[str]:
    if len(prices) < 2:
        return []
    return [*_spacing(prices.dates), *_jumps(prices), *_holes(prices)]


def _spacing(dates: np.ndarray) -> list[str]:
    steps = np.diff(dates).astype(int)
    usual = float(np.median(steps))
    warnings = []
    if usual >= 5:
        kind = "weekly" if usual < 10 else "monthly" if 25 < usual < 35 else f"about {usual:.0f} days apart"
        warnings.append(f"The bars are {kind}, not daily: each 'day' and each indicator period means one bar.")
    if len(gaps := np.flatnonzero(steps > max(LONG_GAP_DAYS, 2.5 * usual))):
        longest = gaps[steps[gaps].argmax()]
        warnings.append(
            f"The dates have {counted(len(gaps), 'long gap')}; the longest is {steps[longest]:,} days, "
            f"from {dates[longest]} to {dates[longest + 1]}. Positions are held across gaps."
        )
    return warnings


def _jumps(prices: Prices) -> list[str]:
    with np.errstate(all="ignore"):
        moves = np.log(prices.close[1:] / prices.close[:-1])
    large = np.flatnonzero(np.isfinite(moves) & (np.abs(moves) > 0.35))
    size = np.abs(moves[large])
    near_ratio = (np.abs(size[:, None] - np.log(SPLIT_RATIOS)) < 0.05).any(axis=1)
    suspects = large[near_ratio | (size > np.log(3))]
    if not len(suspects):
        return []
    days = [f"{prices.close[at + 1] / prices.close[at] - 1:+.0%} on {prices.dates[at + 1]}" for at in suspects]
    return [
        f"A jump looks like an unadjusted split ({some(days)}). If it is one, the results are wrong: "
        "use prices with an adjusted close."
    ]


def _holes(prices: Prices) -> list[str]:
    warnings = []
    blank = {name: np.isnan(values) for name, values in prices.columns.items()}
    if names := [name for name, holes in blank.items() if holes.any()]:
        days = prices.dates[np.any(list(blank.values()), axis=0)]
        warnings.append(
            f"The {' or '.join(names)} is missing on {counted(len(days), 'day')} ({some(days)}). "
            "Indicators take a missing price from that day's others, and a missing volume as zero."
        )
    if {"high", "low"} <= prices.columns.keys():
        outside = (prices.close > prices.columns["high"] * 1.02) | (prices.close < prices.columns["low"] * 0.98)
        if len(days := prices.dates[outside & (prices.close > 0)]):
            warnings.append(f"The close lies outside the day's range on {counted(len(days), 'day')} ({some(days)}).")
    return warnings
