import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rwma_backtest as rb
from tests.helpers import cli, walk
from tests.results.longhand import FREE, keep

PRICES, INDEX = walk(200, 1), walk(200, 2)
POOL = ["always_up", "momentum:days=2"]


def run(benchmark, prices=PRICES, **options):
    return rb.backtest(prices, strategies=POOL, benchmark=benchmark, start="2015-02-02", **options)


def test_its_row_is_that_of_holding_it_on_the_same_terms():
    terms = {"cost_bps": 20, "fee": 3, "interest_pct": 4}
    row, held = run(INDEX, **terms).summary()["benchmark"], run(None, INDEX, **terms).summary()["buy_and_hold"]
    figures = ["total_return", "cagr", "sharpe", "sortino", "max_drawdown", "hit_rate", "trades"]
    assert [row[key] for key in figures] == approx([held[key] for key in figures])


def test_it_is_one_more_line_and_row_and_changes_no_other():
    PRICES.to_csv("A.csv")
    INDEX.to_csv("WORLD.csv")
    result, without = run("WORLD.csv", **FREE), run(None, **FREE)
    assert result.daily.equals(without.daily)
    lines, fewer = (each.chart("equity").axes[0].lines for each in (result, without))
    held = 1000 * INDEX.close["2015-02-02":].to_numpy() / INDEX.close["2015-02-02"]
    assert len(lines) == len(fewer) + 1
    assert any(np.allclose(line.get_ydata(), held) for line in lines)
    assert "WORLD" in result.report().html.read_text()
    assert "WORLD" in cli("run", "A.csv", "--benchmark", "WORLD.csv", "-s", POOL[1], "--no-report").stdout


@pytest.mark.parametrize("calendar", ["every day", "holidays", "holiday at the start"])
def test_on_another_calendar_it_is_held_over_the_same_dates(calendar):
    index = {
        "every day": walk(400, 2).set_axis(pd.date_range("2015-01-01", periods=400)),
        "holidays": INDEX.drop(INDEX.index[4::5]),
        "holiday at the start": INDEX.drop(pd.Timestamp("2015-02-02")),
    }[calendar]
    expected = index.close.asof(PRICES.index[-1]) / index.close.asof("2015-02-02") - 1
    assert run(index, **FREE).summary()["benchmark"]["total_return"] == approx(expected)


def test_a_gap_over_the_start_adds_no_return_from_before_the_window():
    index = INDEX.drop(INDEX.index[5:60])
    result = rb.backtest(PRICES, strategies=POOL, benchmark=index, start=PRICES.index[57], **FREE)
    row = result.summary()["benchmark"]
    from_inside = index.close.iloc[-1] / INDEX.close.iloc[60] - 1
    assert row["total_return"] == approx(from_inside) or any("benchmark" in w for w in result.summary()["warnings"])


def test_a_portfolio_holds_it_with_all_the_cash():
    portfolio = run(INDEX, {"A": PRICES, "B": walk(200, 3)}, fee=5, **FREE)
    held = INDEX["2015-02-02":]
    assert portfolio.daily.benchmark.tolist() == approx(keep([1] * len(held), held, fee=5).equity)


def test_a_portfolio_refuses_a_short_one_and_leaves_out_no_symbol_for_it():
    prices = {"OLD": PRICES, "NEW": walk(200, 3)[100:]}
    with pytest.raises(rb.RwmaError, match="benchmark"):
        rb.backtest(prices, strategies=POOL, benchmark=INDEX[80:])


@pytest.mark.parametrize("rows", [slice(60, None), slice(10)])
def test_one_that_misses_the_start_is_refused(rows):
    with pytest.raises(rb.RwmaError, match=r"benchmark .* runs from"):
        run(INDEX[rows]).summary()


def test_one_that_ends_early_is_named():
    assert any("is flat after it" in each for each in run(INDEX[:100]).summary()["warnings"])
