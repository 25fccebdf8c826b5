"""The commands for prices: fetch and inspect."""

from typing import Any

import click

from rwma_backtest import progress
from rwma_backtest.cli import console, options
from rwma_backtest.errors import DataError, RwmaError


@click.command()
@click.argument("tickers", nargs=-1, metavar="[TICKER]...")
@options.downloading
@options.as_json
@options.workspace
def fetch(tickers: tuple[str, ...], **flags: Any) -> None:
    """Download daily histories from Yahoo into the cache.

    With no TICKER: those among the workspace's sources.
    """
    from rwma_backtest.analysis.inspection import describe
    from rwma_backtest.market.sources import Source, is_ticker, load, only
    from rwma_backtest.report import terminal

    request = console.request_of(flags)
    wanted = dict.fromkeys(tickers or filter(is_ticker, request.sources))
    if not wanted:
        raise RwmaError("There is no ticker. Name one, like: rwma fetch SPY")
    fetched, failed = [], {}
    for ticker in progress.track(wanted, "Downloading", len(wanted)):
        try:
            if not is_ticker(ticker):
                raise DataError(f"{ticker} is not a Yahoo ticker. Files need no fetching.")
            prices = only(load(Source(ticker.upper()), request.settings))
            if prices.origin.outdated or not (prices.origin.path and prices.origin.path.exists()):
                raise DataError(prices.origin.warnings[-1])
            fetched.append(describe(prices))
        except DataError as error:
            failed[ticker] = str(error)
    for each in fetched:
        console.warn(f"{each['symbol']}: {warning}" for warning in each["warnings"])
    _finish(fetched, failed, request.json, terminal.show_fetched)


@click.command()
@click.argument("source", required=False)
@options.reading
@options.as_json
@options.workspace
def inspect(source: str | None, **flags: Any) -> None:
    """Show how a source is read, and what is wrong with it."""
    from rwma_backtest.analysis.inspection import describe
    from rwma_backtest.portfolio.watchlist import gather, per_symbol, unused
    from rwma_backtest.report import terminal

    request = console.request_of(flags)
    watchlist = gather(source or console.one_source(request), request.settings)
    read, failed = [], dict(watchlist.failed)
    for entry in watchlist.entries:
        for symbol, outcome in per_symbol(entry, request.settings, describe).items():
            if isinstance(outcome, str):
                failed[unused(symbol, failed)] = outcome
            else:
                read.append(outcome)
    _finish(read, failed, request.json, terminal.show_readings)


def _finish(symbols: list[dict[str, Any]], failed: dict[str, str], as_json: bool, as_text: Any) -> None:
    console.show({"symbols": symbols, "failed": failed}, as_json, as_text)
    for reason in failed.values():
        console.tell(f"Error: {reason}")
    if failed:
        raise SystemExit(console.SOME_FAILED if symbols else 1)
