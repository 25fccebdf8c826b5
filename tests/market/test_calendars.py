from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from rwma_backtest.errors import RwmaError
from rwma_backtest.market.calendars import close_of, knows_holidays, trading_days

WEEKDAYS = pd.bdate_range("2024-01-01", periods=40).to_numpy().astype("datetime64[D]")


@pytest.mark.parametrize(
    ("calendar", "days"),
    [("XNYS", [28, 1, 2]), ("XLON", [28, 2]), ("24/7", [28, 29, 30, 31, 1, 2]), (None, [28, 29, 1, 2])],
)
def test_easter_2024(calendar, days):
    found = trading_days(date(2024, 3, 28), date(2024, 4, 2), calendar, WEEKDAYS)
    assert [day.day for day in found.tolist()] == days


def test_without_a_calendar_the_history_gives_the_weekdays():
    sunday_to_thursday = WEEKDAYS - np.timedelta64(1, "D")
    found = trading_days(date(2024, 3, 7), date(2024, 3, 10), None, sunday_to_thursday)
    assert found.tolist() == [date(2024, 3, 7), date(2024, 3, 10)]


def test_past_the_years_of_a_calendar_only_weekdays_are_known():
    week = date(2080, 1, 1), date(2080, 1, 7)
    assert len(trading_days(*week, "XSHG", WEEKDAYS)) == 5
    assert not knows_holidays("XSHG", *week)
    assert knows_holidays("XSHG", date(2024, 1, 1), date(2024, 1, 7))


def test_a_name_is_found_in_any_case_or_refused_with_the_nearest():
    day = date(2024, 3, 7)
    assert trading_days(day, day, "US_FUTURES", WEEKDAYS).tolist() == [day]
    with pytest.raises(RwmaError, match="Did you mean 'XLON'"):
        trading_days(day, day, "XLOND", WEEKDAYS)


def test_a_close_follows_summer_time():
    assert close_of(date(2024, 3, 8), "America/New_York", 57_600) == datetime(2024, 3, 8, 21, tzinfo=UTC)
    assert close_of(date(2024, 3, 11), "America/New_York", 57_600) == datetime(2024, 3, 11, 20, tzinfo=UTC)
