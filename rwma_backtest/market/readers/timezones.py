"""The trading day that a bar's time stamp means.

A stamp in UTC may lie on another date than the market's own: midnight in Tokyo is 15:00 UTC of the day before.
The weekdays give that away, since such bars run Sunday to Thursday. But so do Riyadh's, whose market trades on
those days. Where the stamps leave it open, the user names the time zone.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.market.calendars import DAY, weekday
from rwma_backtest.market.readers.dates import Dates, from_moments
from rwma_backtest.market.readers.stamps import HOUR, MINUTE

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
_FIRST_MIDNIGHT = 10 * HOUR  # from this time in UTC it is tomorrow somewhere
_TOKYO_MIDNIGHT = 15 * HOUR
_SUNDAY_MARKETS_SHUT = 16 * HOUR  # in UTC
# Where markets trade, or used to trade, from Sunday to Thursday.
_SUNDAY_ZONES = (
    *("Africa/Cairo", "Egypt", "Asia/Jerusalem", "Asia/Tel_Aviv", "Israel", "Asia/Amman", "Asia/Baghdad"),
    *("Asia/Bahrain", "Asia/Dubai", "Asia/Kuwait", "Asia/Muscat", "Asia/Qatar", "Asia/Riyadh"),
    *("Asia/Damascus", "Asia/Hebron", "Asia/Dhaka", "Asia/Kathmandu"),
)


def trading_days(dates: Dates, timezone: str | None) -> Dates:
    """`dates`, which are one symbol's and have no blanks, on the days of its market. `timezone` is that market's."""
    if not dates.seconds.any() and not (dates.in_utc and _a_day_late(dates.days)):
        return dates  # plain dates, even where a vendor writes them as midnight UTC
    if dates.in_utc:
        return _in_zone(dates, timezone) if timezone else _without_zone(dates)
    if timezone not in _SUNDAY_ZONES:
        dates = _evenings_moved(dates)
    if not _may_be_utc(dates, timezone):
        return dates
    if timezone is None:
        raise _ask_for_zone(dates, "fall on weekends but miss a weekday, so they may be in UTC")
    return _in_zone(dates, timezone)


def _may_be_utc(dates: Dates, timezone: str | None) -> bool:
    """Stamps are local unless they say UTC. But a frame or a spreadsheet loses its zone easily."""
    if dates.has_zone:
        return False
    late_days = dates.days[dates.seconds >= _FIRST_MIDNIGHT]
    count = _count_weekdays(late_days)
    saturday_to_wednesday = count[WEDNESDAY] and count[SATURDAY] > 10 * max(count[THURSDAY], count[FRIDAY])
    sunday_to_thursday = _a_day_early(late_days) and timezone not in _SUNDAY_ZONES
    return bool(saturday_to_wednesday or sunday_to_thursday or _a_day_late(dates.days))


def _in_zone(dates: Dates, timezone: str) -> Dates:
    moments = pd.Series(dates.days + dates.seconds.astype("timedelta64[s]"))
    local = from_moments(moments.dt.tz_localize("UTC").dt.tz_convert(timezone), f"{dates.style}, in {timezone}")
    if timezone not in _SUNDAY_ZONES:
        local = _evenings_moved(local)
    if timezone == "UTC":  # the way to say that odd weekdays are right
        return local
    is_daily = _count_weekdays(local.days)[THURSDAY] > 0  # weekly bars may all be dated on a Sunday
    sunday_to_thursday = is_daily and _a_day_early(local.days) and timezone not in _SUNDAY_ZONES
    if sunday_to_thursday or _a_day_late(local.days):
        raise DataError(
            f"in the time zone {timezone} its bars fall on weekends, a day off. Name this market's own zone with "
            "--timezone, or for this symbol in rwma.toml."
        )
    return local


def _without_zone(dates: Dates) -> Dates:
    """The days of stamps in UTC, where they can mean only one thing."""
    if _a_day_late(dates.days):
        raise _ask_for_zone(dates, "are in UTC and run from Tuesday to Saturday")
    is_late = dates.seconds >= _FIRST_MIDNIGHT
    late = dates[is_late]
    on_quarter_hour = late.seconds % (15 * MINUTE) == 0  # as every midnight and every opening bell is
    if _a_day_early(late.days):
        after_sunday_markets = (late.seconds == _TOKYO_MIDNIGHT) | (late.seconds >= _SUNDAY_MARKETS_SHUT)
        if (on_quarter_hour & after_sunday_markets).all():
            return _moved_on(dates, is_late)
        raise _ask_for_zone(late, "are in UTC and run from Sunday to Thursday")
    count = _count_weekdays(late.days)
    monday_to_friday = count[FRIDAY] > 10 * count[SUNDAY]
    may_be_midnights = 2 * np.count_nonzero(on_quarter_hour) > len(dates.days)
    if may_be_midnights and not monday_to_friday:
        raise _ask_for_zone(late, "are in UTC, at an hour when it is the next day in the east")
    return dates


def _evenings_moved(local: Dates) -> Dates:
    """Currencies and futures open on the eve of their day: on the hour from 17:00, Sunday to Thursday."""
    evening = (local.seconds >= 17 * HOUR) & (local.seconds % HOUR == 0)
    if _a_day_early(local.days[evening]):
        return _moved_on(local, evening)
    return local


def _moved_on(dates: Dates, rows: np.ndarray) -> Dates:
    days = np.where(rows, dates.days + DAY, dates.days)
    return replace(dates, days=days, style=f"{dates.style}, stamped the evening before")


def _count_weekdays(days: np.ndarray) -> np.ndarray:
    return np.bincount(weekday(days), minlength=7)


def _a_day_early(days: np.ndarray) -> bool:
    """Whether the days run from Sunday to Thursday, but for a rare special session."""
    count = _count_weekdays(days)
    return bool(count[SUNDAY] > 10 * max(count[FRIDAY], count[SATURDAY]))


def _a_day_late(days: np.ndarray) -> bool:
    """Whether the days run from Tuesday to Saturday."""
    count = _count_weekdays(days)
    return bool(count[FRIDAY] and count[SATURDAY] > 10 * max(count[SUNDAY], count[MONDAY]) and len(days) >= 5)


def _ask_for_zone(dates: Dates, reason: str) -> DataError:
    first = dates.days[0] + np.timedelta64(int(dates.seconds[0]), "s")
    return DataError(
        f"its time stamps, such as {first}, {reason}. That leaves the trading day open. Name the market's time "
        "zone, like --timezone Pacific/Auckland or Asia/Riyadh; --timezone UTC is for a market that keeps UTC days."
    )
