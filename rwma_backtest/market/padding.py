"""Rows that were filled in for days without trading, as `asfreq("D").ffill()` makes them."""

import numpy as np

from rwma_backtest.errors import counted, some
from rwma_backtest.market.dates import weekday
from rwma_backtest.market.prices import Prices

STILL_WEEKEND_ROWS = 5  # in a row, before a market is taken to shut at weekends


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
        padding = np.logical_and.reduce([*same.values(), columns["open"] != prices.close])
    # A close may repeat by chance, but not on every weekend.
    weekend = np.flatnonzero(weekday(prices.dates) >= 5)
    if len(weekend) >= STILL_WEEKEND_ROWS:
        still = np.convolve(same["close"][weekend], np.ones(STILL_WEEKEND_ROWS))[: len(weekend)]
        padding[weekend] |= still == STILL_WEEKEND_ROWS
    if not padding.any():
        return prices
    days = prices.dates[padding]
    return prices[~padding].noting(
        f"Dropped {counted(len(days), 'row')} copied from the day before ({some(days)}): nothing traded then."
    )
