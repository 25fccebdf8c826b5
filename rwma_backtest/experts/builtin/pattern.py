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
        # A state is the last `days` moves, read as the bits of a number.
        recent_rises = np.lib.stride_tricks.sliding_window_view(outcomes[:-1] > 0, days)
        states = recent_rises @ 2 ** np.arange(days)
        followed_by = outcomes[days:]
        running_sums = pd.Series(followed_by).groupby(states).cumsum()
        votes[days:] = running_sums - followed_by  # today's own outcome is not known yet
    return votes
