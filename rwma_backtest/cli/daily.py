"""The command for every morning: signal."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rwma_backtest.cli import console, options
from rwma_backtest.errors import RwmaError
from rwma_backtest.output import csv_text, write_file
from rwma_backtest.settings import as_path

if TYPE_CHECKING:
    from rwma_backtest.workspace.config import Request


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--history", is_flag=True, help="Show the recorded calls and their hit rate; record nothing.")
@click.option("--csv", metavar="FILE.csv", help="With --history: also write the calls to this file.")
@click.option("--anew", is_flag=True, help="Begin a new record beside the old one, with a new start.")
@click.option("--show-command", is_flag=True, help="Print the backtest that ends in each call.")
@options.backtest
@options.as_json
@options.workspace
def signal(history: bool, csv: str | None, anew: bool, show_command: bool, **flags: Any) -> None:
    """Print and record today's call for each symbol.

    With no SOURCE: the workspace's sources.
    """
    from rwma_backtest import pipeline
    from rwma_backtest.daily.signal import daily_signals
    from rwma_backtest.portfolio.watchlist import gather
    from rwma_backtest.report import calls, wording

    request = console.request_of(flags)
    if history:
        _history(request, flags["sources"], as_path("csv", csv) if csv else None)
        return
    if csv:
        raise RwmaError("--csv exports the journal. Add --history.")
    if not request.sources:
        raise RwmaError("There is no source. Name one, like: rwma signal SPY, or list sources in rwma.toml.")
    pool = pipeline.prepare(request.settings)
    console.hint_at_strategies(request)
    found = daily_signals(gather(request.sources, request.settings), pool, request.settings, anew)
    for each in found["signals"]:
        console.warn(f"{each['symbol']}: {text}" for text in each["warnings"] + request.json * each["notes"])
    console.show(found, request.json, lambda found: calls.show_signals(found, show_command))
    for failure in wording.failures(found["failed"]):
        console.tell(f"Error: {failure}")
    if found["failed"] or not all(each["refreshed"] for each in found["signals"]):
        raise SystemExit(console.SOME_FAILED if found["signals"] else 1)


def _history(request: "Request", sources: tuple[str, ...], csv: Path | None) -> None:
    from rwma_backtest.daily.journal import journal_path, open_journal
    from rwma_backtest.daily.scoring import CALL_COLUMNS, history
    from rwma_backtest.daily.signal import source_key
    from rwma_backtest.report import calls

    workspace = request.settings.workspace
    files = [file for name in sources for path in [as_path("source", name)] for file in (path, *path.glob("*"))]
    found = history(journal_path(workspace), [*sources, *(source_key(file, "", workspace) for file in files)])
    if csv:
        with open_journal(journal_path(workspace), writing=False) as journal:
            recorded = [(workspace or Path()) / record["source"] for record in journal.find("records")]
        inputs = [*files, *recorded, *request.precious]
        console.check_table_path(csv, inputs)
        columns = [*CALL_COLUMNS, "result", "late"]
        rows = (
            [record["record"], record["symbol"], *(call[column] for column in columns)]
            for record in found["records"]
            for call in record["calls"]
        )
        write_file(csv, csv_text(["record", "symbol", *columns], rows))
    console.show(found, request.json, calls.show_history)
    if csv:
        console.name_files({"Calls": csv}, request.json)
