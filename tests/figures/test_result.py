"""The summary, the tables and `explain`, against the longhand."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.figures import longhand
from tests.figures.cases import OPTIONS, ROWS, Case, case, made_up_prices
from tests.figures.reading import assert_holds, assert_in_order, percent, signed
from tests.helpers import bars, follow, scripted


@pytest.fixture(params=OPTIONS)
def run(request):
    return case(request.param)


def test_the_prices_tell_the_rows_apart():
    """Otherwise one row could stand in another's place unnoticed."""
    rows = case("lazy").rows
    assert len({round(rows[key]["total_return"], 3) for key in ROWS}) == len(ROWS)


@pytest.mark.parametrize("key", ROWS)
def test_every_figure_of_a_row(run, key):
    assert run.summary[key].keys() == run.rows[key].keys()
    assert_holds(run.summary[key], run.rows[key])


def test_the_window(run):
    expected = {"start": "2015-03-02", "end": "2016-04-20", "bars": 298, "scored_days": 295, "experts": 7}
    assert_holds(run.summary, expected)
    assert sum(run.summary["fills"].values()) == 297


def test_the_verdict(run):
    learner, best, holding = (run.rows[key] for key in ("learner", "best_by_hit_rate", "buy_and_hold"))
    relation = "beat" if learner["total_return"] > holding["total_return"] else "lost to"
    verdict = run.summary["verdict"]
    assert_in_order(verdict, signed(learner["total_return"]), relation, signed(holding["total_return"]))
    assert_in_order(verdict, *(percent(row["hit_rate"]) for row in (learner, best, holding)))


def test_the_next_call(run):
    call, expected = run.summary["next"], run.call(-1) | {"as_of": run.days[-1]}
    assert call.keys() == {*expected, "leaders", "instruction", "targets"}
    assert_holds(call, expected)
    assert call["targets"] == {run.summary["symbol"]: call["position"]}
    assert call["instruction"].startswith(expected["order"] or "stay")
    for found, expected in zip(call["leaders"], run.leaders(-1)[:3], strict=True):
        assert found.keys() == expected.keys()
        assert_holds(found, expected)


def test_daily(run):
    daily, account = run.result.daily, run.learner(run.terms)
    assert list(daily.index) == list(run.dates)
    expected = {
        "close": run.window.close,
        "p_up": run.p_up,
        "p_down": run.p_down,
        "equity": account.equity * run.cash,
        "return": account.equity.pct_change().fillna(0),
        "buy_and_hold": run.curves["buy_and_hold"] * run.cash,
        "buy_and_hold_return": run.curves["buy_and_hold"].pct_change().fillna(0),
    }
    assert set(daily) == {*expected, "action", "position"}
    for column, values in expected.items():
        np.testing.assert_allclose(daily[column], values, rtol=1e-9, atol=1e-13, err_msg=column)


def test_the_draw(run):
    calls, positions = run.drawn(run.seed)
    if run.is_mixture:
        positions = run.mixture(run.terms).position
    assert run.calls.tolist() == calls.tolist()
    np.testing.assert_allclose(run.result.daily.position, positions, atol=1e-9)


def assert_same_table(found, expected):
    assert list(found.index) == list(expected.index)
    assert set(found) == set(expected)
    for column in expected:
        assert found[column].tolist() == pytest.approx(expected[column].tolist(), abs=1e-8, nan_ok=True), column


def test_experts(run):
    assert_same_table(run.result.experts, run.experts)


def test_trades(run):
    assert_same_table(run.result.trades, run.trades)


def test_round_trips(run):
    found, expected = run.result.round_trips.dropna(), longhand.round_trips(run.learner(run.terms))
    assert found.side.map({"long": 1, "short": -1}).tolist() == expected.side.tolist()
    assert found.days.tolist() == expected.days.tolist()
    np.testing.assert_allclose(found["return"], expected.gain, atol=1e-10)
    np.testing.assert_allclose(found.profit, expected.profit * run.cash, atol=1e-7)


def test_explain(run):
    account = run.learner(run.terms)
    for day in (0, 57, 58, 59, 60, 61, 200):  # the move after day 57 is flat
        told, following = run.result.explain(run.days[day]), run.dates[day + 1]
        close, next_close = run.window.close.iloc[day : day + 2]
        equity, next_equity = account.equity.iloc[day : day + 2] * run.cash
        assert_holds(told, {"date": run.days[day], "close": close, "p_up": run.p_up[day], "equity": equity})
        assert_holds(told, run.call(day))
        assert longhand.CALLS[told["action"]] == run.calls[day]

        experts = {each["name"]: each for each in told["experts"]}
        for expected in run.leaders(day):
            assert_holds(experts[expected["name"]], expected)
        weights = [each["weight"] for each in told["experts"]]
        assert weights == sorted(weights, reverse=True)

        if run.draw == "fractional":
            assert (told["random_number"], told["point"]) == (None, None)
        else:
            assert told["random_number"] == longhand.random_number(run.seed, run.dates[day])
            assert told["point"] == pytest.approx(longhand.draw(run.line, run.dates, run.draw, run.seed)[1][day])
        if day:
            assert_holds(told["previous"], {key: run.call(day - 1)[key] for key in ("action", "p_up", "p_down")})
        if following in run.trades.index:
            assert_holds(told["trade"], run.trades.loc[following].to_dict())
        else:
            assert told["trade"] is None

        result = {1: "hit", 0: "cash", -1: "miss"}[run.calls[day] * run.moves[day]] if run.moves[day] else "flat"
        outcome = {"date": run.days[day + 1], "close": next_close, "move": next_close / close - 1, "result": result}
        assert_holds(told["outcome"], outcome | {"equity": next_equity})


def test_the_last_day_has_no_trade_or_outcome_yet():
    told = case("lazy").result.explain(case("lazy").days[-1])
    assert (told["trade"], told["outcome"]) == (None, None)


def test_the_wealth_mixture_pays_the_fee_on_its_net_short():
    """It is short 0.75 - 0.25 of 1,000 for four nights, and 3,650 bps a year is 0.1% a night."""
    pool = [scripted([1] * 5, "long"), scripted([-1] * 5, "short")]
    options = {"prior": {"long": 1, "short": 3}, "cost_bps": 0, "short_bps": 3650, "fill": "close", "cash": 1000}
    result = rb.backtest(bars([100] * 5), strategies=pool, learner="wealth", **options)
    assert result.daily.equity.tolist() == pytest.approx([1000, 999.5, 999, 998.5, 998])


def test_the_shortfall_is_what_a_ruined_expert_lost_below_zero():
    """Each has 500. When the price goes from 100 to 250 the short loses 750."""
    options = {"strategies": ["always_up", "always_down"], "cost_bps": 0, "fill": "close", "cash": 1000}
    mixture = rb.backtest(bars([100, 250, 300]), prior="equal", **options).summary()["wealth_mixture"]
    assert_holds(mixture, {"shortfall": 250, "total_return": (1500 - 250) / 1000 - 1})


def test_a_ruined_account():
    learner = follow([-1] * 4, [100, 90, 210, 50]).summary()["learner"]
    assert_holds(learner, {"ruined": True, "total_return": -1, "cagr": -1, "max_drawdown": -1, "trades": 1})


@pytest.mark.parametrize("long_only", [False, True])
def test_the_objective_pnl_learns_from_returns_after_costs_and_fees(long_only):
    run = Case(made_up_prices(), objective="pnl", short_bps=3000, long_only=long_only)
    typical = np.sqrt((run.prices.close.pct_change() ** 2).ewm(halflife=20).mean())[run.dates].to_numpy()
    limit = 3 * typical + 2 * run.terms.cost_bps / 1e4
    scaled = longhand.pnl_returns(run.votes, run.window, run.terms) / limit[:, None]
    losses = (1 - scaled.clip(-1, 1)) / 2
    weights = longhand.weights(losses, np.ones(len(losses), bool))
    np.testing.assert_allclose(run.result.daily.p_up, longhand.p_up(weights, run.votes), atol=1e-9)
    regret = (weights * losses)[:-1].sum() - losses[:-1].sum(axis=0).min()
    bound = np.sqrt((len(losses) - 1) * np.log(len(run.names)))
    assert_holds(run.summary["learner"], {"regret": regret, "regret_bound": bound, "regret_unit": "scaled loss"})


def test_adahedge_takes_those_returns_as_they_are():
    run = Case(made_up_prices(), learner="adahedge", objective="pnl", short_bps=3000)
    peer = rb.learn(-longhand.pnl_returns(run.votes, run.window, run.terms)[:-1], "adahedge")
    np.testing.assert_allclose(run.result.daily.p_up[:-1], longhand.p_up(peer.weights, run.votes[:-1]), atol=1e-8)
    assert_holds(run.summary["learner"], {"regret": peer.regret, "regret_unit": "summed return"})


def test_sleeping_experts_are_judged_on_their_waking_days():
    run = Case(made_up_prices(), sleeping=True, beta=0.8)
    p_up, awake = run.result.daily.p_up.to_numpy(), run.votes != 0
    own = np.where(run.moves > 0, 1 - p_up, p_up) * (run.moves != 0)
    regrets = pd.Series(((own[:, None] - run.mistakes) * awake).sum(axis=0), run.names)
    np.testing.assert_allclose(run.result.experts.regret_awake, regrets)
    assert run.summary["learner"]["regret"] == pytest.approx(regrets.max())
    rate, log_n, made = np.log(1 / 0.8), np.log(len(run.names)), (run.mistakes * awake).sum(axis=0)
    bounds = np.minimum((rate * made + log_n) / 0.2 - made, log_n / rate + rate * run.scored_days / 8)
    np.testing.assert_allclose(run.result.experts.regret_bound, bounds)
