import pandas as pd
import pytest

import rwma_backtest as rb
from tests.market.readers.quoted import FAULTS, days_of, every_symbol, quoted

WEEKDAYS = "Mon Tue Wed Thu Fri"
# A market's zone, its trading days, and the local times at which vendors stamp its bars.
MARKETS = [
    ("Pacific/Auckland", WEEKDAYS, ["00:00", "10:00", "16:45"]),
    ("Australia/Sydney", WEEKDAYS, ["00:00", "10:00", "16:00"]),
    ("Asia/Tokyo", WEEKDAYS, ["00:00", "09:00", "15:00"]),
    ("Asia/Kolkata", WEEKDAYS, ["00:00", "09:15", "15:30"]),
    ("Asia/Riyadh", "Sun Mon Tue Wed Thu", ["00:00", "10:00", "15:00"]),
    ("Asia/Jerusalem", "Sun Mon Tue Wed Thu", ["00:00", "17:25"]),
    ("Europe/London", WEEKDAYS, ["00:00", "16:30"]),
    ("America/New_York", WEEKDAYS, ["00:00", "09:30", "16:00", "20:00", "23:59"]),
]
SPELLINGS = {
    "text": lambda frame: frame.to_csv(),
    "unix": lambda frame: frame.set_axis(frame.index.as_unit("s").asi8).rename_axis("time").to_csv(),
    "frame": lambda frame: frame,
    "frame without its zone": lambda frame: frame.tz_localize(None),
}


def in_utc(zone, weekmask, time):
    days = pd.bdate_range("2023-02-01", "2023-05-01", freq="C", weekmask=weekmask)
    stamps = (days + pd.Timedelta(f"{time}:00")).tz_localize(zone).tz_convert("UTC")
    return pd.DataFrame({"close": 1.5}, index=stamps.rename("date")), days.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("zone", "weekmask", "times"), MARKETS)
def test_local_days_in_utc_are_right_or_ask_for_the_zone(zone, weekmask, times, spelling):
    for time in times:
        frame, days = in_utc(zone, weekmask, time)
        source = SPELLINGS[spelling](frame)
        assert days_of(quoted(source, timezone=zone)) == days
        try:
            assert days_of(quoted(source)) == days
        except rb.DataError as error:
            assert "--timezone" in str(error)


@pytest.mark.parametrize(
    ("name", "zone", "first", "last"),
    [
        ("auckland_in_utc.csv", "Pacific/Auckland", "2022-09-12", "2022-10-21"),
        ("riyadh_in_utc.csv", "Asia/Riyadh", "2022-09-11", "2022-10-20"),
    ],
)
@pytest.mark.parametrize("date_format", [None, "%Y-%m-%d", "%Y-%m-%d %H:%M:%S%z"])
def test_stamps_that_two_markets_share(name, zone, first, last, date_format):
    with pytest.raises(rb.DataError, match="--timezone"):
        quoted(FAULTS / name, date_format=date_format)
    days = days_of(quoted(FAULTS / name, timezone=zone, date_format=date_format))
    assert (days[0], days[-1]) == (first, last)


@pytest.mark.parametrize(("zone", "time"), [("Asia/Tokyo", "00:00"), ("America/New_York", "16:00"), ("UTC", "23:59")])
def test_the_usual_stamps_need_no_option(zone, time):
    frame, days = in_utc(zone, WEEKDAYS, time)
    assert days_of(quoted(frame)) == days


def test_a_market_that_never_shuts_has_no_weekdays_to_go_by():
    frame, days = in_utc("Asia/Tokyo", f"{WEEKDAYS} Sat Sun", "00:00")
    with pytest.raises(rb.DataError, match="--timezone"):
        quoted(frame)
    assert days_of(quoted(frame, timezone="Asia/Tokyo")) == days


def test_a_zone_meant_for_another_file_moves_no_day():
    for zone in ("UTC", "Asia/Tokyo"):
        frame, days = in_utc(zone, WEEKDAYS, "00:00")
        assert days_of(quoted(frame.tz_convert(zone).to_csv(), timezone="America/New_York")) == days
    with pytest.raises(rb.DataError, match="a day off"):
        quoted(frame, timezone="America/New_York")


def test_each_symbol_of_a_file_has_its_own_zone():
    auckland, days = in_utc("Pacific/Auckland", WEEKDAYS, "00:00")
    new_york, _ = in_utc("America/New_York", WEEKDAYS, "16:00")
    text = pd.concat([auckland.assign(symbol="AIR"), new_york.assign(symbol="SPY")]).to_csv()
    loaded = every_symbol(text, symbols={"AIR": {"timezone": "Pacific/Auckland"}})
    assert days_of(loaded["AIR"]) == days_of(loaded["SPY"]) == days
