"""Orders wait on the bars at which nobody could trade."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import FAULTS, cli, scripted, walk
from tests.market.quality.runs import PRICES, day, gain, run, scaled, warnings_of


@pytest.mark.parametrize(
    ("name", "strategy"),
    [
        ("bad_open", "always_down"),
        ("bad_open_no_range", "always_up"),
        ("halted", "always_up"),
        ("limit_up", "always_up"),
    ],
)
def test_no_money_comes_from_a_price_that_nobody_got(name, strategy):
    summary = run(FAULTS / f"{name}.csv", strategy, start="2023-03-17")
    assert summary["learner"]["total_return"] == pytest.approx(0, abs=1e-12)
    assert "2023-03-20" in summary["warnings"][0]
    assert "2023-03-20" in cli("inspect", FAULTS / f"{name}.csv").stdout


def test_a_waiting_order_is_booked_when_it_trades():
    trades = rb.backtest(FAULTS / "halted.csv", strategies="always_up", start="2023-03-17").trades
    assert trades.price.to_dict() == {pd.Timestamp("2023-03-24"): 25}


def test_a_lock_holds_only_the_side_that_finds_nobody_to_trade_with():
    up = rb.load_prices(FAULTS / "limit_up.csv")
    down = (400 / up[PRICES]).rename(columns={"high": "low", "low": "high"})
    assert gain(up, "always_down", start="2023-03-17") == pytest.approx(1 - 25 / 22)
    assert gain(down, "always_down", start="2023-03-17") == pytest.approx(0)
    assert gain(down, "always_up", start="2023-03-17") == pytest.approx(22 / 25 - 1)


def test_a_signal_on_a_locked_close_is_not_filled_there():
    assert gain(FAULTS / "limit_up.csv", start="2023-03-20", fill="close") == pytest.approx(25 / 25.2 - 1)


def test_a_holder_cannot_leave_during_a_halt():
    prices = rb.load_prices(FAULTS / "halted.csv")
    sells_before_the_halt = scripted(np.where(prices.index < "2023-03-17", 1, 0))
    assert gain(prices, sells_before_the_halt, start="2023-03-16") == pytest.approx(25 / 20.02 - 1)


def test_the_pnl_objective_pays_no_expert_for_a_trade_that_had_to_wait():
    prices = rb.load_prices(FAULTS / "halted.csv")
    pool = [scripted(np.where(prices.index < "2023-03-17", 0, 1), "buys"), scripted([0] * len(prices), "waits")]
    learner = run(prices, pool, start="2023-03-17", learner="adahedge", objective="pnl")["learner"]
    assert abs(learner["regret"]) < 0.02  # the gap of 25% across the halt is not in it


def test_funds_indices_and_thin_shares_are_neither_halted_nor_locked():
    prices = walk(volatility=0.03).round(0)
    fund = prices.assign(open=prices.close, high=prices.close, low=prices.close, volume=0.0)
    thin = prices.copy()
    thin.iloc[::7] = fund.iloc[::7].assign(volume=100.0)
    for each in (fund, thin, prices.assign(volume=0.0)):
        assert "wait" not in warnings_of(each)


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_a_halt_is_known_where_only_its_close_is_written(nothing):
    prices = scaled(walk(200), slice(103, None), 1.2)
    prices.iloc[100:103] = [nothing, nothing, nothing, prices.close.iloc[99], 0]
    assert gain(prices, start=day(prices, 99)) == pytest.approx(prices.close.iloc[-1] / prices.open.iloc[103] - 1)


def test_one_quiet_day_does_not_make_a_share_thin():
    prices = scaled(walk(200), slice(100, None), 1.1)
    prices.iloc[50, :4] = prices.close.iloc[49] * 1.001
    prices.iloc[100, :4] = prices.close.iloc[99] * 1.1
    assert gain(prices, start=day(prices, 99)) == pytest.approx(prices.close.iloc[-1] / prices.open.iloc[101] - 1)
