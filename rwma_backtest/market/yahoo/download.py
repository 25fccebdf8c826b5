"""Downloading a whole daily history from Yahoo Finance, through yfinance."""

import json
import logging
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from rwma_backtest import clock
from rwma_backtest.errors import DataError
from rwma_backtest.market.calendars import close_of

WAITS = (1.0, 3.0)  # seconds before each retry
SETTLE = timedelta(minutes=20)  # closing auctions and Yahoo's delay
MIDNIGHT = 86_400


class DownloadError(DataError):
    def __init__(self, message: str, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


@dataclass(frozen=True)
class Download:
    bars: pd.DataFrame  # finished ones only, in Yahoo's columns
    zone: str
    closes_at: int  # seconds after local midnight


def download(ticker: str) -> Download:
    for wait in WAITS:
        try:
            return _download_once(ticker)
        except DownloadError as error:
            if not error.passing:
                raise
            logging.getLogger(__name__).info("%s Trying again in %g s.", error, wait)
            time.sleep(wait)
    return _download_once(ticker)


def _download_once(ticker: str) -> Download:
    import yfinance
    from yfinance import exceptions
    from yfinance.data import YfData

    # By default yfinance turns every failure into an empty frame, and it remembers failed replies.
    hidden, yfinance.config.debug.hide_exceptions = yfinance.config.debug.hide_exceptions, False
    YfData.cache_get.cache_clear()
    asked_at = clock.now()
    try:
        client = yfinance.Ticker(ticker)
        # period="max" would stop at 99 years.
        bars = client.history(start="1900-01-01", auto_adjust=False, actions=False)
        session = client.history_metadata.get("currentTradingPeriod", {}).get("regular", {})
    except exceptions.YFRateLimitError as error:
        raise DownloadError("Yahoo's rate limit refused the request; wait a few minutes.", True) from error
    except exceptions.YFTzMissingError as error:
        raise DownloadError(f"Yahoo does not know the symbol {ticker}; check its spelling there.") from error
    except exceptions.YFPricesMissingError as error:
        raise DownloadError(f"Yahoo has no prices for {ticker}; the symbol is unknown or delisted.") from error
    except Exception as error:  # a reply of the wrong shape fails inside yfinance in many ways
        replied = isinstance(error, json.JSONDecodeError) or getattr(error, "response", None)
        if isinstance(error, OSError) and not replied and "HTTP" not in type(error).__name__:
            raise DownloadError("Yahoo cannot be reached; check the network connection.", True) from error
        raise DownloadError("Yahoo has an outage or sent a broken reply; try later.", True) from error
    finally:
        yfinance.config.debug.hide_exceptions = hidden
    if bars.empty:
        raise DownloadError(f"Yahoo sent an empty reply for {ticker}; try later.", True)
    return _finished(bars, session, asked_at)


def _finished(bars: pd.DataFrame, session: dict[str, Any], asked_at: datetime) -> Download:
    """Yahoo does not flag a bar that is still trading, so compare the clock with the session's end."""
    zone, closes_at, session_day = str(bars.index.tz), MIDNIGHT, None
    if (end := session.get("end")) is not None:
        stamp = end if isinstance(end, pd.Timestamp) else pd.Timestamp(end, unit="s", tz="UTC")
        last_second = stamp.tz_convert(zone) - timedelta(seconds=1)
        session_day = last_second.date()
        closes_at = 3600 * last_second.hour + 60 * last_second.minute + last_second.second + 1
    bars = bars.tz_localize(None).rename_axis("Date")
    bars = bars[~bars.index.duplicated()]
    while len(bars):
        day = bars.index[-1].date()
        if asked_at >= close_of(day, zone, closes_at if session_day and day <= session_day else MIDNIGHT) + SETTLE:
            break
        bars = bars[:-1]
    return Download(bars, zone, closes_at)
