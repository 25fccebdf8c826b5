"""What holds for every joint run, on ragged universes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from rwma_backtest.formats import change, share
from tests.helpers import cli_json, flags_of, walk, write
from tests.joint.ragged import calendar_of, ragged, random_rows, told
from tests.test_invariants import assert_within_bound, options, seeds

POOL = ["always_up", "momentum:days=1,5,20", "rsi_reversion:days=2", "fixed_mix", "rotation:days=10,20:top=1,2"]


def pool_for(universe, seed):
    half = rb.strategy(lambda bars: np.sign(bars.close.diff(3)) / 2, name="half", sized=True)
    return [*POOL, "inverse_volatility:days=20", half, told(random_rows(universe, seed))]


@settings(max_examples=20)
@given(seeds, st.integers(70, 270), options, st.sampled_from([None, "2015-02-09"]))
def test_adding_bars_changes_nothing_earlier(seed, cut, options, learn_from):
    universe = ragged(seed, days=200, comes_back=True)
    end = calendar_of(universe)[cut]
    options = options | {"strategies": pool_for(universe, seed), "start": "2015-03-02", "learn_from": learn_from}
    whole, early = rb.backtest(universe, **options), rb.backtest(universe, end=end, **options)
    for table in ("votes", "daily", "positions", "targets", "trades"):
        pd.testing.assert_frame_equal(getattr(early, table), getattr(whole, table)[:end], check_exact=True)


@settings(max_examples=15)
@given(seeds, st.integers(70, 270), options)
def test_other_later_prices_change_nothing_earlier(seed, cut, options):
    universe = ragged(seed, days=200, comes_back=True)
    end = calendar_of(universe)[cut]
    other = {name: prices.mul(np.where(prices.index > end, 1.1, 1), axis=0) for name, prices in universe.items()}
    options = options | {"strategies": pool_for(universe, seed), "start": "2015-03-02"}
    one, two = rb.backtest(universe, **options), rb.backtest(other, **options)
    pd.testing.assert_frame_equal(one.targets[:end], two.targets[:end], check_exact=True)
    pd.testing.assert_frame_equal(one.daily[:end], two.daily[:end], check_exact=True)


@settings(max_examples=2)
@given(seeds, options)
def test_threads_and_workers_change_nothing(seed, options):
    one, many = (rb.backtest(ragged(seed), joint=True, jobs=jobs, **options) for jobs in (1, 2))
    assert one.summary() == many.summary()
    pd.testing.assert_frame_equal(one.experts, many.experts, check_exact=True)


@settings(max_examples=30)
@given(seeds, options)
def test_regret_never_passes_its_bound(seed, options):
    universe = ragged(seed, days=200)
    learner = rb.backtest(universe, strategies=pool_for(universe, seed), **options).summary()["learner"]
    assert_within_bound(learner, options)


@settings(max_examples=2)
@given(seeds, options)
def test_command_line_python_and_report_agree(seed, options):
    for name, prices in ragged(seed).items():
        write(f"prices/{name}.csv", prices.to_csv())
    printed = cli_json("run", "prices", "--joint", *flags_of(options), "--out", seed, "--daily", "days.csv")
    result = rb.backtest("prices", joint=True, **options)
    assert printed == result.summary()
    assert printed in [json.loads(file.read_text()) for file in Path(str(seed)).glob("*-summary.json")]
    assert pd.read_csv("days.csv").equity.to_numpy() == pytest.approx(result.daily.equity.to_numpy(), rel=1e-12)
    page = Path(str(seed), "latest.html").read_text(encoding="utf-8")
    for row in ("learner", "best_by_hit_rate", "best_by_return", "buy_and_hold"):
        assert f">{share(printed[row]['hit_rate'])}<" in page
        assert f">{change(printed[row]['total_return'])}<" in page


@settings(max_examples=30)
@given(
    seeds,
    st.sampled_from([0.02, 0.2]),
    st.fixed_dictionaries(
        {
            "cost_bps": st.sampled_from([0, 5, 200]),
            "short_bps": st.sampled_from([0, 500]),
            "interest_pct": st.sampled_from([0, 5]),
            "fill": st.sampled_from(["auto", "close"]),
            "long_only": st.booleans(),
        }
    ),
    st.booleans(),
)
def test_the_mixture_has_at_least_the_sum_of_its_experts(seed, volatility, terms, comes_back):
    universe = ragged(seed, days=150, volatility=volatility, comes_back=comes_back)
    pool = [*pool_for(universe, seed), "always_down"]
    result = rb.backtest(universe, strategies=pool, learner="wealth", prior="equal", splits="none", **terms)
    summed = np.mean([result.expert(name).daily.equity for name in result.experts.index], axis=0)
    equity, shortfall = result.daily.equity.to_numpy(), result.summary()["learner"]["shortfall"]
    assert (equity >= summed - shortfall - 1e-6)[equity > 0].all()
    if not any([terms["cost_bps"], terms["short_bps"], terms["interest_pct"], shortfall, comes_back]):
        np.testing.assert_allclose(equity, summed, rtol=1e-9)


@settings(max_examples=15)
@given(seeds, options)
def test_a_joint_run_of_one_symbol_is_its_single_run(seed, options):
    prices = walk(400, seed)
    single = rb.backtest(prices, **options)
    for joint in (rb.backtest(prices, joint=True, **options), rb.backtest([prices], joint=True, **options)):
        assert joint.summary() == single.summary()
        pd.testing.assert_frame_equal(joint.daily, single.daily)


@settings(max_examples=20)
@given(seeds, options)
def test_two_copies_of_a_symbol_learn_as_the_one_does(seed, options):
    """This takes the other route through the engine, so it checks each against the other."""
    options = options | {"strategies": ["always_up", "momentum:days=1,5,20", "rsi_reversion:days=2"]}
    if options.get("learner") != "wealth":
        options["draw"] = "fractional"
    prices, options = walk(300, seed), options | {"fee": 0, "band": 0}
    single, joint = rb.backtest(prices, **options), rb.backtest({"A": prices, "B": prices}, joint=True, **options)
    figures = ["hit_rate", "total_return", "sharpe", "max_drawdown", "weight"]
    np.testing.assert_allclose(joint.experts[figures], single.experts[figures], rtol=1e-7, atol=1e-12)
    np.testing.assert_allclose(joint.daily[["p_up", "p_down"]], single.daily[["p_up", "p_down"]], atol=1e-9)
    if options.get("learner") != "wma":  # whose stake leaves out the weight that abstains
        np.testing.assert_allclose(joint.daily.equity, single.daily.equity, rtol=1e-7)
