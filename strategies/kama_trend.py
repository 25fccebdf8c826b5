"""A TA-Lib indicator, with a grid of variants that all join the pool."""

import numpy as np

import rwma_backtest as rb


@rb.strategy(grid={"days": [10, 30]})
def kama_trend(bars: rb.Bars, days: int = 30) -> np.ndarray:
    """Up while the close is above Kaufman's adaptive moving average."""
    # bars.ta computes each indicator once, however many experts ask for it.
    return bars.ta.close - bars.ta.kama(days)
