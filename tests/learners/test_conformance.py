"""One suite for every rule, a user's own included."""

import numpy as np
import pytest

import rwma_backtest as rb
from rwma_backtest.learners.registry import RULES


class Halving(rb.Learner):
    def start(self, prior, seed):
        return prior

    def weights(self, state):
        return state

    def update(self, state, losses):
        state *= 0.5**losses
        state /= state.sum()


LEARNERS = [*RULES, "rwma:beta=0.5", "fixed_share:alpha=0.1:beta=0.5", Halving()]
BOUNDED = [learner for learner in LEARNERS[:-1] if learner != "exp3"]
every = pytest.mark.parametrize("learner", LEARNERS, ids=lambda each: each if isinstance(each, str) else "own")


def game(seed, days=200, experts=7):
    generator = np.random.default_rng(seed)
    return generator.integers(-1, 2, (days, experts)), generator.choice([-1, 0, 1], days, p=[0.45, 0.1, 0.45])


@every
def test_weights_form_a_distribution(learner):
    run = rb.combine(*game(0), learner)
    assert run.weights.min() >= 0
    assert [*run.weights.sum(axis=1), run.final_weights.sum()] == pytest.approx([1] * 201)


@every
def test_a_prefix_gives_a_prefix_and_today_is_not_seen(learner):
    votes, outcomes = game(1)
    changed = np.append(outcomes[:76], -1 if outcomes[76] > 0 else 1)
    assert (
        rb.combine(votes[:77], changed, learner).p_up.tolist()
        == rb.combine(votes, outcomes, learner).p_up[:77].tolist()
    )


@every
def test_one_expert_alone_is_followed(learner):
    assert rb.combine([[1], [-1], [0]], [-1, -1, 1], learner).p_up.tolist() == [1, 0, 0.5]


@pytest.mark.parametrize("sleeping", [False, True])
@pytest.mark.parametrize("learner", BOUNDED)
def test_the_bound_holds_on_random_votes_with_any_prior(learner, sleeping):
    if sleeping and not RULES[learner.split(":")[0]].can_sleep:
        with pytest.raises(rb.RwmaError, match="no option sleeping"):
            rb.combine(*game(0), learner, sleeping=True)
        return
    for seed in range(30):
        votes, outcomes = game(seed, days=5 + 20 * seed)
        votes[::2, 0] = outcomes[::2]
        prior = np.random.default_rng(seed).uniform(0.01, 1, 7) ** 3 if seed % 2 else None
        run = rb.combine(votes, outcomes, learner, sleeping=sleeping, prior=prior)
        assert np.all(run.loss_while_awake - run.expert_losses <= run.regret_bounds + 1e-9)


@pytest.mark.parametrize("learner", [learner for learner in BOUNDED if learner != "wma"])
@pytest.mark.parametrize("experts", [2, 9])
def test_the_bound_holds_against_an_adversary(learner, experts):
    online = rb.Online(experts, learner)
    for _ in range(400):
        weights = online.weights()
        online.update((weights >= np.median(weights)) * (np.arange(experts) != weights.argmin()))
        assert online.regret <= online.regret_bound + 1e-9


def test_wmas_bound_holds_when_it_is_always_wrong():
    votes, outcomes = game(2, 120, 5)[0], np.ones(120)
    for day in range(120):
        outcomes[day] = 1 - 2 * rb.combine(votes[: day + 1], outcomes[: day + 1], "wma").p_up[-1]
    run = rb.combine(votes, outcomes, "wma")
    assert run.expected_mistakes == 120
    assert run.regret <= run.regret_bound


def test_exp3s_bound_holds_on_average_over_seeds():
    losses = np.random.default_rng(0).random((3000, 3)) < [0.1, 0.9, 0.9]
    runs = [rb.learn(losses, "exp3", seed=seed) for seed in range(20)]
    assert len({run.regret for run in runs}) == 20
    assert np.mean([run.regret for run in runs]) < runs[0].regret_bound == pytest.approx(2 * (9000 * np.log(3)) ** 0.5)


@pytest.mark.parametrize("learner", [learner for learner in LEARNERS if learner != "wma"])
def test_step_by_step_equals_the_whole_matrix(learner):
    losses = np.random.default_rng(3).random((60, 4))
    online = rb.Online(4, learner)
    assert [online.update(row) for row in losses] == pytest.approx(rb.learn(losses, learner).losses)


def test_a_users_learner_runs_like_a_built_in():
    assert rb.combine(*game(4), Halving()).p_up == pytest.approx(rb.combine(*game(4), beta=0.5).p_up)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.combine([[2, 1]], [1]), "votes must be -1, 0 or 1"),
        (lambda: rb.combine([[np.nan, 1]], [1]), "votes must be -1, 0 or 1"),
        (lambda: rb.combine([[1, 1]], [0.3]), "outcomes must be"),
        (lambda: rb.combine([[1, 1]], [1, 1]), "shapes differ"),
        (lambda: rb.combine([[1, 1]], [1], beta=1), "beta must be"),
        (lambda: rb.combine([[1, 1]], [1], "adahedge", beta=0.5), "no option beta"),
        (lambda: rb.combine([[1, 1]], [1], "rwma", alpha=0.5), "no option alpha"),
        (lambda: rb.combine([[1, 1]], [1], "adahege"), "Did you mean 'adahedge'"),
        (lambda: rb.learn([[np.nan, 1]]), "NaN"),
        (lambda: rb.learn([[3, 1]]), r"in \[0, 1\]"),
        (lambda: rb.learn([[0, 1]], prior=[1]), "prior"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(rb.RwmaError, match=message):
        call()


def test_a_keyword_sets_what_the_spec_does():
    losses = np.random.default_rng(0).random((20, 3))
    expected = rb.learn(losses, "fixed_share:beta=0.6:alpha=0.2").final_weights
    assert rb.learn(losses, "fixed_share", beta=0.6, alpha=0.2).final_weights.tolist() == expected.tolist()
    online = rb.Online(3, "fixed_share", beta=0.6, alpha=0.2)
    for row in losses:
        online.update(row)
    assert online.weights() == pytest.approx(expected)
