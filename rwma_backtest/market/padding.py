"""Rows that were filled in for days without trading, as `asfreq("D").ffill()` makes them."""

import numpy as np

from rwma_backtest.errors import counted, some
from rwma_backtest.market.dates import weekday
from rwma_backtest.market.prices import Prices

HABIT = 5  # copies, before a file is taken to be padded
YEAR = 252  # bars


def traded_days(prices: Prices) -> Prices:
    """`prices` without padding, on which a trade would get a price from before its signal.

    Whether a row is padding depends on no later row.
    """
    columns = prices.columns
    same = {name: np.append(False, values[1:] == values[:-1]) for name, values in columns.items()}
    padding = np.zeros(len(prices), bool)
    if "open" in columns:
        if "volume" in columns:
            same["volume"] |= ~(columns["volume"] > 0)
        # A stray copy in a vendor's file stays, as a flat day whose open is stale.
        padding[_habitual(np.logical_and.reduce([*same.values(), columns["open"] != prices.close]), YEAR)] = True
    # A close may repeat by chance, but not on every weekend.
    weekend = np.flatnonzero(weekday(prices.dates) >= 5)
    padding[weekend[_habitual(same["close"][weekend], HABIT)]] = True
    if not padding.any():
        return prices
    days = prices.dates[padding]
    return prices[~padding].noting(
        f"Dropped {counted(len(days), 'row')} copied from the day before ({some(days)}): nothing traded then."
    )


def _habitual(flags: np.ndarray, span: int) -> np.ndarray:
    """The places where a flag is at least the fifth within `span` places."""
    places = np.flatnonzero(flags)
    later, earlier = places[HABIT - 1 :], places[: 1 - HABIT]
    return later[later - earlier < span]
