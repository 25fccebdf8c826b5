"""The first screen of a report as one picture, fit to share. Lengths are in inches, from the top left."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rwma_backtest.output import printable
from rwma_backtest.report import canvas, sentences
from rwma_backtest.report.age import OldCall, old_call
from rwma_backtest.report.canvas import BLUE, INK, MUTED, RULE, VERMILION, Chart
from rwma_backtest.report.rows import Line, distinct_lines, trip_lines
from rwma_backtest.results.summary import Evaluation, Summary

WIDTH = 12.5
MARGIN = 0.45
CHARTS_HEIGHT = 5.3
ROW_HEIGHT = 0.27
COLUMN_WIDTHS = {"95% interval": 1.35, "Gross return": 1.05, "Net return": 1.05, "Drawdown": 0.95}
COLUMN_WIDTHS |= {"Profit factor": 1.15, "Mean return": 1.15, "Mean days": 1.0}
NARROW_COLUMN = 0.75
POINTS = 72  # to the inch
LINE_SPACING = 1.4
MOST_WARNINGS = 6
TITLES_WIDTH = 4.4  # of a row's label and name together
LABEL_LETTER, NAME_LETTER = 0.08, 0.068  # their usual widths


@dataclass(frozen=True)
class Text:
    words: str
    size: float = 9  # in points
    colour: str = MUTED
    weight: str = "normal"

    @property
    def lines(self) -> list[str]:
        letters_to_the_inch = (118 if self.weight == "bold" else 133) / self.size
        return textwrap.wrap(printable(self.words), int((WIDTH - 2 * MARGIN) * letters_to_the_inch))

    @property
    def height(self) -> float:
        """As a paragraph, with the space below it."""
        return (len(self.lines) * LINE_SPACING + 0.45) * self.size / POINTS


def picture(evaluation: Evaluation, charts: Mapping[str, Chart]) -> Figure:
    """The equity is drawn large, and one or two other charts beside it."""
    summary = evaluation.summary
    above, below = _above(summary, old_call(evaluation.dates)), _below(summary)
    tables = [distinct_lines(summary)]
    if summary.only_strategy and summary.round_trips:
        tables.append(trip_lines(summary))
    table_height = sum(map(_table_height, tables))
    text_height = sum(paragraph.height for paragraph in above + below)
    figure = Figure((WIDTH, 0.6 + text_height + table_height + CHARTS_HEIGHT))

    top = _write_paragraphs(figure, above, top=0.3)
    for lines in tables:
        _write_table(figure, lines, top + 0.1)
        top += _table_height(lines)
    small = [charts[name] for name in _beside_equity(summary) if name in charts]
    canvas.place(figure, charts["equity"], MARGIN - 0.05, top, 6.7, CHARTS_HEIGHT - 0.1)
    shares_of_height = (0.42, 0.58) if len(small) == 2 else (1,)
    for chart, share in zip(small, shares_of_height, strict=True):
        canvas.place(figure, chart, 7.15, top, 5.1, (CHARTS_HEIGHT - 0.1) * share)
        top += CHARTS_HEIGHT * share
    _write_paragraphs(figure, below, top)
    return figure


def _beside_equity(summary: Summary) -> tuple[str, str]:
    if summary.only_strategy or summary.members or summary.universe:
        return "drawdowns", "positions"
    return "regret", "weights"


def _table_height(lines: Sequence[Line]) -> float:
    return ROW_HEIGHT * (len(lines) + 1) + 0.3


def _above(summary: Summary, old: OldCall) -> list[Text]:
    paragraphs = [
        Text(canvas.shortened(summary.symbol, 60), 18, INK, "bold"),
        Text(sentences.heading(summary), 10),
        Text(sentences.verdict(summary), 13, INK),
        *(Text(canvas.shortened(alarm, 600), 10, VERMILION, "bold") for alarm in summary.alarms),
    ]
    call_lines = sentences.call_lines(summary)
    if call_lines and old.is_due:
        paragraphs.append(Text(old.warning, 10, VERMILION))
    paragraphs += [Text(line, 11, BLUE, "bold") for line in call_lines[:1]]
    return paragraphs + [Text(line, 9.5) for line in call_lines[1:]]


def _below(summary: Summary) -> list[Text]:
    notes = [*sentences.learning(summary), *sentences.assumptions(summary)]
    lesser = [notice.text for notice in summary.notices if not notice.grave]
    warnings = [f"Warning: {text}" for text in lesser[:MOST_WARNINGS]]
    if len(lesser) > MOST_WARNINGS:
        warnings.append(f"The page has {len(lesser) - MOST_WARNINGS} more warnings.")
    origin = f"Data hash {summary.data_hash}. {canvas.shortened(summary.command or '', 500)}"
    return [Text(words) for words in (" ".join(notes), *warnings, origin)]


def _write(figure: Figure, text: Text, left: float, top: float, align: str = "left") -> None:
    baseline = 1 - (top + text.size / POINTS) / figure.get_figheight()
    figure.text(left / WIDTH, baseline, text.words, size=text.size, color=text.colour, weight=text.weight, ha=align)


def _write_paragraphs(figure: Figure, paragraphs: Sequence[Text], top: float) -> float:
    """Returns where they end."""
    for paragraph in paragraphs:
        for number, line in enumerate(paragraph.lines):
            text = Text(line, paragraph.size, paragraph.colour, paragraph.weight)
            _write(figure, text, MARGIN, top + number * LINE_SPACING * paragraph.size / POINTS)
        top += paragraph.height
    return top


def _write_table(figure: Figure, lines: Sequence[Line], top: float) -> None:
    right_edges, edge = {}, WIDTH - MARGIN
    for title in reversed(lines[0].cells):
        right_edges[title] = edge
        _write(figure, Text(title, 9.5), edge, top, "right")
        edge -= COLUMN_WIDTHS.get(title, NARROW_COLUMN)
    for line in lines:
        top += ROW_HEIGHT
        rule = 1 - (top - 0.05) / figure.get_figheight()
        figure.add_artist(Line2D([MARGIN / WIDTH, 1 - MARGIN / WIDTH], [rule, rule], color=RULE, linewidth=0.8))
        colour = BLUE if line.key == "learner" else INK
        label = canvas.shortened(line.label, 52)
        _write(figure, Text(label, 10, colour, "bold"), MARGIN, top)
        indent = max(len(label) * LABEL_LETTER, 1.6)
        name = canvas.shortened(line.name, int((TITLES_WIDTH - indent) / NAME_LETTER))
        _write(figure, Text(name), MARGIN + indent, top + 0.015)
        for title, cell in line.cells.items():
            _write(figure, Text(cell, 10, colour), right_edges[title], top, "right")
