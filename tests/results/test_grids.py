import numpy as np
import pytest
from pytest import approx

import rwma_backtest as rb
from tests.helpers import cli, walk

PRICES = walk(301)
FIGURES = ["sharpe", "sortino", "cagr", "total_return", "max_drawdown", "hit_rate", "win_rate", "profit_factor"]
TWO = "sma_cross:fast=2,3,10:slow=12,20"
TERMS = {"start": "2015-03-02", "fee": 1, "interest_pct": 3}


def grid(**values):
    def mine(bars, a=1, b=1, c=1):
        return bars.close.diff(1 + sum(map(ord, f"{a}{b}{b}{c}")) % 17)

    return rb.strategy(mine, grid=values)


def half(dates, strategies, **options):
    """The experts of a separate backtest over the dates in a panel's title or a line's label."""
    start, end = dates.split(" to ")
    return rb.backtest(PRICES, strategies=strategies, **options | {"start": start, "end": end}).experts


def panels(result):
    return [axes for axes in result.chart("grid").axes[0].child_axes if axes.images]


def ticks(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


@pytest.mark.parametrize("figure", FIGURES)
def test_each_map_is_a_backtest_of_its_half(figure):
    result = rb.backtest(PRICES, strategies=[TWO, "always_up"], grid_figure=figure, **TERMS)
    early, late = panels(result)
    (start, middle), (second_start, end) = (panel.get_title("left").split(" to ") for panel in (early, late))
    assert (start, middle, end) == ("2015-03-02", second_start, str(PRICES.index[-1].date()))
    assert (ticks(early.yaxis), ticks(early.xaxis)) == (["2", "3", "10"], ["12", "20"])
    for panel in (early, late):
        expected = half(panel.get_title("left"), TWO, **TERMS).pivot(index="fast", columns="slow", values=figure)
        assert panel.images[0].get_array().filled(np.nan) == approx(expected.to_numpy(), nan_ok=True)


def test_the_ring_marks_the_first_halfs_best_in_both():
    early, late = panels(rb.backtest(PRICES, strategies=TWO))
    values = early.images[0].get_array()
    for panel in (early, late):
        ((column, row),) = panel.lines[0].get_xydata().astype(int)
        assert values[row, column] == values.max()


def test_one_parameter_is_a_line_for_each_half():
    spec = "momentum:days=20,2,5"
    lines = rb.backtest(PRICES, strategies=spec, **TERMS).chart("grid").axes[0].lines
    assert len(lines) == 2
    for line in lines:
        expected = half(line.get_label(), spec, **TERMS).sort_values("days")
        assert line.get_xydata() == approx(expected[["days", "sharpe"]].to_numpy(float))


def test_a_third_parameter_is_taken_at_its_median():
    pool = grid(a=[1, 2, 3, 4], b=[5, 6, 7], c=[1, 2, 3, 4, 5])
    for panel in panels(rb.backtest(PRICES, strategies=pool)):
        expected = half(panel.get_title("left"), pool).groupby(["a", "c"]).sharpe.median().unstack()
        assert np.asarray(panel.images[0].get_array()) == approx(expected.to_numpy())


@pytest.mark.parametrize("values", [["wide", "narrow"], [True, False], [None, 3], [0.5, 2]], ids=str)
def test_parameters_of_any_kind(values):
    pool = grid(a=values, b=[1, 2])
    early, _ = panels(rb.backtest(PRICES, strategies=pool))
    experts = half(early.get_title("left"), pool)
    for label, row in zip(ticks(early.yaxis), early.images[0].get_array(), strict=True):
        assert row.tolist() == approx(experts.sharpe[experts.index.str.contains(f"a={label}:", regex=False)].tolist())
    assert len(rb.backtest(PRICES, strategies=grid(a=values)).chart("grid").axes[0].lines) == 2


def test_numbers_beside_none_stay_in_their_order():
    early, _ = panels(rb.backtest(PRICES, strategies=grid(a=[None, 5, 10, 20], b=[1, 2])))
    assert [label for label in ticks(early.yaxis) if label.isdigit()] == ["5", "10", "20"]


@pytest.mark.parametrize("more", [{}, {"b": [1, 2]}], ids=["line", "map"])
def test_values_stay_text(more):
    result = rb.backtest(PRICES, strategies=grid(a=["<script>", "$x^$"], **more))
    page = result.report().html.read_text()
    assert "&lt;script&gt;" in page and "a=<script>" not in page
    assert page.count("<script") == page.count("</script>")
    result.chart("grid").savefig("grid.png")


def test_the_figure_is_chosen_on_the_command_line(tmp_path):
    PRICES.to_csv("A.csv")
    cli("run", "A.csv", "-s", TWO, "--grid-figure", "profit_factor")
    assert "Profit factor of sma_cross" in next(tmp_path.glob("reports/*.html")).read_text()
    assert "sharpe" in cli("run", "A.csv", "--grid-figure", "sharp", status=1).output


def test_a_map_without_a_figure_has_no_best_cell():
    idle = rb.strategy(lambda bars, a, b: bars.close * 0, name="idle", grid={"a": [1, 2], "b": [1, 2]})
    assert [len(panel.lines) for panel in panels(rb.backtest(PRICES, strategies=idle))] == [0, 0]


def test_a_cell_whose_variants_are_mostly_ruined_does_not_look_good():
    @rb.strategy(grid={"a": [1, 2, 3, 4], "b": [1, 2, 3, 4], "side": [1, -1, -2]})
    def mine(bars, a, b, side):
        return bars.close * side

    early, _ = panels(rb.backtest(walk(301, drift=0.01), strategies=mine))
    assert not (early.images[0].get_array().filled(np.nan) > 0).any()
