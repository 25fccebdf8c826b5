"""Bets that a stretched price comes back. Most abstain in between."""

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import fade, has_range, only, outside
from rwma_backtest.experts.strategy import strategy


@strategy(
    grid=[
        {"days": 2, "low": 10, "high": 90},
        {"days": 7, "low": 30, "high": 70},
        {"days": 14, "low": 30, "high": 70},
    ]
)
def rsi_reversion(bars: Bars, days: int = 14, low: float = 30, high: float = 70) -> np.ndarray:
    """Up while RSI is below `low`, down while it is above `high`.

    RSI, the relative strength index, is the average rise as a percentage of the average move.
    Wilder, "New Concepts in Technical Trading Systems" (1978).
    """
    return fade(bars.ta.rsi(days), low, high)


@strategy(grid=[{"days": 10, "width": 1.5}, {"days": 20, "width": 2}, {"days": 50, "width": 2.5}])
def bollinger_reversion(bars: Bars, days: int = 20, width: float = 2) -> np.ndarray:
    """Up below the lower Bollinger band, down above the upper one.

    The bands lie `width` standard deviations to each side of the simple average of `days` closes.
    """
    upper, _, lower = bars.ta.bbands(days, width, width)
    return -outside(bars.ta.close, lower, upper)


@strategy(grid={"days": [5, 14]})
def stochastic(bars: Bars, days: int = 14, smooth: int = 3, low: float = 20, high: float = 80) -> np.ndarray:
    """Up while the slow %K is below `low`, down while it is above `high`.

    %K is the close's place in the range of `days` bars, from 0 at the bottom to 100 at the top. The slow %K is its
    average over `smooth` bars.
    """
    slow_k, _ = bars.ta.stoch(days, smooth)
    return only(fade(slow_k, low, high), has_range(bars, days))


@strategy(grid={"days": [14, 28]})
def williams_r(bars: Bars, days: int = 14, low: float = -80, high: float = -20) -> np.ndarray:
    """Up while Williams %R is below `low`, down while it is above `high`.

    %R is the close's place in the range of `days` bars, from -100 at the bottom to 0 at the top.
    """
    return only(fade(bars.ta.willr(days), low, high), has_range(bars, days))


@strategy(grid={"days": [20, 50]})
def cci(bars: Bars, days: int = 20, level: float = 100) -> np.ndarray:
    """Up while the commodity channel index is below -`level`, down while above `level`.

    The index says how far the mean of high, low and close is from its average. At 100, that is 1.5 times as far as
    it usually was in those `days`.
    """
    return fade(bars.ta.cci(days), -level, level)


@strategy(grid={"days": [1, 2, 5]})
def reversal(bars: Bars, days: int = 1) -> np.ndarray:
    """Against the move of the last `days` bars."""
    return -bars.ta.mom(days)
