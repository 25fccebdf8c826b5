"""The commands for every morning: signal and orders."""

from pathlib import Path
from typing import NoReturn

import click

from rwma_backtest.cli import console, options
from rwma_backtest.errors import RwmaError
from rwma_backtest.output import write_file
from rwma_backtest.settings import as_path, checks
lazy from rwma_backtest.daily.documents import history_csv, history_document, morning_document
lazy from rwma_backtest.daily.entries import file_key
lazy from rwma_backtest.daily.history import read_history
lazy from rwma_backtest.daily.history_text import save_charts, show_history
lazy from rwma_backtest.daily.journal import journal_path
lazy from rwma_backtest.daily.morning import Morning
lazy from rwma_backtest.daily.notes import notes_on_all, warnings_on
lazy from rwma_backtest.daily.orders.holdings import read_export
lazy from rwma_backtest.daily.orders.output import orders_csv, refusal_document, show_ticket, ticket_document
lazy from rwma_backtest.daily.orders.ticket import Wishes, make_ticket, objections_to
lazy from rwma_backtest.daily.signal import daily_signals
lazy from rwma_backtest.daily.text import show_morning
lazy from rwma_backtest.engine.backtest import prepare
lazy from rwma_backtest.market.watchlist import Watchlist, gather
lazy from rwma_backtest.report import sentences
lazy from rwma_backtest.workspace.config import Request, make_request

SHOWN_OBJECTIONS = 8

anew_flag = click.option("--anew", is_flag=True, help="Begin a new record beside the old one, with a new start.")


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--details", is_flag=True, help="Also show the vote, the leading experts and every note of each symbol.")
@click.option("--history", is_flag=True, help="Show the recorded calls and what they made; record nothing.")
@click.option("--csv", metavar="FILE.csv", help="With --history: also write the calls to this file.")
@anew_flag
@click.option("--show-command", is_flag=True, help="Print the backtest that ends in each call.")
@options.flags(*options.ONE_CALL, "weights", *options.REPORTS, *options.COMMON)
def signal(
    sources: tuple[str, ...],
    details: bool,
    history: bool,
    csv: str | None,
    anew: bool,
    show_command: bool,
    **flags: object,
) -> None:
    """Print and record today's call for each symbol.

    With no SOURCE: the workspace's sources.
    """
    request = make_request(flags | {"sources": sources})
    if history:
        _history(request, sources, as_path("csv", csv) if csv else None)
    elif csv:
        raise RwmaError("--csv exports the journal. Add --history.")
    else:
        _calls(request, anew, details, show_command)


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--cash", "in_account", type=float, metavar="X", help="The account's cash.  [the holdings' row CASH]")
@click.option("--csv", metavar="FILE.csv", help="Also write the orders to this file.")
@click.option("--replay", metavar="DATE", help="Show the orders of the morning after this past day; record nothing.")
@anew_flag
@options.flags(*options.ONE_CALL - {"cash"}, "weights", *options.ORDERING, *options.COMMON)
def orders(in_account: float | None, csv: str | None, replay: str | None, anew: bool, **flags: object) -> None:
    """Turn today's calls into orders for your account.

    It records the calls as signal does, and places no order. With no SOURCE: the workspace's sources.
    """
    request = make_request(flags)
    settings, command = request.settings, request.command
    table = as_path("csv", csv) if csv else None
    if table and replay:
        raise RwmaError("--replay writes no --csv, since its orders could be taken for today's. Use --json.")
    if table:
        console.check_table_path(table, request.named_files)
        _clear_earlier_orders(table)
    wishes = Wishes.checked(in_account, command.lot, command.held_as)
    day = checks.last_day("--replay", replay) if replay else None
    export = read_export(_holdings_of(request), settings)
    pool = prepare(settings)
    watchlist = _watchlist_of(request, "orders SPY --holdings holdings.csv")
    if table:
        console.check_table_path(table, [*watchlist.inputs, *pool.inputs])

    morning = daily_signals(watchlist, pool, settings, anew, day)
    console.warn(warnings_on(morning))
    if objections := objections_to(morning):
        _refuse(objections, morning, command.json)
    ticket = make_ticket(morning, export, wishes, settings)
    if table:
        write_file(table, orders_csv(ticket.orders))
    if command.json:
        console.warn(ticket.notes)
        console.show_json(ticket_document(ticket, morning))
    else:
        show_ticket(ticket, morning)
    if table:
        console.name_files({"Orders": table}, command.json)


def _watchlist_of(request: Request, example: str) -> Watchlist:
    """Never a sample."""
    if not request.command.sources:
        raise RwmaError(f"There is no source. Name one, like: rwma {example}, or list sources in rwma.toml.")
    console.hint_at_strategies(request)
    return gather(request.command.sources, request.settings)


def _holdings_of(request: Request) -> Path:
    path = request.command.holdings
    if path is None:
        raise RwmaError(
            "Name the account's holdings with --holdings FILE, or as holdings in rwma.toml. For a new account, "
            "the file has the header Symbol,Quantity and a row like CASH,50000."
        )
    if any(Path(source).resolve() == path.parent.resolve() for source in request.command.sources):
        raise RwmaError(f"{path.parent} is a folder of prices, where {path.name} would pass for a symbol. Move it.")
    return path


def _clear_earlier_orders(table: Path) -> None:
    """If this run gives no orders or fails, nobody must take yesterday's for today's."""
    header = orders_csv([])
    if table.is_file() and table.read_bytes().startswith(header.encode()):
        write_file(table, header)


def _refuse(objections: list[str], morning: Morning, as_json: bool) -> NoReturn:
    if as_json:
        console.show_json(refusal_document(objections))
    else:
        click.echo("NO ORDERS: they need today's call for every symbol.")
    for objection in objections[:SHOWN_OBJECTIONS]:
        console.tell(f"Error: {objection}")
    if len(objections) > SHOWN_OBJECTIONS:
        console.tell(f"And {len(objections) - SHOWN_OBJECTIONS:,} more, which --json lists.")
    _exit_unsound(morning)


def _exit_unsound(morning: Morning) -> NoReturn:
    raise SystemExit(console.SOME_FAILED if morning.signals or morning.any_outdated else 1)


def _calls(request: Request, anew: bool, details: bool, show_command: bool) -> None:
    pool = prepare(request.settings)
    morning = daily_signals(_watchlist_of(request, "signal SPY"), pool, request.settings, anew)
    console.warn(warnings_on(morning, in_full=details))
    if request.command.json:
        console.warn(notes_on_all(morning))  # the text has these below its table
        console.show_json(morning_document(morning))
    else:
        show_morning(morning, details, show_command)
    for failure in sentences.failures(morning.failed):
        console.tell(f"Error: {failure}")
    if not morning.is_sound:
        _exit_unsound(morning)


def _history(request: Request, sources: tuple[str, ...], csv: Path | None) -> None:
    workspace, command = request.settings.workspace, request.command
    files = []
    for source in sources:
        path = as_path("source", source)
        files += [path, *path.glob("*")]  # a folder stands for its files
    wanted = [*sources, *(file_key(file, workspace) for file in files)]
    history = read_history(journal_path(workspace), request.settings, wanted)
    inputs = [*files, *((workspace or Path()) / source for source in history.sources), *request.named_files]
    if csv:
        console.check_table_path(csv, inputs)
        write_file(csv, history_csv(history))
    if not command.json:
        show_history(history)
    charts = {}
    try:
        charts = save_charts(history, request.report_folder, inputs) if command.report else {}
    except RwmaError as error:  # a journal can be read where nothing can be written
        console.warn([f"There is no chart. {error}"])
    if command.json:
        console.show_json(history_document(history, charts))
    for chart in charts.values():
        console.name_files({"Chart": chart}, command.json)
    if csv:
        console.name_files({"Calls": csv}, command.json)
