"""The first screen of a report as one picture, fit to share."""

import textwrap
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rwma_backtest.output import printable
from rwma_backtest.report import canvas, wording
from rwma_backtest.report.canvas import BLUE, INK, MUTED, RULE, Chart
from rwma_backtest.report.wording import Summary

WIDTH, MARGIN = 12.5, 0.45  # inches
CHARTS_HEIGHT = 5.3
ROW = 0.27
MOST_WARNINGS = 6

Paragraph = tuple[str, float, str, str]  # text, size, colour, weight


def picture(summary: Summary, charts: Sequence[Chart]) -> Figure:
    """The first chart is drawn large, and the others beside it."""
    above: list[Paragraph] = [
        (canvas.shortened(summary["symbol"], 60), 18, INK, "bold"),
        (wording.heading(summary), 10, MUTED, "normal"),
        (summary["verdict"], 13, INK, "normal"),
    ]
    notes = [wording.band(summary["learner"]), *summary["assumptions"]]
    if "next" in summary:
        above.append((f"Next: {wording.next_action(summary['next'])}", 11, BLUE, "bold"))
        above.append((f"Leading: {wording.leaders(summary['next'])}", 9.5, MUTED, "normal"))
        notes = [wording.regret(summary["learner"]), *notes]
    warnings = [f"Warning: {text}" for text in summary["warnings"][:MOST_WARNINGS]]
    if len(summary["warnings"]) > MOST_WARNINGS:
        warnings.append(f"The page has {len(summary['warnings']) - MOST_WARNINGS} more warnings.")
    origin = f"Data hash {summary['data_hash']}. " + canvas.shortened(summary["command"] or "Run from Python.", 500)
    below: list[Paragraph] = [(text, 9, MUTED, "normal") for text in (" ".join(notes), *warnings, origin)]

    header, rows = wording.comparison(summary)
    table_height = ROW * (len(rows) + 1) + 0.3
    figure = Figure((WIDTH, 0.6 + sum(map(_height, above + below)) + table_height + CHARTS_HEIGHT))
    top = _write(figure, above, 0.3)
    _table(figure, header, rows, top + 0.1)
    top += table_height
    canvas.place(figure, charts[0], MARGIN - 0.05, top, 6.7, CHARTS_HEIGHT - 0.1)
    for chart, share in zip(charts[1:], (0.42, 0.58) if len(charts) == 3 else (1,), strict=True):
        canvas.place(figure, chart, 7.15, top, 5.1, (CHARTS_HEIGHT - 0.1) * share)
        top += CHARTS_HEIGHT * share
    _write(figure, below, top)
    return figure


def _lines(paragraph: Paragraph) -> list[str]:
    text, size, _, weight = paragraph
    return textwrap.wrap(printable(text), int((WIDTH - 2 * MARGIN) * (118 if weight == "bold" else 133) / size))


def _height(paragraph: Paragraph) -> float:
    return (len(_lines(paragraph)) * 1.4 + 0.45) * paragraph[1] / 72


def _text(figure: Figure, left: float, top: float, text: str, size: float, colour: str, **style: str) -> None:
    baseline = 1 - (top + size / 72) / figure.get_figheight()
    figure.text(left / WIDTH, baseline, text, None, size=size, color=colour, **style)


def _write(figure: Figure, paragraphs: Sequence[Paragraph], top: float) -> float:
    for paragraph in paragraphs:
        _, size, colour, weight = paragraph
        for number, line in enumerate(_lines(paragraph)):
            _text(figure, MARGIN, top + number * 1.4 * size / 72, line, size, colour, weight=weight)
        top += _height(paragraph)
    return top


def _table(figure: Figure, header: Sequence[str], rows: Sequence[Summary], top: float) -> None:
    widths = [
        1.35 if title == "95% interval" else 1.05 if "return" in title else 0.95 if title == "Drawdown" else 0.75
        for title in header
    ]
    edges = [WIDTH - MARGIN - sum(widths[column + 1 :]) for column in range(len(header))]
    for edge, title in zip(edges, header, strict=True):
        _text(figure, edge, top, title, 9.5, MUTED, ha="right")
    for row in rows:
        top += ROW
        rule = 1 - (top - 0.05) / figure.get_figheight()
        figure.add_artist(Line2D([MARGIN / WIDTH, 1 - MARGIN / WIDTH], [rule, rule], color=RULE, linewidth=0.8))
        colour = BLUE if row["key"] == "learner" else INK
        _text(figure, MARGIN, top, row["label"], 10, colour, weight="bold")
        _text(figure, MARGIN + 1.6, top + 0.015, canvas.shortened(row["name"], 42), 9, MUTED)
        for edge, cell in zip(edges, row["cells"], strict=True):
            _text(figure, edge, top, cell, 10, colour, ha="right")
