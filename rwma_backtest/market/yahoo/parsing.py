"""Having yfinance turn a chart into bars, with or without its repair.

This is the only module that leans on yfinance's inner classes. Importing it imports yfinance, which is slow.
"""

import threading
from collections.abc import Mapping

import numpy as np
import pandas as pd
from yfinance.scrapers.history import PriceHistory

from rwma_backtest.errors import DataError
from rwma_backtest.market.yahoo.chart import EARLIEST, URL, Chart, PassingError, ask

MOST_EXTRA_REQUESTS = 3  # hourly bars to check a jump, and two exchange rates for a dividend in another currency

# The repair lowers the level of yfinance's logger and puts it back, which two threads at once would get wrong.
_one_at_a_time = threading.Lock()


class _Client:
    """Stands in for yfinance's web client: it serves the chart that we have, and rations further requests."""

    def __init__(self, ticker: str, chart: Chart) -> None:
        self.ticker = ticker
        self.chart = chart
        self.extra_requests = 0
        self.failure: PassingError | None = None  # kept, since yfinance swallows it

    def get(self, url: str, params: Mapping[str, object], timeout: float) -> Chart:
        ticker = url.removeprefix(URL)
        if ticker == self.ticker and params["interval"] == "1d":
            return self.chart
        try:
            if self.extra_requests == MOST_EXTRA_REQUESTS:
                raise PassingError(f"It needs more than {MOST_EXTRA_REQUESTS} extra requests.")
            self.extra_requests += 1
            return ask(ticker, params)
        except PassingError as error:
            self.failure = error
            raise

    cache_get = get


class _History(PriceHistory):
    """yfinance's parser and repair, less two steps that go wrong on good data."""

    def _reconstruct_intervals_batch(self, bars: pd.DataFrame, *_: object, **__: object) -> pd.DataFrame:
        """Build no daily bar from hourly ones. Its close would not be the official one, and each costs requests."""
        if "Repaired?" not in bars:
            bars["Repaired?"] = False
        return bars

    def _repair_capital_gains(self, bars: pd.DataFrame) -> pd.DataFrame:
        """Skip a fund with no dividend large enough to include its capital gain. yfinance divides by zero there."""
        if "Capital Gains" not in bars:
            return bars
        gains, dividends = bars["Capital Gains"].iloc[1:], bars["Dividends"].iloc[1:]
        if not ((gains > 0) & (dividends >= gains)).any():
            return bars
        return super()._repair_capital_gains(bars)


def parse(ticker: str, chart: Chart, zone: str, *, repair: bool) -> pd.DataFrame:
    """A row for each local day of the chart, null ones included, with its dividends, splits and capital gains."""
    client = _Client(ticker, chart)
    try:
        with _one_at_a_time, np.errstate(all="ignore"):
            history = _History(client, ticker, zone)
            bars = history.history(start=f"{EARLIEST:%Y-%m-%d}", auto_adjust=False, keepna=True, repair=repair)
        bars = bars.tz_localize(None).rename_axis("Date")
    except Exception as error:  # a reply of the wrong shape fails inside yfinance in many ways
        raise client.failure or DataError(f"yfinance failed on Yahoo's reply ({error!r}).") from error
    if client.failure:
        raise client.failure
    return bars
