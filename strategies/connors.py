"""One condition to enter, and another to leave."""

import numpy as np

import rwma_backtest as rb


@rb.strategy
def connors(bars: rb.Bars, low: int = 10) -> np.ndarray:
    """Connors' RSI(2): buy a sharp dip in a long uptrend, and sell above the five-day average."""
    enter = (bars.ta.rsi(2) < low) & (bars.ta.close > bars.ta.sma(200))
    return rb.hold(bars, enter, leave=bars.ta.close > bars.ta.sma(5))
