"""Which bars a copy lacks, and whether it is time to download again.

Throughout, `calendar` is the one that the user chose, or else the exchange's, or None if neither is known.
"""

from datetime import date, timedelta

import numpy as np

from rwma_backtest import clock
from rwma_backtest.market.calendars import knows_holidays, trading_days
from rwma_backtest.market.yahoo.copies import Copy, Gaps

DAY = timedelta(days=1)
FINAL = timedelta(hours=2)  # after the close; a bar that was fetched sooner is fetched once more
RECENT = timedelta(days=90)  # older gaps are not looked for
MAY_STILL_COME = timedelta(days=7)  # Yahoo often fills in a gap that is no older than this
LONGEST_HOLIDAY = 10  # weekdays
ASK_AGAIN = timedelta(hours=1)  # for a bar that may still come


def find_gaps(copy: Copy, calendar: str | None) -> Gaps:
    """The recent days before the last bar on which the market traded, and which have no bar."""
    first = max(copy.prices.dates[0].item(), copy.last_day - RECENT)
    return Gaps(tuple(_missing(copy, first, copy.last_day, calendar)), calendar)


def overdue_days(copy: Copy, calendar: str | None) -> list[date]:
    """The days after the last bar on which the market is known to have traded, and has finished."""
    weekdays = _finished_days(copy, calendar=None)
    if not weekdays:
        return []  # plainly current, with no calendar loaded
    missing = _missing(copy, copy.last_day + DAY, copy.exchange.last_finished_day(clock.now()), calendar)
    if not missing and len(weekdays) > LONGEST_HOLIDAY:
        return weekdays
    return missing


def is_behind(copy: Copy, calendar: str | None) -> bool:
    """Whether a bar is overdue, or a day on which the market may have traded has finished since the download."""
    if not _finished_days(copy, calendar=None):
        return False
    if overdue_days(copy, calendar):
        return True
    return any(copy.exchange.finished_at(day) > copy.fetched for day in _finished_days(copy, calendar))


def is_current(copy: Copy, calendar: str | None) -> bool:
    """Whether a download now could bring nothing new."""
    now = clock.now()
    if is_behind(copy, calendar):
        return False
    if copy.fetched < copy.exchange.close(copy.last_day) + FINAL <= now:
        return False
    if _awaits_a_bar(copy, calendar):
        return now < copy.fetched + ASK_AGAIN
    return True


def _awaits_a_bar(copy: Copy, calendar: str | None) -> bool:
    """Whether there is a fresh gap, or a last weekday without a bar that is not known to be a holiday."""
    if any(copy.last_day - day <= MAY_STILL_COME for day in copy.gaps.days):
        return True
    return bool(_finished_days(copy, calendar=None) and _finished_days(copy, calendar))


def _finished_days(copy: Copy, calendar: str | None) -> list[date]:
    """The trading days after the last bar that are over. With no calendar, they are the market's usual weekdays."""
    last = copy.exchange.last_finished_day(clock.now())
    return trading_days(copy.last_day + DAY, last, calendar, copy.prices.dates).tolist()


def _missing(copy: Copy, first: date, last: date, calendar: str | None) -> list[date]:
    """The days from `first` to `last` on which the market is known to have traded, and which have no bar."""
    expected = trading_days(first, last, calendar, copy.prices.dates)
    absent = np.setdiff1d(expected, copy.prices.dates).tolist()
    if calendar == "24/5":
        return [day for day in absent if not _is_currency_holiday(day)]
    if knows_holidays(calendar, first, last):
        return absent
    # An absent weekday may be a holiday. One that Yahoo lists with nulls was meant to have a bar.
    return [day for day in absent if day in copy.null_days]


def _is_currency_holiday(day: date) -> bool:
    """Currencies have no exchange and so no holidays, but Yahoo may have no bar for Christmas and New Year's Day."""
    return (day.month, day.day) in ((12, 25), (1, 1))
