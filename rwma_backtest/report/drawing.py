"""Drawing a chart over time with matplotlib."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import LOSS_TO_GAIN, MUTED, Chart
from rwma_backtest.report.series import COLOURS, Series, TimeChart

MOST_MARKS = 200  # more would hide the price, and a picture cannot be zoomed
LONGEST_END_LABEL = 14
LEGEND_ROW = 0.17  # inches


def drawn(chart: TimeChart) -> Chart:
    """Lines are named at their ends, and all else in a legend below."""
    layers = {each.label for each in chart.series if each.kind == "layer"}
    draw = partial(_draw, chart=chart)
    if layers:
        return Chart(chart.title, draw, below=0.45 + LEGEND_ROW * ((len(layers) + 1) // 2))
    if any(each.kind == "shade" for each in chart.series):
        return Chart(chart.title, draw, right=0.55, below=0.7)
    return Chart(chart.title, draw, right=1.15 if chart.floor else 0.85)


def _draw(axes: Axes, chart: TimeChart) -> None:
    floor = chart.floor or -np.inf
    if chart.level is not None:
        axes.axhline(chart.level, color=MUTED, linewidth=0.8)
    marks = sum(len(each.values) for each in chart.series if each.kind in ("buys", "sells"))
    ends, legend = {}, dict[str, Artist]()
    for place, series in enumerate(chart.series):
        colour = COLOURS[series.colour]
        if series.kind == "line":
            _line(axes, series, floor, zorder=3 - place / 100)
            ends[_end_label(series, chart)] = max(series.values[-1], floor), colour
        elif series.kind == "band":
            _area(axes, series, floor, opacity=0.16)
        elif series.kind == "layer":
            legend[series.label] = _area(axes, series, floor, opacity=1)
        elif series.kind == "shade":
            legend |= _shade(axes, series)
        elif marks <= MOST_MARKS:
            marker = "^" if series.kind == "buys" else "v"
            axes.scatter(series.dates, np.maximum(series.values, floor), 16, colour, marker=marker, zorder=4)
    _scale(axes, chart)
    canvas.label_ends(axes, ends)
    if legend:
        _legend(axes, legend, columns=2 if chart.series[0].kind == "layer" else 3)


def _scale(axes: Axes, chart: TimeChart) -> None:
    if chart.floor:
        canvas.log_axis(axes, chart.floor, np.nanmax(chart.heights))
    elif chart.unit == "share":
        canvas.percent_axis(axes)
    else:
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5))
    if chart.series[0].kind == "layer":
        axes.margins(y=0)
    canvas.time_axis(axes, np.unique(np.concatenate([each.dates for each in chart.series])))


def _end_label(line: Series, chart: TimeChart) -> str:
    label = canvas.shortened(line.label, LONGEST_END_LABEL)
    return f"{label}: 0" if chart.floor and line.values[-1] == 0 else label


def _line(axes: Axes, line: Series, floor: float, zorder: float) -> None:
    rows = canvas.thinned(line.values)
    heights = np.maximum(line.values[rows], floor)
    dashes = (0, line.dashes)
    axes.plot(line.dates[rows], heights, color=COLOURS[line.colour], linewidth=line.width, ls=dashes, zorder=zorder)


def _area(axes: Axes, area: Series, floor: float, opacity: float) -> Artist:
    """Many days are drawn as the means of stretches. Picking every so many could miss all of a short that recurs."""
    days = len(area.dates)
    starts = np.append(np.arange(0, days - 1, max(days // canvas.BUCKETS, 1)), days - 1)
    lengths = np.diff(starts, append=days)
    low, high = (np.maximum(np.add.reduceat(edge, starts) / lengths, floor) for edge in area.edges)
    return axes.fill_between(area.dates[starts], low, high, color=COLOURS[area.colour], alpha=opacity, linewidth=0)


def _shade(axes: Axes, position: Series) -> dict[str, Artist]:
    """Returns its entries in the legend."""
    # By calendar day, averaged over stretches, so that a position lies under its own dates.
    days = np.arange(position.dates[0], position.dates[-1])
    held = position.values[np.searchsorted(position.dates, days, side="right") - 1]
    stretches = np.array([[part.mean() for part in np.array_split(held, min(len(held), 2 * canvas.BUCKETS))]])
    shade = axes.inset_axes((0, 0, 1, 1), zorder=0)
    shade.imshow(stretches, LOSS_TO_GAIN, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none")
    shade.set_axis_off()
    levels = {"long": 0.7, "cash or mixed": 0.5, "short": 0.3}
    return {label: Patch(color=LOSS_TO_GAIN(level)) for label, level in levels.items()}


def _legend(axes: Axes, entries: Mapping[str, Artist], columns: int) -> None:
    labels = [canvas.shortened(label, 40) for label in entries]
    below = -0.24 * axes.figure.dpi / axes.bbox.height
    axes.legend(entries.values(), labels, loc="upper left", bbox_to_anchor=(-0.1, below), ncols=columns)
