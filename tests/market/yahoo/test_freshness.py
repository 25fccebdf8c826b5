"""Bars that are unfinished, late or missing, and holidays that are none of those."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import exchange_calendars
import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.market.yahoo.cache import yahoo_prices
from rwma_backtest.market.yahoo.exchanges import CALENDARS
from rwma_backtest.settings import Settings
from tests.fake_yahoo import made_up
from tests.helpers import cli

COPY = Path("user-cache/yahoo/SPY-daily.csv")
NO_CALENDAR = {"exchangeName": "NYM", "instrumentType": "FUTURE"}


def origin_of(ticker="SPY", **options):
    return yahoo_prices(ticker, Settings(**options)).origin


def spoil(bars, day, how):
    if how == "absent":
        return bars.drop(pd.Timestamp(day))
    bars = bars.copy()
    bars.loc[day] = {"null": np.nan, "zero": 0.0, "volume only": [np.nan] * 4 + [500, np.nan]}[how]
    return bars


def test_an_unfinished_bar_is_never_used(server):
    server.now -= timedelta(hours=4)
    assert rb.load_prices("SPY").index[-1] == pd.Timestamp("2024-03-06")
    server.now += timedelta(hours=4)
    assert rb.load_prices("SPY").index[-1] == pd.Timestamp("2024-03-07")


@pytest.mark.parametrize("how", ["null", "zero", "volume only", "absent"])
def test_without_the_last_finished_bar_the_prices_are_outdated(server, how):
    rb.load_prices("SPY")
    good = COPY.read_bytes()
    whole = pd.concat([server.bars, made_up("2024-03-08", days=1) * 0 + server.bars.iloc[-1]])
    server.bars = spoil(whole, "2024-03-08", how)
    server.now, server.session_day = datetime(2024, 3, 11, 12, tzinfo=UTC), "2024-03-11"  # before Monday's open
    origin = origin_of()
    assert origin.outdated
    assert "no bar for 2024-03-08" in origin.warnings[-1]
    assert "2024-03-08" in cli("fetch", "SPY", status=1).stderr
    cli("signal", "SPY", status=3)
    assert COPY.read_bytes() == good

    server.bars = whole
    assert not origin_of().outdated


def test_a_bar_that_turns_null_stays_in_the_cache(server):
    rb.load_prices("SPY")
    server.bars = spoil(server.bars, "2024-03-07", "null")
    prices = yahoo_prices("SPY", Settings(refresh=True))
    assert (len(prices), prices.origin.outdated) == (400, True)


def test_the_null_row_of_a_session_that_has_not_ended_is_no_fault(server):
    server.bars = spoil(server.bars, "2024-03-07", "null")
    server.now -= timedelta(hours=10)
    origin = origin_of()
    assert (origin.outdated, origin.warnings) == (False, ())


@pytest.mark.parametrize("how", ["null", "absent"])
def test_a_missing_day_is_named_and_asked_for_again(server, how):
    whole, server.bars = server.bars, spoil(server.bars, "2024-03-06", how)
    for origin in (origin_of(), origin_of()):
        assert (origin.missing_days, origin.outdated) == ((date(2024, 3, 6),), False)
        assert origin.warnings == ("Yahoo has no bar for 1 recent trading day: 2024-03-06.",)
    assert len(server.asked) == 1
    server.bars, server.now = whole, server.now + timedelta(hours=1)
    assert origin_of().missing_days == ()


@pytest.mark.parametrize("how", ["null", "absent"])
def test_a_holiday_is_not_missing(server, how):
    server.bars = spoil(server.bars, "2024-02-19", how)  # Presidents' Day
    origin = origin_of()
    assert (origin.calendar, origin.missing_days, origin.warnings) == ("XNYS", (), ())


def test_a_copy_serves_through_a_holiday(server):
    server.serve(made_up("2024-02-16"))
    origin_of()
    server.now = datetime(2024, 2, 20, 15, tzinfo=UTC)
    assert not origin_of().outdated
    assert not origin_of(refresh=True).outdated
    server.now += timedelta(hours=3)
    assert origin_of().calendar == "XNYS"
    assert len(server.asked) == 2


def test_the_calendar_that_the_user_names_wins(server):
    server.bars = spoil(server.bars, "2024-02-19", "absent")
    assert origin_of().missing_days == ()
    origin = origin_of(calendar="XLON")
    assert (origin.calendar, origin.missing_days) == ("XLON", (date(2024, 2, 19),))
    origin_of(calendar="XLON", refresh=True)
    origin = origin_of()
    assert (origin.calendar, origin.missing_days) == ("XNYS", ())


@pytest.mark.parametrize(("how", "missing"), [("null", (date(2024, 3, 5),)), ("absent", ())])
def test_without_a_calendar_only_a_null_row_is_missing(server, how, missing):
    server.meta |= NO_CALENDAR
    server.bars = spoil(server.bars, "2024-03-05", how)
    origin = origin_of("CL=F")
    assert (origin.calendar, origin.missing_days) == (None, missing)


def test_without_a_calendar_an_absent_last_weekday_is_asked_for_hourly(server):
    server.meta |= NO_CALENDAR
    server.now += timedelta(days=1, hours=8)
    assert not origin_of("CL=F").outdated
    origin_of("CL=F")
    server.now += timedelta(hours=1)
    origin_of("CL=F")
    assert len(server.asked) == 2


def test_a_currency_may_rest_at_christmas(server):
    server.meta |= {"exchangeName": "CCY", "instrumentType": "CURRENCY"}
    server.bars = server.bars.drop(pd.to_datetime(["2023-12-25", "2024-01-01", "2024-01-15"]))
    assert origin_of("EURUSD=X").missing_days == (date(2024, 1, 15),)


def test_a_day_that_ends_at_midnight_is_finished_the_next_morning(server):
    server.meta |= {"exchangeName": "CCC", "instrumentType": "CRYPTOCURRENCY"}
    server.zone, server.opens, server.closes = "UTC", timedelta(0), timedelta(hours=24)
    server.bars = made_up(dates=pd.date_range(end="2024-03-10", periods=99))
    server.now = datetime(2024, 3, 10, 0, 30, tzinfo=UTC)
    prices = yahoo_prices("BTC-USD", Settings())
    assert (str(prices.dates[-1]), prices.origin.calendar, prices.origin.warnings) == ("2024-03-09", "24/7", ())


@pytest.mark.parametrize(("code", "zone", "trades_on"), [("SAO", "America/Sao_Paulo", 55), ("KSC", "Asia/Seoul", 30)])
def test_a_bar_that_trades_past_the_end_of_its_session_is_not_used(server, code, zone, trades_on):
    server.meta["exchangeName"], server.zone = code, zone
    close = pd.Timestamp("2024-03-07 16:00", tz=zone).to_pydatetime()
    server.now = close + timedelta(minutes=trades_on + 15)
    assert rb.load_prices("X").index[-1] == pd.Timestamp("2024-03-06")
    server.now = close + timedelta(minutes=80)
    assert rb.load_prices("X").index[-1] == pd.Timestamp("2024-03-07")


def test_a_copy_taken_soon_after_the_close_is_fetched_once_more(server):
    server.now -= timedelta(minutes=90)
    rb.load_prices("SPY")
    server.bars.loc["2024-03-07", ["close", "adj_close"]] *= 1.001
    for _ in range(2):
        server.now += timedelta(hours=5)
        assert rb.load_prices("SPY").close.iloc[-1] == pytest.approx(server.bars.adj_close.iloc[-1])
    assert len(server.asked) == 2


def test_every_calendar_that_we_name_exists():
    assert set(CALENDARS.values()) <= set(exchange_calendars.get_calendar_names())
