"""Rules on volume. They abstain while their window holds none."""

import numpy as np
import talib

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import fade, only
from rwma_backtest.experts.strategy import strategy


@strategy(grid={"days": [20, 50]})
def obv_trend(bars: Bars, days: int = 20) -> np.ndarray:
    """Up while on-balance volume is above its simple average."""
    balance = bars.ta.obv()
    return only(balance - talib.SMA(balance, days), _traded(bars, days))


@strategy
def mfi(bars: Bars, days: int = 14, low: float = 20, high: float = 80) -> np.ndarray:
    """Up while the money flow index is below `low`, down while it is above `high`."""
    return only(fade(bars.ta.mfi(days), low, high), _traded(bars, days))


@strategy
def chaikin_oscillator(bars: Bars, fast: int = 3, slow: int = 10) -> np.ndarray:
    """Up while accumulation is gathering pace."""
    return only(bars.ta.adosc(fast, slow), _traded(bars, slow))


@strategy
def chaikin_money_flow(bars: Bars, days: int = 20) -> np.ndarray:
    """Up while volume has come with closes near the highs."""
    return only(bars.ta.cmf(days), _traded(bars, days))


def _traded(bars: Bars, days: int) -> np.ndarray:
    return bars.ta.max(days, of="volume") > 0
