"""A calendar effect."""

import numpy as np

import rwma_backtest as rb


@rb.strategy
def turn_of_month(bars: rb.Bars, before: int = 4, after: int = 3) -> np.ndarray:
    """Up around the turn of the month, and abstaining otherwise."""
    # Count calendar days. Counting the bars left in the month would need later bars, which is look-ahead.
    day, length = bars.index.day, bars.index.days_in_month
    return np.where((day > length - before) | (day <= after), 1.0, 0.0)
