"""The chart of `rwma compare`."""

from functools import partial

from matplotlib import ticker
from matplotlib.axes import Axes

from rwma_backtest.report.canvas import BLUE, INK, VERMILION, Chart
from rwma_backtest.report.choices import HINDSIGHT_REMINDER, label
from rwma_backtest.results.comparison import AFTER, BEFORE, WHOLE, Comparison


def comparison_chart(comparison: Comparison) -> Chart:
    """Each choice's CAGR, with the band of its seeds."""
    title = "CAGR after costs: the median and the 5-95% band over seeds"
    return Chart(title, partial(_draw, comparison=comparison), below=0.65)


def _draw(axes: Axes, comparison: Comparison) -> None:
    box = axes.get_position()
    axes.set_position((0.3, box.y0, 0.66, box.height - 0.03))  # room for the labels
    if comparison.test_from:
        _draw_period(axes, comparison, BEFORE, VERMILION, offset=-0.2)
        _draw_period(axes, comparison, AFTER, BLUE, offset=0.2)
    else:
        _draw_period(axes, comparison, WHOLE, BLUE, offset=0.0)
    names = [*map(label, comparison.choices), "buy-and-hold", "best expert"]
    axes.set_yticks(range(len(names)), names, size=8.5, color=INK)
    axes.set_ylim(len(names), -1)
    axes.margins(x=0.05)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(6))
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.set_xlabel(HINDSIGHT_REMINDER)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, handlelength=2)


def _draw_period(axes: Axes, comparison: Comparison, period: str, colour: str, offset: float) -> None:
    rows = [*comparison.choices.values(), comparison.holding, comparison.best_expert]
    low, median, high = zip(*(scores[period].cagr_band for scores in rows), strict=True)
    places = [row + offset for row in range(len(rows))]
    axes.hlines(places, low, high, color=colour, alpha=0.35, linewidth=4)
    axes.plot(median, places, "o", color=colour, markersize=3.5)
    when = "" if period == WHOLE else f", {period} {comparison.test_from}"
    axes.axvline(comparison.holding[period].median_cagr, color=colour, linewidth=1, label=f"Holding{when}")
