import empyrical
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import rwma_backtest as rb
from tests.helpers import FAULTS, bars, scripted, walk
from tests.results.longhand import FREE, assert_figures, assert_tables, closed_in, keep, ratios, sized, trade

TERMS = st.fixed_dictionaries(
    {
        "fill": st.sampled_from(["close", "open"]),
        "cost_bps": st.sampled_from([0, 30]),
        "fee": st.sampled_from([0, 2]),
        "short_bps": st.sampled_from([0, 300]),
        "interest_pct": st.sampled_from([0, 8, -1]),
    }
)
POOL = ["always_up", "momentum:days=2,5", "rsi_reversion:days=2"]


def runs(seed, choices, days=60):
    return np.repeat(np.random.default_rng(seed).choice(choices, days // 2), 2).tolist()


def assert_both(result, closed):
    """In a pool of one, the ledger's running sums and the learner's table must tell the same."""
    assert_figures(result, closed)
    assert_figures(result, closed, result.experts.index[0])


def test_a_win_a_reversal_and_an_open_trip_by_hand():
    result = trade([1, 1, -1, 0, 1, 1], bars([100, 105, 110, 121, 120, 126]))
    trips = result.round_trips
    assert trips.side.tolist() == ["long", "short", "long"]
    assert trips["return"].tolist() == approx([0.1, -0.1, 0.05])
    assert trips.profit.tolist() == approx([100, -110, 49.5])
    assert trips.exit.isna().tolist() == [False, False, True]
    assert_both(result, [("long", 100), ("short", -110)])


def test_each_side_of_a_reversal_pays_for_its_own_units():
    trips = trade([1, -1, 0, 0], bars([100, 110, 99, 99]), cost_bps=100).round_trips
    assert trips["return"].tolist() == approx([1.1 * 0.99 / 1.01 - 1, (2 - 0.9 * 1.01) / 1.01 - 1])


@given(st.integers(0, 999), st.sampled_from([(-1, 0, 1), (-1, -0.4, 0, 0.25, 0.7, 1)]), TERMS, st.booleans())
def test_every_experts_results_are_the_longhands(seed, choices, terms, long_only):
    prices, votes = walk(60, seed), {"a": runs(seed, choices), "b": runs(seed + 1, (-1, 0, 1))}
    first = scripted if len(choices) == 3 else sized
    pool = [first(votes["a"], "a"), scripted(votes["b"], "b")]
    result = rb.backtest(prices, strategies=pool, cash=1000, long_only=long_only, start=prices.index[0], **terms)
    moves = np.sign(np.diff(prices.close))
    for name, targets in votes.items():
        book = keep(np.maximum(targets, 0) if long_only else targets, prices, **terms)
        assert_tables(result.expert(name), book)
        assert_figures(result, closed_in(book), name)
        sides = np.sign(targets[:-1])
        expected = ratios(book.equity, book.rates, prices.index)
        expected |= {"exposure": np.mean(book.invested), "hit_rate_when_voting": (sides == moves)[sides != 0].mean()}
        assert result.experts.loc[name, list(expected)].to_dict() == approx(expected)


@given(st.integers(0, 999), st.sampled_from(["lazy", "independent", "fractional"]), st.sampled_from([0, 0.15]), TERMS)
def test_the_learners_results_are_the_longhands_of_its_positions(seed, draw, band, terms):
    prices = walk(80, seed)
    result = rb.backtest(prices, strategies=POOL, prior="equal", draw=draw, band=band, cash=1000, **terms)
    book = keep(result.daily.position.tolist(), prices.loc[result.daily.index], band=band, **terms)
    assert_tables(result, book)
    assert_figures(result, closed_in(book))
    assert result.summary()["learner"]["exposure"] == approx(np.mean(book.invested))


@pytest.mark.parametrize("options", [{}, {"fee": 1}, {"band": 0.1}, {"long_only": True}])
@pytest.mark.parametrize("seed", range(3))
def test_the_mixtures_round_trips_add_up_to_its_profit(seed, options):
    result = rb.backtest(walk(200, seed), strategies=POOL[1:], learner="wealth", **options)
    trips = result.round_trips
    assert len(trips) > 5
    assert trips.profit.sum() == approx(result.daily.equity.iloc[-1] - 10_000)
    assert (trips["return"] + 1).prod() == approx(result.daily.equity.iloc[-1] / 10_000)
    closed = trips.dropna()
    assert_figures(result, list(zip(closed.side, closed.profit, strict=True)))


@pytest.mark.parametrize("options", [{}, {"fee": 2}, {"interest_pct": 5, "short_bps": 100}])
def test_the_mixture_of_one_expert_makes_that_experts_round_trips(options):
    prices, targets = walk(60), runs(0, (-1, -0.5, 0, 0.3, 1))
    result = trade(targets, prices, learner="wealth", fill="open", **options)
    assert_tables(result, keep(targets, prices, fill="open", **options))


def test_a_band_changes_no_experts_tables():
    prices, targets = walk(60), runs(0, (0.5, 0.55, 0))
    result = trade(targets, prices, band=0.2)
    assert_tables(result.expert("sized"), keep(targets, prices))
    assert_tables(result, keep(targets, prices, band=0.2))


def test_an_exit_waits_for_the_end_of_a_halt():
    prices = pd.read_csv(FAULTS / "halted.csv", index_col=0, parse_dates=True).rename(columns=str.lower)
    halted = np.flatnonzero(prices.volume == 0)
    targets = np.arange(len(prices)) < halted[0]
    result = rb.backtest(FAULTS / "halted.csv", strategies=scripted(targets), cost_bps=0, cash=1000)
    gain = prices.open.iloc[halted[-1] + 1] / prices.open.iloc[1] - 1
    assert result.round_trips.exit.tolist() == [prices.index[halted[-1] + 1]]
    assert_both(result, [("long", 1000 * gain)])
    assert result.experts.exposure.iloc[0] == approx(halted[-1] / (len(prices) - 1))


@pytest.mark.parametrize("learner", ["rwma", "wealth"])
@pytest.mark.parametrize(
    ("targets", "opens", "closes", "closed"),
    [
        pytest.param([-1] * 4, [100, 100, 150, 260], [100, 140, 250, 240], [("short", -1000)], id="close"),
        pytest.param([-1, 0, 0, 0], [100, 100, 210, 200], [100, 140, 190, 195], [("short", -1000)], id="fill"),
        pytest.param([-1, 1, 1, 1], [100, 100, 210, 200], [100, 140, 190, 195], [("short", -1000)], id="reversal"),
        pytest.param([0, -1, -1, 0], [99, 101, 100, 225], [100, 102, 230, 220], [("short", -1000)], id="first day"),
        pytest.param(
            [1, -1, -1, 1],
            [99, 100, 110, 255],
            [100, 105, 250, 240],
            [("long", 100), ("short", -1100)],
            id="after a reversal",
        ),
        pytest.param([-1] * 3, [100, 100, 150], [100, 140, 250], [("short", -1000)], id="last day"),
        pytest.param([1] * 4, [99, 100, 60, 0], [100, 70, 40, 0], [("long", -1000)], id="bankruptcy"),
    ],
)
def test_ruin_ends_the_round_trip_with_all_lost(targets, opens, closes, closed, learner):
    result = trade(targets, bars(closes, open=opens), fill="open", splits="none", learner=learner)
    for trips in (result.round_trips, result.expert("sized").round_trips):
        assert trips.side.tolist() == [side for side, _ in closed]
        assert trips.profit.tolist() == approx([profit for _, profit in closed])
        assert trips.exit.iloc[-1] == result.daily.equity.idxmin()
    assert_both(result, closed)
    assert np.isnan(result.experts.sortino.iloc[0])
    assert np.isfinite(result.daily["return"]).all()


def test_a_short_that_is_held_into_a_bankruptcy_doubles():
    result = trade([-1] * 4, bars([100, 70, 40, 0]), splits="none")
    assert result.round_trips["return"].tolist() == approx([1])


def test_fees_that_eat_the_account_are_in_its_tables():
    result = trade([1, 0] * 4, bars([100, 101] * 4), fee=400)
    assert len(result.trades) == result.experts.trades.iloc[0]
    assert result.round_trips.profit.sum() == approx(result.daily.equity.iloc[-1] - 1000)


def test_a_trip_that_gains_exactly_nothing_is_no_win():
    closes = [10.0, 11.9, *np.repeat(np.round(11.9 + 0.07 * np.arange(1, 100), 2), 2)]
    result = trade([1, 0] * 100, bars(closes))
    assert_both(result, [("long", 190)] + [("long", 0)] * 98)


def test_a_strategy_that_never_trades_has_empty_tables():
    result = trade([0] * 5, walk(5))
    assert result.round_trips.empty and result.expert("sized").trades.empty
    assert_both(result, [])
    assert result.experts.exposure.tolist() == [0]


def test_each_parameter_has_a_column_and_hides_no_figure():
    @rb.strategy(grid={"weight": [2, 3]})
    def mine(bars, weight, label="x"):
        return bars.close.diff(weight)

    experts = rb.backtest(walk(60), strategies=[mine, "momentum:days=4"]).experts
    assert experts.strategy.tolist() == ["mine", "mine", "momentum"]
    assert experts.weight.sum() == approx(1)
    assert experts.weight_parameter.tolist()[:2] == [2, 3]
    assert experts.label.tolist()[:2] == ["x", "x"]
    assert experts.days.isna().tolist() == [True, True, False]


@pytest.mark.parametrize(("name", "message"), [("momentun", "momentum"), ("momentum", "several variants")])
def test_an_expert_must_be_named_without_doubt(name, message):
    with pytest.raises(rb.RwmaError, match=message):
        rb.backtest(walk(60), strategies=POOL).expert(name)


def test_daily_returns_go_straight_into_a_peer():
    result = rb.backtest(walk(400), strategies=POOL)
    summary = result.summary()
    for returns, figures in (
        (result.daily["return"], summary["learner"]),
        (result.daily.buy_and_hold_return, summary["buy_and_hold"]),
        (result.expert("rsi_reversion").daily["return"], result.experts.iloc[-1]),
    ):
        a_year = (len(returns) - 1) / ((returns.index[-1] - returns.index[0]).days / 365.25)
        assert empyrical.cum_returns_final(returns) == approx(figures["total_return"])
        assert empyrical.max_drawdown(returns) == approx(figures["max_drawdown"])
        assert empyrical.sharpe_ratio(returns[1:], annualization=a_year) == approx(figures["sharpe"])
        assert empyrical.sortino_ratio(returns[1:], annualization=a_year) == approx(figures["sortino"])


def test_the_report_has_the_round_trips_as_a_file(tmp_path):
    result = rb.backtest(walk(100), strategies=POOL[1], **FREE)
    result.report("out")
    (file,) = {path.read_text(): path for path in tmp_path.glob("out/*round*trips*.csv")}.values()
    assert pd.read_csv(file)["return"].tolist() == approx(result.round_trips["return"].tolist(), abs=1e-6)


def test_there_is_no_order_after_a_bankruptcy():
    assert trade([-1] * 4, bars([100, 70, 40, 0]), splits="none").summary()["next"]["order"] is None
