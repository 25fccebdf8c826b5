"""A position that is kept until a limit is reached."""

import numpy as np

import rwma_backtest as rb


@rb.strategy
def trailing_stop(bars: rb.Bars, days: int = 60, distance: float = 0.08) -> np.ndarray:
    """Buy the highest close of `days` bars, and hold until the close is `distance` below its best."""
    return rb.hold(bars, bars.ta.close >= bars.ta.max(days), trail=distance)
