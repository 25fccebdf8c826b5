"""The commands for prices: fetch and inspect."""

from collections.abc import Callable

import click

from rwma_backtest import progress
from rwma_backtest.cli import console, options
from rwma_backtest.errors import DataError, RwmaError
from rwma_backtest.settings import Settings
lazy from rwma_backtest.analysis.inspection import Inspection, inspect_prices
lazy from rwma_backtest.market.sources import Source, is_ticker, load, only
lazy from rwma_backtest.market.watchlist import gather, per_symbol, unused
lazy from rwma_backtest.report.terminal.listings import show_fetched, show_readings
lazy from rwma_backtest.workspace.config import make_request


@options.command()
@click.argument("tickers", nargs=-1, metavar="[TICKER]...")
@options.flags("offline", "refresh", *options.COMMON)
def fetch(tickers: tuple[str, ...], **flags: object) -> None:
    """Download daily histories from Yahoo into the cache.

    With no TICKER: those among the workspace's sources.
    """
    request = make_request(flags)
    wanted = dict.fromkeys(tickers or filter(is_ticker, request.command.sources))
    if not wanted:
        raise RwmaError("There is no ticker. Name one, like: rwma fetch SPY")
    fetched, failed = [], {}
    for ticker in progress.track(wanted, "Downloading", len(wanted)):
        try:
            fetched.append(_fetch(ticker, request.settings))
        except DataError as error:
            failed[ticker] = str(error)
    for each in fetched:
        console.warn(f"{each.symbol}: {warning}" for warning in each.warnings)
    _finish(fetched, failed, request.command.json, show_fetched)


def _fetch(ticker: str, settings: Settings) -> Inspection:
    if not is_ticker(ticker):
        raise DataError(f"{ticker} is not a Yahoo ticker. Files need no fetching.")
    prices = only(load(Source(ticker.upper()), settings))
    is_cached = prices.origin.path and prices.origin.path.exists()
    if prices.origin.outdated or not is_cached:
        raise DataError(prices.origin.warnings[-1])
    return inspect_prices(prices)


@options.command()
@click.argument("source", required=False)
@options.flags(*options.READING, *options.COMMON)
def inspect(source: str | None, **flags: object) -> None:
    """Show how a source is read, and what is wrong with it."""
    request = make_request(flags)
    watchlist = gather(source or console.one_source(request), request.settings)
    read, failed = [], dict(watchlist.failed)
    for entry in watchlist.entries:
        for symbol, outcome in per_symbol(entry, request.settings, inspect_prices).items():
            if isinstance(outcome, str):
                failed[unused(symbol, failed)] = outcome
            else:
                read.append(outcome)
    _finish(read, failed, request.command.json, show_readings)


def _finish(
    symbols: list[Inspection], failed: dict[str, str], as_json: bool, show: Callable[[list[Inspection]], None]
) -> None:
    if as_json:
        console.show_json({"symbols": symbols, "failed": failed})
    else:
        show(symbols)
    for reason in failed.values():
        console.tell(f"Error: {reason}")
    if failed:
        raise SystemExit(console.SOME_FAILED if symbols else 1)
