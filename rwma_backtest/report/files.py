"""Writing a report's files. Their names carry a hash of the run, so another run never replaces them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.tables import portfolio_daily_table, symbols_table, trades_table
from rwma_backtest.output import check_not_input, check_writable, file_stem, frame_csv, json_text, write_file
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import Chart
from rwma_backtest.report.charts import run_charts
from rwma_backtest.report.comparison_chart import comparison_chart
from rwma_backtest.report.documents import comparison_document, portfolio_document, summary_document
from rwma_backtest.report.drawing import drawn
from rwma_backtest.report.fonts import names_in
from rwma_backtest.report.pages import Links, portfolio_page, run_page
from rwma_backtest.report.picture import picture
from rwma_backtest.report.time_charts import portfolio_time_charts, run_time_charts
from rwma_backtest.results.comparison import Comparison
from rwma_backtest.results.summary import Evaluation, Summary

LATEST = "latest.html"
PICTURE_DPI = 128
MOST_FILED_TRADES = 100_000  # in a file, and as many round trips. A large joint run has millions
MOST_FILED_SYMBOLS = 50  # in a file of positions
# What each file holds, by the ending of its name.
CONTENTS = {
    "-days.csv": "A row per day",
    "-trades.csv": "A row per trade",
    "-round-trips.csv": "A row per round trip",
    "-latest-trades.csv": f"The latest trades, up to {MOST_FILED_TRADES:,}. In Python, result.trades has all",
    "-latest-round-trips.csv": f"The latest {MOST_FILED_TRADES:,} round trips. In Python, result.round_trips has all",
    "-positions.csv": "Each symbol's share of the equity, by day",
    "-symbols.csv": "A row per symbol",
    "-experts.csv": "A row per expert",
    "-summary.json": "The figures of the first screen",
    "-analysis.json": "The figures on costs and luck",
    ".png": "The first screen as a picture",
}


@dataclass(frozen=True)
class Report:
    """The files of a report. It can be used as the path of its page.

    Attributes
    ----------
    html, png : Path
        The page, and the picture of its first screen.
    files : tuple of Path
        All that were written.
    """

    html: Path
    png: Path
    files: tuple[Path, ...]

    def __fspath__(self) -> str:
        return str(self.html)


@dataclass(frozen=True)
class Draft:
    """A report that is not written yet."""

    stem: str  # of its files' names
    page: str
    others: Mapping[str, str | bytes]  # by the ending of the file's name


@dataclass(frozen=True)
class PortfolioReport:
    """What the report of separate accounts is made from. A long list's positions and trades are not known."""

    evaluation: Evaluation
    positions: pd.DataFrame | None
    trades: pd.DataFrame | None

    def stem(self, with_pages: bool) -> str:
        """It is known before the symbols' pages are, so that they can link to this one."""
        summary = self.evaluation.summary
        return _stem(summary, [json_text(portfolio_document(summary)), str(with_pages)])


def draft_run(findings: Findings, each_chart: bool, in_folder: bool = True, portfolio: str | None = None) -> Draft:
    """A page that is not `in_folder` links to no file. `portfolio` is the page that it leads back to."""
    summary = findings.summary
    tables = _run_tables(findings) if in_folder else {}
    stem = _stem(summary, [*tables.values(), findings.backtest.settings.grid_figure, portfolio or ""])
    linked = [ending for ending in tables if ending != "-experts.csv" or not summary.only_strategy]
    links = Links(_contents(stem, linked), portfolio=portfolio)
    over_time = run_time_charts(findings)
    with canvas.styled(names_in(summary, findings.backtest.window.experts.names)):
        charts = run_charts(findings, over_time)
        pictures = _pictures(findings.evaluation, charts, each_chart)
        return Draft(stem, run_page(findings, over_time, pictures[".png"], links), {**tables, **pictures})


def draft_portfolio(
    portfolio: PortfolioReport, pages: Mapping[str, str], each_chart: bool, in_folder: bool = True
) -> Draft:
    """`pages` gives the page of each symbol, if they have them."""
    evaluation, summary = portfolio.evaluation, portfolio.evaluation.summary
    tables = _portfolio_tables(portfolio) if in_folder else {}
    stem = portfolio.stem(with_pages=bool(pages))
    links = Links(_contents(stem, list(tables)), symbols=pages)
    over_time = portfolio_time_charts(evaluation, portfolio.positions)
    with canvas.styled(names_in(summary)):
        pictures = _pictures(evaluation, {name: drawn(chart) for name, chart in over_time.items()}, each_chart)
    page = portfolio_page(evaluation, portfolio.trades, over_time, pictures[".png"], links)
    return Draft(stem, page, {**tables, **pictures})


def write_report(folder: Path, draft: Draft, inputs: Iterable[Path], as_latest: bool = True) -> Report:
    check_writable(folder)
    page = folder / f"{draft.stem}.html"
    files = {folder / f"{draft.stem}{ending}": content for ending, content in draft.others.items()}
    files[page] = draft.page
    if as_latest:
        files[folder / LATEST] = draft.page
    for path in files:
        check_not_input(path, inputs)
    written = tuple(write_file(path, content) for path, content in files.items())
    return Report(page, folder / f"{draft.stem}.png", written)


def write_comparison(comparison: Comparison, folder: Path, inputs: Iterable[Path]) -> Path:
    with canvas.styled(names=[]):
        image = canvas.png(canvas.alone(comparison_chart(comparison), 9, 2 + 0.2 * len(comparison.choices)))
    stem = _stem(comparison.summary, [json_text(comparison_document(comparison))])
    return write_file(folder / f"{stem}-compare.png", image, inputs)


def _run_tables(findings: Findings) -> dict[str, str]:
    backtest, summary, trips = findings.backtest, findings.summary, findings.round_trips
    tables = {
        "-days.csv": frame_csv(findings.days),
        "-experts.csv": frame_csv(findings.leaderboard),
        "-summary.json": json_text(summary_document(summary)),
        "-analysis.json": json_text(findings.analysis),
    }
    if summary.universe and findings.trade_count > MOST_FILED_TRADES:
        tables["-latest-trades.csv"] = frame_csv(trades_table(backtest, latest=MOST_FILED_TRADES))
    else:
        tables["-trades.csv"] = frame_csv(trades_table(backtest))
    if summary.universe and len(trips) > MOST_FILED_TRADES:
        tables["-latest-round-trips.csv"] = frame_csv(trips.nlargest(MOST_FILED_TRADES, "entry").sort_index())
    else:
        tables["-round-trips.csv"] = frame_csv(trips)
    if summary.universe:
        tables["-symbols.csv"] = frame_csv(findings.parts)
    if 0 < len(summary.universe) <= MOST_FILED_SYMBOLS:
        tables["-positions.csv"] = _positions_csv(findings.positions)
    return tables


def _portfolio_tables(portfolio: PortfolioReport) -> dict[str, str]:
    summary = portfolio.evaluation.summary
    tables = {
        "-days.csv": frame_csv(portfolio_daily_table(portfolio.evaluation)),
        "-symbols.csv": frame_csv(symbols_table(summary)),
        "-summary.json": json_text(portfolio_document(summary)),
    }
    if portfolio.positions is not None and portfolio.trades is not None:
        tables["-positions.csv"] = _positions_csv(portfolio.positions)
        tables["-trades.csv"] = frame_csv(portfolio.trades)
    return tables


def _positions_csv(positions: pd.DataFrame) -> str:
    """Their sum comes first, which also tells this file from a table of prices."""
    return frame_csv(pd.concat([positions.sum(axis=1).rename("net_position"), positions], axis=1))


def _contents(stem: str, tables: list[str]) -> dict[str, str]:
    """What each file beside a page holds, by its name. `tables` are the endings of all but the picture."""
    endings = [*tables, ".png"] if tables else []
    return {f"{stem}{ending}": holds for ending, holds in CONTENTS.items() if ending in endings}


def _pictures(evaluation: Evaluation, charts: Mapping[str, Chart], each: bool) -> dict[str, bytes]:
    pictures = {".png": canvas.png(picture(evaluation, charts), PICTURE_DPI)}
    if each:
        for name, chart in charts.items():
            pictures[f"-{name}.png"] = canvas.png(canvas.alone(chart, 8, 4.5))
    return pictures


def _stem(summary: Summary, texts: Iterable[str]) -> str:
    digest = hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()
    return f"{file_stem(summary.symbol)}-{summary.end}-{digest[:10]}"
