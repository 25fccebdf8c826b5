"""The learner does only what its experts say."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.engine.setups import pool_of, prices_of, priors, rules, seeds, weights_of
from tests.figures import longhand

sides = st.sampled_from([(-1, 0, 1), (0, 1), (-1, 0), (-1, 1)])
pools = st.builds(pool_of, seeds, sized=st.booleans(), holder=st.booleans(), sides=sides)
plain_pools = st.builds(pool_of, seeds, holder=st.booleans(), sides=sides)
SIDES = {1: "BUY", 0: "CASH", -1: "SELL"}


def assert_follows_an_expert(result, long_only):
    votes, daily = result.votes.to_numpy(float), result.daily
    is_position = longhand.targets(votes, long_only) == daily.position.to_numpy()[:, None]
    is_call = np.sign(votes) == daily.action.map(longhand.CALLS).to_numpy()[:, None]
    assert (is_position & is_call).any(axis=1).all()


@settings(max_examples=120)
@given(seeds, pools, rules, priors, st.sampled_from(["lazy", "independent"]), st.booleans())
def test_a_drawn_position_is_some_experts_target(seed, pool, rule, prior, draw, long_only):
    options = {"prior": prior, "draw": draw, "long_only": long_only, "seed": seed}
    assert_follows_an_expert(rb.backtest(prices_of(seed), strategies=pool, **rule, **options), long_only)


@settings(max_examples=40)
@given(seeds, plain_pools, priors, st.booleans(), st.booleans())
def test_so_is_that_of_weighted_majority(seed, pool, prior, long_only, sleeping):
    options = {"prior": prior, "long_only": long_only, "sleeping": sleeping}
    result = rb.backtest(prices_of(seed), strategies=pool, learner="wma", **options)
    assert_follows_an_expert(result, long_only)


@settings(max_examples=80)
@given(seeds, pools, rules, priors, st.booleans())
def test_a_fractional_position_is_the_weighted_mean_of_the_targets(seed, pool, rule, prior, long_only):
    result = rb.backtest(prices_of(seed), strategies=pool, draw="fractional", prior=prior, long_only=long_only, **rule)
    votes, position = result.votes.to_numpy(float), result.daily.position.to_numpy()
    targets = longhand.targets(votes, long_only)
    assert np.all((targets.min(axis=1) - 1e-12 <= position) & (position <= targets.max(axis=1) + 1e-12))
    calls, mean = longhand.mean_vote(weights_of(result), votes, long_only)
    np.testing.assert_allclose(position, mean, atol=1e-9)
    is_clear = abs((weights_of(result) * votes).sum(axis=1)) > 1e-9
    assert (result.daily.action.map(longhand.CALLS) == calls)[is_clear].all()


@settings(max_examples=40)
@given(seeds, pools, priors, st.booleans())
def test_the_wealth_mixture_lies_between_its_experts(seed, pool, prior, long_only):
    """An expert that places no order keeps its units, so its share of equity has drifted from its target."""
    prices = prices_of(seed)
    result = rb.backtest(prices, strategies=pool, learner="wealth", prior=prior, long_only=long_only, cost_bps=0)
    window, shares = prices.assign(fill=prices.open), []
    for votes in result.votes.to_numpy(float).T:
        account = longhand.account(votes, window, longhand.Terms(long_only=long_only))
        has_order = np.diff(account.position, prepend=0) != 0
        shares.append(np.where(has_order, account.position, account.units * window.close / account.equity))
    position = result.daily.position.to_numpy()
    assert np.all((np.min(shares, axis=0) - 1e-9 <= position) & (position <= np.max(shares, axis=0) + 1e-9))


@pytest.mark.parametrize("draw", ["lazy", "independent"])
@pytest.mark.parametrize(
    ("sized", "options"), [(False, {}), (True, {"objective": "net"}), (False, {"sleeping": True, "prior": "equal"})]
)
def test_each_targets_chance_over_seeds_is_its_weight(draw, sized, options):
    result = rb.backtest(prices_of(1, 40), strategies=pool_of(1, sized), draw=draw, **options)
    learner, votes, weights = result._backtest.learner, result.votes.to_numpy(float), weights_of(result)
    drawn = np.column_stack([learner.calls(seed) for seed in range(2000)]) / learner.window.full
    assert drawn[:, 0].tolist() == result.daily.position.tolist()
    for day, targets in enumerate(votes):
        for target in set(targets):
            weight = weights[day, targets == target].sum()
            error = (abs(weight * (1 - weight)) / 2000) ** 0.5
            assert np.mean(drawn[day] == target) == pytest.approx(weight, abs=4.5 * error + 1e-3)
    np.testing.assert_allclose(result.daily.p_up, longhand.p_up(weights, votes), atol=1e-9)
    np.testing.assert_allclose(result.daily.p_down, longhand.p_down(weights, votes), atol=1e-9)


@pytest.mark.parametrize("learner", ["rwma", "wma", "adahedge", "fixed_share", "mlpoly", "wealth"])
def test_by_default_holding_starts_with_half_of_the_weight(learner):
    result = rb.backtest(prices_of(0), strategies=pool_of(0), learner=learner)
    assert weights_of(result)[0] == pytest.approx([0.5, 0.125, 0.125, 0.125, 0.125])
    assert any("Buy-and-hold starts with half" in line for line in result.summary()["assumptions"])


def test_a_pool_without_it_starts_equal_and_says_so():
    result = rb.backtest(prices_of(0), strategies=pool_of(0, holder=False))
    assert weights_of(result)[0] == pytest.approx([0.25] * 4)
    assert "All experts start with the same weight." in result.summary()["assumptions"]
