"""The HTML pages: single files that load nothing from outside."""

import base64
import calendar
import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import jinja2
import pandas as pd

from rwma_backtest.analysis.experts import best_curves
from rwma_backtest.analysis.figures import growth_lead
from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.tables import portfolio_daily_table
from rwma_backtest.analysis.timeline import monthly_returns, yearly_returns
from rwma_backtest.formats import change, figure, points, share
from rwma_backtest.report import answers, canvas, page_tables, sentences
from rwma_backtest.report.age import old_call
from rwma_backtest.report.chart_data import chart_data
from rwma_backtest.report.charts import colour_reach, costs_chart
from rwma_backtest.report.grid_charts import grid_chart
from rwma_backtest.report.packing import packed_bokeh
from rwma_backtest.report.rows import distinct_lines, trip_lines
from rwma_backtest.report.series import COLOURS, TimeChart
from rwma_backtest.report.terms import terms_in
from rwma_backtest.report.time_charts import expert_chart
from rwma_backtest.results.summary import Evaluation

PHONE_WIDTH = 4.0  # inches. A chart that is drawn this wide keeps the size of its text on a phone


@dataclass(frozen=True)
class Links:
    """The files beside a page, by their names."""

    files: Mapping[str, str] = field(default_factory=dict)  # what each holds
    symbols: Mapping[str, str] = field(default_factory=dict)  # of a portfolio: each one's page, if it has one
    portfolio: str | None = None  # of one of its symbols: its page


@dataclass(frozen=True)
class Image:
    """A chart that is not over time, as SVG in base 64."""

    title: str
    narrow: str
    wide: str | None = None


def run_page(findings: Findings, charts: Mapping[str, TimeChart], picture: bytes, links: Links) -> str:
    """The page of one account: that of one symbol, or a joint one."""
    backtest, summary = findings.backtest, findings.summary
    days = findings.days
    if summary.universe:  # it has a call for each symbol, which the holdings show
        days = days.drop(columns="action")
    board, curves = None, {}
    if not summary.only_strategy:
        charts = {**charts, "expert": expert_chart(charts["equity"])}
        board, curves = page_tables.experts_board(findings), best_curves(backtest)
    costs = costs_chart(findings)
    return _render(
        "run.html",
        findings.evaluation,
        picture,
        charts=charts,
        data=chart_data(charts, days, curves),
        links=links,
        board=board,
        analysis=findings.analysis,
        yearly=yearly_returns(backtest, findings.evaluation),
        parts_of_result=page_tables.parts_board(findings.parts) if summary.universe else None,
        trades=page_tables.trades_board(findings.latest_trades, findings.trade_count),
        trip_lines=trip_lines(summary),
        trips=page_tables.trips_board(findings.round_trips, summary),
        costs=Image(costs.title, _svg(costs, PHONE_WIDTH, 2.8)),
        maps=_maps(findings),
    )


def portfolio_page(
    portfolio: Evaluation, trades: pd.DataFrame | None, charts: Mapping[str, TimeChart], picture: bytes, links: Links
) -> str:
    """The page of separate accounts. A long list's `trades` are not known."""
    return _render(
        "portfolio.html",
        portfolio,
        picture,
        charts=charts,
        data=chart_data(charts, portfolio_daily_table(portfolio), curves={}),
        links=links,
        board=page_tables.symbols_board(portfolio.summary, links.symbols),
        yearly=yearly_returns(None, portfolio),
        trades=None if trades is None else page_tables.trades_board(trades, len(trades)),
        growth_lead=growth_lead(portfolio.curves, portfolio.dates),
    )


def in_notebook(page: str) -> str:
    """A page in a frame, so that its styles do not touch the notebook's."""
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)  # else its links would open the notebook
    style = "width:100%;height:900px;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def _maps(findings: Findings) -> list[Image]:
    images = []
    for grid in findings.grids:
        wide, narrow = grid_chart(grid), grid_chart(grid, narrow=True)
        height = 2.8 * len(grid.parameters)  # a map's halves stand one above the other
        images.append(Image(wide.title, _svg(narrow, PHONE_WIDTH, height), _svg(wide, 7.5, 3.6)))
    return images


def _svg(chart: canvas.Chart, width: float, height: float) -> str:
    return base64.b64encode(canvas.svg(canvas.untitled(chart, width, height))).decode()


def _render(template: str, evaluation: Evaluation, picture: bytes, **content: object) -> str:
    months = monthly_returns(evaluation)
    page = _environment().get_template(template)
    return page.render(
        summary=evaluation.summary,
        lines=distinct_lines(evaluation.summary),
        old_call=old_call(evaluation.dates),
        picture=base64.b64encode(picture).decode(),
        bokeh=packed_bokeh(),
        months=months,
        month_reach=colour_reach(months),
        **content,
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rwma_backtest.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(share=share, change=change, figure=figure, points=points)
    environment.globals.update(
        sentences=sentences, answers=answers, terms_in=terms_in, calendar=calendar, colours=COLOURS
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
