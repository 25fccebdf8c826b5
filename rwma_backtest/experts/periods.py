"""The ends of weeks and months, told from the calendar and from earlier bars alone.

"The month's last bar" is known only once the next one has come. So a period ends on the last day on which the market
usually trades, and if that day turns out to have no bar, on the first bar after it.
"""

from collections.abc import Callable

import numpy as np

from rwma_backtest.market.calendars import DAY, MONTH, weekday

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
RECENT = 30  # bars that show on which days a market trades
RARE = 14  # a day of the week with under one bar in so many has only special sessions


def week_ends(dates: np.ndarray) -> np.ndarray:
    """True on the last trading day before each weekend, and on Sundays in a market that never shuts."""
    return _ends(dates, _latest_week_end)


def month_ends(dates: np.ndarray) -> np.ndarray:
    """True on the last day of each month on which the market usually trades."""
    return _ends(dates, _latest_month_end)


def _ends(dates: np.ndarray, latest_end: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """The bars on which a period ends, or before which one ended without a bar."""
    trades_on = _trading_week(dates)
    ends = latest_end(dates, trades_on) == dates
    # The week as the bar before knew it, so that no end is lost when a market changes its days.
    ends[1:] |= latest_end(dates[1:], trades_on[:-1]) > dates[:-1]
    return ends


def _trading_week(dates: np.ndarray) -> np.ndarray:
    """Bars x the seven days: whether the market trades on that day, as far as is known at that bar."""
    so_far = np.cumsum(weekday(dates)[:, None] == np.arange(7), axis=0)
    lately = so_far.copy()
    lately[RECENT:] -= so_far[:-RECENT]
    bars_seen = np.minimum(np.arange(1, len(dates) + 1), RECENT)
    trades_on = lately * RARE >= bars_seen[:, None]

    # Monday to Friday is taken for granted, until a whole week has shown a market that trades at the weekend.
    first_week = dates < dates[0] + 6 * DAY
    at_weekend = trades_on[:, SATURDAY] | trades_on[:, SUNDAY]
    trades_on[first_week | ~at_weekend, :SATURDAY] = True
    trades_on[first_week & trades_on[:, SATURDAY], SUNDAY] = True
    return trades_on


def _latest_week_end(dates: np.ndarray, trades_on: np.ndarray) -> np.ndarray:
    """For each date, the last end of a week that is not after it."""
    last_day = np.full(len(dates), SUNDAY)
    for day in range(MONDAY, SUNDAY):
        before_a_break = trades_on[:, day] & ~trades_on[:, day + 1]
        last_day[before_a_break] = day
    days_since = (weekday(dates) - last_day) % 7
    return dates - days_since * DAY


def _latest_month_end(dates: np.ndarray, trades_on: np.ndarray) -> np.ndarray:
    """For each date, the last end of a month that is not after it."""
    months = dates.astype("datetime64[M]")
    this_end = _trading_day_before(months + MONTH, trades_on)
    last_end = _trading_day_before(months, trades_on)
    return np.where(this_end <= dates, this_end, last_end)


def _trading_day_before(months: np.ndarray, trades_on: np.ndarray) -> np.ndarray:
    """The last usual trading day before each month begins."""
    days = months.astype("datetime64[D]") - DAY
    rows = np.arange(len(days))
    while len(rows):  # this ends, as each week has a trading day
        shut = ~trades_on[rows, weekday(days[rows])]
        rows = rows[shut]
        days[rows] -= DAY
    return days
