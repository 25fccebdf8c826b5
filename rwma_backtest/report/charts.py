"""The charts of a run and of a portfolio."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.timeline import Timeline, monthly_returns, rolling_hit_rates
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.formats import change
from rwma_backtest.report import canvas
from rwma_backtest.report.canvas import BLUE, GREEN, INK, LOSS_TO_GAIN, MUTED, ORANGE, PURPLE, SKY, VERMILION, Chart
from rwma_backtest.report.grid_charts import grid_chart
from rwma_backtest.report.rows import shown_rows
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.trading.metrics import drawdowns

# label, colour and dashes: lines differ in more than colour, for print
LINES = {
    "learner": ("Learner", BLUE, "-"),
    "buy_and_hold": ("Holding", INK, "-"),
    "best_by_return": ("Best return", VERMILION, (0, (4, 1))),
    "best_by_hit_rate": ("Best hit rate", GREEN, (0, (1, 1))),
    "wealth_mixture": ("Wealth mix", PURPLE, "-"),
    "best_across_all": ("Best for all", VERMILION, (0, (4, 1))),
    "benchmark": ("Benchmark", ORANGE, (0, (5, 1, 1, 1))),
    "own_best": ("Own bests", GREEN, (0, (1, 1))),
}
GREYS = ("#8d97a3", "#aeb6c0", "#cdd3da", "#e7eaee")


def run_charts(findings: Findings) -> dict[str, Chart]:
    backtest, evaluation, timeline = findings.backtest, findings.evaluation, findings.timeline
    recent = rolling_hit_rates(backtest)
    charts = {
        "equity": _equity_chart(evaluation, timeline if findings.summary.band.seeds > 1 else None),
        "regret": Chart(
            f"Regret against its bound, in {backtest.learner.regret_unit}",
            partial(_regret, timeline=timeline),
            right=0.75,
        ),
        "weights": Chart("Weights of the experts", partial(_weights, timeline=timeline), below=1.15),
        "costs": Chart("Net return against cost", partial(_costs, findings=findings), below=0.55),
        "drawdowns": _drawdown_chart(evaluation),
        "hit_rate": Chart(
            f"Hit rate over the last {recent.span} bars",
            partial(_hit_rates, dates=evaluation.dates[1:], rates=recent.rates),
            right=0.85,
        ),
        "months": Chart("Return by month", partial(_months, returns=monthly_returns(backtest)), right=0.85),
        "positions": Chart("Price, with the position shaded", partial(_positions, backtest=backtest), below=0.7),
    }
    if findings.summary.only_strategy:
        del charts["regret"], charts["weights"], charts["hit_rate"]
    for name, grid in zip(("grid", "grid2", "grid3"), findings.grids, strict=False):
        charts[name] = grid_chart(grid)
    return charts


def portfolio_charts(portfolio: Evaluation) -> dict[str, Chart]:
    return {"equity": _equity_chart(portfolio, None), "drawdowns": _drawdown_chart(portfolio)}


def _equity_chart(evaluation: Evaluation, with_band: Timeline | None) -> Chart:
    title = "Equity after costs, log scale" + (" (band: 5-95% of seeds)" if with_band else "")
    return Chart(title, partial(_equity, evaluation=evaluation, timeline=with_band), right=1.15)


def _equity(axes: Axes, evaluation: Evaluation, timeline: Timeline | None) -> None:
    cash = evaluation.summary.assumptions.cash
    shown = {key: evaluation.curves[key] * cash for key in LINES if key in shown_rows(evaluation.summary)}
    band = list(timeline.band * cash) if timeline else []
    everything = np.concatenate([*shown.values(), *band])
    floor = everything[everything > 0].min()
    if not everything.all():  # zero has no place on a log scale, so ruin is drawn below all else
        floor /= 2
    if timeline:
        low, _, high = np.maximum(band, floor)
        axes.fill_between(timeline.dates, low, high, color=BLUE, alpha=0.16, linewidth=0)
    ends = {}
    for key, values in reversed(shown.items()):
        _, colour, dashes = LINES[key]
        label = _label(key, evaluation.summary)
        width = 1.5 if key == "learner" else 0.9
        canvas.line(axes, evaluation.dates, np.maximum(values, floor), colour, linestyle=dashes, linewidth=width)
        ends[label if values[-1] else f"{label}: 0"] = max(values[-1], floor), colour
    canvas.log_axis(axes, floor, everything.max())
    canvas.time_axis(axes, evaluation.dates)
    canvas.label_ends(axes, ends)


def _label(key: str, summary: Summary) -> str:
    return "Strategy" if key == "learner" and summary.only_strategy else LINES[key][0]


def _regret(axes: Axes, timeline: Timeline) -> None:
    canvas.line(axes, timeline.dates, timeline.bound, MUTED, linestyle="--")
    canvas.line(axes, timeline.dates, timeline.regret, BLUE, linewidth=1.5)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(5))
    canvas.time_axis(axes, timeline.dates)
    canvas.label_ends(axes, {"Bound": (timeline.bound[-1], MUTED), "Regret": (timeline.regret[-1], BLUE)})


def _weights(axes: Axes, timeline: Timeline) -> None:
    colours = [BLUE, ORANGE, GREEN, PURPLE, SKY, *GREYS][: len(timeline.weights)]
    layers = axes.stackplot(timeline.dates, *timeline.weights.values(), colors=colours, linewidth=0)
    axes.set_ylim(0, 1)
    canvas.percent_axis(axes)
    canvas.time_axis(axes, timeline.dates)
    _legend(
        axes,
        layers,
        [canvas.shortened(name, 40 if at < 5 else 24) for at, name in enumerate(timeline.weights)],
        2,
    )


def _legend(axes: Axes, handles: Sequence[Artist], labels: Sequence[str], columns: int) -> None:
    below = -0.24 * axes.figure.dpi / axes.bbox.height
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(-0.1, below), ncols=columns)


def _costs(axes: Axes, findings: Findings) -> None:
    costs, summary = findings.costs, findings.summary
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.plot(costs.cost_bps, costs.net_return, color=BLUE)
    _mark(axes, "this run", (summary.assumptions.cost_bps, summary.learner.total_return), (6, 6), "left")
    if costs.break_even_bps is not None:
        _mark(axes, "break-even", (costs.break_even_bps, 0), (-4, -14), "center")
    axes.margins(y=0.12)
    axes.set_xlabel("cost in basis points a side")
    canvas.percent_axis(axes)


def _mark(axes: Axes, label: str, point: tuple[float, float], offset: tuple[int, int], align: str) -> None:
    axes.plot(*point, "o", color=INK, markersize=4)
    axes.annotate(label, point, offset, textcoords="offset points", size=9, ha=align)


def _drawdown_chart(evaluation: Evaluation) -> Chart:
    falls = {key: drawdowns(evaluation.curves[key]) for key in ("learner", "buy_and_hold")}
    return Chart(
        "Drawdown from the last peak",
        partial(_pair, dates=evaluation.dates, series=falls, label=_label("learner", evaluation.summary)),
        right=0.85,
    )


def _hit_rates(axes: Axes, dates: np.ndarray, rates: Mapping[str, np.ndarray]) -> None:
    axes.axhline(0.5, color=MUTED, linewidth=0.8)
    _pair(axes, dates, rates)


def _pair(axes: Axes, dates: np.ndarray, series: Mapping[str, np.ndarray], label: str = "Learner") -> None:
    canvas.line(axes, dates, series["buy_and_hold"], INK, linewidth=0.7)
    canvas.line(axes, dates, series["learner"], BLUE, linewidth=1.3)
    canvas.percent_axis(axes)
    canvas.time_axis(axes, dates)
    canvas.label_ends(axes, {label: (series["learner"][-1], BLUE), "Holding": (series["buy_and_hold"][-1], INK)})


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


def _positions(axes: Axes, backtest: Backtest) -> None:
    market, position = backtest.window.market, backtest.account.position
    floor = market.close[market.close > 0].min()  # a bankruptcy's zero has no place on a log scale
    canvas.line(axes, market.dates, np.maximum(market.close, floor), INK, linewidth=0.9)
    canvas.log_axis(axes, floor, market.close.max())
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
