"""Exponentially many experts for the price of one."""

import numpy as np
import pandas as pd

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.strategy import strategy
from rwma_backtest.settings import whole
from rwma_backtest.trading.fills import outcomes_of


@strategy
def pattern(bars: Bars, days: int = 3) -> np.ndarray:
    """The weighted majority over every table from the last `days` moves (up or not) to a vote.

    Over those 2^(2^days) tables the weighted vote is tanh(ln(1/beta) * s / 2), where s sums the earlier
    outcomes that followed today's moves. Its sign is that of s, whatever beta is.
    """
    whole("days", days, 1, 60)
    outcomes = outcomes_of(bars.ta.close).astype(np.int64)
    votes = np.full(len(bars), np.nan)
    if len(bars) > days:
        states = np.lib.stride_tricks.sliding_window_view(outcomes[:-1] > 0, days) @ (1 << np.arange(days))
        votes[days:] = pd.Series(outcomes[days:]).groupby(states).cumsum() - outcomes[days:]
    return votes
