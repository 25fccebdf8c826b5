"""What the learner makes of whole portfolios."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.analysis.timeline import make_timeline
from rwma_backtest.trading.draws import draw_experts
from tests.helpers import bars, cli, cli_json, walk, write
from tests.joint.ragged import Longhand, calendar_of, ragged, random_rows, told

UNIVERSE = ragged(3, days=160)
DATES = calendar_of(UNIVERSE)
ROWS = {f"rows{seed}": random_rows(UNIVERSE, seed) for seed in range(4)}
POOL = [told(rows, name) for name, rows in ROWS.items()]
STANDING = {name: rows.reindex(DATES).ffill() for name, rows in ROWS.items()}


def closes():
    """Each symbol's last close, for as long as it is in the universe."""
    table = pd.DataFrame({name: prices.close.reindex(DATES).ffill() for name, prices in UNIVERSE.items()})
    table.loc[UNIVERSE["gone"].index[-1] + pd.offsets.BDay(10) :, "gone"] = np.nan
    return table


MOVES = np.sign(closes().diff().shift(-1)).fillna(0)
SCORED = MOVES.any(axis=1)
LOSSES = pd.DataFrame({name: (SCORED - (rows * MOVES).sum(axis=1)) / 2 for name, rows in STANDING.items()})


def weights(beta):
    powers = beta ** LOSSES.cumsum().shift(fill_value=0)
    return powers.div(powers.sum(axis=1), axis=0)


def mean_of(tables, beta):
    return sum(table.mul(weights(beta)[name], axis=0) for name, table in tables.items())


def test_mistakes_are_counted_by_size():
    universe = {"A": bars([10, 11, 11]), "B": bars([10, 9, 9])}
    rows = pd.DataFrame({"A": [0.6], "B": [0.4]}, universe["A"].index[:1])
    summary = rb.backtest(universe, strategies=told(rows)).summary()
    assert (summary["scored_days"], summary["learner"]["mistakes"]) == (1, pytest.approx(0.4))


def test_the_experts_figures_are_those_of_their_longhand_accounts():
    experts = rb.backtest(UNIVERSE, strategies=POOL, cost_bps=10).experts
    assert experts.mistakes.to_dict() == pytest.approx(LOSSES.sum().to_dict())
    assert experts.hit_rate.to_dict() == pytest.approx((1 - LOSSES.sum() / SCORED.sum()).to_dict())
    for name, rows in ROWS.items():
        curve = Longhand(UNIVERSE, rows, cost=0.001).curve
        returns, years = curve.pct_change().dropna(), (DATES[-1] - DATES[0]).days / 365.25
        expected = {
            "total_return": curve.iloc[-1] - 1,
            "cagr": curve.iloc[-1] ** (1 / years) - 1,
            "sharpe": returns.mean() / returns.std() * (len(returns) / years) ** 0.5,
            "max_drawdown": (curve / curve.cummax()).min() - 1,
        }
        assert experts.loc[name, list(expected)].to_dict() == pytest.approx(expected)


def test_fractional_holds_the_weighted_mean():
    result = rb.backtest(UNIVERSE, strategies=POOL, beta=0.5, draw="fractional", cash=1)
    mean, learner = mean_of(STANDING, 0.5), result.summary()["learner"]
    np.testing.assert_allclose(result.targets, mean, atol=1e-12)
    longs = {name: rows.clip(lower=0) for name, rows in STANDING.items()}
    np.testing.assert_allclose(result.daily.p_up, mean_of(longs, 0.5).sum(axis=1), atol=1e-12)
    np.testing.assert_allclose(result.daily.equity, Longhand(UNIVERSE, mean, cost=0.0005).curve, rtol=1e-9)
    assert learner["regret"] == pytest.approx((weights(0.5) * LOSSES).sum(axis=None) - LOSSES.sum().min())

    long_only = rb.backtest(UNIVERSE, strategies=POOL, beta=0.5, draw="fractional", long_only=True)
    np.testing.assert_allclose(long_only.targets, mean_of(longs, 0.5), atol=1e-12)


def test_wma_puts_a_symbols_whole_stake_on_its_heavier_side():
    result = rb.backtest(UNIVERSE, strategies=POOL, learner="wma", beta=0.5)
    stakes = mean_of({name: rows.abs() for name, rows in STANDING.items()}, 0.5)
    np.testing.assert_allclose(result.targets, stakes * np.sign(mean_of(STANDING, 0.5)), atol=1e-12)


@pytest.mark.parametrize("draw", ["lazy", "independent"])
def test_a_drawn_learner_follows_one_expert_whole(draw):
    result = rb.backtest(UNIVERSE, strategies=POOL, beta=0.3, draw=draw, cash=1)
    following = result.daily.following
    assert following.nunique() > 1
    targets = pd.DataFrame([STANDING[name].loc[day] for day, name in following.items()])
    np.testing.assert_allclose(result.targets, targets)
    has_a_row = np.array([day in ROWS[name].index for day, name in following.items()])
    orders = targets[has_a_row | (targets != targets.shift()).any(axis=1)]
    np.testing.assert_allclose(result.daily.equity, Longhand(UNIVERSE, orders, cost=0.0005).curve, rtol=1e-9)


def test_the_lazy_draw_has_each_days_chances_and_changes_least():
    chances = np.array([[0.5, 0.3, 0.2], [0.2, 0.4, 0.4], [0.2, 0.8, 0.0], [0.6, 0.1, 0.3]])
    drawn = draw_experts(chances, np.random.default_rng(0).random((4, 40_000)), lazy=True)
    shares = [np.bincount(day, minlength=3) / len(day) for day in drawn]
    np.testing.assert_allclose(shares, chances, atol=0.01)
    np.testing.assert_allclose((drawn[1:] != drawn[:-1]).mean(axis=1), [0.3, 0.4, 0.7], atol=0.01)


def test_the_band_is_that_of_the_seeds_own_runs():
    small = {"A": walk(30), "B": walk(30, 1)}
    options = {"strategies": ["always_up", "momentum:days=1"], "joint": True, "beta": 0.5, "cash": 1}
    ends = [rb.backtest(small, seed=seed, **options).daily.equity.iloc[-1] - 1 for seed in range(300)]
    band = rb.backtest(small, **options).summary()["learner"]["band"]
    assert [band["p5"], band["median"], band["p95"]] == pytest.approx(np.quantile(ends, [0.05, 0.5, 0.95]))


def test_a_strategy_holds_its_share_of_each_symbol_that_has_prices():
    given = {name: 1 + at for at, name in enumerate(UNIVERSE)}
    result = rb.backtest(UNIVERSE, strategies="momentum:days=2", joint=True, weights=given)
    shares = closes().notna() * pd.Series(given)
    votes = {name: np.sign(prices.close.diff(2)).reindex(DATES).ffill() for name, prices in UNIVERSE.items()}
    expected = (shares.div(shares.sum(axis=1), axis=0) * pd.DataFrame(votes)).fillna(0)
    np.testing.assert_allclose(result.targets, expected[result.targets.index[0] :], atol=1e-12)


def test_objective_net_charges_each_symbols_trades():
    cost = 0.001
    typical = {name: prices.close.pct_change().abs().ewm(halflife=60).mean() for name, prices in UNIVERSE.items()}
    rates = (cost / (2 * pd.DataFrame(typical).reindex(DATES).ffill().fillna(1e-12))).where(closes().notna(), 0)
    charges = {name: (rows.diff().fillna(rows).abs() * rates).sum(axis=1) for name, rows in STANDING.items()}
    losses = (LOSSES + pd.DataFrame(charges).clip(upper=0.5))[:-1].sum() / 1.5
    result = rb.backtest(UNIVERSE, strategies=POOL, objective="net", beta=0.5, cost_bps=10)
    assert result.experts.weight.to_dict() == pytest.approx((0.5**losses / (0.5**losses).sum()).to_dict())


@pytest.mark.parametrize(
    ("options", "fraction"), [({}, 1 / 2), ({"prior": "equal"}, 1 / 5), ({"learner": "adahedge"}, 1 / 5)]
)
def test_a_weak_edge_in_50_symbols_is_found_in_a_fraction_of_the_days(options, fraction):
    """Each symbol's move repeats the last on 53% of days. The edge is found once its rule leads for good."""
    universe = {f"S{seed}": walk(2500, seed, lag=0.1) for seed in range(50)}
    pool = ["always_up", "always_down", "momentum:days=1,20,60,120", "reversal:days=1"]

    def days_until_found(prices):
        result = rb.backtest(prices, strategies=pool, joint=True, **options)
        timeline = make_timeline(result._backtest)
        leaders = pd.DataFrame(timeline.weights, timeline.dates).idxmax(axis=1)
        return len(result.daily[: leaders.index[leaders != "momentum:days=1"][-1]])

    joint, separate = days_until_found(universe), np.median([days_until_found(each) for each in universe.values()])
    assert joint < fraction * separate


@pytest.mark.parametrize("edge", [0, 0.1])
def test_the_tests_of_luck_tell_an_edge_from_none(edge):
    universe = {f"S{seed}": walk(700, seed, lag=edge)[10 * seed :] for seed in range(20)}
    pool = ["always_up", "momentum:days=1,5,20", "reversal:days=1"]
    luck = rb.backtest(universe, strategies=pool, joint=True, cost_bps=0, fill="close").analysis()["luck"]
    assert (luck["best_by_chance"]["p_value"] < 0.05) == bool(edge)
    assert (luck["spa_p_value"] < 0.05) == bool(edge)


def test_explain_and_compare():
    for name, prices in UNIVERSE.items():
        write(f"prices/{name}.csv", prices.to_csv())
    pool = ["always_up", "momentum:days=1,5", "rotation:days=10:top=2"]
    words = ["prices", *(word for spec in pool for word in ("-s", spec))]
    result = rb.backtest("prices", strategies=pool)
    day = result.trades.signal_date.iloc[-1]
    explained = cli_json("explain", *words, "--date", day)
    assert explained["targets"] == result.targets.loc[day].to_dict()
    assert explained["following"] == result.daily.following[day]
    trades = result.trades.query("signal_date == @day")
    assert [(each["symbol"], each["units"]) for each in explained["trades"]] == list(
        zip(trades.symbol, trades.units, strict=True)
    )
    assert f"The learner follows {explained['following']}" in " ".join(
        cli("explain", *words, "--date", day).stdout.split()
    )

    compared = cli_json("compare", *words, "--no-report")
    assert compared["buy_and_hold"]["total_return"] == pytest.approx(result.experts.total_return["always_up"])
    for row in compared["rows"][::7]:
        if row["learner"] not in ("wealth", "wma") and not row["textbook"]:
            choice = {name: row[name] for name in ("learner", "objective", "draw")}
            own = rb.backtest("prices", strategies=pool, **choice).summary()["learner"]
            assert row["total_return"] == own["total_return"]


def test_explain_asks_for_one_account():
    for name in "AB":
        walk(50).to_csv(f"{name}.csv")
    assert "add --joint" in cli("explain", "A.csv", "B.csv", status=1).stderr
