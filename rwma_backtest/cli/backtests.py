"""The commands that backtest: run, explain and compare."""

from functools import partial
from typing import Any

import click

from rwma_backtest.cli import console, options
from rwma_backtest.output import check_writable, frame_csv, write_file

SHOWN_EXPERTS = 15


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.backtest
@options.portfolio
@options.out
@options.switch("charts", "Also save each chart as its own PNG.")
@click.option("--daily", metavar="FILE.csv", help="Write a row per day.")
@options.as_json
@options.workspace
def run(**flags: Any) -> None:
    """Backtest RWMA against the best strategy in hindsight.

    A SOURCE is a file, a folder, a Yahoo ticker, sample:sp500 or sample:nasdaq. Several symbols make a
    portfolio. With none: the workspace's sources, else sample:sp500.
    """
    from rwma_backtest import pipeline
    from rwma_backtest.market.sources import SAMPLES
    from rwma_backtest.portfolio.result import Portfolio
    from rwma_backtest.portfolio.run import run_watchlist
    from rwma_backtest.portfolio.watchlist import gather
    from rwma_backtest.report import terminal

    request = console.request_of(flags)
    settings, sources = request.settings, request.sources or SAMPLES[:1]
    if request.report:
        check_writable(request.out)
    pool = pipeline.prepare(settings)
    console.hint_at_strategies(request)
    watchlist = gather(sources if len(sources) > 1 else sources[0], settings)
    if request.daily:
        console.check_table_path(request.daily, [*watchlist.inputs, *pool.inputs, *request.precious])

    result = run_watchlist(watchlist, pool, settings)
    summary = result.summary()
    is_portfolio = isinstance(result, Portfolio)
    console.warn((summary["portfolio"] if is_portfolio else summary)["warnings"])
    if request.daily:
        write_file(request.daily, frame_csv(result.daily))
    console.show(summary, request.json, terminal.show_portfolio if is_portfolio else terminal.show_run)
    if request.report:
        pages: Any = {"pages": request.pages} if is_portfolio else {}
        report = result.report(request.out, request.charts, **pages)
        console.name_files({"Report": report.html, "Picture": report.png}, request.json)
    if summary.get("failed"):
        raise SystemExit(console.SOME_FAILED)


@click.command()
@click.argument("source", required=False)
@click.option("--date", metavar="DATE", help="The close after which the call was made.  [the last]")
@click.option("--all", "everyone", is_flag=True, help=f"List every expert, not the {SHOWN_EXPERTS} heaviest.")
@options.backtest
@options.as_json
@options.workspace
def explain(source: str | None, date: str | None, everyone: bool, **flags: Any) -> None:
    """Show one day's votes, weights, draw, trade and outcome."""
    from rwma_backtest import pipeline
    from rwma_backtest.market.sources import load_one
    from rwma_backtest.report import terminal

    request = console.request_of(flags)
    settings = request.settings
    pool = pipeline.prepare(settings)
    result = pipeline.run(load_one(source or console.one_source(request), settings), pool, settings)
    told = result.explain(date or result.daily.index[-1])
    console.warn(told["warnings"])
    console.show(told, request.json, partial(terminal.show_explanation, most=None if everyone else SHOWN_EXPERTS))


@click.command()
@click.argument("source", required=False)
@options.group(options.pool, options.learning, options.trading, options.reading, options.jobs, options.out)
@options.as_json
@options.workspace
def compare(source: str | None, **flags: Any) -> None:
    """Set all learners, objectives and draws side by side."""
    from rwma_backtest.compare import compare_learners
    from rwma_backtest.experts.pool import make_pool
    from rwma_backtest.market.sources import load_one
    from rwma_backtest.report import terminal

    request = console.request_of(flags)
    if request.report:
        check_writable(request.out)
    pool = make_pool(request.settings)
    prices = load_one(source or console.one_source(request), request.settings)
    summary = compare_learners(prices, pool, request.settings)
    console.warn(summary["warnings"])
    console.show(summary, request.json, terminal.show_comparison)
    if request.report:
        from rwma_backtest.report.files import write_comparison

        chart = write_comparison(summary, request.out, [*filter(None, [prices.origin.path]), *pool.inputs])
        console.name_files({"Chart": chart}, request.json)
