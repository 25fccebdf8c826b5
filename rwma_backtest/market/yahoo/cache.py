"""The price cache: a CSV file per ticker, under one line that says when and how it was fetched.

Yahoo rescales all earlier prices at each split or dividend, so a file is replaced whole, never appended to.
"""

import json
import logging
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import quote

import platformdirs

from rwma_backtest import clock
from rwma_backtest.errors import DataError, RwmaError, counted
from rwma_backtest.market.calendars import close_of, open_weekdays
from rwma_backtest.market.prices import Origin, Prices
from rwma_backtest.market.readers.reader import read_prices
from rwma_backtest.market.yahoo import download as yahoo
from rwma_backtest.output import write_file
from rwma_backtest.settings import Settings

FORMAT = 1
LATE_BAR_WAIT = timedelta(hours=1)  # a bar that was due but absent is a holiday, or Yahoo is late


@dataclass(frozen=True)
class Copy:
    prices: Prices
    fetched: datetime


def cache_path(ticker: str, settings: Settings) -> Path:
    folder = settings.workspace / "data" if settings.workspace else platformdirs.user_cache_path("rwma-backtest")
    return folder / "yahoo" / f"{quote(ticker, safe='')}-daily.csv"  # Windows forbids a file named CON.csv


def yahoo_prices(ticker: str, settings: Settings) -> Prices:
    path = cache_path(ticker, settings)
    kept = _read_copy(ticker, path)
    if settings.offline:
        if kept is None:
            raise DataError(f"{ticker} is not in the cache, and --offline forbids a download. Run: rwma fetch {ticker}")
        return kept.prices if _is_current(kept) else kept.prices.noting(f"Offline. {_age(kept)}")
    if kept and not settings.refresh and _is_current(kept):
        return kept.prices
    try:
        logging.getLogger(__name__).info("Downloading %s from Yahoo Finance.", ticker)
        fetched = clock.now()
        text = _as_text(yahoo.download(ticker), fetched)
        new = _parse_copy(ticker, path, text)
        if kept:
            _refuse_truncated(new.prices, kept.prices, path)
    except DataError as error:
        if kept is None:
            raise DataError(f"{ticker}: {error}") from error
        return kept.prices.noting(f"{ticker} could not be refreshed: {error} {_age(kept)}", outdated=True)
    try:
        write_file(path, text)
    except RwmaError as error:
        return new.prices.noting(f"The download was not cached. {error}")
    return new.prices


def _as_text(download: yahoo.Download, fetched: datetime) -> str:
    about = {
        "format": FORMAT,
        "fetched": fetched.isoformat(),
        "zone": download.zone,
        "closes_at": download.closes_at,
    }
    return f"# {json.dumps(about)}\n" + download.bars.to_csv(lineterminator="\n", date_format="%Y-%m-%d")


def _parse_copy(ticker: str, path: Path, text: str) -> Copy:
    first_line, _, table = text.partition("\n")
    about = json.loads(first_line.removeprefix("# "))
    if about["format"] > FORMAT:
        raise RwmaError(f"{path} was written by a newer rwma. Upgrade, or delete the file.")
    origin = Origin(ticker, ticker, path=path, session=(about["zone"], about["closes_at"]))
    (prices,) = read_prices([table], replace(origin, source="Yahoo's reply"), Settings(decimal=".")).values()
    if isinstance(prices, DataError):
        raise prices
    return Copy(prices.noting(source=ticker), datetime.fromisoformat(about["fetched"]))


def _read_copy(ticker: str, path: Path) -> Copy | None:
    """None if there is no copy, or a damaged one, which the next download replaces."""
    try:
        return _parse_copy(ticker, path, path.read_text(encoding="utf-8"))
    except (OSError, DataError, json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        return None


def next_close(prices: Prices) -> datetime:
    """When the bar after the last one closes, going by the weekdays on which this market has traded."""
    assert prices.origin.session is not None
    open_days = open_weekdays(prices.dates)
    day = prices.dates[-1].item() + timedelta(days=1)
    while day.weekday() not in open_days:
        day += timedelta(days=1)
    return close_of(day, *prices.origin.session)


def _is_current(copy: Copy) -> bool:
    due = next_close(copy.prices) + yahoo.SETTLE
    return clock.now() < (due if due > copy.fetched else copy.fetched + LATE_BAR_WAIT)


def _age(copy: Copy) -> str:
    age = counted((clock.now() - copy.fetched).days, "day")
    return f"Using the cached copy of {copy.fetched:%Y-%m-%d} ({age} old), which ends on {copy.prices.dates[-1]}."


def _refuse_truncated(new: Prices, kept: Prices, path: Path) -> None:
    # Yahoo drops an odd day now and then; that is no reason to stay on old prices for ever.
    overlap = int((new.dates <= kept.dates[-1]).sum())
    starts_late = (new.dates[0] - kept.dates[0]).astype(int) > 7
    if starts_late or new.dates[-1] < kept.dates[-1] or overlap < len(kept) - max(2, len(kept) // 500):
        raise DataError(
            f"Yahoo's reply is truncated: {len(new):,} bars from {new.dates[0]} to {new.dates[-1]}, where the "
            f"cache has {len(kept):,}. To accept the shorter history, delete {path}."
        )
