import empyrical
import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import follow, walk


def holding(close, dates):
    prices = pd.Series(close, pd.DatetimeIndex(dates), dtype=float)
    return rb.backtest(prices, strategies="always_up", cost_bps=0, fill="close").summary()["buy_and_hold"]


@pytest.mark.parametrize(("close", "drawdown"), [([100, 80, 90], -0.2), ([100, 110, 275, 302.5], 0)])
def test_drawdown_counts_from_the_starting_cash(close, drawdown):
    assert follow([1] * 4, close).summary()["learner"]["max_drawdown"] == pytest.approx(drawdown)


@pytest.mark.parametrize("frequency", ["D", "B", "MS"])
def test_cagr_uses_calendar_time(frequency):
    dates = pd.date_range("2018-01-01", "2020-01-01", freq=frequency)
    assert holding(np.geomspace(100, 121, len(dates)), dates)["cagr"] == pytest.approx(0.1, abs=1e-4)


@pytest.mark.parametrize(("frequency", "sharpe"), [("B", 1.6), ("D", 1.91)])
def test_sharpe_uses_the_windows_own_bars_a_year(frequency, sharpe):
    close = np.cumprod([1, *[1.011, 0.991] * 500])
    assert holding(close, pd.date_range("2018-01-01", periods=1001, freq=frequency))["sharpe"] == pytest.approx(
        sharpe, abs=0.02
    )


def test_agrees_with_empyrical():
    result = rb.backtest("sample:nasdaq")
    learner, equity = result.summary()["learner"], result.daily.equity
    returns = equity.pct_change().dropna()
    a_year = len(returns) / ((equity.index[-1] - equity.index[0]).days / 365.25)
    assert learner["sharpe"] == pytest.approx(empyrical.sharpe_ratio(returns, annualization=a_year))
    assert learner["volatility"] == pytest.approx(empyrical.annual_volatility(returns, annualization=a_year))
    assert learner["cagr"] == pytest.approx(empyrical.annual_return(returns, annualization=a_year))
    assert learner["max_drawdown"] == pytest.approx(empyrical.max_drawdown(returns))
    assert learner["total_return"] == pytest.approx(empyrical.cum_returns_final(returns))


def test_the_band_is_that_of_real_runs():
    prices, pool = walk(150), "momentum:days=1,5,20"
    returns = [rb.backtest(prices, strategies=pool, seed=seed, cash=1).daily.equity.iloc[-1] - 1 for seed in range(300)]
    band = rb.backtest(prices, strategies=pool).summary()["learner"]["band"]
    assert [band["p5"], band["median"], band["p95"]] == pytest.approx(np.quantile(returns, [0.05, 0.5, 0.95]))


def test_the_gap_adds_up_and_costs_break_even():
    prices, pool = walk(lag=-0.3), ["reversal", "always_up"]
    result = rb.backtest(prices, strategies=pool)
    summary, analysis = result.summary(), result.analysis()
    parts = [analysis["gap_to_best"][part] for part in ("learning", "draw", "costs")]
    assert sum(parts) == pytest.approx(summary["best_by_return"]["cagr"] - summary["learner"]["cagr"])
    even = rb.backtest(prices, strategies=pool, cost_bps=analysis["costs"]["break_even_bps"]).summary()["learner"]
    assert even["total_return"] == pytest.approx(0, abs=1e-3)


def test_a_day_late():
    assert follow([1, 1, 1], [100, 200, 220]).analysis()["costs"]["return_a_day_late"] == pytest.approx(0.1)


def test_the_verdict_is_frank_either_way():
    assert "lost to buy-and-hold" in follow([-1] * 3, [100, 110, 120]).summary()["verdict"]
    assert "luck alone could explain" in follow([-1] * 3, [100, 90, 80]).summary()["verdict"]
    assert "was ruined" in follow([-1] * 3, [100, 300, 80]).summary()["verdict"]
