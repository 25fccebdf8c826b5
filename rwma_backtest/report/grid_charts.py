"""A grid's heat map over two parameters, or its line over one: the first half of the window beside the second."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Normalize

from rwma_backtest.analysis.grids import Grid
from rwma_backtest.formats import change, figure, share
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import BLUE, INK, LOSS_TO_GAIN, MUTED, VERMILION, Chart
from rwma_backtest.specs import spell

MOST_TICKS = 6
# The left, bottom, width and height of each half's map, as shares of the chart.
SIDE_BY_SIDE = ((0, 0, 0.48, 0.93), (0.52, 0, 0.48, 0.93))
STACKED = ((0, 0.56, 1, 0.4), (0, 0, 1, 0.4))
# Each figure's name, how it is written, and the value that is neither good nor bad.
FIGURES: dict[str, tuple[str, Callable[[float], str], float | None]] = {
    "sharpe": ("Sharpe ratio", figure, 0.0),
    "sortino": ("Sortino ratio", figure, 0.0),
    "cagr": ("CAGR", change, 0.0),
    "total_return": ("Net return", change, 0.0),
    "max_drawdown": ("Drawdown", change, None),
    "hit_rate": ("Hit rate", share, 0.5),
    "win_rate": ("Share of round trips won", share, 0.5),
    "profit_factor": ("Profit factor", figure, 1.0),
}


def grid_chart(grid: Grid, narrow: bool = False) -> Chart:
    """If `narrow`, the halves stand one above the other."""
    name, _, _ = FIGURES[grid.figure]
    title = f"{name} of {canvas.shortened(grid.strategy, 24)}"
    if grid.others:
        title += f", median over {canvas.shortened(', '.join(grid.others), 24)}"
    if len(grid.parameters) == 1:
        return Chart(title, partial(_lines, grid=grid, narrow=narrow), below=1.05 if narrow else 0.9)
    return Chart(title, partial(_heat_maps, grid=grid, narrow=narrow), right=0.85, below=0.55)


def _lines(axes: Axes, grid: Grid, narrow: bool) -> None:
    _, write, _ = FIGURES[grid.figure]
    index = next(iter(grid.halves.values())).index
    is_text = isinstance(index, pd.CategoricalIndex)
    places = np.arange(len(index)) if is_text else index.to_numpy()
    marker = "o" if len(index) <= 30 else ""
    for (dates, values), colour, dashes in zip(grid.halves.items(), (VERMILION, BLUE), ("--", "-"), strict=True):
        axes.plot(places, values.to_numpy(), color=colour, linestyle=dashes, marker=marker, ms=4, label=dates)
    if is_text:
        _label(axes.xaxis, index)
    axes.yaxis.set_major_formatter(lambda value, _: write(value))
    axes.set_xlabel(grid.parameters[0])
    below = -0.5 * axes.figure.dpi / axes.bbox.height
    axes.legend(loc="upper left", bbox_to_anchor=(-0.1, below), ncols=1 if narrow else 2)


def _heat_maps(axes: Axes, grid: Grid, narrow: bool) -> None:
    """Both halves share one scale of colour. A ring marks the first half's best cell in each."""
    _, write, neutral = FIGURES[grid.figure]
    tables = {dates: values.unstack() for dates, values in grid.halves.items()}
    scale = _scale(np.concatenate([table.to_numpy().ravel() for table in tables.values()]), neutral)
    early = next(iter(tables.values())).to_numpy()
    best_row, best_column = np.unravel_index(np.nan_to_num(early, nan=-np.inf).argmax(), early.shape)
    axes.set_axis_off()
    for box, (dates, table) in zip(STACKED if narrow else SIDE_BY_SIDE, tables.items(), strict=True):
        panel, is_leftmost = axes.inset_axes(box), box[0] == 0
        panel.set_facecolor("#c9ced6")  # where the figure is undefined
        image = panel.imshow(table, LOSS_TO_GAIN, scale, aspect="auto", origin="lower", interpolation="none")
        if np.isfinite(early).any():
            panel.plot(best_column, best_row, "o", markersize=9, markerfacecolor="none", markeredgecolor=INK)
        panel.grid(False)
        panel.set_title(dates, size=9, weight="normal", color=MUTED)
        panel.set_xlabel(grid.parameters[1])
        _label(panel.xaxis, table.columns)
        _label(panel.yaxis, table.index if is_leftmost else table.index[:0])
        if is_leftmost:
            panel.set_ylabel(grid.parameters[0])
    ticks = np.linspace(scale.vmin or 0, scale.vmax or 0, 3).tolist()
    bar = axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.03, 0.93)), ticks=ticks)
    bar.set_ticklabels([write(tick) for tick in ticks], size=9)


def _scale(values: np.ndarray, neutral: float | None) -> Normalize:
    known = values[np.isfinite(values)]
    if not len(known):
        return Normalize(-1, 1)
    centre = float(np.median(known)) if neutral is None else neutral
    reach = max(float(np.abs(known - centre).max()), 1e-6)
    return Normalize(centre - reach, centre + reach)


def _label(axis: Axis, values: pd.Index) -> None:
    step = max(-(-len(values) // MOST_TICKS), 1)
    places = range(0, len(values), step)
    axis.set_ticks(places, [canvas.shortened(spell(values.tolist()[place]), 8) for place in places], size=9)
