import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.helpers import follow, longhand_ledger, walk


def equity(*arguments, **options):
    return follow(*arguments, **options).daily.equity.tolist()


@pytest.mark.parametrize(("fill", "gain"), [("auto", 0.1), ("open", 0.1), ("close", 0.21)])
def test_fill_timing(fill, gain):
    learner = follow([1, 1], [100, 121], [99, 110], fill=fill).summary()["learner"]
    assert (learner["total_return"], learner["hit_rate"]) == (pytest.approx(gain), 1)


def test_an_entry_pays_one_leg_and_a_reversal_two():
    assert equity([1, -1, -1], [100] * 3, cost_bps=100, cash=1000) == pytest.approx([1000, 990.099, 970.493], abs=1e-3)


def test_a_short_is_held_in_units():
    assert equity([-1] * 3, [100, 80, 100]) == pytest.approx([1, 1.2, 1])


def test_ruin_is_final_and_flagged():
    result = follow([-1] * 3, [100, 210, 50])
    learner = result.summary()["learner"]
    assert result.daily.equity.tolist() == [1, 0, 0]
    assert (learner["ruined"], learner["total_return"], learner["max_drawdown"]) == (True, -1, -1)
    assert result.daily.action.iloc[-1] == "SELL"


def test_ruin_at_a_fill_is_not_undone_by_the_close():
    assert equity([-1, 1, 1], [100, 101, 90], [99, 100.5, 250], fill="open")[-1] == 0


def test_units_are_fractional():
    assert equity([1, 1], [50_000, 55_000], cash=1000)[-1] == pytest.approx(1100)


def test_long_only_sells_to_cash_and_the_call_is_still_scored():
    learner = follow([-1, -1], [100, 90], long_only=True).summary()["learner"]
    assert (learner["total_return"], learner["hit_rate"], learner["trades"]) == (0, 1, 0)


def test_the_fee_on_a_short_counts_calendar_days():
    assert equity([-1] * 6, [100] * 6, short_bps=3650)[-1] == pytest.approx(1 - 0.007)


@given(
    st.integers(0, 9999),
    st.sampled_from([0.01, 0.25]),
    st.sampled_from([0, 5, 300]),
    st.sampled_from(["lazy", "fractional"]),
    st.booleans(),
)
def test_agrees_with_a_longhand_ledger(seed, volatility, cost_bps, draw, long_only):
    prices = walk(120, seed, volatility)
    pool = ["momentum:days=1,3,9", "rsi_reversion", "always_down"]
    result = rb.backtest(
        prices, strategies=pool, cost_bps=cost_bps, short_bps=200, draw=draw, long_only=long_only, cash=1
    )
    window = prices.loc[result.daily.index]
    fees = 0.02 * window.index.to_series().diff().dt.days.to_numpy() / 365
    market = window.open.to_numpy(), window.close.to_numpy(), cost_bps / 1e4, fees
    curve, trades = longhand_ledger(result.daily.position.to_numpy(), *market)
    assert result.daily.equity.to_numpy() == pytest.approx(curve, rel=1e-9)
    assert result.summary()["learner"]["trades"] == trades
    for name, expert in result.experts.iterrows():
        curve, trades = longhand_ledger(result.votes[name].clip(lower=0 if long_only else -1).tolist(), *market)
        assert (1 + expert.total_return, expert.trades) == (pytest.approx(curve[-1], rel=1e-9, abs=1e-12), trades)
        assert expert.max_drawdown == pytest.approx((curve / np.maximum.accumulate(curve)).min() - 1)


def test_stale_opens_fill_at_the_next_close_and_say_so():
    prices = walk(100)
    prices["open"] = prices.close.shift()
    result = rb.backtest(prices, strategies="momentum:days=1")
    assert result.trades.price.tolist() == prices.close[result.trades.index].tolist()
    assert any("stale" in warning for warning in result.summary()["warnings"])
    assert "next close" in result.summary()["assumptions"][0]


def test_a_market_that_never_shuts_needs_no_delay():
    prices = walk(100)[["open", "close"]].set_axis(pd.date_range("2020-01-01", periods=100))
    prices["open"] = prices.close.shift()
    assert rb.backtest(prices, strategies="momentum:days=25").summary()["fills"] == {"next open": 74}


def test_a_market_never_shuts_from_its_twentieth_day_in_a_row():
    closes = walk(30).close.set_axis(pd.date_range("2024-01-01", periods=30))
    fills = rb.backtest(closes, strategies="always_up").summary()["fills"]
    assert sorted(fills.values()) == [11, 18] and fills["next close"] == 18
