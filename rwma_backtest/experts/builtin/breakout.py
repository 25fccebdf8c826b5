"""Bets on the side where the price last left its channel."""

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import held, outside, yesterday
from rwma_backtest.experts.strategy import strategy


@strategy(grid={"days": [10, 20, 55]})
def donchian(bars: Bars, days: int = 20) -> np.ndarray:
    """Up after a close above the earlier highs, until one below the earlier lows."""
    upper, _, lower = bars.ta.donchian(days)
    return held(outside(bars.ta.close, yesterday(lower), yesterday(upper)))


@strategy(grid={"width": [1, 2]})
def keltner(bars: Bars, days: int = 20, atr_days: int = 10, width: float = 2) -> np.ndarray:
    """Up after a close above the Keltner channel, until one below it."""
    upper, _, lower = bars.ta.kc(days, atr_days, width)
    return held(outside(bars.ta.close, lower, upper))


@strategy
def supertrend(bars: Bars, days: int = 10, width: float = 3) -> np.ndarray:
    """Up while the close is above a stop that trails by `width` true ranges."""
    stop, _ = bars.ta.supertrend(days, width)
    return bars.ta.close - stop
