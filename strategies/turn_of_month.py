"""A calendar effect."""

import numpy as np

import rwma_backtest as rb


@rb.strategy
def turn_of_month(bars: rb.Bars, before: int = 4, after: int = 3) -> np.ndarray:
    """Up around the turn of the month, and abstaining otherwise."""
    # Count calendar days. "The month's last bar" would be found from the next bar, which is look-ahead.
    day, length = bars.index.day, bars.index.days_in_month
    return np.where((day > length - before) | (day <= after), 1.0, 0.0)
