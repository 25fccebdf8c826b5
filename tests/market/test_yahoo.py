"""The real yfinance code, over a fake transport."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote, urlparse

import pandas as pd
import pytest
import requests
import yfinance
from yfinance.data import YfData

import rwma_backtest as rb
from rwma_backtest import clock
from rwma_backtest.market.yahoo import download as yahoo
from tests.helpers import cli, cli_json, walk, write

ZONE = "America/New_York"


class FakeYahoo(requests.adapters.BaseAdapter):
    def __init__(self):
        super().__init__()
        self.bars = walk(400).set_axis(pd.bdate_range(end="2024-03-07", periods=400))
        self.now = datetime(2024, 3, 7, 23, tzinfo=UTC)  # Thursday, two hours after the close
        self.fault, self.asked, self.waits = None, [], []

    def send(self, request, **_):
        path = urlparse(request.url).path
        status, body = 200, json.dumps({"quoteResponse": {"result": []}}) if "/quote" in path else "crumb"
        if self.fault == "network":
            raise requests.ConnectionError("no route")
        if "/chart/" in path:
            self.asked.append(unquote(path.rpartition("/")[2]))
            unknown = {"chart": {"result": None, "error": {"code": "Not Found", "description": "No data found"}}}
            faults = {
                "unknown": (404, json.dumps(unknown)),
                "limit": (429, "Too Many Requests"),
                "outage": (503, "<html>"),
            }
            status, body = faults.get(self.fault) or (200, self.chart())
        response = requests.Response()
        response.status_code, response._content, response.url, response.request = (
            status,
            body.encode(),
            request.url,
            request,
        )
        return response

    def chart(self):
        bars = self.bars[:0] if self.fault == "empty" else self.bars
        stamps = [int((day + timedelta(hours=9.5)).tz_localize(ZONE).timestamp()) for day in self.bars.index]
        session = {"start": stamps[-1], "end": stamps[-1] + 23_400, "timezone": "EST", "gmtoffset": -18_000}
        meta = {"currency": "USD", "instrumentType": "ETF", "exchangeTimezoneName": ZONE, "validRanges": ["1d", "max"]}
        meta["currentTradingPeriod"] = dict.fromkeys(("pre", "regular", "post"), session)
        indicators = {"quote": [bars.to_dict("list")], "adjclose": [{"adjclose": (bars.close / 2).tolist()}]}
        result = {"meta": meta, "timestamp": stamps[: len(bars)], "indicators": indicators}
        return json.dumps({"chart": {"result": [result], "error": None}})

    def close(self):
        """Nothing is open."""


@pytest.fixture
def server(monkeypatch, tmp_path):
    fake, session = FakeYahoo(), requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, fake)
    monkeypatch.setattr(type(YfData), "_instances", {})
    yfinance.set_tz_cache_location(str(tmp_path / "yfinance"))
    YfData(session=session)
    monkeypatch.setattr(clock, "now", lambda: fake.now)
    monkeypatch.setattr(yahoo.time, "sleep", fake.waits.append)
    return fake


@pytest.mark.parametrize("ticker", ["SPY", "^GSPC", "BRK-B", "EURUSD=X", "0700.HK", "NA"])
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


def test_the_cache_serves_until_a_newer_bar_can_exist(server):
    cli("fetch", "SPY")
    server.asked.clear()
    server.now += timedelta(hours=20)
    rb.load_prices("SPY")
    assert not server.asked
    server.now += timedelta(hours=4)
    server.bars = walk(401, seed=1).set_axis(pd.bdate_range(end="2024-03-08", periods=401))
    assert rb.load_prices("SPY").close.to_numpy() == pytest.approx(server.bars.close.to_numpy() / 2)
    server.asked.clear()
    server.now += timedelta(days=2)  # the weekend
    rb.load_prices("SPY")
    assert not server.asked
    rb.load_prices("SPY", refresh=True)
    assert server.asked


def test_a_workspace_keeps_its_own_cache(server):
    cli("init")
    cli("fetch", "spy")
    assert Path("data/yahoo/SPY-daily.csv").exists()
    assert not Path("user-cache").exists()


def test_a_cache_of_format_1_opens(server):
    about = '# {"format": 1, "fetched": "2024-03-07T23:00:00+00:00", "zone": "America/New_York", "closes_at": 57600}'
    rows = "Date,Open,High,Low,Close,Adj Close,Volume\n2024-03-06,2,2,2,2,1,5\n2024-03-07,4,4,4,4,4,5\n"
    write("user-cache/yahoo/SPY-daily.csv", f"{about}\n{rows}")
    assert rb.load_prices("SPY", offline=True).close.tolist() == [1, 4]


def test_an_unfinished_bar_is_never_used(server):
    server.now -= timedelta(hours=4)
    assert rb.load_prices("SPY").index[-1] == pd.Timestamp("2024-03-06")
    server.now += timedelta(hours=4)
    assert rb.load_prices("SPY").index[-1] == pd.Timestamp("2024-03-07")


@pytest.mark.parametrize(
    ("fault", "message", "retries"),
    [("unknown", "the symbol", 0), ("limit", "rate limit", 2), ("outage", "outage", 2), ("network", "network", 2)],
)
def test_each_fault_has_its_own_message(server, fault, message, retries):
    server.fault = fault
    assert message in cli("fetch", "SPY", status=1).stderr
    assert len(server.waits) == retries


def test_a_passing_fault_is_retried(server, monkeypatch):
    server.fault = "outage"
    monkeypatch.setattr(yahoo.time, "sleep", lambda _: setattr(server, "fault", None))
    assert len(rb.load_prices("SPY")) == 400


@pytest.mark.parametrize("fault", ["outage", "empty", "truncated"])
def test_a_bad_reply_never_replaces_a_good_copy(server, fault):
    cli("fetch", "SPY")
    good = Path("user-cache/yahoo/SPY-daily.csv").read_bytes()
    server.fault, server.bars, server.now = fault, server.bars[-100:], server.now + timedelta(days=5)
    summary = cli_json("run", "SPY", "--no-report")
    assert "5 days old" in " ".join(summary["warnings"])
    assert Path("user-cache/yahoo/SPY-daily.csv").read_bytes() == good
    (signal,) = cli_json("signal", "SPY", status=3)["signals"]
    assert (signal["refreshed"], signal["old"]) == (False, True)


def test_offline_never_downloads(server):
    assert "rwma fetch SPY" in cli("run", "SPY", "--offline", status=1).stderr
    assert not server.asked


def test_a_call_is_late_once_the_next_session_has_closed(server):
    whole, server.bars = server.bars, server.bars[:-1]
    cli("signal", "SPY")  # Yahoo is a day behind, and Thursday has closed
    server.bars = whole
    cli("signal", "SPY", "--refresh")
    (record,) = cli_json("signal", "--history", "spy")["records"]
    assert [call["late"] for call in record["calls"]] == [True, False]
