from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import rwma_backtest as rb
from rwma_backtest.trading.draws import Stack, draw_targets, uniforms
from tests.helpers import walk

DATES = np.arange("2020-01-01", "2020-01-07", dtype="datetime64[D]")
TARGETS = np.array([1, 0, -1], np.int8)
WEIGHTS = np.array([[0.5, 0, 0.5], [0.7, 0.1, 0.2], [0, 1, 0], [0.1, 0.3, 0.6], [0.1, 0.3, 0.6], [0.9, 0.1, 0]])


def drawn(stack, lazy):
    return draw_targets(stack, uniforms(np.arange(50_000), DATES), lazy).targets.astype(int)


def least_turnover(targets, before, now):
    """The cheapest way to move one day's weights to the next day's, by linear programming."""
    ones, each = np.ones(len(targets)), np.eye(len(targets))
    distances = np.abs(np.subtract.outer(targets.astype(int), targets))
    margins = np.vstack([np.kron(each, ones), np.kron(ones, each)])
    return linprog(distances.ravel(), A_eq=margins, b_eq=np.append(before, now)).fun


@pytest.mark.parametrize("lazy", [True, False])
def test_draws_have_the_daily_chances(lazy):
    calls = drawn(Stack(TARGETS, WEIGHTS), lazy)
    for target, chances in zip(TARGETS, WEIGHTS.T, strict=True):
        assert (calls == target).mean(axis=1) == pytest.approx(chances, abs=0.01)
        assert not (calls[chances == 0] == target).any()


def test_independent_draws_change_as_often_as_chance_says():
    calls = drawn(Stack(TARGETS, WEIGHTS), lazy=False)
    stays = (WEIGHTS[1:] * WEIGHTS[:-1]).sum(axis=1)
    assert (calls[1:] == calls[:-1]).mean(axis=1) == pytest.approx(stays, abs=0.01)


def test_the_lazy_draw_stays_while_the_weights_do():
    calls = drawn(Stack(TARGETS, WEIGHTS), lazy=True)
    assert (calls[3] == calls[4]).all()


@given(st.integers(0, 10_000), st.integers(2, 7))
def test_the_lazy_draws_turnover_is_the_least_possible(seed, count):
    generator = np.random.default_rng(seed)
    targets = np.sort(generator.choice(np.arange(-100, 101), count, replace=False))[::-1].astype(np.int8)
    weights = generator.dirichlet(np.full(count, 0.5), len(DATES))
    traded = np.abs(np.diff(drawn(Stack(targets, weights), lazy=True), axis=0))
    least = [least_turnover(targets, before, now) for before, now in pairwise(weights)]
    errors = traded.std(axis=1) / traded.shape[1] ** 0.5
    assert np.all(np.abs(traded.mean(axis=1) - least) <= 4.5 * errors + 0.01)


def test_a_days_number_depends_on_the_seed_and_the_date_alone():
    assert uniforms(np.array([3, 7]), DATES)[4, 1] == uniforms(np.array([7]), DATES[4:])[0, 0]


@pytest.mark.parametrize("long_only", [False, True])
def test_a_fractional_position_is_the_vote(long_only):
    daily = rb.backtest(walk(), draw="fractional", long_only=long_only).daily
    lead = daily.p_up - daily.p_down
    assert daily.position.tolist() == pytest.approx((daily.p_up if long_only else lead).tolist(), abs=1e-12)
    assert daily.action.tolist() == np.sign(lead.round(12)).map({1: "BUY", 0: "CASH", -1: "SELL"}).tolist()
