"""The HTML pages: single files that load nothing from outside."""

import base64
import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import jinja2
import pandas as pd

from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.tables import round_trips_table, symbols_table
from rwma_backtest.analysis.timeline import yearly_returns
from rwma_backtest.formats import change, figure, share
from rwma_backtest.output import printable
from rwma_backtest.report import answers, canvas, sentences
from rwma_backtest.report.calls import brief_instruction
from rwma_backtest.report.canvas import Chart
from rwma_backtest.report.rows import comparison_lines, trip_lines
from rwma_backtest.results.summary import Summary

MOST_ROWS = 10_000  # of a sortable table; the CSV file beside the page has all
LATEST_TRADES = 12


@dataclass(frozen=True)
class Column:
    """A column of a sortable table."""

    title: str
    write: Callable[[float], str] = str


count = partial(figure, digits=0)

EXPERT_COLUMNS = {
    "name": Column("Expert"),
    "hit_rate": Column("Hit rate", share),
    "total_return": Column("Net return", change),
    "cagr": Column("CAGR", change),
    "sharpe": Column("Sharpe", figure),
    "max_drawdown": Column("Drawdown", change),
    "trades": Column("Trades", count),
    "round_trips": Column("Round trips", count),
    "win_rate": Column("Won", share),
    "profit_factor": Column("Profit factor", figure),
    "voting_rate": Column("Votes on", share),
    "weight": Column("Weight", share),
    "regret_awake": Column("Regret awake", figure),
    "near_duplicate_of": Column("Near-duplicate of"),
}
SYMBOL_COLUMNS = {
    "symbol": Column("Symbol"),
    "weight": Column("Share", share),
    "hit_rate": Column("Hit rate", share),
    "total_return": Column("Net return", change),
    "buy_and_hold_return": Column("Holding", change),
    "best_return": Column("Its best", change),
    "sharpe": Column("Sharpe", figure),
    "max_drawdown": Column("Drawdown", change),
    "instruction": Column("Next"),
    "start": Column("From"),
    "as_of": Column("As of"),
}


def run_page(findings: Findings, charts: Mapping[str, Chart]) -> str:
    return _render(
        "run.html",
        findings.summary,
        charts,
        analysis=findings.analysis,
        yearly=yearly_returns(findings.backtest, findings.evaluation),
        trades=findings.latest_trades.tail(LATEST_TRADES)[::-1],
        trip_lines=trip_lines(findings.summary),
        round_trips=round_trips_table(findings.backtest).tail(LATEST_TRADES)[::-1],
        board=_sortable(findings.leaderboard, EXPERT_COLUMNS, links={}),
    )


def portfolio_page(summary: Summary, charts: Mapping[str, Chart], links: Mapping[str, str]) -> str:
    instructions = [brief_instruction(member.next_call) for member in summary.members.values() if member.next_call]
    symbols = symbols_table(summary).assign(instruction=instructions)
    if summary.only_strategy:  # its best is that same one
        symbols = symbols.drop(columns="best_return")
    return _render("portfolio.html", summary, charts, board=_sortable(symbols, SYMBOL_COLUMNS, links))


def in_notebook(page: str) -> str:
    """A page in a frame, so that its styles do not touch the notebook's."""
    style = "width:100%;height:900px;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def _sortable(frame: pd.DataFrame, columns: Mapping[str, Column], links: Mapping[str, str]) -> dict[str, object]:
    """What sortable.js takes. It gets each figure's text and rank, so it sorts exactly and formats nothing."""
    table = frame.head(MOST_ROWS).reset_index()
    shown = {name: column for name, column in columns.items() if name in table}
    texts = [[printable(column.write(value)) for value in table[name].tolist()] for name, column in shown.items()]
    return {
        "header": [{"title": column.title, "text": column.write is str} for column in shown.values()],
        "rows": list(zip(*texts, strict=True)),
        "ranks": [table[name].rank(method="dense").fillna(0).astype(int).tolist() for name in shown],
        "total": len(frame),
        "links": [links.get(name) for name in frame.index[:MOST_ROWS]] if links else [],
    }


def _render(template: str, summary: Summary, charts: Mapping[str, Chart], **content: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rwma_backtest.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(share=share, change=change, figure=figure)
    environment.globals.update(sentences=sentences, answers=answers)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    images = {}
    for name, chart in charts.items():
        drawn = canvas.alone(chart, width=7.5) if name.startswith("grid") else canvas.alone(chart)
        images[name] = base64.b64encode(canvas.svg(drawn)).decode()
    return environment.get_template(template).render(
        summary=summary,
        lines=comparison_lines(summary, wide=True),
        charts=charts,
        images=images,
        **content,
    )
