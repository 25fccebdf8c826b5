import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import cli, walk
from tests.market.readers.quoted import FAULTS, every_symbol, quoted


def with_dividends(close):
    """The adjusted close of a stock that pays 1% every 60 days."""
    payments_to_come = (len(close) - 1 - np.arange(len(close))) // 60
    return (close * 0.99**payments_to_come).round(2)


def test_unknown_names_are_no_portfolio():
    with pytest.raises(rb.DataError, match="no close column"):
        every_symbol(FAULTS / "unknown_names.csv")
    prices = quoted(FAULTS / "unknown_names.csv", columns={"close": "Zavření"})
    assert prices.origin.reading["not used"] == "Otevření, Objem"


@pytest.mark.parametrize(
    "names",
    [
        {"open": "Avaus", "high": "Ylin", "low": "Alin", "close": "Päätös", "volume": "Vaihto"},
        {"open": "Avaus", "high": "Ylin", "close": "Päätös"},
        {"open": "AVAUS", "high": "YLIN", "low": "ALIN", "close": "PAATOS"},
        {"close": "ZAVER", "volume": "OBJEM"},
    ],
)
def test_fields_of_one_instrument_are_told_by_their_numbers(names):
    with pytest.raises(rb.DataError, match="no close column"):
        every_symbol(walk(200)[list(names)].rename(columns=names).to_csv())


def test_tables_of_several_symbols_still_are():
    closes = pd.DataFrame({name: walk(300, seed).close for seed, name in enumerate(["Apple", "Nestlé", "Sony"])})
    assert list(every_symbol(closes)) == ["Apple", "Nestlé", "Sony"]
    index = walk(300).close
    funds = pd.DataFrame({"SPY": index, "IVV": index * 1.004, "VOO": index * 0.92}).round(2)
    assert list(every_symbol(funds)) == ["SPY", "IVV", "VOO"]


@pytest.mark.parametrize("event", ["dividends", "split"])
@pytest.mark.parametrize("close_name", ["Close", "Zavření"])
def test_an_adjusted_close_of_unknown_name_stops_the_run(event, close_name):
    close = walk(300).close.round(2)
    adjusted = with_dividends(close) if event == "dividends" else close.copy()
    if event == "split":
        close.iloc[:100] *= 2
    text = pd.DataFrame({close_name: close, "Upravená": adjusted}).to_csv()
    named = {} if close_name == "Close" else {"close": close_name}
    with pytest.raises(rb.DataError, match=r"'Upravená' behaves like an adjusted close.*--column adj_close=3"):
        quoted(text, columns=named)
    assert quoted(text, columns=named | {"adj_close": "3"}).columns["adj_close"].tolist() == adjusted.tolist()
    assert list(quoted(text, columns=named, raw_close=True).columns) == ["close"]


def test_other_columns_are_not_taken_for_an_adjusted_close():
    close = walk(300).close.round(2)
    others = {
        "Average": close.rolling(5).mean(),
        "Yesterday": close.shift(),
        "In yen": close * walk(300, seed=1, volatility=0.001).close,
        "Cents": close * 100,
        "Company value": with_dividends(close) * 1e8,
        "Over earnings": close / np.repeat([5, 6, 5.5, 7, 6.5], 60),
        "Factor": 1.0,
    }
    assert list(quoted(pd.DataFrame({"Close": close, **others})).columns) == ["close"]


def test_naming_another_close_says_that_the_adjusted_one_is_left():
    close = walk(300).close
    frame = pd.DataFrame({"Close": close, "Adj Close": with_dividends(close)})
    assert "'Adj Close'" in quoted(frame, columns={"close": "Close"}).origin.warnings[0]
    with pytest.raises(rb.DataError, match="--column adj_close="):
        quoted(frame.rename(columns={"Close": "Zavření"}), columns={"close": "Zavření"})


def test_naming_the_adjusted_close_keeps_the_raw_one():
    text = "Date,Open,Close,Adj Close\n2024-03-04,98,100,50\n"
    assert quoted(text, columns={"close": "Adj Close"}).columns == {"open": [98], "close": [100], "adj_close": [50]}


def test_both_volumes_are_read():
    columns = quoted(FAULTS / "split_volume.csv").columns
    assert columns["volume"].tolist() == [500, 500, 2000, 2000]
    assert columns["adj_volume"].tolist() == [2000] * 4


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("names", [["Close"], ["Return"], ["SPY"], ["SPY", "TLT", "GLD"], ["Stocks", "Bonds", "Gold"]])
def test_returns_are_called_returns(names, scale):
    returns = pd.DataFrame({name: walk(50, seed).close.pct_change() * scale for seed, name in enumerate(names)})
    with pytest.raises(rb.DataError, match="like returns, not prices"):
        quoted(returns.to_csv())


def test_percentages_are_called_returns_and_a_negative_price_is_not():
    with pytest.raises(rb.DataError, match="like returns, not prices"):
        quoted("Date,SPY\n2024-03-04,0.5%\n2024-03-05,-0.2%\n")
    assert quoted("Date,Close\n2020-04-17,18.3\n2020-04-20,-36.98\n2020-04-21,8.9\n").close[1] == -36.98


def test_remarks_beside_tickers_are_not_used():
    loaded = every_symbol("Date,SPY,TLT,Remarks\n2024-03-04,510,94,ok\n2024-03-05,507,95,\n")
    assert {symbol: prices.close.tolist() for symbol, prices in loaded.items()} == {"SPY": [510, 507], "TLT": [94, 95]}


def test_a_symbol_typed_in_two_ways_is_one_unless_they_share_a_day():
    text = "Date,Symbol,Close\n2024-03-04,mmm.,1\n2024-03-05,MMM,2\n2024-03-06,MMM,3\n"
    assert every_symbol(text)["MMM"].close.tolist() == [1, 2, 3]
    assert list(every_symbol("Date,Symbol,Close\n2024-03-04,BCpC,25\n2024-03-04,BCPC,150\n")) == ["BCpC", "BCPC"]


def test_an_adjusted_close_is_known_though_rounded_to_a_few_cents():
    close = (walk(900, drift=0.006).close / 500).round(2)
    frame = pd.DataFrame({"Close": close, "Upravená": with_dividends(close)})
    with pytest.raises(rb.DataError, match="--column adj_close="):
        quoted(frame)


def test_columns_without_a_header_are_no_portfolio():
    with pytest.raises(rb.DataError, match="--column close="):
        every_symbol("2024-03-04,10,300,9000\n2024-03-05,11,310,9100\n")


def test_columns_without_a_header_are_numbered_from_one():
    walk(30).close.to_csv("bare.csv", header=False)
    printed = cli("inspect", "bare.csv").stdout
    assert "date: column 1" in printed
    assert "(column 2)" in printed
