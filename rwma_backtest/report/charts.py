"""A run's charts as matplotlib draws them: those over time, and those of costs, months and grids."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.timeline import monthly_returns
from rwma_backtest.formats import change, points
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import BLUE, INK, LOSS_TO_GAIN, MUTED, Chart
from rwma_backtest.report.drawing import drawn
from rwma_backtest.report.grid_charts import grid_chart
from rwma_backtest.report.series import TimeChart

MOST_NUMBERED_YEARS = 30  # more rows than this leave no room for a number in a month's cell


def run_charts(findings: Findings, over_time: Mapping[str, TimeChart]) -> dict[str, Chart]:
    """By the names that `Result.chart` takes."""
    charts = {name: drawn(chart) for name, chart in over_time.items()}
    charts["costs"] = costs_chart(findings)
    months = partial(_months, returns=monthly_returns(findings.evaluation))
    charts["months"] = Chart("Return by month, in percent", months, right=1.05)
    for name, grid in zip(("grid", "grid2", "grid3"), findings.grids, strict=False):
        charts[name] = grid_chart(grid)
    return charts


def costs_chart(findings: Findings) -> Chart:
    return Chart("Net return against cost", partial(_costs, findings=findings), below=0.55)


def colour_reach(returns: pd.DataFrame) -> float:
    """The size of a month's return that gets the full colour. The few largest would leave all others pale."""
    return max(float(np.nanquantile(returns.abs(), 0.98)), 0.01)


def _costs(axes: Axes, findings: Findings) -> None:
    costs, summary = findings.costs, findings.summary
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.plot(costs.cost_bps, costs.net_return, color=BLUE)
    _mark(axes, "this run", (summary.assumptions.cost_bps, summary.learner.total_return), (6, 6), "left")
    if costs.break_even_bps is not None:
        _mark(axes, "break-even", (costs.break_even_bps, 0), (-4, -14), "right")
    axes.margins(y=0.12)
    axes.set_xlabel("cost in basis points a side")
    canvas.percent_axis(axes)


def _mark(axes: Axes, label: str, point: tuple[float, float], offset: tuple[int, int], align: str) -> None:
    axes.plot(*point, "o", color=INK, markersize=4)
    axes.annotate(label, point, offset, textcoords="offset points", size=9, ha=align)


def _months(axes: Axes, returns: pd.DataFrame) -> None:
    first, last = returns.index[0], returns.index[-1]
    values, reach = returns.reindex(range(first, last + 1)).to_numpy(), colour_reach(returns)
    box = (-0.5, 11.5, last + 0.5, first - 0.5)
    image = axes.imshow(values, LOSS_TO_GAIN, vmin=-reach, vmax=reach, aspect="auto", extent=box, interpolation="none")
    if len(values) <= MOST_NUMBERED_YEARS:
        for row, month in np.argwhere(np.isfinite(values)):
            colour = "white" if abs(values[row, month]) > 0.75 * reach else INK
            axes.text(month, first + row, points(values[row, month]), size=7, color=colour, ha="center", va="center")
    axes.grid(False)
    axes.set_xticks(range(12), "JFMAMJJASOND")
    axes.yaxis.set_major_locator(ticker.MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter("{x:.0f}")
    scale = axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.03, 1)), ticks=[-reach, 0, reach])
    scale.set_ticklabels([change(-reach), "0", change(reach)], size=9)
