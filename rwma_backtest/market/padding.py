"""Rows that were filled in for days without trading, as `asfreq("D").ffill()` makes them."""

import numpy as np

from rwma_backtest.errors import counted, some
from rwma_backtest.market.calendars import weekday
from rwma_backtest.market.prices import Prices

HABIT = 5  # copies, before a file is taken to be padded
YEAR = 252  # bars


def traded_days(prices: Prices) -> Prices:
    """`prices` without padding, on which a trade would get a price from before its signal.

    Whether a row is padding depends on no later row.
    """
    padding = np.zeros(len(prices), bool)
    padding[_habitual(_copies(prices), YEAR)] = True
    # A close may repeat by chance, but not on every weekend.
    weekend = np.flatnonzero(weekday(prices.dates) >= 5)
    padding[weekend[_habitual(_repeats(prices.close)[weekend], HABIT)]] = True
    if not padding.any():
        return prices
    days = prices.dates[padding]
    return prices[~padding].noting(
        f"Dropped {counted(len(days), 'row')} copied from the day before ({some(days)}): nothing traded then."
    )


def tradable_opens(prices: Prices, fill: str) -> np.ndarray | None:
    """A stray copy in a vendor's file stays as a flat day, but its open is from before the signal."""
    opens = prices.columns.get("open")
    return opens if opens is None or fill != "auto" else np.where(_copies(prices), np.nan, opens)


def _repeats(values: np.ndarray) -> np.ndarray:
    return np.append(False, values[1:] == values[:-1])


def _copies(prices: Prices) -> np.ndarray:
    """The bars that repeat the whole bar before them, though that one moved from its open."""
    copies = prices.columns.get("open", prices.close) != prices.close
    for name, values in prices.columns.items():
        copies &= _repeats(values) | ~(values > 0) if name == "volume" else _repeats(values)
    return copies


def _habitual(flags: np.ndarray, span: int) -> np.ndarray:
    """The places where a flag is at least the fifth within `span` places."""
    places = np.flatnonzero(flags)
    later, earlier = places[HABIT - 1 :], places[: 1 - HABIT]
    return later[later - earlier < span]
