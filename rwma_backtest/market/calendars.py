"""The days on which a market trades."""

from datetime import date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
lazy import exchange_calendars

from rwma_backtest.errors import RwmaError, unknown

DAY = np.timedelta64(1, "D")
MONTH = np.timedelta64(1, "M")


def weekday(days: np.ndarray) -> np.ndarray:
    """Monday is 0."""
    return (days.astype(np.int64) + 3) % 7


def steps_of(dates: np.ndarray) -> np.ndarray:
    """The days from each date to the next. Whole numbers are far quicker to subtract than dates."""
    return np.diff(dates.view(np.int64))


def open_weekdays(days: np.ndarray) -> set[int]:
    """The days of the week on which a market has lately traded; all of them, if it is too early to say."""
    return set(weekday(days[-30:]).tolist()) if len(days) >= 10 else set(range(7))


def close_of(day: date, zone: str, closes_at: int) -> datetime:
    """The moment of a day's close, given in seconds after midnight in the market's time zone."""
    return datetime.combine(day, time(), ZoneInfo(zone)) + timedelta(seconds=closes_at)


def trading_days(first: date, last: date, calendar: str | None, history: np.ndarray) -> np.ndarray:
    """The days from `first` to `last`, both included, on which a market trades.

    `calendar` is a name of exchange_calendars, such as XNYS. Without one, or past the years that it covers,
    they are the weekdays on which the dates of `history` have lately fallen.
    """
    days = np.arange(np.datetime64(first), np.datetime64(last) + DAY, DAY)
    if calendar is not None and len(days):
        sessions = _sessions(calendar, first.year, last.year)
        if sessions is not None:
            return days[np.isin(days, sessions)]
    return days[np.isin(weekday(days), list(open_weekdays(history)))]


def knows_holidays(calendar: str | None, first: date, last: date) -> bool:
    """Whether `trading_days` leaves out the holidays between these days, or can go only by weekdays."""
    return calendar is not None and _sessions(calendar, first.year, last.year) is not None


@cache
def _sessions(calendar: str, first_year: int, last_year: int) -> np.ndarray | None:
    """The days on which an exchange is open in these years, or None if its calendar does not cover them."""
    names = {name.upper(): name for name in exchange_calendars.get_calendar_names()}
    if calendar.upper() not in names:
        raise RwmaError(unknown("calendar", calendar, names))
    try:
        exchange = exchange_calendars.get_calendar(
            names[calendar.upper()], start=f"{first_year}-01-01", end=f"{last_year}-12-31"
        )
    except ValueError:  # some exchanges publish their holidays only a year ahead
        return None
    return exchange.sessions.to_numpy().astype("datetime64[D]")
