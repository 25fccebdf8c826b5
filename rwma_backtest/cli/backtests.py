"""The commands that backtest: run, explain and compare."""

import click

from rwma_backtest.cli import console, options
from rwma_backtest.output import check_writable, frame_csv, write_file
from rwma_backtest.settings import parse_day

SHOWN_EXPERTS = 15


@options.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.flags(*options.ALL)
def run(**flags: object) -> None:
    """Backtest RWMA against the best strategy in hindsight.

    A SOURCE is a file, a folder, a Yahoo ticker, sample:sp500 or sample:nasdaq. Several symbols make a
    portfolio. With none: the workspace's sources, else sample:sp500.
    """
    from rwma_backtest.api.functions import run_watchlist
    from rwma_backtest.api.portfolio import Portfolio
    from rwma_backtest.engine.backtest import prepare
    from rwma_backtest.report.terminal.backtests import show_run

    request = console.request_of(flags)
    settings, command = request.settings, request.command
    if command.report:
        check_writable(request.report_folder)
    pool = prepare(settings)
    console.hint_at_strategies(request)
    watchlist = console.watchlist_of(request)
    if command.daily:
        console.check_table_path(command.daily, [*watchlist.inputs, *pool.inputs, *request.named_files])

    result = run_watchlist(watchlist, pool, settings)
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
        console.name_files({"Report": report.html, "Picture": report.png}, command.json)
    if summary.failed:
        raise SystemExit(console.SOME_FAILED)


@options.command()
@click.argument("source", required=False)
@click.option("--date", metavar="DATE", help="The close after which the call was made.  [the last]")
@click.option("--all", "everyone", is_flag=True, help=f"List every expert, not the {SHOWN_EXPERTS} heaviest.")
@options.flags(*options.ONE_BACKTEST, *options.COMMON)
def explain(source: str | None, date: str | None, everyone: bool, **flags: object) -> None:
    """Show one day's votes, weights, draw, trade and outcome."""
    from rwma_backtest.analysis import calls
    from rwma_backtest.engine.backtest import prepare, run_backtest
    from rwma_backtest.market.sources import load_one
    from rwma_backtest.report.documents import explanation_document
    from rwma_backtest.report.terminal.explanation import show_explanation

    request = console.request_of(flags)
    settings = request.settings
    pool = prepare(settings)
    backtest = run_backtest(load_one(source or console.one_source(request), settings), pool, settings)
    day = calls.explain(backtest, parse_day("date", date or backtest.window.dates[-1]))
    console.warn(day.warnings)
    if request.command.json:
        console.show_json(explanation_document(day))
    else:
        show_explanation(day, most_experts=None if everyone else SHOWN_EXPERTS)


@options.command()
@click.argument("source", required=False)
@options.flags(*options.COMPARING, *options.REPORTS, *options.COMMON)
def compare(source: str | None, **flags: object) -> None:
    """Set all learners, objectives and draws side by side."""
    from rwma_backtest.analysis.compare import compare_learners
    from rwma_backtest.engine.priors import check_prior
    from rwma_backtest.experts.pool import make_pool
    from rwma_backtest.market.sources import load_one
    from rwma_backtest.report.documents import comparison_document
    from rwma_backtest.report.terminal.comparison import show_comparison

    request = console.request_of(flags)
    settings, command = request.settings, request.command
    if command.report:
        check_writable(request.report_folder)
    pool = make_pool(settings)
    check_prior(pool.experts, settings)
    prices = load_one(source or console.one_source(request), settings)
    comparison = compare_learners(prices, pool, settings)
    console.warn(comparison.summary.warnings)
    if command.json:
        console.show_json(comparison_document(comparison))
    else:
        show_comparison(comparison)
    if command.report:
        from rwma_backtest.report.files import write_comparison

        inputs = [*filter(None, [prices.origin.path]), *pool.inputs]
        console.name_files({"Chart": write_comparison(comparison, request.report_folder, inputs)}, command.json)
