"""Writing a report's files. Their names carry a hash of the run, so another run never replaces them."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rwma_backtest.analysis import history
from rwma_backtest.analysis.details import Details
from rwma_backtest.output import check_not_input, check_writable, file_stem, frame_csv, json_text, write_file
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import Chart
from rwma_backtest.report.charts import comparison_chart, run_charts
from rwma_backtest.report.pages import portfolio_page, run_page
from rwma_backtest.report.picture import picture
from rwma_backtest.report.wording import Summary

LATEST = "latest.html"
PICTURE_DPI = 128

Contents = dict[str, str | bytes]  # by the ending of the file's name


@dataclass(frozen=True)
class Report:
    html: Path
    png: Path
    files: tuple[Path, ...]  # all that were written

    def __fspath__(self) -> str:
        return str(self.html)


def run_contents(details: Details, each_chart: bool) -> tuple[str, Contents]:
    """The stem of a run's file names, and what the files hold."""
    study = details.study
    summary = study.summary()
    with canvas.styled():
        charts = run_charts(details)
        contents: Contents = {
            "-summary.json": json_text(summary),
            "-days.csv": frame_csv(study.daily()),
            "-experts.csv": frame_csv(details.leaderboard),
            "-trades.csv": frame_csv(history.trades(study)),
            "-analysis.json": json_text(details.analysis),
        }
        stem = _stem(summary, contents)
        contents |= _pictures(summary, charts, 3, each_chart)
        contents[".html"] = run_page(details, summary, charts)
    return stem, contents


def portfolio_contents(
    summary: Summary,
    daily: pd.DataFrame,
    symbols: pd.DataFrame,
    charts: Mapping[str, Chart],
    links: Mapping[str, str],
    each_chart: bool,
) -> tuple[str, Contents]:
    contents: Contents = {
        "-summary.json": json_text(summary),
        "-days.csv": frame_csv(daily),
        "-symbols.csv": frame_csv(symbols),
    }
    stem = _stem(summary["portfolio"], contents)
    with canvas.styled():
        contents |= _pictures(summary["portfolio"], charts, 2, each_chart)
        contents[".html"] = portfolio_page(summary, symbols, charts, links)
    return stem, contents


def write_comparison(summary: Summary, folder: Path, inputs: Iterable[Path]) -> Path:
    benchmarks: Any = {key: summary[key]["cagr"] or 0.0 for key in ("buy_and_hold", "best_by_return")}
    with canvas.styled():
        figure = canvas.alone(comparison_chart(summary["rows"], benchmarks), 9, 1.6 + 0.21 * len(summary["rows"]))
        image = canvas.render(figure, "png")
    return write_file(folder / f"{_stem(summary, {'': json_text(summary)})}-compare.png", image, inputs)


def write_report(folder: Path, stem: str, contents: Contents, inputs: Iterable[Path], latest: bool = True) -> Report:
    check_writable(folder)
    files = {folder / f"{stem}{ending}": content for ending, content in contents.items()}
    if latest:
        files[folder / LATEST] = contents[".html"]
    for path in files:
        check_not_input(path, inputs)
    written = tuple(write_file(path, content) for path, content in files.items())
    return Report(folder / f"{stem}.html", folder / f"{stem}.png", written)


def _pictures(summary: Summary, charts: Mapping[str, Chart], on_first_screen: int, each_chart: bool) -> Contents:
    front = picture(summary, list(charts.values())[:on_first_screen])
    pictures: Contents = {".png": canvas.render(front, "png", PICTURE_DPI)}
    if each_chart:
        pictures |= {
            f"-{name}.png": canvas.render(canvas.alone(chart, 8, 4.5), "png") for name, chart in charts.items()
        }
    return pictures


def _stem(summary: Summary, texts: Contents) -> str:
    digest = hashlib.sha256("".join(map(str, texts.values())).encode(errors="replace")).hexdigest()
    return f"{file_stem(summary['symbol'])}-{summary['end']}-{digest[:10]}"
