"""Writing a report's files. Their names carry a hash of the run, so another run never replaces them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.tables import (
    daily_table,
    portfolio_daily_table,
    round_trips_table,
    symbols_table,
    trades_table,
)
from rwma_backtest.output import check_not_input, check_writable, file_stem, frame_csv, json_text, write_file
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import Chart
from rwma_backtest.report.charts import run_charts
from rwma_backtest.report.comparison_chart import comparison_chart
from rwma_backtest.report.documents import comparison_document, portfolio_document, summary_document
from rwma_backtest.report.drawing import drawn
from rwma_backtest.report.pages import portfolio_page, run_page
from rwma_backtest.report.picture import picture
from rwma_backtest.report.time_charts import portfolio_time_charts, run_time_charts
from rwma_backtest.results.comparison import Comparison
from rwma_backtest.results.summary import Evaluation, Summary

LATEST = "latest.html"
PICTURE_DPI = 128
FIRST_SCREEN = ("equity", "regret", "weights")  # the charts in the picture
STRATEGY_SCREEN = ("equity", "drawdowns", "positions")
PORTFOLIO_SCREEN = ("equity", "drawdowns")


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


def draft_run(findings: Findings, each_chart: bool) -> Draft:
    summary = findings.summary
    tables = {
        "-summary.json": json_text(summary_document(summary)),
        "-days.csv": frame_csv(daily_table(findings.backtest)),
        "-experts.csv": frame_csv(findings.leaderboard),
        "-trades.csv": frame_csv(trades_table(findings.backtest, latest=250_000)),
        "-round-trips.csv": frame_csv(round_trips_table(findings.backtest)),
        "-analysis.json": json_text(findings.analysis),
    }
    with canvas.styled([]):
        charts = run_charts(findings, run_time_charts(findings))
        pictures = _pictures(summary, charts, STRATEGY_SCREEN if summary.only_strategy else FIRST_SCREEN, each_chart)
        return Draft(
            _stem(summary, [*tables.values(), findings.backtest.settings.grid_figure]),
            run_page(findings, charts),
            {**tables, **pictures},
        )


def draft_portfolio(portfolio: Evaluation, links: Mapping[str, str], each_chart: bool) -> Draft:
    """`links` gives the page of each symbol that has one."""
    summary = portfolio.summary
    tables = {
        "-summary.json": json_text(portfolio_document(summary)),
        "-days.csv": frame_csv(portfolio_daily_table(portfolio)),
        "-symbols.csv": frame_csv(symbols_table(summary)),
    }
    with canvas.styled([]):
        charts = {name: drawn(chart) for name, chart in portfolio_time_charts(portfolio, None).items()}
        pictures = _pictures(summary, charts, PORTFOLIO_SCREEN, each_chart)
        return Draft(_stem(summary, tables.values()), portfolio_page(summary, charts, links), {**tables, **pictures})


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
    with canvas.styled([]):
        figure = canvas.alone(comparison_chart(comparison), 9, 2 + 0.2 * len(comparison.choices))
        image = canvas.png(figure)
    stem = _stem(comparison.summary, [json_text(comparison_document(comparison))])
    return write_file(folder / f"{stem}-compare.png", image, inputs)


def _pictures(summary: Summary, charts: Mapping[str, Chart], first: Iterable[str], each: bool) -> dict[str, bytes]:
    first_screen = picture(summary, [charts[name] for name in first])
    pictures = {".png": canvas.png(first_screen, PICTURE_DPI)}
    if each:
        for name, chart in charts.items():
            pictures[f"-{name}.png"] = canvas.png(canvas.alone(chart, 8, 4.5))
    return pictures


def _stem(summary: Summary, texts: Iterable[str]) -> str:
    digest = hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()
    return f"{file_stem(summary.symbol)}-{summary.end}-{digest[:10]}"
