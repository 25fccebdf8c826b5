"""The rules against reference values, longhand versions and river."""

import json
import math

import numpy as np
import pytest
from river import base, ensemble, optim

import rwma_backtest as rb
from tests.helpers import ROOT, bars, scripted

CASES = json.loads((ROOT / "tests" / "data" / "learner_cases.json").read_text(encoding="utf-8"))["cases"]


@pytest.mark.parametrize(("case", "name"), [(case, name) for case in CASES for name in case["results"]])
def test_reference_values(case, name):
    expected = dict(case["results"][name])
    parameters = dict(expected.pop("params"))
    rule, sleeping = parameters.pop("rule").replace("anytime", "rwma"), parameters.pop("sleep", False)
    run = rb.combine(case["votes"], case["outcomes"], rule, sleeping=sleeping, **parameters)
    experts, days = len(run.final_weights), np.count_nonzero(case["outcomes"])
    found = {
        "p_up": run.p_up,
        "expected_mistakes": run.expected_mistakes,
        "expected_mistakes_per_day": run.losses,
        "final_weights": run.final_weights,
        "fractional_turnover": np.abs(np.diff(np.nan_to_num(2 * run.p_up - 1), prepend=0)).sum(),
        "learner_mistakes_while_awake": run.loss_while_awake,
        "expert_mistakes_while_awake": run.expert_losses,
        "delta": run.regret_bound / 2,
    }
    for key in found.keys() & expected.keys():
        assert found[key] == pytest.approx(np.array(expected[key], float), abs=1e-12, nan_ok=True), key
    if (bound := expected.get("mistake_bound")) and not sleeping:
        if rule == "rwma" and parameters:  # of its two bounds, the smaller is shown
            rate = -math.log(parameters["beta"])
            bound = min(bound, run.expert_losses.min() + math.log(experts) / rate + rate * days / 8)
        assert run.expert_losses.min() + run.regret_bound == pytest.approx(bound, abs=1e-12)


@pytest.mark.parametrize("draw", ["lazy", "independent"])
def test_reference_turnover(draw):
    """Over many seeds, the position moves as far as the reference expects of that draw."""
    key = f"expected_turnover_{draw}"
    case = next(case for case in CASES if any(key in result for result in case["results"].values()))
    expected = next(result for result in case["results"].values() if key in result)
    votes = np.pad(case["votes"], [(0, 1), (0, 0)])  # one more bar shows the last outcome
    prices = bars(100 + np.cumsum([0, *case["outcomes"]]))
    pool = [scripted(column, f"expert{at}") for at, column in enumerate(votes.T)]
    options = {"strategies": pool, "prior": "equal", "beta": expected["params"]["beta"], "draw": draw}
    positions = [rb.backtest(prices, seed=seed, **options).daily.position[:-1] for seed in range(400)]
    turnovers = np.abs(np.diff(positions, prepend=0)).sum(axis=1)
    assert turnovers.mean() == pytest.approx(expected[key], abs=3 * turnovers.std() / math.sqrt(len(turnovers)))


def longhand(name, losses):
    experts = losses.shape[1]
    totals, regrets, squares, gap = np.zeros(experts), np.zeros(experts), np.zeros(experts), 0.0
    shares = np.full(experts, 1 / experts)
    for played, loss in enumerate(losses):
        rate = 2 * math.sqrt(math.log(experts) / (played + 1)) if name == "rwma" else gap and math.log(experts) / gap
        weights = {
            "fixed_share": shares,
            "mlpoly": np.maximum(regrets, 0) / (1 + squares) if regrets.max() > 0 else np.ones(experts),
        }.get(name, np.exp(-rate * (totals - totals.min())))
        weights = weights / weights.sum()
        yield weights
        own = weights @ loss
        gap += own - (-math.log(weights @ np.exp(-rate * loss)) / rate if rate else loss.min())
        totals, regrets, squares = totals + loss, regrets + own - loss, squares + (own - loss) ** 2
        shares = 0.001 / experts + 0.999 * shares * 0.9**loss / (shares @ 0.9**loss)


@pytest.mark.parametrize("name", ["rwma", "adahedge", "fixed_share", "mlpoly"])
def test_agrees_with_a_longhand_version(name):
    generator = np.random.default_rng(0)
    losses = generator.random((300, 37))
    assert rb.learn(losses, name).weights == pytest.approx(np.array(list(longhand(name, losses))), abs=1e-10)
    votes, outcomes = generator.integers(-1, 2, (700, 333)), generator.choice([-1, 1], 700)
    weights = np.array(list(longhand(name, (1 - votes * outcomes[:, None]) / 2)))
    assert rb.combine(votes, outcomes, name).p_up == pytest.approx((1 + (weights * votes).sum(axis=1)) / 2, abs=1e-10)


class Column(base.Regressor):
    def __init__(self, column):
        self.column = column

    def learn_one(self, x, y):
        """It has nothing to learn."""

    def predict_one(self, x):
        return x[self.column]


def test_agrees_with_river():
    generator = np.random.default_rng(1)
    votes, outcomes = generator.integers(-1, 2, (80, 5)), generator.choice([-1, 1], 80)
    peer = ensemble.EWARegressor([Column(at) for at in range(5)], optim.losses.Absolute(), -math.log(0.8))
    for row, outcome in zip(votes, outcomes, strict=True):
        peer.learn_one(dict(enumerate((1 + row) / 2)), (1 + outcome) / 2)
    assert rb.combine(votes, outcomes, beta=0.8).final_weights == pytest.approx(peer.weights, abs=1e-12)


@pytest.mark.parametrize(
    "votes", [[[-1, -1]] * 1100 + [[1, -1]], [[-1, 1]] * 1200 + [[1, -1]] * 1201], ids=["underflow", "lost leader"]
)
def test_weights_survive_long_runs_of_mistakes(votes):
    assert rb.combine(votes, [1] * len(votes), beta=0.5).final_weights == pytest.approx([2 / 3, 1 / 3])


def test_textbook_guarantees():
    rules = rb.guarantees(10, 20)["rules"]
    assert (round(rules["rwma_best_beta"]["beta"], 5), round(rules["rwma_best_beta"]["mistake_bound"], 4)) == (
        0.64124,
        31.1897,
    )
    assert round(rules["wma"]["mistake_bound"], 2) == 56.19
    rules = rb.guarantees(10, 200_000, rounds=1_000_000)["rules"]
    assert (round(1 - rules["rwma_best_beta"]["beta"], 6), round(rules["rwma_best_beta"]["rate"], 5)) == (
        0.004783,
        0.20096,
    )
    assert round(rules["wma"]["rate"], 4) == 0.4819


def test_the_bound_of_fixed_share_by_hand():
    prices = bars([10, 11, 12, 13, 14])
    result = rb.backtest(prices, strategies=["always_up", "always_down"], learner="fixed_share:beta=0.5:alpha=0.1")
    rate = math.log(2)
    expected = (math.log(2) - 3 * math.log(0.9)) / rate + rate * 4 / 8
    assert result.summary()["learner"]["regret_bound"] == pytest.approx(expected)


def test_a_parameter_may_be_given_twice_only_with_one_value():
    game = [[1, -1], [1, -1]], [1, 1]
    assert rb.combine(*game, "rwma:beta=0.5", beta=0.5).p_up.tolist() == pytest.approx([1 / 2, 2 / 3])
    with pytest.raises(rb.RwmaError, match="one value for beta"):
        rb.combine(*game, "rwma:beta=0.5", beta=0.9)
