"""Asking Yahoo for a chart, which is its word for a price history, and saying why a request failed.

We read each reply's status ourselves. yfinance reports most failures as a delisting, or hides them unless one of
its settings is changed for the whole process.
"""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from time import sleep
from typing import Any

lazy from yfinance.data import YfData
lazy from yfinance.exceptions import YFRateLimitError

from rwma_backtest import clock
from rwma_backtest.errors import DataError

URL = "https://query2.finance.yahoo.com/v8/finance/chart/"
EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LONGEST_SPAN = timedelta(days=99 * 365)  # Yahoo sometimes refuses more than a century at once
TIMEOUT = 10  # seconds
WAITS = (1.0, 3.0)  # seconds before each retry
PAUSE = timedelta(minutes=5)  # without requests, once the rate limit has outlasted the retries
BROKEN = "Yahoo has an outage or sent a broken reply; try later."

Json = dict[str, Any]

_pause: datetime | None = None  # when the last pause began


class PassingError(DataError):
    """A failure that may be over in a moment."""


class RateLimitError(PassingError):
    def __init__(self, message: str = "Yahoo's rate limit refused the request; wait a few minutes.") -> None:
        super().__init__(message)


class RefusedError(DataError):
    """Yahoo will not serve this span or this size of bar."""


@dataclass(frozen=True)
class Chart:
    """A reply that holds prices. `text` and `json` are all that yfinance needs of a response."""

    text: str

    @classmethod
    def of(cls, result: Json) -> Chart:
        return cls(json.dumps({"chart": {"result": [result], "error": None}}))

    def json(self) -> Json:
        return json.loads(self.text)

    def result(self) -> Json:
        return self.json()["chart"]["result"][0]


def whole_history(ticker: str) -> Chart:
    """Every daily bar of a ticker, asked for in two spans if Yahoo refuses one so long."""
    end = clock.now() + timedelta(days=1)
    try:
        return _daily(ticker, EARLIEST, end)
    except RefusedError:
        middle = end - LONGEST_SPAN
    recent = _daily(ticker, middle, end)
    result = recent.result()
    if result["timestamp"][0] > (middle + timedelta(days=14)).timestamp():
        return recent
    start = EARLIEST
    first_trade = result.get("meta", {}).get("firstTradeDate")
    if first_trade is not None:
        start = EPOCH + timedelta(seconds=first_trade, days=-1)  # on Windows, fromtimestamp fails before 1970
    try:
        return _joined(_daily(ticker, start, middle), recent)
    except RefusedError:  # which is also how Yahoo says that it has nothing so old
        return recent


def _daily(ticker: str, start: datetime, end: datetime) -> Chart:
    """One span of daily bars. A passing failure is retried."""
    global _pause
    if _pause is not None and _pause <= clock.now() < _pause + PAUSE:
        raise RateLimitError
    query = {
        "period1": int(start.timestamp()),
        "period2": int(end.timestamp()),
        "interval": "1d",
        "includePrePost": False,
        "events": "div,splits,capitalGains",
    }
    for wait in WAITS:
        try:
            return ask(ticker, query)
        except PassingError as error:
            logging.getLogger(__name__).info("%s Trying again in %g s.", error, wait)
            sleep(wait)
    try:
        return ask(ticker, query)
    except RateLimitError:
        _pause = clock.now()
        raise


def ask(ticker: str, query: Mapping[str, object]) -> Chart:
    """One request, through the client in which yfinance keeps Yahoo's cookies."""
    try:
        response = YfData().get(URL + ticker, params=dict(query), timeout=TIMEOUT)
    except YFRateLimitError as error:
        raise RateLimitError from error
    except OSError as error:
        raise PassingError("Yahoo cannot be reached; check the network connection.") from error
    except Exception as error:  # a cookie or consent page of the wrong shape fails inside yfinance in many ways
        raise PassingError(BROKEN) from error
    _check_status(ticker, response.status_code, _stated_reason(response.text))
    chart = Chart(response.text)
    try:
        has_bars = bool(chart.result().get("timestamp"))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise PassingError(BROKEN) from error
    if not has_bars:
        raise PassingError(f"Yahoo sent an empty reply for {ticker}; try later, or see if the symbol is delisted.")
    return chart


def _stated_reason(body: str) -> str | None:
    """Yahoo's own words for a failure. They come under "chart" or "finance", as the reply's only key."""
    try:
        (content,) = json.loads(body).values()
        return str(content["error"]["description"])[:200]
    except ValueError, LookupError, TypeError, AttributeError:
        return None


def _check_status(ticker: str, status: int, reason: str | None) -> None:
    if status == HTTPStatus.OK and reason is None:
        return
    if reason is not None and (status == HTTPStatus.NOT_FOUND or "delisted" in reason):
        raise DataError(f"Yahoo does not know the symbol {ticker}, or it is delisted; check its spelling there.")
    detail = f"HTTP {status}"
    if reason is not None:
        detail += f": {reason}"
    if status in (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
        raise RefusedError(f"Yahoo refused the request ({detail}).")
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise PassingError(f"Yahoo denied access ({detail}); try later, or upgrade yfinance.")
    raise PassingError(f"Yahoo has an outage ({detail}); try later.")


def _joined(earlier: Chart, later: Chart) -> Chart:
    """Two spans as one reply, so that the repair sees the whole history."""
    first, whole = earlier.result(), later.result()
    whole["timestamp"] = first["timestamp"] + whole["timestamp"]
    try:
        for group, (columns,) in whole["indicators"].items():
            for name in columns:
                columns[name] = first["indicators"][group][0][name] + columns[name]
    except (ValueError, LookupError) as error:
        raise PassingError(BROKEN) from error
    for kind, events in first.get("events", {}).items():
        whole.setdefault("events", {}).setdefault(kind, {}).update(events)
    return Chart.of(whole)
