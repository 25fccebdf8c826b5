"""Bets that a move goes on."""

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import has_range, only, require_rising
from rwma_backtest.experts.strategy import strategy


@strategy(grid={"days": [1, 10, 21, 63, 126, 250]})
def momentum(bars: Bars, days: int = 21) -> np.ndarray:
    """Up if the close is above that of `days` bars ago."""
    return bars.ta.mom(days)


@strategy
def rsi_momentum(bars: Bars, days: int = 14) -> np.ndarray:
    """Up while RSI is above 50.

    RSI, the relative strength index, is the average rise as a percentage of the average move.
    Wilder, "New Concepts in Technical Trading Systems" (1978).
    """
    return bars.ta.rsi(days) - 50


@strategy
def ultimate_oscillator(bars: Bars, short: int = 7, medium: int = 14, long: int = 28) -> np.ndarray:
    """Up while Williams' ultimate oscillator is above 50.

    It measures where the closes lie in their days' ranges, from 0 to 100, over three periods that weigh 4, 2 and 1.
    """
    require_rising(short=short, medium=medium, long=long)
    return only(bars.ta.ultosc(short, medium, long) - 50, has_range(bars, long))
