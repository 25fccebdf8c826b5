"""The ledger with shared cash, against a longhand one and by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.helpers import bars, walk
from tests.joint.ragged import Longhand, ragged, random_rows, told

terms = st.fixed_dictionaries(
    {
        "cost": st.sampled_from([0, 0.0005, 0.02]),
        "fee": st.sampled_from([0, 0.0001]),
        "short_fee": st.sampled_from([0, 0.05]),
        "interest": st.sampled_from([0, 0.04]),
        "band": st.sampled_from([0, 0, 0.05]),
        "fill": st.sampled_from(["auto", "close"]),
    }
)


def run(universe, rows, cost=0.0, fee=0.0, short_fee=0.0, interest=0.0, **options):
    costs = {"cost_bps": cost * 1e4, "fee": fee, "short_bps": short_fee * 1e4, "interest_pct": interest * 100}
    return rb.backtest(universe, strategies=told(rows), cash=1, **costs, **options)


def rows_of(*rows, names="AB"):
    return pd.DataFrame(list(rows), pd.bdate_range("2024-03-04", periods=len(rows)), list(names), dtype=float)


@settings(max_examples=50)
@given(st.integers(0, 999), terms, st.sampled_from([0.05, 0.3, 1]), st.booleans(), st.booleans())
def test_a_ragged_universe_agrees_with_the_longhand_ledger(seed, terms, chance, shorts, comes_back):
    universe = ragged(seed, days=120, comes_back=comes_back)
    rows = random_rows(universe, seed, chance, shorts)
    result, expected = run(universe, rows, **terms), Longhand(universe, rows, **terms)
    np.testing.assert_allclose(result.daily.equity, expected.curve, rtol=1e-9)
    np.testing.assert_allclose(result.positions, expected.positions, atol=1e-9)
    assert sorted(zip(result.trades.index, result.trades.symbol, strict=True)) == sorted(
        (day, name) for day, name, _ in expected.trades
    )
    assert result.summary()["learner"]["trades"] == len(expected.trades)
    if not shorts and not comes_back:  # a loss in a halt is paid before the cash is raised
        assert result.positions.sum(axis=1).max() <= 1 + 20 * terms["fee"] + 1e-7  # it never borrows


@settings(max_examples=15)
@given(st.integers(0, 999), terms, st.booleans())
def test_round_trips_and_parts_add_up(seed, terms, comes_back):
    universe, terms = ragged(seed, days=120, comes_back=comes_back), terms | {"band": 0, "interest": 0}
    result = run(universe, random_rows(universe, seed), **terms)
    trips, (expert,), learner = result.round_trips, result.experts.itertuples(), result.summary()["learner"]
    closed = trips.dropna().profit
    assert result.symbols.part.sum() == pytest.approx(learner["total_return"])
    assert result.summary()["parts"] == pytest.approx(result.symbols.part.to_dict())
    assert expert.round_trips == learner["round_trips"] == len(closed)
    assert expert.win_rate == learner["win_rate"] == (closed > 0).mean()
    assert expert.profit_factor == pytest.approx(closed[closed > 0].sum() / -closed[closed < 0].sum())
    assert expert.exposure == result.positions[1:].any(axis=1).mean()
    if not terms["short_fee"] and not comes_back:
        trades = result.trades
        paid = (trades.units * trades.price + trades.cost).groupby(trades.symbol).sum()
        worth = result.positions.iloc[-1] * result.daily.equity.iloc[-1]
        assert result.symbols.profit.to_dict() == pytest.approx(worth.sub(paid, fill_value=0).to_dict())


@settings(max_examples=15)
@given(st.integers(0, 999), terms, st.sampled_from([0.02, 0.25]))
def test_one_column_is_kept_alike_by_both_loops(seed, terms, volatility):
    prices = walk(200, seed, volatility)
    targets = pd.Series(np.random.default_rng(seed).choice([1, 0, -1, 0.5, -0.3], 40).repeat(5), prices.index)
    sized = rb.strategy(lambda bars: targets[: len(bars)], name="told", sized=True)
    costs = {"cost_bps": terms["cost"] * 1e4, "fee": terms["fee"], "short_bps": terms["short_fee"] * 1e4}
    rest = {"band": terms["band"], "fill": terms["fill"], "interest_pct": 100 * terms["interest"], "splits": "none"}
    single = rb.backtest(prices, strategies=sized, cash=1, **costs, **rest)
    changes = targets[targets.diff() != 0].to_frame("prices")
    joint = rb.backtest(prices, strategies=told(changes), cash=1, **costs, **rest)
    np.testing.assert_allclose(joint.daily.equity, single.daily.equity, rtol=1e-9)
    np.testing.assert_allclose(joint.positions, single.positions, atol=1e-9)
    figures = ["total_return", "sharpe", "sortino", "max_drawdown", "hit_rate", "trades", "round_trips", "exposure"]
    np.testing.assert_allclose(joint.experts[figures], single.experts[figures], rtol=1e-8)


def test_cash_moves_between_symbols():
    universe = {"A": bars([100, 110, 110]), "B": bars([50, 50, 60])}
    result = run(universe, rows_of([1, 0], [0, 1]), fill="close")
    assert result.daily.equity.tolist() == pytest.approx([1, 1.1, 1.32])
    assert result.symbols.part.tolist() == pytest.approx([0.1, 0.22])
    assert result.round_trips["return"].tolist() == pytest.approx([0.1, 0.2])


def test_a_row_restores_the_targets_and_no_row_lets_them_drift():
    universe = {"A": bars([100, 120, 100]), "B": bars([100, 100, 100])}
    drifting = run(universe, rows_of([0.5, 0.5], [None, None]), fill="close")
    restored = run(universe, rows_of([0.5, 0.5], [0.5, 0.5]), fill="close")
    assert drifting.daily.equity.iloc[-1] == pytest.approx(1)
    assert drifting.positions.iloc[1].tolist() == pytest.approx([6 / 11, 5 / 11])
    assert restored.daily.equity.iloc[-1] == pytest.approx(0.55 / 1.2 + 0.55)


def test_targets_hold_after_their_costs():
    result = run({"A": bars([100, 100]), "B": bars([10, 10])}, rows_of([0.6, -0.4]), cost=0.01, fill="close")
    assert result.daily.equity.iloc[-1] == pytest.approx(1 / 1.01)
    assert result.positions.iloc[-1].tolist() == pytest.approx([0.6, -0.4])


def test_a_purchase_waits_for_the_sale_that_pays_for_it():
    shut_on_the_third_day = bars([100, 100, 100, 100], open=[100, 100, 100, 100]).drop("2024-03-06")
    universe = {"A": shut_on_the_third_day, "B": bars([10, 10, 12, 13], open=[10, 10, 10, 12])}
    result = run(universe, rows_of([1, 0], [0, 1]), fill="open")
    assert result.positions.to_numpy().tolist() == [[0, 0], [1, 0], [1, 0], [0, 1]]
    assert result.daily.equity.iloc[-1] == pytest.approx(13 / 12)


def test_a_symbol_is_sold_at_its_last_close_after_ten_days_without_a_bar():
    universe = {"A": bars([100] * 16), "B": bars([10, 10, 12])}
    result = rb.backtest(universe, strategies="always_up", joint=True, fill="close", cost_bps=0)
    sale = result.trades.query("symbol == 'B'").iloc[-1]
    assert (sale.name, sale.price, sale.filled_at, sale.position) == (universe["A"].index[12], 12, "last close", 0)
    assert result.positions.iloc[11].tolist() == pytest.approx([5 / 11, 6 / 11])
    assert result.positions.iloc[13].tolist() == pytest.approx([1, 0])
    assert "Left the universe after 10 days without a bar: B (2024-03-20)" in " ".join(result.summary()["warnings"])


def test_a_bankruptcy_loses_its_share():
    universe = {"A": bars([100] * 20), "B": bars([10, 9, 8, 0, 0, 0])}
    result = rb.backtest(universe, strategies="always_up", joint=True, fill="close", cost_bps=0)
    assert result.daily.equity.iloc[-1] == pytest.approx(5_000)
    assert result.symbols.part.tolist() == pytest.approx([0, -0.5])


def test_a_short_can_ruin_the_whole_account():
    universe = {"A": bars([100, 100, 100, 100]), "B": bars([10, 20, 32, 10])}
    result = run(universe, rows_of([0.5, -0.5]), fill="close", splits="none")
    assert result.daily.equity.tolist() == pytest.approx([1, 0.5, 0, 0])
    assert result.summary()["learner"]["ruined"]
    assert not result.positions[2:].any(axis=None)
    assert result.round_trips.profit.tolist() == pytest.approx([0, -1.1])


def test_a_long_holiday_beside_a_market_that_never_shuts_is_no_delisting():
    always = bars([100] * 30).set_axis(pd.date_range("2024-03-04", periods=30))
    shut_for_seven_weekdays = bars([10] * 20).drop(pd.bdate_range("2024-03-11", periods=7))
    result = rb.backtest({"A": always, "B": shut_for_seven_weekdays}, strategies="always_up", joint=True)
    assert result.trades.symbol.tolist() == ["A", "B"]
    assert "valued at an earlier close: B (2024-03-29)" in " ".join(result.summary()["warnings"])


def halted(back_at):
    """B is sold at 10 on the fifteenth day, and is back on the eighteenth."""
    return {"A": bars([100] * 25), "B": bars([10] * 5 + [back_at] * 20).drop(pd.bdate_range("2024-03-11", periods=12))}


@pytest.mark.parametrize(("share", "back_at", "loss"), [(0.5, 8, 0.1), (0.5, 12, 0), (-0.5, 12, 0.1), (-0.5, 8, 0)])
@pytest.mark.parametrize("learner", ["rwma", "wealth"])
def test_a_sale_in_a_halt_escapes_no_loss_and_earns_no_gain(share, back_at, loss, learner):
    result = run(halted(back_at), rows_of([0.5, share]), fill="close", learner=learner)
    assert result.daily.equity.tolist() == pytest.approx([1] * 17 + [1 - loss] * 8)
    assert result.symbols.part.tolist() == pytest.approx([0, -loss])
    assert result.round_trips.dropna().profit.tolist() == pytest.approx([-loss])


def test_a_sale_in_a_halt_raises_an_alarm_and_its_loss_is_not_left_on_credit():
    result = rb.backtest(halted(8), strategies="always_up", joint=True, fill="close", cost_bps=0)
    (alarm,) = result.summary()["alarms"]
    assert "B (2024-03-22, back at -20.0%)" in alarm
    assert result.summary()["buy_and_hold"]["total_return"] == pytest.approx(-0.1)
    assert result.positions.iloc[-1].tolist() == pytest.approx([0.5, 0.5])


def test_the_next_call_has_no_target_in_a_symbol_that_has_left():
    result = run({"A": bars([100] * 16), "B": bars([10, 10, 12])}, rows_of([0.5, 0.5]))
    assert result.summary()["next"]["targets"] == {"A": 0.5, "B": 0}


def test_an_order_that_the_other_positions_leave_no_money_for_is_none():
    universe = {"A": bars([100, 100, 60, 60]), "B": bars([100] * 4), "C": bars([100] * 4)}
    result = run(universe, rows_of([0.5, 0.25, 0.25], names="ABC"), fill="close", band=0.1)
    assert result.positions.iloc[-1].tolist() == pytest.approx([0.375, 0.3125, 0.3125])
    assert (len(result.trades), result.summary()["next"]["order"]) == (3, None)


@pytest.mark.parametrize(("band", "trades"), [(0.1, 4), (0.3, 0)])
def test_a_band_wider_than_every_share_draws_a_warning(band, trades):
    result = rb.backtest(dict.fromkeys("ABCD", bars([100] * 3)), strategies="always_up", joint=True, band=band)
    assert len(result.trades) == trades
    assert ("Try --band 0.07" in " ".join(result.summary()["warnings"])) == (not trades)
