"""A strategy that keeps state from day to day."""

import numpy as np

import rwma_backtest as rb


@rb.strategy
def trailing_stop(bars: rb.Bars, distance: float = 0.08) -> np.ndarray:
    """Stay with a move until the close retreats `distance` from its extreme, then reverse."""
    closes = bars.ta.close.tolist()
    votes = np.empty(len(closes))
    # The state lives in local variables, so every call starts afresh, as the look-ahead check needs.
    side, extreme = 1, closes[0]
    for day, close in enumerate(closes):
        extreme = max(extreme, close) if side > 0 else min(extreme, close)
        if side * (extreme - close) > distance * extreme:
            side, extreme = -side, close
        votes[day] = side
    return votes
