"""The charts of a run and of a portfolio."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

from rwma_backtest.analysis import history
from rwma_backtest.analysis.details import Details
from rwma_backtest.formats import change
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, SKY, VERMILION, Chart

# label, colour and dashes: lines differ in more than colour, for print
LINES = {
    "learner": ("Learner", BLUE, "-"),
    "buy_and_hold": ("Holding", INK, "-"),
    "best_by_return": ("Best return", VERMILION, (0, (4, 1))),
    "best_by_hit_rate": ("Best hit rate", GREEN, (0, (1, 1))),
    "wealth_mixture": ("Wealth mix", PURPLE, "-"),
    "best_across_all": ("Best for all", VERMILION, (0, (4, 1))),
    "own_best": ("Own bests", GREEN, (0, (1, 1))),
}
GREYS = ("#8d97a3", "#aeb6c0", "#cdd3da", "#e7eaee")
LOSS_TO_GAIN = LinearSegmentedColormap.from_list("returns", [VERMILION, "#f7f7f7", BLUE])


def run_charts(details: Details) -> dict[str, Chart]:
    study, course = details.study, details.course
    dates, cash = study.contest.market.dates, study.settings.cash
    curves = {key: row.equity for key, row in study.rows.items()}
    band = (course.dates, course.band * cash) if study.is_random else None
    span, rates = history.rolling_hit_rates(study)
    title = "Equity after costs, log scale" + (" (band: 5-95% of seeds)" if band else "")
    return {
        "equity": Chart(title, partial(_equity, dates=dates, curves=curves, cash=cash, band=band), right=1.15),
        "regret": Chart(
            f"Regret against its bound, in {study.played.unit}", partial(_regret, course=course), right=0.75
        ),
        "weights": Chart("Weights of the experts", partial(_weights, course=course), below=1.15),
        "costs": Chart("Net return against cost", partial(_costs, details=details), below=0.55),
        "drawdowns": _drawdown_chart(dates, curves),
        "hit_rate": Chart(
            f"Hit rate over the last {span} bars",
            partial(_hit_rates, dates=dates[1:], rates=rates),
            right=0.85,
        ),
        "months": Chart("The learner's return by month", partial(_months, returns=history.monthly(study)), right=0.85),
        "positions": Chart("Price, with the position shaded", partial(_positions, details=details), below=0.7),
    }


def portfolio_charts(dates: np.ndarray, curves: Mapping[str, np.ndarray], cash: float) -> dict[str, Chart]:
    equity = partial(_equity, dates=dates, curves=curves, cash=cash, band=None)
    return {
        "equity": Chart("Equity after costs, log scale", equity, right=1.15),
        "drawdowns": _drawdown_chart(dates, curves),
    }


def _equity(
    axes: Axes,
    dates: np.ndarray,
    curves: Mapping[str, np.ndarray],
    cash: float,
    band: tuple[np.ndarray, np.ndarray] | None,
) -> None:
    shown = {key: curves[key] * cash for key in LINES if key in curves}
    everything = np.concatenate([*shown.values(), *(band[1] if band else [])])
    floor = everything[everything > 0].min() / (1 if everything.all() else 2)  # zero has no place on a log scale
    if band:
        axes.fill_between(band[0], *np.maximum(band[1][[0, 2]], floor), color=BLUE, alpha=0.16, linewidth=0)
    ends = {}
    for key, values in reversed(shown.items()):
        label, colour, dashes = LINES[key]
        canvas.line(
            axes,
            dates,
            np.maximum(values, floor),
            colour,
            linestyle=dashes,
            linewidth=1.5 if key == "learner" else 0.9,
        )
        ends[label if values[-1] else f"{label}: 0"] = max(values[-1], floor), colour
    canvas.log_axis(axes, floor, everything.max())
    canvas.time_axis(axes, dates)
    canvas.label_ends(axes, ends)


def _regret(axes: Axes, course: history.Course) -> None:
    canvas.line(axes, course.dates, course.bound, MUTED, linestyle="--")
    canvas.line(axes, course.dates, course.regret, BLUE, linewidth=1.5)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(5))
    canvas.time_axis(axes, course.dates)
    canvas.label_ends(axes, {"Bound": (course.bound[-1], MUTED), "Regret": (course.regret[-1], BLUE)})


def _weights(axes: Axes, course: history.Course) -> None:
    colours = [BLUE, ORANGE, GREEN, PURPLE, SKY, *GREYS][: len(course.weights)]
    layers = axes.stackplot(course.dates, *course.weights.values(), colors=colours, linewidth=0)
    axes.set_ylim(0, 1)
    canvas.percent_axis(axes)
    canvas.time_axis(axes, course.dates)
    _legend(
        axes,
        layers,
        [canvas.shortened(name, 40 if at < 5 else 24) for at, name in enumerate(course.weights)],
        2,
    )


def _legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str], columns: int) -> None:
    below = -0.24 * axes.figure.dpi / axes.bbox.height
    spacing: Any = {
        "handlelength": 1,
        "columnspacing": 1,
        "labelspacing": 0.3,
        "borderpad": 0,
        "handletextpad": 0.4,
    }
    axes.legend(
        handles,
        labels,
        loc="upper left",
        bbox_to_anchor=(-0.1, below),
        ncols=columns,
        fontsize=8.5,
        **spacing,
    )


def _costs(axes: Axes, details: Details) -> None:
    costs, study = details.costs, details.study
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.plot(costs["cost_bps"], costs["net_return"], color=BLUE)
    marks = {"this run": (study.settings.cost_bps, study.learner.figures["total_return"])}
    if costs["break_even_bps"] is not None:
        marks["break-even"] = costs["break_even_bps"], 0
    for (label, point), offset in zip(marks.items(), [(6, 6), (-4, -14)], strict=False):
        axes.plot(*point, "o", color=INK, markersize=4)
        axes.annotate(
            label, point, offset, textcoords="offset points", size=9, ha="left" if offset[0] > 0 else "center"
        )
    axes.margins(y=0.12)
    axes.set_xlabel("cost in basis points a side")
    canvas.percent_axis(axes)


def _drawdown_chart(dates: np.ndarray, curves: Mapping[str, np.ndarray]) -> Chart:
    falls = {key: history.drawdowns(curves[key]) for key in ("learner", "buy_and_hold")}
    return Chart("Drawdown from the last peak", partial(_pair, dates=dates, series=falls), right=0.85)


def _hit_rates(axes: Axes, dates: np.ndarray, rates: Mapping[str, np.ndarray]) -> None:
    axes.axhline(0.5, color=MUTED, linewidth=0.8)
    _pair(axes, dates, rates)


def _pair(axes: Axes, dates: np.ndarray, series: Mapping[str, np.ndarray]) -> None:
    canvas.line(axes, dates, series["buy_and_hold"], INK, linewidth=0.7)
    canvas.line(axes, dates, series["learner"], BLUE, linewidth=1.3)
    canvas.percent_axis(axes)
    canvas.time_axis(axes, dates)
    canvas.label_ends(axes, {LINES[key][0]: (values[-1], LINES[key][1]) for key, values in series.items()})


def _months(axes: Axes, returns: pd.DataFrame) -> None:
    values = returns.reindex(range(returns.index[0], returns.index[-1] + 1)).to_numpy()
    reach = max(float(np.nanquantile(np.abs(values), 0.98)), 0.01)
    box = (-0.5, 11.5, returns.index[-1] + 0.5, returns.index[0] - 0.5)
    image = axes.imshow(values, LOSS_TO_GAIN, vmin=-reach, vmax=reach, aspect="auto", extent=box, interpolation="none")
    axes.grid(False)
    axes.set_xticks(range(12), "JFMAMJJASOND")
    axes.yaxis.set_major_locator(ticker.MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter("{x:.0f}")
    scale = axes.figure.colorbar(image, axes.inset_axes((1.03, 0, 0.03, 1)), ticks=[-reach, 0, reach])
    scale.set_ticklabels([change(-reach), "0", change(reach)], size=9)


def _positions(axes: Axes, details: Details) -> None:
    market, position = details.study.contest.market, details.study.traded.position
    canvas.line(axes, market.dates, market.close, INK, linewidth=0.9)
    canvas.log_axis(axes, market.close.min(), market.close.max())
    canvas.time_axis(axes, market.dates)
    # Shade by calendar day, averaged over stretches, so that a position lies under its own dates.
    days = np.arange(market.dates[0], market.dates[-1])
    held = position[np.searchsorted(market.dates, days, side="right") - 1]
    stretches = np.array([[part.mean() for part in np.array_split(held, min(len(held), 2 * canvas.BUCKETS))]])
    shade = axes.inset_axes((0, 0, 1, 1), zorder=0)
    shade.imshow(stretches, LOSS_TO_GAIN, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none")
    shade.set_axis_off()
    _legend(
        axes,
        [Patch(color=LOSS_TO_GAIN(level)) for level in (0.7, 0.5, 0.3)],
        ["long", "cash or mixed", "short"],
        3,
    )


def comparison_chart(rows: Sequence[Mapping[str, Any]], benchmarks: Mapping[str, float]) -> Chart:
    """Each learner's CAGR, with the band of its seeds."""

    def draw(axes: Axes) -> None:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5))
        axes.set_position((0.4, axes.get_position().y0, 0.56, axes.get_position().height - 0.03))
        for place, row in enumerate(rows):
            low, middle, high = (np.nan if value is None else value for value in row["cagr_band"])
            axes.plot([low, high], [place, place], color=BLUE, alpha=0.35, linewidth=5, solid_capstyle="butt")
            axes.plot(middle, place, "o", color=BLUE, markersize=4)
        for (key, value), side in zip(benchmarks.items(), ("right", "left"), strict=True):
            label, colour, dashes = LINES[key]
            axes.axvline(value, color=colour, linestyle=dashes, linewidth=1)
            axes.text(value, -1.2, f" {label} ", color=colour, ha=side, size=9, weight="bold")
        labels = [f"{row['name']}, {row['objective']}, {row['draw']}" for row in rows]
        axes.set_yticks(range(len(rows)), [canvas.shortened(label, 56) for label in labels], size=8.5)
        axes.set_ylim(len(rows), -1)
        axes.margins(x=0.15)
        axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.set_xlabel("Picking the best row is hindsight too.")

    return Chart("CAGR after costs: the median and the 5-95% band over seeds", draw, below=0.65)
