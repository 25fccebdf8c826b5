"""The price cache: a CSV file per ticker, under one line of JSON that says when and how it was fetched.

Yahoo rescales all earlier prices at each split or dividend, so a file is replaced whole, never appended to.
The first line always has format, fetched, zone and closes_at. Its other keys are optional.
"""

import json
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from urllib.parse import quote
from zoneinfo import ZoneInfo

import platformdirs

from rwma_backtest.errors import DataError, RwmaError
from rwma_backtest.market.prices import Origin, Prices
from rwma_backtest.market.readers.reader import read_prices
from rwma_backtest.market.yahoo.download import Download
from rwma_backtest.market.yahoo.exchanges import CALENDARS, MIDNIGHT, Exchange
from rwma_backtest.settings import Settings

FORMAT = 1


@dataclass(frozen=True)
class Gaps:
    """The recent trading days that have no bar. They are stored so that a cache hit need not load a calendar."""

    days: tuple[date, ...]
    calendar: str | None  # by which they were found


@dataclass(frozen=True)
class Copy:
    """A download, as the cache holds it."""

    prices: Prices
    exchange: Exchange
    fetched: datetime
    null_days: tuple[date, ...]  # which Yahoo listed, but without a close
    gaps: Gaps

    @property
    def last_day(self) -> date:
        return self.prices.dates[-1].item()


class NewerFormatError(RwmaError):
    """The file is not damaged, so it must not be replaced."""


def cache_path(ticker: str, settings: Settings) -> Path:
    folder = settings.workspace / "data" if settings.workspace else platformdirs.user_cache_path("rwma-backtest")
    return folder / "yahoo" / f"{quote(ticker, safe='')}-daily.csv"  # Windows forbids a file named CON.csv


def as_text(download: Download, gaps: Gaps) -> str:
    about = {
        "format": FORMAT,
        "fetched": download.fetched.isoformat(),
        "zone": download.exchange.zone,
        "closes_at": download.exchange.closes_at,
        "calendar": download.exchange.calendar,
        "rows": len(download.bars),
        "warnings": download.warnings,
        "null_days": [day.isoformat() for day in download.null_days],
        "missing_days": [day.isoformat() for day in gaps.days],
        "missing_by": gaps.calendar,
    }
    return f"# {json.dumps(about)}\n" + download.bars.to_csv(lineterminator="\n", date_format="%Y-%m-%d")


def from_text(ticker: str, path: Path, text: str) -> Copy:
    """A new download is read back from its text too, so that it gives the very numbers that a cache hit will."""
    first_line, _, table = text.partition("\n")
    about = json.loads(first_line.removeprefix("# "))
    if about["format"] > FORMAT:
        raise NewerFormatError(f"{path} was written by a newer rwma. Upgrade, or delete the file.")
    rows = table.count("\n") - 1
    if not table.endswith("\n") or rows != about.get("rows", rows):
        raise DataError(f"{path} is cut short.")

    exchange = Exchange(ZoneInfo(about["zone"]).key, about["closes_at"], about.get("calendar"))
    fetched = datetime.fromisoformat(about["fetched"])
    warnings = tuple(about.get("warnings", ()))
    is_sound = (
        fetched.tzinfo is not None
        and 0 < exchange.closes_at <= MIDNIGHT
        and exchange.calendar in (None, *CALENDARS.values())
        and all(isinstance(warning, str) for warning in warnings)
    )
    if not is_sound:
        raise DataError(f"{path} has a damaged first line.")
    origin = Origin("Yahoo's reply", ticker, path=path, warnings=warnings, session=(exchange.zone, exchange.closes_at))
    (prices,) = read_prices([table], origin, Settings(decimal=".")).values()
    if isinstance(prices, DataError):
        raise prices
    return Copy(
        prices=prices.noting(source=ticker),
        exchange=exchange,
        fetched=fetched,
        null_days=_days(about.get("null_days", [])),
        gaps=Gaps(_days(about.get("missing_days", [])), about.get("missing_by")),
    )


def _days(texts: list[str]) -> tuple[date, ...]:
    return tuple(date.fromisoformat(text) for text in texts)


def read_copy(ticker: str, path: Path) -> Copy | None:
    """None if there is no copy, or a damaged one, which the next download replaces."""
    try:
        return from_text(ticker, path, path.read_text(encoding="utf-8"))
    except NewerFormatError:
        raise
    except OSError, ValueError, LookupError, TypeError:
        return None
