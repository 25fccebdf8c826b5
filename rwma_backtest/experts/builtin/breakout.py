"""Bets on the side where the price last left its channel."""

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import held, outside, yesterday
from rwma_backtest.experts.strategy import strategy


@strategy(grid={"days": [10, 20, 55]})
def donchian(bars: Bars, days: int = 20) -> np.ndarray:
    """Up after a close above the earlier highs, until one below the earlier lows.

    Those are the highs and lows of the `days` bars before today.
    """
    upper, _, lower = bars.ta.donchian(days)
    return held(bars, outside(bars.ta.close, yesterday(lower), yesterday(upper)))


@strategy(grid={"width": [1, 2]})
def keltner(bars: Bars, days: int = 20, atr_days: int = 10, width: float = 2) -> np.ndarray:
    """Up after a close above the Keltner channel, until one below it.

    The channel reaches `width` true ranges, averaged over `atr_days`, to each side of an exponential average over
    `days`. A true range is a day's range, stretched to take in the previous close.
    """
    upper, _, lower = bars.ta.kc(days, atr_days, width)
    return held(bars, outside(bars.ta.close, lower, upper))


@strategy
def supertrend(bars: Bars, days: int = 10, width: float = 3) -> np.ndarray:
    """Up while the close is above a stop that trails by `width` true ranges.

    The true range is averaged over `days`. The stop only tightens, until a close crosses it and it changes sides.
    """
    stop, _ = bars.ta.supertrend(days, width)
    return bars.ta.close - stop
