"""Trend followers."""

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.builtin.shapes import only, require_rising
from rwma_backtest.experts.strategy import strategy


@strategy(
    grid=[
        {"fast": 5, "slow": 20},
        {"fast": 10, "slow": 50},
        {"fast": 20, "slow": 100},
        {"fast": 50, "slow": 200},
    ]
)
def sma_cross(bars: Bars, fast: int = 50, slow: int = 200) -> np.ndarray:
    """Up while the fast simple average is above the slow one."""
    return bars.ta.sma(fast) - bars.ta.sma(slow)


@strategy(
    grid=[
        {"fast": 5, "slow": 13},
        {"fast": 12, "slow": 26},
        {"fast": 20, "slow": 50},
        {"fast": 50, "slow": 200},
    ]
)
def ema_cross(bars: Bars, fast: int = 12, slow: int = 26) -> np.ndarray:
    """Up while the fast exponential average is above the slow one."""
    return bars.ta.ema(fast) - bars.ta.ema(slow)


@strategy(grid={"days": [10, 20, 50, 100, 200]})
def price_vs_sma(bars: Bars, days: int = 200) -> np.ndarray:
    """Up while the close is above its simple average."""
    return bars.ta.close - bars.ta.sma(days)


@strategy(
    grid=[
        {"fast": 12, "slow": 26, "signal": 9},
        {"fast": 5, "slow": 35, "signal": 5},
        {"fast": 19, "slow": 39, "signal": 9},
    ]
)
def macd(bars: Bars, fast: int = 12, slow: int = 26, signal: int = 9) -> np.ndarray:
    """Up while MACD is above its signal line.

    MACD is the `fast` exponential average less the `slow` one. Its signal line is an exponential average of that,
    over `signal` bars. The indicator is Gerald Appel's.
    """
    require_rising(fast=fast, slow=slow)
    _, _, histogram = bars.ta.macd(fast, slow, signal)
    return histogram


@strategy(grid={"strength": [0, 25]})
def adx_dmi(bars: Bars, days: int = 14, strength: float = 25) -> np.ndarray:
    """With the stronger directional index, while ADX is at least `strength`.

    The two indices measure how far the highs have risen and the lows have fallen. ADX, from 0 to 100, says how
    one-sided that has been.
    Wilder, "New Concepts in Technical Trading Systems" (1978).
    """
    adx = bars.ta.adx(days)
    direction = bars.ta.plus_di(days) - bars.ta.minus_di(days)
    # ADX is never negative, so the product keeps the direction's sign and takes on ADX's longer warm-up.
    return only(direction * adx, adx >= strength)


@strategy(grid={"days": [14, 25]})
def aroon(bars: Bars, days: int = 25) -> np.ndarray:
    """Up while the last high is more recent than the last low.

    The high and the low are the extremes of today and the `days` bars before it. The indicator is Tushar Chande's.
    """
    return bars.ta.aroonosc(days)


@strategy
def parabolic_sar(bars: Bars, step: float = 0.02, maximum: float = 0.2) -> np.ndarray:
    """Up while the close is above the parabolic stop.

    Each day the stop closes a share of its distance to the trend's extreme. That share grows by `step` with each new
    extreme, up to `maximum`. When the price touches the stop, it changes sides.
    Wilder, "New Concepts in Technical Trading Systems" (1978).
    """
    require_rising(step=step, maximum=maximum)
    return bars.ta.close - bars.ta.sar(step, maximum)


@strategy(grid={"days": [15, 30]})
def trix(bars: Bars, days: int = 15) -> np.ndarray:
    """Up while the triple-smoothed average rises.

    That is an exponential average of the closes over `days` bars, taken three times over.
    """
    return bars.ta.trix(days)


@strategy(grid={"days": [20, 60]})
def regression_slope(bars: Bars, days: int = 20) -> np.ndarray:
    """Up while the line fitted to recent closes rises."""
    return bars.ta.linearreg_slope(days)
