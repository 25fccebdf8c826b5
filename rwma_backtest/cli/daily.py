"""The command for every morning: signal."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rwma_backtest.cli import console, options
from rwma_backtest.errors import RwmaError
from rwma_backtest.output import write_file
from rwma_backtest.settings import as_path

if TYPE_CHECKING:
    from rwma_backtest.workspace.config import Request


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--history", is_flag=True, help="Show the recorded calls and their hit rate; record nothing.")
@click.option("--csv", metavar="FILE.csv", help="With --history: also write the calls to this file.")
@click.option("--anew", is_flag=True, help="Begin a new record beside the old one, with a new start.")
@click.option("--show-command", is_flag=True, help="Print the backtest that ends in each call.")
@options.flags(*options.ONE_CALL, *options.COMMON)
def signal(
    sources: tuple[str, ...], history: bool, csv: str | None, anew: bool, show_command: bool, **flags: object
) -> None:
    """Print and record today's call for each symbol.

    With no SOURCE: the workspace's sources.
    """
    request = console.request_of(flags | {"sources": sources})
    if history:
        _history(request, sources, as_path("csv", csv) if csv else None)
    elif csv:
        raise RwmaError("--csv exports the journal. Add --history.")
    else:
        _calls(request, anew, show_command)


def _calls(request: "Request", anew: bool, show_command: bool) -> None:
    from rwma_backtest.daily.documents import morning_document
    from rwma_backtest.daily.notes import notes_on
    from rwma_backtest.daily.signal import daily_signals
    from rwma_backtest.daily.text import show_morning
    from rwma_backtest.engine.backtest import prepare
    from rwma_backtest.market.watchlist import gather
    from rwma_backtest.report import sentences

    if not request.command.sources:
        raise RwmaError("There is no source. Name one, like: rwma signal SPY, or list sources in rwma.toml.")
    pool = prepare(request.settings)
    console.hint_at_strategies(request)
    morning = daily_signals(gather(request.command.sources, request.settings), pool, request.settings, anew)

    for each in morning.signals:
        warnings = list(each.warnings)
        if request.command.json:  # the text shows the notes under each call
            warnings += notes_on(each)
        console.warn(f"{each.record.subject.symbol}: {warning}" for warning in warnings)
    if request.command.json:
        console.show_json(morning_document(morning))
    else:
        show_morning(morning, show_command)
    for failure in sentences.failures(morning.failed):
        console.tell(f"Error: {failure}")

    if not morning.signals and not morning.any_outdated:
        raise SystemExit(1)
    if morning.failed or not all(each.is_sound for each in morning.signals):
        raise SystemExit(console.SOME_FAILED)


def _history(request: "Request", sources: tuple[str, ...], csv: Path | None) -> None:
    from rwma_backtest.daily.documents import history_csv, history_document
    from rwma_backtest.daily.entries import file_key
    from rwma_backtest.daily.history import read_history
    from rwma_backtest.daily.journal import journal_path
    from rwma_backtest.daily.text import show_history

    workspace = request.settings.workspace
    files = []
    for source in sources:
        path = as_path("source", source)
        files += [path, *path.glob("*")]  # a folder stands for its files
    history = read_history(journal_path(workspace), [*sources, *(file_key(file, workspace) for file in files)])
    if csv:
        recorded = [(workspace or Path()) / source for source in history.sources]
        console.check_table_path(csv, [*files, *recorded, *request.named_files])
        write_file(csv, history_csv(history))
    if request.command.json:
        console.show_json(history_document(history))
    else:
        show_history(history)
    if csv:
        console.name_files({"Calls": csv}, request.command.json)
