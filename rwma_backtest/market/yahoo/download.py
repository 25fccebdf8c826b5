"""Downloading a ticker's whole daily history: finished bars only, repaired where Yahoo's are wrong."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from rwma_backtest import clock
from rwma_backtest.errors import DataError
from rwma_backtest.market.yahoo import chart, repair
from rwma_backtest.market.yahoo.exchanges import MIDNIGHT, Exchange, calendar_of
lazy from rwma_backtest.market.yahoo.parsing import parse

COLUMNS = [*repair.PRICES, "Volume"]


@dataclass(frozen=True)
class Download:
    bars: pd.DataFrame  # in COLUMNS, each with a close
    exchange: Exchange
    fetched: datetime
    null_days: tuple[date, ...]  # which Yahoo lists, but without a close
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class _Heading:
    """What a chart says beside its bars."""

    exchange: Exchange
    session_day: date | None  # the day of the session that Yahoo calls current
    latest_price: float | None


def download(ticker: str) -> Download:
    fetched = clock.now()
    reply = chart.whole_history(ticker)
    heading = _read_heading(reply)
    rows = _finished(parse(ticker, reply, heading.exchange.zone, repair=False), heading, fetched)
    null = _is_null(rows)
    quoted = rows[~null]
    if quoted.empty:
        raise DataError(f"Yahoo has no finished bar of {ticker}; try later.")
    try:
        repaired = parse(ticker, reply, heading.exchange.zone, repair=True)
        bars, warnings = repair.checked(quoted, repaired, heading.latest_price)
    except DataError as error:
        bars = quoted
        warnings = [f"yfinance's repair failed, so a wrong adjustment or a 100-fold error may remain. {error}"]
    return Download(bars[COLUMNS], heading.exchange, fetched, tuple(rows.index[null].date), tuple(warnings))


def _read_heading(reply: chart.Chart) -> _Heading:
    try:
        meta = reply.result()["meta"]
        zone = ZoneInfo(meta["exchangeTimezoneName"])
        session_end = meta.get("currentTradingPeriod", {}).get("regular", {}).get("end")
        session_day, closes_at = None, MIDNIGHT
        if session_end is not None:
            # A session that ends at midnight belongs to the day before.
            last_second = datetime.fromtimestamp(session_end, zone) - timedelta(seconds=1)
            session_day = last_second.date()
            closes_at = 3600 * last_second.hour + 60 * last_second.minute + last_second.second + 1
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(chart.BROKEN) from error
    calendar = calendar_of(meta.get("exchangeName"), zone.key, meta.get("instrumentType"))
    return _Heading(Exchange(zone.key, closes_at, calendar), session_day, meta.get("regularMarketPrice"))


def _finished(rows: pd.DataFrame, heading: _Heading, fetched: datetime) -> pd.DataFrame:
    """Yahoo does not flag a bar that is still trading, so compare the clock with the session's end."""
    last_day = heading.exchange.last_finished_day(fetched)
    if heading.session_day is not None and heading.session_day < last_day:
        # These are the hours of an earlier session, which may have closed early. So wait for midnight.
        surely_over = replace(heading.exchange, closes_at=MIDNIGHT).last_finished_day(fetched)
        last_day = max(heading.session_day, surely_over)
    return rows[rows.index <= pd.Timestamp(last_day)]


def _is_null(rows: pd.DataFrame) -> pd.Series:
    """Yahoo writes nulls, or zeros throughout, on a day for which it has no bar."""
    return rows[["Close", "Adj Close"]].isna().any(axis=1) | (rows[COLUMNS].fillna(0) == 0).all(axis=1)
