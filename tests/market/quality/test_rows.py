"""Which rows are trading days, and what is said of their spacing."""

import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import FAULTS, bars, follow, walk
from tests.market.quality.runs import day, run, warnings_of


def test_a_bankruptcy_is_a_total_loss():
    summary = run(FAULTS / "bankrupt.csv", fill="close")
    assert summary["portfolio"]["learner"]["total_return"] == pytest.approx(-0.4)
    assert summary["symbols"]["BBB"]["learner"]["ruined"]
    assert summary["symbols"]["BBB"]["next"]["action"] == "CASH"
    assert "falls to zero on 2023-02-09" in " ".join(summary["portfolio"]["alarms"])
    assert rb.backtest(FAULTS / "bankrupt.csv", strategies="momentum:days=1").report().html.exists()


def test_nothing_is_bought_at_a_price_of_zero():
    assert follow([0, 1, 1], [10, 10, 0], fill="auto").daily.equity.tolist() == [1, 1, 1]


def test_rows_of_zeros_are_days_without_trading():
    prices = walk(100)
    suspended = prices.copy()
    suspended.iloc[40:45] = 0
    assert run(suspended)["learner"] == run(prices.drop(prices.index[40:45]))["learner"]
    assert "gone bankrupt since" in run(suspended[:45])["alarms"][0]


@pytest.mark.parametrize("price", [-36.98, 0])
def test_a_price_of_zero_or_less_is_refused_only_inside_the_window(price):
    prices = bars([20, 21, price, 10, 11])
    with pytest.raises(rb.DataError, match="2024-03-06"):
        run(prices)
    for window in ({"end": "2024-03-05"}, {"start": "2024-03-07"}):
        assert run(prices, **window)["bars"] == 2


def test_the_window_begins_with_the_daily_bars():
    daily = walk(600)
    weekly = walk(100, 1).set_axis(pd.date_range(end="2014-12-26", periods=100, freq="W-FRI"))
    summary = run(pd.concat([weekly * (100 / weekly.close.iloc[-1]), daily]), "momentum")
    assert summary["learner"] == run(daily, "momentum")["learner"]
    assert "daily bars begin on 2015-01-01" in summary["warnings"][0]


def test_gaps_and_weekly_bars_draw_warnings():
    prices = walk(200)
    assert warnings_of(prices) == ""
    assert "long gap" in warnings_of(prices.drop(prices.index[50:90]))
    assert "weekly" in warnings_of(prices[::5])


def test_weekly_bars_after_daily_ones_are_named():
    prices = walk(400)
    mixed = pd.concat([prices[:300], prices[304::5]])
    assert f"Between {day(prices, 299)} and {day(prices, 399)} there are weekly" in warnings_of(mixed)
