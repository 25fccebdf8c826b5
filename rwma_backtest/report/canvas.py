"""What all charts share: style, axes, thinning and labels."""

import io
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates as date_axis
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from rwma_backtest.output import printable
from rwma_backtest.report.fonts import fonts_for
from rwma_backtest.report.series import COLOURS

INK, MUTED, RULE, BLUE, VERMILION = (COLOURS[name] for name in ("ink", "muted", "rule", "blue", "vermilion"))
LOSS_TO_GAIN = LinearSegmentedColormap.from_list("returns", [VERMILION, "#f7f7f7", BLUE])
BUCKETS = 400
STYLE: Any = {
    "font.size": 10,
    "text.color": INK,
    "text.hinting": "no_hinting",  # fitting letters to pixels is slow, and a picture is large enough without
    "text.parse_math": False,  # a name such as $x^$ stays text
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titley": 1.01,  # fixed, since searching for a free place is slow
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.handlelength": 1,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.3,
    "legend.borderpad": 0,
    "legend.handletextpad": 0.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "rwma",
}
_drawing = threading.RLock()  # matplotlib's settings are shared by all threads


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[Axes], None]
    right: float = 0.2  # inches kept free for labels beside the plot
    below: float = 0.35  # and for a legend under it


@contextmanager
def styled(names: Iterable[str]) -> Iterator[None]:
    """Our style, whatever the user's own matplotlib settings are, with fonts that can draw the user's `names`."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with _drawing, matplotlib.rc_context(defaults | STYLE), warnings.catch_warnings():
        matplotlib.rcParams["font.family"] = fonts_for("".join(names))
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def place(figure: Figure, chart: Chart, left: float, top: float, width: float, height: float) -> None:
    """Draw a chart within a box, given in inches from the figure's top left."""
    full_width, full_height = figure.get_size_inches()
    plot_left, plot_bottom = left + 0.75, full_height - top - height + chart.below
    plot_width, plot_height = width - 0.75 - chart.right, height - chart.below - 0.4
    axes = figure.add_axes(
        (plot_left / full_width, plot_bottom / full_height, plot_width / full_width, plot_height / full_height)
    )
    figure.text((left + 0.05) / full_width, 1 - (top + 0.22) / full_height, chart.title, size=11, weight="bold")
    chart.draw(axes)


def alone(chart: Chart, width: float, height: float) -> Figure:
    figure = Figure((width, height))
    place(figure, chart, 0, 0, width, height)
    return figure


def untitled(chart: Chart, width: float, height: float) -> Figure:
    """For a page, whose own caption wraps to fit the screen."""
    figure = Figure((width, height))
    place(figure, replace(chart, title=""), 0, -0.3, width, height + 0.3)
    return figure


def png(figure: Figure, dpi: int = 160) -> bytes:
    """With a palette of 256 colours, which takes a third of the bytes. The page carries a copy."""
    figure.set_dpi(dpi)
    pixels = FigureCanvasAgg(figure)
    pixels.draw()
    image = Image.fromarray(np.asarray(pixels.buffer_rgba())).convert("RGB")
    stream = io.BytesIO()
    image.quantize(method=Image.Quantize.FASTOCTREE).save(stream, "png", dpi=(dpi, dpi))
    return stream.getvalue()


def svg(figure: Figure) -> bytes:
    """Without a date in it, so that the same chart gives the same bytes."""
    stream = io.BytesIO()
    figure.set_dpi(72)
    figure.savefig(stream, format="svg", dpi=72, transparent=True, metadata={"Date": None, "Creator": None})
    return stream.getvalue()


def thinned(values: np.ndarray) -> np.ndarray:
    """The rows to draw: each stretch's lowest and highest, so that no spike is lost."""
    size = len(values) // BUCKETS
    if size < 3:
        return np.arange(len(values))
    stretches = np.nan_to_num(np.pad(values, (0, -len(values) % size), mode="edge")).reshape(-1, size)
    starts = np.arange(len(stretches)) * size
    rows = [[0, len(values) - 1], starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]
    return np.unique(np.minimum(np.concatenate(rows), len(values) - 1))


def time_axis(axes: Axes, dates: np.ndarray) -> None:
    axes.set_xlim(date_axis.date2num(dates[0]), date_axis.date2num(dates[-1]) + (len(dates) == 1))
    short = (dates[-1] - dates[0]).astype(int) < 7
    locator = date_axis.DayLocator() if short else date_axis.AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(date_axis.ConciseDateFormatter(locator, show_offset=False))


def log_axis(axes: Axes, low: float, high: float) -> None:
    axes.set_yscale("log")
    axes.set_ylim(low / 1.03, high * 1.03)
    if high / low < 6:
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5))
    else:
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,), numticks=8))
    axes.yaxis.set_minor_locator(ticker.NullLocator())
    axes.yaxis.set_major_formatter(lambda value, _: _amount(value))


def _amount(value: float) -> str:
    if 1e9 <= value < 1e12:
        return f"{value / 1e9:,.6g}bn"
    if 1e6 <= value < 1e9:
        return f"{value / 1e6:,.6g}m"
    if 1 <= value < 1e6:
        return f"{value:,.6g}"
    return f"{value:.4g}"


def percent_axis(axes: Axes) -> None:
    axes.yaxis.set_major_locator(ticker.MaxNLocator(5))
    axes.yaxis.set_major_formatter(lambda value, _: f"{100 * value:z,.4g}%")


def label_ends(axes: Axes, ends: Mapping[str, tuple[float, str]]) -> None:
    """Name each line beside its last value, moving labels apart where they would overlap."""
    axes.get_ylim()  # settles the limits
    to_axes = axes.transScale + axes.transLimits
    heights = {text: to_axes.transform((0, value))[1] for text, (value, _) in ends.items() if np.isfinite(value)}
    order = sorted(heights, key=heights.__getitem__)
    spacing = 0.17 * axes.figure.dpi / axes.bbox.height
    # Each label is raised to clear the one below it, and then lowered as far as needed to stay on the chart.
    steps = spacing * np.arange(len(order))
    raised = np.maximum.accumulate(np.clip([heights[text] for text in order], 0.02, 1) - steps)
    for text, height in zip(order, np.minimum(raised, 1 - steps[-1:]) + steps, strict=True):
        axes.text(
            1.015,
            height,
            text,
            transform=axes.transAxes,
            color=ends[text][1],
            va="center",
            size=9,
            weight="bold",
        )


def shortened(text: str, most: int) -> str:
    text = printable(text).replace("\n", " ")
    return text if len(text) <= most else text[: most - 1] + "…"
