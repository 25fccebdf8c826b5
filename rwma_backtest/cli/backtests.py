"""The commands that backtest: run, explain and compare."""

from dataclasses import replace

import click

from rwma_backtest.cli import console, options
from rwma_backtest.errors import RwmaError, some
from rwma_backtest.output import check_writable, frame_csv, write_file
from rwma_backtest.settings import parse_day
lazy from rwma_backtest.analysis import calls
lazy from rwma_backtest.api.functions import compare_watchlist, run_one_account, run_watchlist
lazy from rwma_backtest.api.portfolio import Portfolio
lazy from rwma_backtest.engine.backtest import prepare
lazy from rwma_backtest.report.documents import comparison_document, explanation_document
lazy from rwma_backtest.report.files import write_comparison
lazy from rwma_backtest.report.terminal.backtests import show_run
lazy from rwma_backtest.report.terminal.comparison import show_comparison
lazy from rwma_backtest.report.terminal.explanation import show_explanation
lazy from rwma_backtest.workspace.config import make_request

SHOWN_EXPERTS = 15


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.flags(*options.ALL)
def run(**flags: object) -> None:
    """Backtest RWMA against the best strategy in hindsight.

    A SOURCE is a file, a folder, a Yahoo ticker, sample:sp500 or sample:nasdaq. Several symbols make a
    portfolio: an account each, or one for all with --joint. With none: the workspace's sources, else sample:sp500.
    """
    request = make_request(flags)
    settings, command = request.settings, request.command
    if command.report:
        check_writable(request.report_folder)
    pool = prepare(settings)
    console.hint_at_strategies(request)
    watchlist = console.watchlist_of(request)
    if command.daily:
        console.check_table_path(command.daily, [*watchlist.inputs, *pool.inputs, *request.named_files])

    result = run_watchlist(watchlist, pool, settings, brief=not (command.json or command.report))
    summary = result._summary
    console.warn(summary.warnings)
    if command.daily:
        write_file(command.daily, frame_csv(result.daily))
    if command.json:
        console.show_json(result.summary())
    else:
        show_run(summary)
    if command.report:
        if isinstance(result, Portfolio):
            report = result.report(request.report_folder, command.charts, command.pages)
        else:
            report = result.report(request.report_folder, command.charts)
        click.echo(err=command.json)
        console.name_files({"Report": report.html, "Picture": report.png}, command.json)
    if summary.failed:
        raise SystemExit(console.SOME_FAILED)


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--date", metavar="DATE", help="The close after which the call was made.  [the last]")
@click.option("--all", "everyone", is_flag=True, help=f"List every expert, not the {SHOWN_EXPERTS} heaviest.")
@options.flags(*options.ONE_CALL, "weights", "scheduler", *options.COMMON)
def explain(date: str | None, everyone: bool, **flags: object) -> None:
    """Show one day's votes, weights, draw, trade and outcome.

    It takes one symbol, or those of a joint run.
    """
    request = make_request(flags)
    pool = prepare(request.settings)
    watchlist = console.watchlist_of(request)
    backtest = run_one_account(watchlist, pool, request.settings)
    if backtest is None:
        names = some([*(entry.names[-1] for entry in watchlist.entries), *watchlist.failed])
        raise RwmaError(
            f"explain takes one account, and {names} have one each. Name one, pick one with --symbol, or add --joint."
        )
    day = calls.explain(backtest, parse_day("date", date or backtest.window.dates[-1]))
    console.warn(day.warnings)
    if request.command.json:
        console.show_json(explanation_document(day))
    else:
        show_explanation(day, most_experts=None if everyone else SHOWN_EXPERTS)
    if backtest.window.failed:
        raise SystemExit(console.SOME_FAILED)


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--test-from", metavar="DATE", help="Show each choice before and after this day.")
@click.option("--all", "everything", is_flag=True, help="Show every choice, not one screen of them.")
@options.flags(*options.COMPARING, *options.REPORTS, *options.COMMON)
def compare(test_from: str | None, everything: bool, **flags: object) -> None:
    """Set the learners, objectives and draws side by side.

    With several symbols, each choice's figures are those of its portfolio.
    """
    request = make_request(flags)
    settings, command = replace(request.settings, benchmark=None), request.command
    day = parse_day("--test-from", test_from) if test_from else None
    if command.report:
        check_writable(request.report_folder)
    pool = prepare(settings)
    watchlist = console.watchlist_of(request)
    comparison = compare_watchlist(watchlist, pool, settings, day)
    console.warn(comparison.summary.warnings)
    if command.json:
        console.show_json(comparison_document(comparison))
    else:
        show_comparison(comparison, everything)
    if command.report:
        chart = write_comparison(comparison, request.report_folder, [*watchlist.inputs, *pool.inputs])
        console.name_files({"Chart": chart}, command.json)
    if comparison.summary.failed:
        raise SystemExit(console.SOME_FAILED)
