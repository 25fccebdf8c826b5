"""A strategy in pandas alone."""

import pandas as pd

import rwma_backtest as rb


@rb.strategy
def range_position(bars: rb.Bars, days: int = 60) -> pd.Series:
    """Up while the close is in the upper half of its recent range."""
    recent = bars.close.rolling(days)
    # Return the distance, not `close > middle`: its sign is the vote, and the warm-up stays NaN.
    return bars.close - (recent.max() + recent.min()) / 2
