"""A stand-in for Yahoo's servers, under the real yfinance code.

In a test, `server = install(monkeypatch, tmp_path)` sends every download here and sets the clock to `server.now`.
Change the server's attributes to change what it replies.
"""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, unquote, urlparse

import curl_cffi
import numpy as np
import pandas as pd
import pytest
import requests
import yfinance
from yfinance.data import YfData

from rwma_backtest import clock
from rwma_backtest.market.yahoo import chart
from tests.helpers import walk


def refusal(code, description):
    return json.dumps({"chart": {"result": None, "error": {"code": code, "description": description}}})


FAULTS = {
    "unknown": (404, refusal("Not Found", "No data found, symbol may be delisted")),
    "limit": (429, "Too Many Requests"),
    "outage": (503, "<html>"),
    "maintenance": (200, "<html>Will be right back</html>"),
    "unauthorized": (401, json.dumps({"finance": {"error": {"code": "Unauthorized", "description": "Invalid Crumb"}}})),
    "internal": (500, refusal("Internal Server Error", "The backend timed out")),
    "shapeless": (200, json.dumps({"chart": {"result": [{"meta": {}}], "error": None}})),
}


def made_up(last="2024-03-07", days=400, seed=0, dates=None):
    """Bars on weekdays up to `last`, or on `dates`, whose adjusted close is half the close."""
    if dates is None:
        dates = pd.bdate_range(end=last, periods=days)
    bars = walk(len(dates), seed).set_axis(dates)
    return bars.assign(adj_close=bars.close / 2)


class FakeYahoo(requests.adapters.BaseAdapter):
    def __init__(self):
        super().__init__()
        # Any of open, high, low, close, adj_close, volume, dividends, stock_splits and capital_gains. NaN is a null.
        self.bars = made_up()
        self.hourly = None  # bars by local hour, for the repair's own requests
        self.hourly_fault = None  # a key of FAULTS, for those requests alone
        self.now = datetime(2024, 3, 7, 23, tzinfo=UTC)  # Thursday, two hours after the close
        self.zone, self.opens, self.closes = "America/New_York", timedelta(hours=9.5), timedelta(hours=16)
        self.session_day = None  # the day of the session that a reply calls current; by default the last bar's
        self.meta = {"currency": "USD", "instrumentType": "ETF", "exchangeName": "PCX"}
        self.fault = None  # "network", "empty", or a key of FAULTS
        self.longest = None  # a timedelta: a request for a longer span is refused
        self.requests = 0  # of any kind, cookies included
        self.asked = []  # the ticker of each request for prices
        self.waits = []  # the seconds of each pause before a retry

    def serve(self, bars):
        """Reply with these bars, and set the clock to three hours after the last one's close."""
        self.bars = bars
        (evening,) = self.stamps([bars.index[-1] + self.closes + timedelta(hours=3)])
        self.now = datetime.fromtimestamp(evening, UTC)

    def send(self, request, **_):
        self.requests += 1
        if self.fault == "network":
            raise requests.ConnectionError("no route")
        url = urlparse(request.url)
        status, body = 200, "crumb"
        if "/chart/" in url.path:
            self.asked.append(unquote(url.path.rpartition("/")[2]))
            status, body = FAULTS.get(self.fault) or self.answer(dict(parse_qsl(url.query)))
        response = requests.Response()
        response.status_code = status
        response._content = body.encode()
        response.url = request.url
        response.request = request
        return response

    def answer(self, query):
        first, last = int(query["period1"]), int(query["period2"])
        if self.longest and last - first > self.longest.total_seconds():
            return 422, refusal("Unprocessable Entity", "Only 100 years worth of day granularity data are allowed")
        if query["interval"] == "1d":
            bars = self.bars.set_axis(self.bars.index + self.opens)
        elif self.hourly_fault:
            return FAULTS[self.hourly_fault]
        elif self.hourly is None:
            return 422, refusal("Unprocessable Entity", "No intraday data")
        else:
            bars = self.hourly
        bars = bars.set_axis(self.stamps(bars.index))
        bars = bars[(bars.index >= first) & (bars.index < last) & (self.fault != "empty")]
        return 200, json.dumps({"chart": {"result": [self.result(bars)], "error": None}})

    def stamps(self, local_times):
        moments = pd.DatetimeIndex(local_times).tz_localize(self.zone, ambiguous=True, nonexistent="shift_forward")
        return moments.as_unit("s").asi8.tolist()

    def result(self, bars):
        day = pd.Timestamp(self.session_day or self.bars.index[-1])
        start, end = self.stamps([day + self.opens, day + self.closes])
        session = {"start": start, "end": end, "timezone": "", "gmtoffset": 0}
        meta = {
            "exchangeTimezoneName": self.zone,
            "firstTradeDate": self.stamps(self.bars.index[:1] + self.opens)[0],
            "validRanges": ["1d", "max"],
            "regularMarketPrice": float(self.bars.close.dropna().iloc[-1]),
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), session),
        }
        quote = {name: with_nulls(bars.get(name, bars.close)) for name in ("open", "high", "low", "close")}
        quote["volume"] = with_nulls(bars.get("volume", bars.close * 0))
        adjusted = {"adjclose": with_nulls(bars.get("adj_close", bars.close))}
        return {
            "meta": meta | self.meta,
            "timestamp": bars.index.tolist(),
            "indicators": {"quote": [quote], "adjclose": [adjusted]},
            "events": {
                "dividends": events(bars, "dividends", "amount"),
                "capitalGains": events(bars, "capital_gains", "amount"),
                "splits": events(bars, "stock_splits", "numerator", denominator=1),
            },
        }

    def close(self):
        """Nothing is open."""


def with_nulls(column):
    return [None if np.isnan(value) else value for value in column.tolist()]


def events(bars, column, key, **more):
    if column not in bars:
        return {}
    return {str(stamp): {"date": stamp, key: value, **more} for stamp, value in bars[column].items() if value > 0}


def install(monkeypatch, tmp_path):
    """Put a new FakeYahoo in Yahoo's place, until `monkeypatch` is undone."""
    monkeypatch.setattr(curl_cffi.Curl, "perform", lambda *_, **__: pytest.fail("a test reached for the network"))
    fake, session = FakeYahoo(), requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, fake)
    monkeypatch.setattr(type(YfData), "_instances", {})
    yfinance.set_tz_cache_location(str(tmp_path / "yfinance"))
    YfData(session=session)
    monkeypatch.setattr(clock, "now", lambda: fake.now)
    monkeypatch.setattr(chart, "sleep", fake.waits.append)
    monkeypatch.setattr(chart, "_pause", None)
    return fake
