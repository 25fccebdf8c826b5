"""The terminal shows the right figure in the right place."""

import pytest

from tests.figures import longhand
from tests.figures.cases import OPTIONS, case
from tests.figures.reading import (
    LABELS,
    VOTES,
    assert_holds,
    assert_in_order,
    cells,
    percent,
    printed_row,
    signed,
    weight,
)
from tests.helpers import cli, cli_json


@pytest.mark.parametrize("name", OPTIONS)
def test_run(name):
    run = case(name)
    printed, learner = cli("run", *run.flags(), "--no-report").stdout, run.rows["learner"]
    assert_in_order(printed, run.days[0], run.days[-1], "298 bars", "7 experts")
    assert_in_order(printed, *cells(learner))
    for key, label in LABELS.items():
        assert printed_row(printed, label) == list(cells(run.rows[key]).values())
    for key in ("best_by_hit_rate", "best_by_return"):
        assert f"{LABELS[key]}: {run.rows[key]['name']}\n" in printed

    digits = 3 if run.is_mixture else 1
    assert_in_order(printed, f"{learner['regret']:.{digits}f}", "bound", f"{learner['regret_bound']:.{digits}f}")
    if run.draw != "fractional":
        median, low, high = (signed(learner["band"][key]) for key in ("median", "p5", "p95"))
        assert_in_order(printed, "300 seeds", "median", median, low, high, percent(learner["expected_hit_rate"]))

    order = run.call(-1)["order"] or "stay"
    assert_in_order(printed, f"Next: {order}", run.days[-1], percent(run.p_up[-1]), "up", percent(run.p_down[-1]))
    leaders = [
        (each["name"], weight(each["weight"]), VOTES[each["vote"]], signed(each["total_return"]))
        for each in run.leaders(-1)[:2]
    ]
    assert_in_order(printed, "Leading", *leaders[0], *leaders[1])


def test_run_as_json():
    run = case("lazy")
    summary = cli_json("run", *run.flags(), "--no-report")
    for key, row in run.rows.items():
        assert_holds(summary[key], row)


def test_explain():
    run = case("lazy")
    trade = run.trades.iloc[3]
    day = run.days.index(trade.signal_date)
    printed = cli("explain", *run.flags(), "--date", trade.signal_date).stdout
    close, next_close = run.window.close.iloc[day : day + 2]
    equity = run.curves["learner"].iloc[day] * run.cash

    assert_in_order(printed, trade.signal_date, f"{close:.6g}")
    for each in run.leaders(day):
        expected = [VOTES[each["vote"]], weight(each["weight"]), signed(each["total_return"])]
        assert printed_row(printed, each["name"]) == expected
    assert_in_order(printed, "Vote:", percent(run.p_up[day]), "up", percent(run.p_down[day]), "down")
    assert_in_order(printed, "random number", f"{longhand.random_number(run.seed, run.dates[day]):.4f}")
    assert_in_order(
        printed, f"{trade.action} {abs(trade.units):.4f} units", f"{trade.price:.6g}", "cost", f"{trade.cost:.2f}"
    )
    moved = [run.days[day + 1], f"{next_close:.6g}", f"{next_close / close - 1:+.2%}"]
    assert_in_order(printed, *moved, f"{equity:,.2f}", f"{trade.equity:,.2f}")
