"""Asking Yahoo, and each way in which that fails."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pandas as pd
import pytest
import yfinance

import rwma_backtest as rb
from rwma_backtest.market.yahoo.cache import yahoo_prices
from rwma_backtest.settings import Settings
from tests.fake_yahoo import made_up
from tests.helpers import cli, cli_json


@pytest.mark.parametrize("ticker", ["SPY", "^GSPC", "BRK-B", "EURUSD=X", "0700.HK", "NA", "NIFTY_FIN_SERVICE.NS"])
def test_tickers_give_the_adjusted_history(server, ticker):
    prices = rb.load_prices(ticker)
    assert set(server.asked) == {ticker}
    assert prices.index.tolist() == server.bars.index.tolist()
    assert prices.open.to_numpy() == pytest.approx(server.bars.open.to_numpy() / 2)
    assert cli_json("run", ticker, "--no-report")["symbol"] == ticker


@pytest.mark.parametrize("name", ["spy.csv", "data/SPY", "SPY.xlsx", "my prices", "C:\\SPY"])
def test_a_path_is_never_sent(server, name):
    assert "does not exist" in cli("run", name, status=1).stderr
    assert not server.asked


@pytest.mark.parametrize(
    ("fault", "message", "retries"),
    [
        ("unknown", "does not know the symbol", 0),
        ("limit", "rate limit", 2),
        ("outage", "outage (HTTP 503)", 2),
        ("maintenance", "outage", 2),
        ("network", "network", 2),
        ("unauthorized", "HTTP 401: Invalid Crumb", 2),
        ("internal", "HTTP 500: The backend timed out", 2),
        ("empty", "empty reply", 2),
        ("shapeless", "empty reply", 2),
    ],
)
def test_each_fault_has_its_own_message(server, fault, message, retries):
    server.fault = fault
    assert message in cli_json("fetch", "SPY", status=1)["failed"]["SPY"]
    assert len(server.waits) == retries


@pytest.mark.parametrize("fault", ["outage", "unauthorized", "internal", "limit"])
def test_a_passing_fault_is_retried(server, monkeypatch, fault):
    server.fault = fault
    monkeypatch.setattr("rwma_backtest.market.yahoo.chart.sleep", lambda _: setattr(server, "fault", None))
    assert len(rb.load_prices("SPY")) == 400


def test_a_download_is_one_request_for_prices(server):
    rb.load_prices("SPY")
    assert server.asked == ["SPY"]


def test_a_rate_limit_pauses_every_ticker_and_then_expires(server):
    rb.load_prices("SPY")
    server.fault, server.requests = "limit", 0
    failed = cli_json("fetch", *(f"T{number}" for number in range(500)), status=1)["failed"]
    assert sum("rate limit" in reason for reason in failed.values()) == 500
    assert server.requests <= 21  # three tries of one ticker, with their cookies
    assert server.waits == [1, 3]

    server.fault, server.requests = None, 0
    assert yahoo_prices("SPY", Settings(refresh=True)).origin.outdated
    assert server.requests == 0
    server.now += timedelta(minutes=5)
    assert len(rb.load_prices("T1")) == 400


@pytest.mark.parametrize("first", ["1910-01-03", "2020-01-02"])
def test_the_whole_history_comes_though_a_start_of_1900_is_refused(server, first):
    server.bars = made_up(dates=pd.bdate_range(first, "2023-01-01", freq="W-MON").union(server.bars.index))
    server.longest = timedelta(days=36_525)
    prices = rb.load_prices("^OLD")
    assert prices.index.tolist() == server.bars.index.tolist()
    assert prices.close.to_numpy() == pytest.approx(server.bars.adj_close.to_numpy())


@pytest.mark.parametrize("hidden", [True, False])
def test_threads_leave_the_settings_of_yfinance_alone(server, monkeypatch, hidden):
    monkeypatch.setitem(yfinance.config.debug.data, "hide_exceptions", hidden)
    before = repr(yfinance.config), logging.getLogger("yfinance").level
    seen, send = set(), server.send

    def watching(request, **options):
        seen.add(repr(yfinance.config))
        return send(request, **options)

    server.send = watching
    bars = made_up(last=date.today() - timedelta(days=3))
    bars.iloc[-100:] *= [0.3, 0.3, 0.3, 0.3, 1, 0.3]  # a crash, over which the repair silences the logger
    server.serve(bars)
    with ThreadPoolExecutor(4) as threads:
        lengths = list(threads.map(lambda number: len(rb.load_prices(f"T{number}")), range(8)))
    assert lengths == [400] * 8
    assert seen == {before[0]}
    assert (repr(yfinance.config), logging.getLogger("yfinance").level) == before
