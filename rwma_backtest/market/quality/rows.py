"""Which rows of a source are trading days."""

from calendar import SATURDAY

import numpy as np

from rwma_backtest.errors import counted, some
from rwma_backtest.market.calendars import steps_of, weekday
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import MONTH, YEAR, repeats
from rwma_backtest.notices import Kind, Notice

HABIT = 5  # copies, before a file is taken to be padded
WEEK = 5  # days between bars, from which they are not daily
SPARSE_BARS = 8  # in a row, before a stretch is taken to be weekly or monthly

Kept = tuple[Prices, list[Notice]]


def keep_trading_days(prices: Prices) -> Kept:
    """`prices` without the rows that are no daily bars, and a warning for each kind that was dropped."""
    notices = []
    for step in (_drop_zero_rows, _end_at_bankruptcy, drop_padding, _begin_with_daily_bars):
        prices, found = step(prices)
        notices += found
    return prices, notices


def copied_bars(prices: Prices) -> np.ndarray:
    """The bars that repeat the whole bar before them, though that one moved from its open."""
    copies = prices.columns.get("open", prices.close) != prices.close
    for name, values in prices.columns.items():
        if name == "volume":
            copies &= repeats(values) | ~(values > 0)
        else:
            copies &= repeats(values)
    return copies


def _drop_zero_rows(prices: Prices) -> Kept:
    """Some vendors write a row of zeros, volume included, for each day of a suspension."""
    if "volume" not in prices.columns or prices.close.all():
        return prices, []
    blank = ~np.any([np.abs(values) > 0 for values in prices.columns.values()], axis=0)
    if not blank.any() or blank.all():
        return prices, []
    days, kept = prices.dates[blank], prices[~blank]
    notices = [
        Notice(Kind.PRICES, f"Dropped {counted(len(days), 'row')} of zeros ({some(days)}): nothing traded then.")
    ]
    if blank[-1]:
        text = (
            f"Nothing has traded since {kept.dates[-1]}, and the result ends at that day's close. "
            "If the symbol has gone bankrupt since, whoever held it lost everything."
        )
        notices.append(Notice(Kind.BANKRUPT, text))
    return kept, notices


def _end_at_bankruptcy(prices: Prices) -> Kept:
    """A close that falls to zero and stays there is a total loss. The first such bar is the last one."""
    priced = np.flatnonzero(prices.close)
    if prices.close[-1] != 0 or not len(priced):
        return prices, []
    first_zero = priced[-1] + 1
    text = f"The close falls to zero on {prices.dates[first_zero]} and stays there: whoever held it lost everything."
    return prices[: first_zero + 1], [Notice(Kind.BANKRUPT, text)]


def drop_padding(prices: Prices) -> Kept:
    """Rows filled in as `asfreq("D").ffill()` does it. A trade there would get a price from before its signal."""
    padding = np.zeros(len(prices), bool)
    padding[_habitual(copied_bars(prices), YEAR)] = True
    # A close may repeat by chance, but not on every weekend.
    weekend = np.flatnonzero(weekday(prices.dates) >= SATURDAY)
    padding[weekend[_habitual(repeats(prices.close)[weekend], HABIT)]] = True
    if not padding.any():
        return prices, []
    days = prices.dates[padding]
    text = f"Dropped {counted(len(days), 'row')} copied from the day before ({some(days)}): nothing traded then."
    return prices[~padding], [Notice(Kind.PRICES, text)]


def _habitual(flags: np.ndarray, span: int) -> np.ndarray:
    """The places where a flag is at least the fifth within `span` places."""
    places = np.flatnonzero(flags)
    later, earlier = places[HABIT - 1 :], places[: 1 - HABIT]
    return later[later - earlier < span]


def _begin_with_daily_bars(prices: Prices) -> Kept:
    """Long histories often begin with weekly or monthly bars, on which "a day" would mean something else."""
    sparse = steps_of(prices.dates) >= WEEK
    if np.count_nonzero(sparse) < SPARSE_BARS:
        return prices, []
    # The daily bars begin where the sparse steps so far lead the daily ones by most.
    lead = np.cumsum(np.where(sparse, 1, -1))
    first_daily = int(lead.argmax()) + 1
    if lead.max() < SPARSE_BARS or len(prices) - first_daily < MONTH:
        return prices, []
    text = (
        f"The daily bars begin on {prices.dates[first_daily]}. "
        f"The {first_daily:,} before that day are mostly weekly or monthly, and are not used."
    )
    return prices[first_daily:], [Notice(Kind.PRICES, text)]
