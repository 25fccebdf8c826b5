"""The data that each chart draws. A line is known by the label at its end, which has its colour."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num

from tests.figures import longhand
from tests.figures.cases import case


@pytest.fixture(params=["lazy", "wealth"])
def run(request):
    return case(request.param)


def axes_of(run, name):
    return run.result.chart(name).axes[0]


def assert_line(axes, label, dates, values):
    (colour,) = [text.get_color() for text in axes.texts if text.get_text() == label]
    (line,) = [line for line in axes.lines if line.get_color() == colour]
    drawn = pd.DatetimeIndex(line.get_xdata())
    assert (drawn[0], drawn[-1]) == (dates[0], dates[-1])
    np.testing.assert_allclose(line.get_ydata(), pd.Series(values, dates)[drawn], atol=1e-9, err_msg=label)


def edges(area, dates):
    """The rows of `dates` at which a shaded area has corners, and its lower and upper edge there."""
    corners = pd.DataFrame(area.get_paths()[0].vertices, columns=["x", "y"]).groupby("x").y
    return np.searchsorted(date2num(dates), corners.min().index), corners.min().to_numpy(), corners.max().to_numpy()


def test_equity(run):
    labels = {
        "learner": "Learner",
        "buy_and_hold": "Holding",
        "best_by_return": "Best return",
        "best_by_hit_rate": "Best hit rate",
        "wealth_mixture": "Wealth mix",
    }
    if run.is_mixture:  # the learner is that very one, and is drawn once
        del labels["wealth_mixture"]
    axes = axes_of(run, "equity")
    assert len(axes.lines) == len(labels)
    for key, label in labels.items():
        assert_line(axes, label, run.dates, run.curves[key] * run.cash)


def test_the_band_of_seeds():
    run = case("lazy")
    rows, low, high = edges(axes_of(run, "equity").collections[0], run.dates)
    np.testing.assert_allclose([low, high], np.percentile(run.seeds[rows] * run.cash, [5, 95], axis=1))


def test_drawdowns(run):
    axes = axes_of(run, "drawdowns")
    for key, label in (("learner", "Learner"), ("buy_and_hold", "Holding")):
        assert_line(axes, label, run.dates, run.curves[key] / run.curves[key].cummax() - 1)


def test_regret(run):
    axes, (regret, bound) = axes_of(run, "regret"), run.regret
    assert_line(axes, "Regret", run.dates, regret)
    assert_line(axes, "Bound", run.dates, bound)


def test_weights(run):
    axes, weights = axes_of(run, "weights"), pd.DataFrame(run.weights, columns=run.names)
    ranked = weights.mean().sort_values(ascending=False).index
    expected = {name: weights[name] for name in ranked[:5]} | {"ranks 6 to 7": weights[ranked[5:]].sum(axis=1)}
    assert [text.get_text() for text in axes.get_legend().get_texts()] == list(expected)
    for layer, values in zip(axes.collections, expected.values(), strict=True):
        rows, low, high = edges(layer, run.dates)
        np.testing.assert_allclose(high - low, values[rows], atol=1e-6)


def test_the_rolling_hit_rate(run):
    figure, span = run.result.chart("hit_rate"), len(run.dates) // 4
    assert f"last {span} bars" in figure.texts[0].get_text()
    for label, calls in (("Learner", run.calls), ("Holding", np.ones(len(run.calls)))):
        rates = [np.nan] * (span - 1)
        for day in range(span, len(calls)):
            rates.append(longhand.hit_rate(calls[day - span : day], run.moves[day - span : day]))
        assert_line(figure.axes[0], label, run.dates[1:], rates)


def test_months(run):
    expected = np.full((2, 12), np.nan)
    for month, value in longhand.period_returns(run.curves["learner"], "M").items():
        expected[month.year - 2015, month.month - 1] = value
    (image,) = axes_of(run, "months").images
    np.testing.assert_allclose(image.get_array().filled(np.nan), expected)
    assert list(image.get_extent()[2:]) == [2016.5, 2014.5]  # the first row is at the top
    red, _, blue, _ = image.to_rgba(1.0)
    assert blue > red  # a gain


def test_costs():
    run = case("fractional")  # it gains before costs, so it breaks even somewhere
    axes, costs = axes_of(run, "costs"), run.analysis["costs"]
    curve = max(axes.lines, key=lambda line: len(line.get_xdata()))
    np.testing.assert_allclose(curve.get_data(), [costs["cost_bps"], costs["net_return"]])
    marks = {text.get_text(): text.xy for text in axes.texts}
    assert marks["this run"] == pytest.approx((10, run.rows["learner"]["total_return"]))
    assert marks["break-even"] == pytest.approx((costs["break_even_bps"], 0))


def test_positions(run):
    axes = axes_of(run, "positions")
    np.testing.assert_allclose(axes.lines[0].get_ydata(), run.window.close)
    by_calendar_day = run.result.daily.position.resample("D").ffill()[:-1]
    np.testing.assert_allclose(axes.child_axes[0].images[0].get_array()[0], by_calendar_day)
