"""`--learn-from`: the weights and draws begin on one day, and the accounts on a later one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.engine.setups import pool_of, prices_of, priors, rules, seeds
from tests.figures import longhand
from tests.helpers import cli, cli_json

FIRST, START = "2015-01-15", "2015-04-01"
draws = st.sampled_from(["lazy", "independent", "fractional"])


def both(prices, **options):
    """A run that only learns from the first day, and one that starts there."""
    return rb.backtest(prices, learn_from=FIRST, start=START, **options), rb.backtest(prices, start=FIRST, **options)


@settings(max_examples=60)
@given(seeds, rules, priors, draws, st.booleans(), st.booleans())
def test_each_call_is_that_of_a_run_started_then(seed, rule, prior, draw, sized, long_only):
    prices, terms = prices_of(seed), longhand.Terms(10, 300, long_only)
    options = {"strategies": pool_of(seed, sized), "prior": prior, "draw": draw, "seed": seed, "cash": 1}
    later, whole = both(prices, **options, **rule, **vars(terms))
    columns = ["p_up", "p_down", "action", "position"]
    pd.testing.assert_frame_equal(later.daily[columns], whole.daily.loc[START:, columns], check_exact=True)
    account = longhand.account(later.daily.position, prices.assign(fill=prices.open)[START:], terms)
    np.testing.assert_allclose(later.daily.equity, account.equity, rtol=1e-9)


@given(seeds, priors, st.booleans(), st.sampled_from([0, 0.1]))
def test_so_is_each_call_of_the_wealth_mixture(seed, prior, sized, band):
    later, whole = both(prices_of(seed), strategies=pool_of(seed, sized), learner="wealth", prior=prior, band=band)
    columns = ["p_up", "p_down", "action"]
    pd.testing.assert_frame_equal(later.daily[columns], whole.daily.loc[START:, columns], check_exact=True)


@given(seeds, st.booleans())
def test_and_its_position(seed, sized):
    later, whole = both(prices_of(seed), strategies=pool_of(seed, sized), learner="wealth")
    np.testing.assert_allclose(later.daily.position, whole.daily.position[START:], atol=1e-9)


def test_without_costs_the_mixture_grows_as_it_would_have():
    later, whole = both(prices_of(3), strategies=pool_of(3), learner="wealth", cost_bps=0, fill="close")
    np.testing.assert_allclose(later.daily["return"][1:], whole.daily["return"][START:][1:], atol=1e-9)


@pytest.mark.parametrize("learner", ["rwma", "wma", "wealth"])
def test_the_figures_begin_at_the_start_and_the_regret_earlier(learner):
    prices, options = prices_of(5), {"strategies": pool_of(5), "learner": learner}
    later, whole = both(prices, **options)
    found, fresh = later.summary(), rb.backtest(prices, start=START, **options).summary()
    for key in ("start", "bars", "scored_days", "buy_and_hold", "best_by_return", "best_by_hit_rate", "fills"):
        assert found[key] == fresh[key]
    for key in ("regret", "regret_bound"):
        assert found["learner"][key] == whole.summary()["learner"][key]
    calls, moves = later.daily.action.map(longhand.CALLS), longhand.outcomes(later.daily.close)
    assert found["learner"]["hit_rate"] == pytest.approx(longhand.hit_rate(calls, moves))
    for key in ("p_up", "action", "point", "random_number"):
        assert later.explain("2015-04-08")[key] == whole.explain("2015-04-08")[key]


def test_the_regret_says_since_when_and_the_command_repeats_it():
    prices_of(0, 400).to_csv("prices.csv")
    words = ["run", "prices.csv", "-s", "momentum", "--learn-from", FIRST, "--start", START, "--no-report"]
    assert f"Expected regret since {FIRST}" in cli(*words).stdout
    assert f"--learn-from {FIRST}" in cli_json(*words)["command"]


def test_learning_cannot_begin_after_the_start():
    with pytest.raises(rb.RwmaError, match="learn"):
        rb.backtest(prices_of(0), strategies=pool_of(0), learn_from=START, start=FIRST)
