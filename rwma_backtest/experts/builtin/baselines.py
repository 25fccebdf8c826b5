"""The two experts that read nothing."""

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.strategy import strategy


@strategy
def always_up(bars: Bars) -> np.ndarray:
    """Up every day: buy-and-hold."""
    return np.ones(len(bars))


@strategy
def always_down(bars: Bars) -> np.ndarray:
    """Down every day."""
    return -np.ones(len(bars))
