"""The HTML pages: single files that load nothing from outside."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
import pandas as pd

from rwma_backtest import formats
from rwma_backtest.analysis import history
from rwma_backtest.analysis.details import Details
from rwma_backtest.output import plain, printable
from rwma_backtest.report import canvas, wording
from rwma_backtest.report.canvas import Chart
from rwma_backtest.report.wording import Summary

MOST_ROWS = 10_000  # of a sortable table; the CSV file beside the page has all
LATEST_TRADES = 12
# column -> its title, and how it is written
EXPERT_COLUMNS = {
    "name": ("Expert", "text"),
    "hit_rate": ("Hit rate", "share"),
    "total_return": ("Net return", "change"),
    "cagr": ("CAGR", "change"),
    "sharpe": ("Sharpe", "figure"),
    "max_drawdown": ("Drawdown", "change"),
    "trades": ("Trades", "count"),
    "voting_rate": ("Votes on", "share"),
    "weight": ("Weight", "share"),
    "regret_awake": ("Regret awake", "figure"),
    "near_duplicate_of": ("Near-duplicate of", "text"),
}
SYMBOL_COLUMNS = {
    "symbol": ("Symbol", "text"),
    "weight": ("Share", "share"),
    "hit_rate": ("Hit rate", "share"),
    "total_return": ("Net return", "change"),
    "buy_and_hold_return": ("Holding", "change"),
    "best_return": ("Its best", "change"),
    "sharpe": ("Sharpe", "figure"),
    "max_drawdown": ("Drawdown", "change"),
    "action": ("Next", "text"),
    "start": ("From", "text"),
    "as_of": ("As of", "text"),
}
_WRITERS: dict[str, Any] = {
    "text": str,
    "share": formats.share,
    "change": formats.change,
    "figure": formats.figure,
    "count": "{:,}".format,
}


def run_page(details: Details, summary: Summary, charts: Mapping[str, Chart]) -> str:
    return _render(
        "run.html",
        summary,
        charts,
        analysis=details.analysis,
        yearly=history.yearly(details.study),
        trades=history.trades(details.study).tail(LATEST_TRADES)[::-1],
        board=_sortable(details.leaderboard, EXPERT_COLUMNS),
    )


def portfolio_page(
    summary: Summary, symbols: pd.DataFrame, charts: Mapping[str, Chart], links: Mapping[str, str]
) -> str:
    board = _sortable(symbols, SYMBOL_COLUMNS) | {"links": [links.get(name) for name in symbols.index[:MOST_ROWS]]}
    return _render("portfolio.html", summary["portfolio"], charts, board=board, symbols=summary["symbols"])


def _sortable(frame: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> dict[str, Any]:
    """Rows of figures with each one's rank, so that the page sorts exactly and formats nothing itself."""
    table = frame.head(MOST_ROWS).reset_index()
    table["sharpe"] = table["sharpe"].where(table["total_return"] > -1)  # as in the comparison
    shown = {name: about for name, about in columns.items() if name in table}
    texts = [[printable(_WRITERS[kind](value)) for value in table[name].tolist()] for name, (_, kind) in shown.items()]
    ranks: Sequence[Any] = [table[name].rank(method="dense").fillna(0).astype(int).to_numpy() for name in shown]
    return {
        "header": [{"title": title, "text": kind == "text"} for title, kind in shown.values()],
        "rows": [list(row) for row in zip(*texts, strict=True)],
        "ranks": plain(list(ranks)),
        "total": len(frame),
        "links": [],
    }


def _render(template: str, summary: Summary, charts: Mapping[str, Chart], **content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rwma_backtest.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(share=formats.share, change=formats.change, figure=formats.figure)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    images = {
        name: {
            "title": chart.title,
            "data": base64.b64encode(canvas.render(canvas.alone(chart), "svg", 72)).decode(),
        }
        for name, chart in charts.items()
    }
    return environment.get_template(template).render(summary=summary, charts=images, wording=wording, **content)
