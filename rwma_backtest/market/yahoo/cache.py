"""A ticker's prices: from the cache while that is current, and otherwise from Yahoo."""

import logging
from dataclasses import replace
from pathlib import Path

from rwma_backtest import clock
from rwma_backtest.errors import DataError, RwmaError, counted, some
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.yahoo import copies, freshness
from rwma_backtest.market.yahoo.copies import Copy, Gaps
from rwma_backtest.market.yahoo.download import download
from rwma_backtest.output import write_file
from rwma_backtest.settings import Settings


def yahoo_prices(ticker: str, settings: Settings) -> Prices:
    """The whole daily history as quoted, with both the raw and the adjusted close.

    If it may not be the latest, `origin.outdated` is set and the last of `origin.warnings` says why.
    """
    path = copies.cache_path(ticker, settings)
    kept = copies.read_copy(ticker, path)
    if kept is not None:
        kept = _with_gaps(kept, settings)
    if settings.offline:
        return _offline(ticker, kept, settings)
    if kept is not None and not settings.refresh and freshness.is_current(kept, _calendar(kept, settings)):
        return _prices(kept, settings)
    try:
        return _refreshed(ticker, path, kept, settings)
    except DataError as error:
        if kept is None:
            raise DataError(f"{ticker}: {error}") from error
        return _prices(kept, settings).noting(f"{ticker} could not be refreshed: {error} {_age(kept)}", outdated=True)


def _offline(ticker: str, kept: Copy | None, settings: Settings) -> Prices:
    if kept is None:
        raise DataError(
            f"{ticker} is not in the cache, or its copy is damaged, and --offline forbids a download. "
            f"Run: rwma fetch {ticker}"
        )
    calendar = _calendar(kept, settings)
    prices = _prices(kept, settings)
    if freshness.is_current(kept, calendar):
        return prices
    return prices.noting(f"Offline. {_age(kept)}", outdated=freshness.is_behind(kept, calendar))


def _refreshed(ticker: str, path: Path, kept: Copy | None, settings: Settings) -> Prices:
    """Download, and replace the cached copy unless that would make it no better."""
    logging.getLogger(__name__).info("Downloading %s from Yahoo Finance.", ticker)
    downloaded = download(ticker)
    unchecked = copies.from_text(ticker, path, copies.as_text(downloaded, Gaps((), None)))
    if kept is not None:
        _refuse_truncated(unchecked.prices, kept.prices, path)
    calendar = _calendar(unchecked, settings)
    new = replace(unchecked, gaps=freshness.find_gaps(unchecked, calendar))
    prices = _prices(new, settings)

    overdue = freshness.overdue_days(new, calendar)
    if not overdue or kept is None or new.last_day > kept.last_day:
        try:
            write_file(path, copies.as_text(downloaded, new.gaps))
        except RwmaError as error:
            prices = prices.noting(f"The download was not cached. {error}")
    if overdue:
        reason = (
            f"{ticker} could not be refreshed: Yahoo has no bar for {some(overdue)}, so the prices end on "
            f"{new.last_day}. Try later, or see if the symbol is halted or delisted."
        )
        return prices.noting(reason, outdated=True)
    return prices


def _calendar(copy: Copy, settings: Settings) -> str | None:
    return settings.calendar or copy.exchange.calendar


def _with_gaps(copy: Copy, settings: Settings) -> Copy:
    """The stored gaps hold only for the calendar that found them."""
    calendar = _calendar(copy, settings)
    if copy.gaps.calendar == calendar:
        return copy
    return replace(copy, gaps=freshness.find_gaps(copy, calendar))


def _prices(copy: Copy, settings: Settings) -> Prices:
    missing = copy.gaps.days
    prices = copy.prices.noting(calendar=_calendar(copy, settings), missing_days=missing)
    if missing:
        return prices.noting(f"Yahoo has no bar for {counted(len(missing), 'recent trading day')}: {some(missing, 8)}.")
    return prices


def _age(copy: Copy) -> str:
    age = counted((clock.now() - copy.fetched).days, "day")
    return f"Using the cached copy of {copy.fetched:%Y-%m-%d} ({age} old), which ends on {copy.last_day}."


def _refuse_truncated(new: Prices, kept: Prices, path: Path) -> None:
    """Yahoo drops an odd day now and then, which is no reason to stay on old prices for ever. More than that is."""
    overlap = int((new.dates <= kept.dates[-1]).sum())
    lost_many = len(kept) - overlap > max(2, len(kept) // 500)
    starts_late = (new.dates[0] - kept.dates[0]).astype(int) > 7
    ends_early = new.dates[-1] < kept.dates[-1]
    if lost_many or starts_late or ends_early:
        raise DataError(
            f"Yahoo's reply is truncated: {len(new):,} bars from {new.dates[0]} to {new.dates[-1]}, where the "
            f"cache has {len(kept):,}. To accept the shorter history, delete {path}."
        )
