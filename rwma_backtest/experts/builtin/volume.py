"""Rules on volume. They abstain while their window holds none."""

import numpy as np
import talib

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import fade, has_range, only
from rwma_backtest.experts.strategy import strategy


@strategy(grid={"days": [20, 50]})
def obv_trend(bars: Bars, days: int = 20) -> np.ndarray:
    """Up while on-balance volume is above its simple average.

    On-balance volume is a running total that adds a day's volume if the close rose, and subtracts it if it fell.
    """
    balance = bars.ta.obv()
    return only(balance - talib.SMA(balance, days), _traded(bars, days))


@strategy
def mfi(bars: Bars, days: int = 14, low: float = 20, high: float = 80) -> np.ndarray:
    """Up while the money flow index is below `low`, down while it is above `high`.

    The index is the percentage of the value traded in `days` bars that was traded on rising days.
    """
    # Without a rising or a falling day TA-Lib gives 0, which reads as an extreme.
    moved = has_range(bars, days + 1)
    return only(fade(bars.ta.mfi(days), low, high), _traded(bars, days) & moved)


@strategy
def chaikin_oscillator(bars: Bars, fast: int = 3, slow: int = 10) -> np.ndarray:
    """Up while accumulation is gathering pace.

    Accumulation is a running total of volume, added for a close near the day's high and subtracted near its low.
    The vote is its `fast` exponential average less its `slow` one.
    """
    return only(bars.ta.adosc(fast, slow), _traded(bars, slow))


@strategy
def chaikin_money_flow(bars: Bars, days: int = 20) -> np.ndarray:
    """Up while volume has come with closes near the highs.

    Each of `days` bars counts its volume from +1 times, for a close at the high, to -1 times for one at the low.
    """
    return only(bars.ta.cmf(days), _traded(bars, days))


def _traded(bars: Bars, days: int) -> np.ndarray:
    """Where any of the last `days` bars had volume."""
    return bars.ta.max(days, of="volume") > 0
