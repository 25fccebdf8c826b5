"""Every regret that is shown is the longhand's, and stays under the bound beside it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from rwma_backtest.analysis.timeline import make_timeline
from tests.engine.setups import (
    losses_of,
    mistakes,
    net_losses,
    pool_of,
    prices_of,
    priors,
    rules,
    seeds,
    told,
    weights_of,
)
from tests.figures import longhand

FIRST, LATER = "2015-01-15", "2015-03-02"
lags = st.sampled_from([-0.9, 0, 0.9])
starts = st.sampled_from([FIRST, LATER])


def pool_with_a_winner(seed, prices, sized, holder):
    """The bound is tested hardest when an expert with little starting weight is nearly always right."""
    seer = longhand.outcomes(prices.close) * np.random.default_rng(seed).choice([1, 1, 1, 1, 0, -1], len(prices))
    return [*pool_of(seed, sized, holder), *([told(seer, "seer")] if seed % 2 else [])]


def so_far(daily):
    """The sums over the days before each day."""
    return np.concatenate([np.zeros_like(daily[:1]), daily.cumsum(axis=0)[:-1]])


def assert_shown(result, regret):
    """In the chart, which has every day of so short a window, and in the summary."""
    chart, row = make_timeline(result._backtest), result.summary()["learner"]
    np.testing.assert_allclose(chart.regret, regret[-len(result.daily) :], atol=1e-8)
    assert np.all(chart.regret <= chart.bound + 1e-9)
    assert [row["regret"], row["regret_bound"]] == pytest.approx([chart.regret[-1], chart.bound[-1]])


@settings(max_examples=150)
@given(seeds, lags, rules, priors, starts, st.booleans(), st.booleans(), st.booleans(), st.sampled_from([1, 10, 80]))
def test_of_a_rule(seed, lag, rule, prior, start, sized, holder, long_only, cost_bps):
    prices = prices_of(seed, lag=lag)
    options = rule | {"prior": prior, "long_only": long_only, "cost_bps": cost_bps, "seed": seed}
    options["strategies"] = pool_with_a_winner(seed, prices, sized, holder)
    whole = rb.backtest(prices, start=FIRST, **options)
    votes = whole.votes.to_numpy(float)
    losses = losses_of(votes, prices, options)
    behind = (weights_of(whole) * losses).sum(axis=1, keepdims=True) - losses
    if rule.get("sleeping"):
        behind[votes == 0] = 0
    assert_shown(rb.backtest(prices, start=start, learn_from=FIRST, **options), so_far(behind).max(axis=1))


@settings(max_examples=40)
@given(seeds, lags, priors, starts, st.booleans(), st.sampled_from([0.1, 0.5, 0.9]), st.booleans())
def test_of_weighted_majority(seed, lag, prior, start, holder, beta, sleeping):
    prices = prices_of(seed, lag=lag)
    pool = pool_with_a_winner(seed, prices, sized=False, holder=holder)
    options = {"strategies": pool, "learner": "wma", "beta": beta, "prior": prior, "sleeping": sleeping}
    whole = rb.backtest(prices, start=FIRST, **options)
    calls = whole.daily.action.map(longhand.CALLS).to_numpy(float)[:, None]
    behind = mistakes(calls, whole.daily.close) - mistakes(whole.votes.to_numpy(float), whole.daily.close)
    if sleeping:
        behind[whole.votes.to_numpy() == 0] = 0
    assert_shown(rb.backtest(prices, start=start, learn_from=FIRST, **options), so_far(behind).max(axis=1))


@settings(max_examples=30)
@given(seeds, st.sampled_from(["holding", "equal"]), starts, st.booleans(), st.booleans())
def test_of_the_wealth_mixture(seed, prior, start, sized, long_only):
    prices, terms = prices_of(seed), longhand.Terms(10, 300, long_only)
    options = {"strategies": pool_with_a_winner(seed, prices, sized, holder=True), "prior": prior, **vars(terms)}
    votes = rb.backtest(prices, start=FIRST, **options).votes
    window = prices.assign(fill=prices.open)[FIRST:]
    mixture = longhand.mixture(votes.to_numpy(float), longhand.starting_weights(list(votes), prior), window, terms)
    richest = np.max([longhand.account(votes[name], window, terms).equity for name in votes], axis=0)
    result = rb.backtest(prices, start=start, learn_from=FIRST, learner="wealth", **options)
    assert_shown(result, np.log(richest / mixture.equity.to_numpy()))


@given(seeds, st.sampled_from([1, 5, 40]), st.sampled_from([0.0005, 0.01]), st.booleans(), st.booleans())
def test_the_objective_net_learns_from_mistakes_and_capped_charges(seed, cost_bps, volatility, sized, long_only):
    prices = prices_of(seed, volatility=volatility)
    prices.iloc[60, 1] = prices.close.iloc[59]  # a flat day, on which trading still costs
    options = {"cost_bps": cost_bps, "long_only": long_only, "start": FIRST}
    result = rb.backtest(prices, strategies=pool_of(seed, sized), objective="net", **options)
    votes = result.votes.to_numpy(float)
    losses, cap = net_losses(votes, prices.close, cost_bps / 1e4, long_only)
    prior = longhand.starting_weights(list(result.votes), "holding")
    weights = longhand.weights(losses / (1 + cap), np.ones(len(votes), bool), prior=prior)
    np.testing.assert_allclose(result.daily.p_up, longhand.p_up(weights, votes), atol=1e-9)
    np.testing.assert_allclose(result.experts.weight, weights[-1], atol=1e-9)
    assert result.summary()["learner"]["regret_unit"] == "mistakes and charges"


@given(seeds, rules, st.booleans())
def test_without_costs_it_is_the_objective_hits(seed, rule, sized):
    prices = prices_of(seed)
    prices.iloc[60, 1] = prices.close.iloc[59]
    options = rule | {"strategies": pool_of(seed, sized), "cost_bps": 0}
    net, hits = (rb.backtest(prices, **options | {"objective": objective}) for objective in ("net", "hits"))
    pd.testing.assert_frame_equal(net.daily, hits.daily, check_exact=True)
    assert net.summary()["learner"] == hits.summary()["learner"]


def test_a_rule_that_loses_its_hits_to_costs_does_not_lead():
    options = {"strategies": ["always_up", "reversal:days=1"], "prior": "equal", "cost_bps": 20, "fill": "close"}
    prices = prices_of(0, 2000, volatility=0.005, lag=-0.15)
    hits, net = (rb.backtest(prices, objective=objective, **options).summary() for objective in ("hits", "net"))
    assert hits["next"]["leaders"][0]["name"] == "reversal:days=1"
    assert hits["next"]["leaders"][0]["total_return"] < -0.8
    assert net["next"]["leaders"][0]["name"] == "always_up"
