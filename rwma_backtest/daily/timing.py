"""A market's clock and calendar: which bars can exist by now, which should, and when an outcome is known."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
lazy import exchange_calendars

from rwma_backtest.errors import DataError, some
from rwma_backtest.market.calendars import close_of, steps_of, trading_days
from rwma_backtest.market.prices import Prices

DAY = timedelta(days=1)
NOON = time(12)
FIRST_OPEN = timedelta(hours=5)  # before midnight in UTC. New Zealand's markets open the next date about then
LONGEST_HOLIDAY = timedelta(days=14)

# Tried on a file that names no calendar. Each takes a moment to load, so these are only the largest.
COMMON_CALENDARS = ("XNYS", "XLON", "XETR", "XPAR", "XTSE", "XASX", "XTKS", "XHKG")
YEAR = 250  # bars
LEAST_HOLIDAYS = 4  # in that year; fewer would not tell exchanges apart


@dataclass(frozen=True)
class Timing:
    """One symbol's prices at one moment."""

    prices: Prices
    now: datetime  # by the user's clock
    zone: ZoneInfo | None  # the market's, if it is known

    @property
    def today(self) -> date:
        """The date at the market, or else the user's."""
        return self.now.astimezone(self.zone or self.now.tzinfo).date()

    @property
    def latest_possible_day(self) -> date:
        """The latest date that a bar can have. An unknown market may be a day ahead of the user."""
        if self.zone:
            return self.today
        return max(self.today, (self.now.astimezone(UTC) + FIRST_OPEN).date())

    @property
    def is_unfinished(self) -> bool:
        """Whether a file's last bar is today's, and its exchange has not yet closed. A download has no such bar."""
        origin = self.prices.origin
        if origin.session or not origin.calendar or self.prices.dates[-1].item() != self.today:
            return False
        exchange, day = _exchange(origin.calendar), str(self.today)
        return day in exchange.sessions and self.now < exchange.closes[day]

    def of_last_year(self) -> Timing:
        """The same with only the dates that tell the market's days, so that a long list takes little memory."""
        origin = replace(self.prices.origin, quotes=None)
        return replace(self, prices=Prices(self.prices.dates[-YEAR:].copy(), {}, origin))

    def refuse_future_bars(self) -> None:
        future = self.prices.dates[self.prices.dates > np.datetime64(self.latest_possible_day)]
        if len(future):
            raise DataError(
                f"The prices have a bar dated after today, {self.today}: {some(future)}. Correct that date in the "
                "source. If it is right, check this computer's clock, or name the market's zone with --timezone."
            )

    def days_missed(self, last: date) -> list[date]:
        """The whole trading days that have passed since the bar of `last`. With any, the data is old."""
        return self._trading_days(last + DAY, self.today - DAY)

    def bars_due(self, last: date, until: date) -> list[date]:
        """The days after `last`, up to `until`, that should have a bar. A weekly or monthly series gets its time."""
        if until <= last:
            return []
        usual_step = np.median(steps_of(self.prices.dates[-YEAR:])) if len(self.prices) > 1 else 1
        if usual_step >= 5 and (until - last).days <= 2 * usual_step:
            return []
        return self._trading_days(last + DAY, until)

    def missing_days(self, since: date) -> list[date]:
        """The days inside the prices on which the market traded, though they have no bar.

        A download says which they are. For a file they come from its calendar, from `since` on.
        """
        origin, dates = self.prices.origin, self.prices.dates
        missing = set(origin.missing_days)
        if origin.calendar and origin.session is None:
            expected = trading_days(max(since, dates[0].item()), dates[-1].item(), origin.calendar, dates)
            missing.update(np.setdiff1d(expected, dates).tolist())
        return sorted(missing)

    def outcome_known_at(self, next_day: date, recorded_at: datetime) -> datetime:
        """When the move to `next_day` is known. A file does not say when its market closes, so there it is noon."""
        session = self.prices.origin.session
        if session:
            return close_of(next_day, *session)
        return datetime.combine(next_day, NOON, self.zone or recorded_at.tzinfo)

    def is_in_time(self, as_of: date) -> bool:
        """Whether a call for `as_of` that is made now comes before its outcome."""
        days_since = self._trading_days(as_of + DAY, self.today)
        return not days_since or self.now < self.outcome_known_at(days_since[0], self.now)

    def _trading_days(self, first: date, last: date) -> list[date]:
        dates = self.prices.dates
        usual = trading_days(first, last, None, dates)
        if not len(usual):  # as on most mornings, which then need no calendar
            return []
        calendar = self.prices.origin.calendar
        if calendar is None and last - first <= LONGEST_HOLIDAY:
            calendar = matching_calendar(dates)
        return list(trading_days(first, last, calendar, dates).tolist())


def timing_of(prices: Prices, timezone: str | None, now: datetime) -> Timing:
    """The market's zone comes from the download, else from the option `timezone`, else from the calendar."""
    origin = prices.origin
    if origin.session:
        return Timing(prices, now, ZoneInfo(origin.session[0]))
    if timezone:
        return Timing(prices, now, ZoneInfo(timezone))
    if origin.calendar:
        trading_days(now.date(), now.date(), origin.calendar, prices.dates)  # refuses an unknown name
        return Timing(prices, now, ZoneInfo(str(_exchange(origin.calendar).tz)))
    return Timing(prices, now, None)


def matching_calendar(dates: np.ndarray) -> str | None:
    """The exchange that traded on exactly the days of the last year of `dates`, if it is a common one."""
    year = dates[-YEAR:]
    first, last = year[0].item(), year[-1].item()
    holidays = np.setdiff1d(trading_days(first, last, None, dates), year)
    if len(year) < YEAR or len(holidays) < LEAST_HOLIDAYS:
        return None
    for calendar in COMMON_CALENDARS:
        if np.array_equal(trading_days(first, last, calendar, dates), year):
            return calendar
    return None


@cache
def _exchange(calendar: str) -> exchange_calendars.ExchangeCalendar:
    return exchange_calendars.get_calendar(calendar)
