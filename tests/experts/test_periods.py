import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.experts.polling import on_days
from tests.helpers import walk


def marked(dates, which):
    history = rb.Bars(on_days(dates))
    return history.index[getattr(history, which)].strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    ("week", "last_day"),
    [
        ("Mon Tue Wed Thu Fri", "Friday"),
        ("Sun Mon Tue Wed Thu", "Thursday"),
        ("Sat Sun Mon Tue Wed", "Wednesday"),
        ("Mon Tue Wed Thu Fri Sat", "Saturday"),
        ("Sun Mon Tue Wed Thu Fri", "Friday"),
        ("Mon Tue Wed Thu Fri Sat Sun", "Sunday"),
    ],
)
@pytest.mark.parametrize("first", range(7, 14))
def test_without_holidays_they_are_the_last_bars_of_their_periods(week, last_day, first):
    dates = pd.bdate_range(f"2019-01-{first:02}", "2021-12-31", freq="C", weekmask=week)
    history = rb.Bars(on_days(dates))
    assert history.month_ends.tolist() == (~dates.to_period("M").duplicated(keep="last")).tolist()
    assert history.week_ends.tolist()[8:] == (dates.day_name() == last_day).tolist()[8:]


def test_an_end_without_a_bar_passes_to_the_next_bar():
    dates = pd.bdate_range("2024-03-18", "2024-04-05").drop("2024-03-29")  # Good Friday
    assert marked(dates, "month_ends") == ["2024-04-01"]
    assert marked(dates, "week_ends") == ["2024-03-22", "2024-04-01", "2024-04-05"]
    assert marked(["2024-01-31", "2024-03-12", "2024-03-13"], "month_ends") == ["2024-01-31", "2024-03-12"]


def test_fridays_off_in_a_row_do_not_move_the_week():
    dates = pd.bdate_range("2020-12-21", "2021-01-15").drop(["2020-12-25", "2021-01-01"])
    assert marked(dates, "week_ends") == ["2020-12-28", "2021-01-04", "2021-01-08", "2021-01-15"]


def test_one_special_saturday_does_not_move_the_week():
    dates = pd.bdate_range("2020-01-01", "2020-03-31")
    for which in ("week_ends", "month_ends"):
        assert marked(dates.union(pd.DatetimeIndex(["2020-02-01"])), which) == marked(dates, which)


@given(st.lists(st.sampled_from([1, 1, 1, 1, 2, 3, 7, 40]), min_size=1, max_size=60))
def test_no_later_bar_changes_a_mark(gaps):
    prices = on_days(np.datetime64("2024-01-01") + np.cumsum(gaps))
    whole = rb.Bars(prices)
    for size in range(1, len(prices)):
        early = rb.Bars(prices[:size])
        assert early.month_ends.equals(whole.month_ends[:size])
        assert early.week_ends.equals(whole.week_ends[:size])


def test_they_mask_series_and_arrays():
    history = rb.Bars(on_days(pd.bdate_range("2024-01-29", periods=5), [1, 2, 3, 4, 5]))
    assert history.close[history.month_ends].tolist() == history.ta.close[history.month_ends].tolist() == [3]
    assert np.where(history.week_ends, history.ta.close, 0).tolist() == [0, 0, 0, 0, 5]
    assert rb.hold(history, (history.ta.close > 0) & history.month_ends, history.week_ends).tolist() == [0, 0, 1, 1, 0]


def test_the_look_ahead_error_points_to_them():
    def last_of_month(bars):
        return np.where(bars.index.to_period("M").duplicated(keep="last"), 0, 1)

    with pytest.raises(rb.LookAheadError, match=r"bars\.month_ends or bars\.week_ends"):
        rb.backtest(walk(), strategies=last_of_month)
