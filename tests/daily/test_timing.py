"""Bars from the future, old data, holidays and missing bars."""

from datetime import date

import pandas as pd
import pytest

from rwma_backtest.market import sources
from rwma_backtest.market.prices import Origin, Prices
from tests.daily.helpers import FOLLOW, JOURNAL, records, results
from tests.helpers import bars, cli, cli_json, walk

NEW_YORK_HOLIDAYS = [
    *("2023-07-04", "2023-09-04", "2023-11-23", "2023-12-25", "2024-01-01"),
    *("2024-01-15", "2024-02-19", "2024-03-29", "2024-05-27", "2024-06-19"),
]
WEEKDAYS = pd.bdate_range("2023-06-20", "2024-07-03")


def on(days):
    return walk(len(days)).set_axis(pd.DatetimeIndex(days, name="date"))


@pytest.fixture
def ticker(monkeypatch, set_clock):
    """Run the signal on a made-up download of SPY, and return its JSON."""

    def run(frame, at, status=0, **origin):
        session = ("America/New_York", 16 * 3600)
        dates = frame.index.to_numpy().astype("datetime64[D]")
        told = Origin("SPY", "SPY", session=session, calendar="XNYS", **origin)
        prices = Prices(dates, {"close": frame.close.to_numpy()}, told)
        monkeypatch.setattr(sources, "yahoo_prices", lambda *_: prices)
        set_clock(at)
        return cli_json("signal", "SPY", *FOLLOW, status=status)

    return run


@pytest.mark.parametrize("typo", ["2032-03-07", "2024-04-07", "2024-03-08"])
def test_a_bar_dated_after_today_is_an_error_and_the_record_goes_on(signal, typo):
    prices = bars([100, 101, 99, 98])
    signal(prices[:3], *FOLLOW)
    mistyped = prices.rename(index={prices.index[-1]: pd.Timestamp(typo)})
    reason = signal(mistyped, *FOLLOW, at="2024-03-07 17:00", status=1)
    assert "after today" in reason and typo in reason
    assert not signal(prices, *FOLLOW)["notes"]
    assert results() == ["hit", "pending"]


def test_aucklands_today_is_ahead_of_the_users(signal, user_zone):
    user_zone("America/Los_Angeles")
    prices = bars([100, 101, 99, 98])
    evening = "2024-03-07 18:00+13:00"  # still March 6 in Los Angeles
    assert signal(prices, *FOLLOW, at=evening)["recorded_action"] == "SELL"
    assert signal(prices, *FOLLOW, "--calendar", "XNZE", at=evening)["age_days"] == 0
    assert "after today" in signal(prices, *FOLLOW, "--timezone", "America/Los_Angeles", at=evening, status=1)
    assert results() == ["pending"]


def test_new_yorks_day_is_not_over_on_aucklands_next_morning(signal, user_zone):
    user_zone("Pacific/Auckland")
    prices, morning = bars([100, 101, 99]), "2024-03-08 08:00"
    assert signal(prices, *FOLLOW, at=morning, status=3)["old"]
    assert not signal(prices, *FOLLOW, "--calendar", "XNYS", at=morning)["old"]


def test_data_is_old_once_a_whole_trading_day_has_passed(signal):
    until_friday = on(pd.bdate_range(end="2024-03-08", periods=40))
    assert not signal(until_friday, *FOLLOW, at="2024-03-11 23:00")["old"]
    old = signal(until_friday, *FOLLOW, at="2024-03-12 08:00", status=3)
    assert (old["old"], old["age_days"]) == (True, 4)
    assert "none for 2024-03-11" in old["notes"][0]


def test_a_holiday_is_not_old_with_the_exchanges_calendar(signal):
    prices, morning = on(WEEKDAYS[-8:]), "2024-07-05 12:00"
    assert "--calendar" in signal(prices, *FOLLOW, at=morning, status=3)["notes"][0]
    assert not signal(prices, *FOLLOW, "--calendar", "XNYS", at=morning)["notes"]
    assert "--calendar" not in signal(prices, *FOLLOW, "--calendar", "XLON", at=morning, status=3)["notes"][0]
    assert "Did you mean 'XNYS'" in signal(prices, *FOLLOW, "--calendar", "XNYSE", status=1)


def test_a_file_with_an_exchanges_past_holidays_has_its_next_one(signal):
    new_york = on(WEEKDAYS.drop(NEW_YORK_HOLIDAYS))
    assert not signal(new_york, *FOLLOW, at="2024-07-05 08:00")["old"]
    assert signal(new_york, *FOLLOW, at="2024-07-08 08:00", status=3)["old"]
    for other_market in (on(WEEKDAYS), on(WEEKDAYS.drop(NEW_YORK_HOLIDAYS[:-1]))):
        assert signal(other_market, *FOLLOW, at="2024-07-05 08:00", status=3)["old"]


def test_a_tickers_holiday_is_not_old(ticker):
    assert not ticker(on(WEEKDAYS[-20:]), "2024-07-05 12:00")["signals"][0]["old"]


def test_a_tickers_call_is_in_time_until_the_next_close(ticker):
    ticker(bars([100, 101, 102]), "2024-03-07 15:59-05:00")
    ticker(bars([100, 101, 102, 103]), "2024-03-08 16:00-05:00")
    ticker(bars([100, 101, 102, 103, 104]), "2024-03-08 18:00-05:00")
    assert [call["late"] for call in records()[0]["calls"]] == [False, True, False]


def test_an_outdated_download_gives_no_call(ticker):
    warnings = ("Something else.", "Yahoo lacks the bar of 2024-03-07.")
    found = ticker(bars([100, 101, 102]), "2024-03-08 08:00", status=3, outdated=True, warnings=warnings)
    assert (found["signals"], found["failed"]) == ([], {"SPY": warnings[-1]})
    shown = cli("signal", "SPY", *FOLLOW, status=3)
    assert shown.stdout == "SPY: NO CALL\n" and warnings[-1] in shown.stderr
    assert not records() and not JOURNAL.exists()


def test_no_call_is_scored_across_a_bar_that_a_download_lacks(ticker):
    prices = bars([100, 101, 102, 90, 110])
    ticker(prices[:3], "2024-03-06 23:00")
    found = ticker(prices.drop("2024-03-07"), "2024-03-08 23:00", missing_days=(date(2024, 3, 7),))
    assert "traded on 2024-03-07" in found["signals"][0]["notes"][0]
    assert results() == ["pending", "pending"]
    ticker(prices, "2024-03-09 08:00")
    assert results()[0] == "miss"


def test_nor_across_one_that_a_file_lacks(signal):
    prices, flags = bars([100, 101, 102, 90, 110]), (*FOLLOW, "--calendar", "XNYS")
    signal(prices[:3], *flags)
    assert "traded on 2024-03-07" in signal(prices.drop("2024-03-07"), *flags)["notes"][0]
    assert results() == ["pending", "pending"]
    signal(prices, *flags)
    assert results()[0] == "miss"


def test_a_call_keeps_its_outcome_when_the_source_loses_that_bar(signal):
    prices = bars([100, 101, 102, 90, 110])
    for seen in (prices[:3], prices[:4], prices.drop("2024-03-07")):
        signal(seen, *FOLLOW)
    assert results()[0] == "miss"
