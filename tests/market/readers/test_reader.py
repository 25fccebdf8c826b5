import contextlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.helpers import SHARED, bars, cli, cli_json, needs_shared, walk, write

EXPECTED = json.loads((SHARED / "formats" / "expected.json").read_text()) if SHARED.is_dir() else {}


def read(text, **options):
    return rb.load_prices(write("prices.csv", text), **options)


def warnings_of(prices):
    return " ".join(rb.backtest(prices, strategies="always_up").summary()["warnings"])


@needs_shared
@pytest.mark.parametrize("name", EXPECTED)
def test_vendor_files(name):
    for symbol, expected in EXPECTED[name].get("symbols", {None: EXPECTED[name]}).items():
        if not expected["rows"]:
            with pytest.raises(rb.DataError, match="no rows"):
                rb.load_prices(SHARED / "formats" / name, symbol=symbol)
            continue
        prices = rb.load_prices(SHARED / "formats" / name, symbol=symbol)
        close = "adj_close" if expected["has_adj_close"] else "close"
        assert len(prices) == expected["rows"]
        assert prices.close.iloc[[0, -1]].tolist() == pytest.approx(
            [expected[f"first_{close}"], expected[f"last_{close}"]]
        )
        if not name.startswith("tradingview__b"):  # its bars are stamped on the evening before
            assert prices.index[[0, -1]].strftime("%Y-%m-%d").tolist() == [
                expected["first_date"],
                expected["last_date"],
            ]
        else:
            assert prices.index.day_of_week.max() == 4


@pytest.mark.parametrize(
    "text",
    [
        "Date,Close\n2024-03-14,1001.5\n2024-03-13,1000\n",
        "My prices\n\nDATE;CLOSE\n13.03.2024;1.000,00\n\n14.03.2024;1.001,50\n",
        "\ufeffdate\tclose\r\n13 Mar 2024\t1000\r\n14 Mar 2024\t1001.5\r\n",
        'Time,Open,High,Low,Last,Change,%Chg,Volume\n03/14/2024,1,2000,1,"1,001.50",1.5,+0.15%,9\n'
        '03/13/2024,1,2000,1,"1,000.00",0,0%,9\n"Downloaded from Barchart.com as of 03-15-2024 09:00am CDT"\n',
        "Date,Close\n3/13/2024 16:00:00,1000\n3/14/2024 16:00:00,1001.5\n",
        "Date,Close/Last\n03/14/2024,$1001.50\n03/13/2024,$1000.00\n",
        "Date,Close\n2024-03-13 00:00+09:00,1000\n2024-03-14 00:00+09:00,1001.5\n",
        "v,o,c,h,l,t\n5,1,1000,2000,1,1710288000000\n5,1,1001.5,2000,1,1710374400000\n",
        '"Date,Close"\n"2024-03-13,1000"\n"2024-03-14,1001.5"\n',
        ",Price,Close,Open\n0,Ticker,A,A\n1,Date,,\n2,2024-03-13,1000,1\n3,2024-03-14,1001.5,1\n",
        "Datum;Schluss*;Ber. Schluss**\n13.03.2024;2000,0;1000,0\n14.03.2024;2003,0;1001,5\n",
        "Date\tClose Close price adjusted for splits.\tAdj Close\nMar 13, 2024\t2000\t1000\n"
        "Mar 14, 2024\t0.2 Dividend\t0.2 Dividend\nMar 14, 2024\t2003\t1001.5\n",
        '"A.Close" "A.Open" "A.High" "A.Low"\n"2024-03-13" 1000 1 2000 1\n"2024-03-14" 1001.5 1 2000 1\n',
        "<DATE>,<CLOSE>\n20240313,1000\n20240314,1001.5\n",
    ],
)
def test_layouts(text):
    assert read(text).close.to_dict() == {pd.Timestamp("2024-03-13"): 1000, pd.Timestamp("2024-03-14"): 1001.5}


def test_a_hole_in_the_closes_is_dropped_and_counted():
    prices = rb.load_prices(bars([1, 2, np.nan, 4, 5, 6]))
    assert prices.close.tolist() == [1, 2, 4, 5, 6]
    assert "Dropped 1 row" in warnings_of(prices)


def test_thousands_that_begin_late_in_a_file_of_decimal_commas():
    days = pd.bdate_range("2024-01-01", periods=40).strftime("%d.%m.%Y")
    volumes = ["900"] * 39 + ["1.250"]
    rows = "".join(f"{day};1,5;{volume}\n" for day, volume in zip(days, volumes, strict=True))
    assert read("Datum;Schluss;Volumen\n" + rows).volume.tolist() == [900] * 39 + [1250]


def test_a_short_format_does_not_cut_up_longer_dates():
    prices = read("Date,Close\n20240104,1\n20240105,2\n", date_format="%y%m%d")
    assert prices.index.strftime("%F").tolist() == ["2024-01-04", "2024-01-05"]


def test_a_repeated_row_counts_once():
    assert read("Date,Close\n2024-03-06,121\n2024-03-04,100\n2024-03-05,110\n2024-03-04,100\n").close.tolist() == [
        100,
        110,
        121,
    ]


def test_symbols_keep_their_own_calendars():
    wide = "Date,BTC,SPY\n2024-03-08,1,5\n2024-03-09,2,\n2024-03-10,3,\n2024-03-11,4,6\n"
    long = "Date,Symbol,Close\n2024-03-08,NA,5\n2024-03-09,0700,2\n2024-03-11,NA,6\n"
    assert read(wide, symbol="spy").close.tolist() == read(long, symbol="NA").close.tolist() == [5, 6]
    assert len(read(wide, symbol="BTC")) == 4
    assert read(wide.replace("SPY", "LOW"), symbol="LOW").close.tolist() == [5, 6]
    with pytest.raises(rb.DataError, match="--symbol"):
        read(long)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Date,Close\n2024-03-04,100\n2024-03-04,101\n2024-03-05,1\n", "2024-03-04 is a duplicate"),
        ("Date,Close\n2024-03-04,100\n2024-03-05,oops\n2024-03-06,1\n", "row 3.*oops"),
        ("Date,Close\n2024-03-04 10:00,100\n2024-03-04 11:00,101\n", "intraday"),
        ("Date,Open,Volume\n2024-03-04,100,5\n", "--column close="),
        ("Date,Close\n01/02/2024,100\n02/03/2024,101\n", "--date-format"),
        ("Date;Close\n2024-03-04;1,234\n2024-03-05;1,250\n", "--decimal"),
        ("Date,Close\n2024-03-04,100\n2024-13-45,101\n", "row 3"),
        ("Date,Close\n2024-03-01,1\n2024-12-01,2\n01/13/2024,3\n", "swapped day and month"),
        ("Date,A,,Date,B\n2024-03-04,1,,2024-03-04,1\n2024-03-05,1,,2024-03-06,1\n", "side by side"),
        ("Date,Symbol,Close\n2024-03-04,A,1\n,B,2\n", "rows of B have no date"),
        ("Date,Mid,Top,Bottom,Change %\n2024-03-04,1,2,3,4\n", "no close column"),
        ("Date,Close\n2024-03-04,1.5\n" + "2024-03-05,1.5\n" * 30 + "2024-03-06,1,5\n", "line up.*row 33"),
        ('Date,Close,Note\n2024-03-04,1.5,"a\nb",7\n2024-03-05,1.5,c\n', "line up"),
        ("Date;Close\n" + "2024-03-05;1,5\n" * 30 + "2024-03-06;1.5\n", "two styles"),
        ("Date,Close\n190103,1\n190104,2\n", "--date-format"),
        ("", "empty"),
    ],
)
def test_faults_are_refused_with_their_place_or_remedy(text, message):
    with pytest.raises(rb.DataError, match=message):
        read(text)


def test_options_settle_what_is_ambiguous():
    text = "Day;Mine\n01/02/2024;1,234\n02/03/2024;1,250\n"
    prices = read(text, date_format="%d/%m/%Y", decimal=",", columns={"close": "Mine"})
    assert prices.close.to_dict() == {pd.Timestamp("2024-02-01"): 1.234, pd.Timestamp("2024-03-02"): 1.25}


def test_inspect_shows_how_a_file_was_read():
    write("a.csv", "Datum;Schluss\n13.03.2024;1,5\n14.03.2024;1,6\n")
    (found,) = cli_json("inspect", "a.csv")["symbols"]
    assert found["reading"] == {"date": "Datum", "close": "Schluss", "dates": "day/month/year", "decimal mark": ","}
    assert "2 bars from 2024-03-13 to 2024-03-14" in cli("inspect", "a.csv").stdout


@settings(max_examples=300)
@given(
    seed=st.integers(0, 999),
    rows=st.integers(2, 40),
    scale=st.sampled_from([0.01, 1, 15, 1e5]),
    digits=st.sampled_from([0, 2, 3, 4]),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("", ",")]),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b %d, %Y", "%Y%m%d", "%d-%b-%y"]),
    order=st.permutations(["Date", "Open", "Close"]),
    title=st.sampled_from(["", "Price history\n\n"]),
    newest_first=st.booleans(),
)
def test_any_layout_gives_the_prices_or_a_refusal(
    seed, rows, scale, digits, separator, marks, dates, order, title, newest_first
):
    assume((separator, marks, digits) != (",", (".", ","), 0))  # 1.504 between commas is the clean spelling of 1.504
    known = (walk(rows, seed)[["open", "close"]] * scale + 1).round(digits).shift(seed, freq="B")
    swap = str.maketrans({",": marks[0], ".": marks[1]})
    table = known.map(lambda value: f"{value:,.{digits}f}".translate(swap)).rename(columns=str.title)
    table["Date"] = known.index.strftime(dates)
    try:
        loaded = read(title + table[order][:: -1 if newest_first else 1].to_csv(sep=separator, index=False))
    except rb.DataError as error:
        assert "--decimal" in str(error) or "--date-format" in str(error)
        return
    assert loaded.index.tolist() == known.index.tolist()
    assert loaded.to_numpy() == pytest.approx(known.to_numpy())


pieces = [
    "Date",
    "Close",
    "Symbol",
    "Adj Close",
    "2024-03-04",
    "2024-03-05",
    "1/2/03",
    "1",
    "1,5",
    "-1e999",
    "nan",
    "x",
]
pieces += [",", ",", ";", "\t", "\n", "\n", "\r", '"', " ", "#", "\0", "é", "9" * 30, "0000-00-00", "9999-12-31"]
soup = st.lists(st.sampled_from(pieces), max_size=40).map("".join)


@settings(max_examples=600)
@given(st.binary(max_size=80) | (soup | soup.map("Date,Close\n2024-03-01,2\n".__add__)).map(str.encode))
def test_any_bytes_end_in_prices_or_our_error(data):
    Path("a.csv").write_bytes(data)
    with contextlib.suppress(rb.DataError):
        prices = rb.load_prices("a.csv")
        assert prices.index.is_monotonic_increasing and prices.index.is_unique
        assert np.isfinite(prices.close).all()
