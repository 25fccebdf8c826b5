"""Common ways to turn an indicator into a vote. All keep the NaN of the warm-up."""

from itertools import pairwise

import numpy as np

from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.hold import hold
from rwma_backtest.experts.voting import RESIDUE
from rwma_backtest.market.quality.recent import repeats


def require_rising(**parameters: float) -> None:
    """Refuse parameters unless each is at most the next.

    Out of order, some are quietly swapped or capped by TA-Lib, and the expert is not the one that its name says.
    """
    for (name, value), (next_name, next_value) in pairwise(parameters.items()):
        if value > next_value:
            raise RwmaError(f"{name} ({value:g}) must not be above {next_name} ({next_value:g}).")


def yesterday(values: np.ndarray) -> np.ndarray:
    """Each bar's value from the bar before."""
    return np.concatenate([[np.nan], values[:-1]])


def outside(values: np.ndarray, low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    """Positive above the band, negative below it, and 0 within."""
    return np.maximum(values - high, 0) + np.minimum(values - low, 0)


def fade(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Up below `low` and down above `high`."""
    require_rising(low=low, high=high)
    return -outside(values, low, high)


def held(bars: Bars, breaks: np.ndarray) -> np.ndarray:
    """Keep the side of the last break until one to the other side. Before the first it is not ready.

    `breaks` is how far each close is above its channel, or below it if negative.
    """
    up = breaks > 0
    down = breaks < 0
    votes = hold(bars, up, leave=down) + hold(bars, down, leave=up, short=True)
    votes[votes == 0] = np.nan
    # A channel around a constant price is broken by rounding alone. That is no vote while the price stands still.
    close = bars.ta.close
    real = np.abs(breaks) >= RESIDUE * np.abs(close)
    rests_on_rounding = hold(bars, up | down, leave=real) > 0
    votes[rests_on_rounding & repeats(close)] = 0
    return votes


def only(votes: np.ndarray, where: np.ndarray) -> np.ndarray:
    """Abstain unless `where` holds."""
    return np.where(where | np.isnan(votes), votes, 0.0)


def has_range(bars: Bars, days: int) -> np.ndarray:
    """Where prices have moved at all. Otherwise TA-Lib's oscillators give 0, which reads as an extreme."""
    period = max(days, 2)  # the shortest that TA-Lib takes
    return bars.ta.max(period, of="high") > bars.ta.min(period, of="low")
