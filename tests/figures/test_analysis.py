"""`analysis()`, `compare_learners()` and `guarantees()`, against the longhand and peers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from arch.bootstrap import SPA, StationaryBootstrap
from scipy import optimize

import rwma_backtest as rb
from tests.figures import longhand
from tests.figures.cases import COMMON, OPTIONS, case, flags
from tests.figures.reading import assert_holds, percent, printed_row, signed
from tests.helpers import cli


@pytest.fixture(params=OPTIONS)
def run(request):
    return case(request.param)


def test_the_parts_of_the_gap(run):
    best, own = run.rows["best_by_return"], run.rows["learner"]
    best_gross, own_gross = (longhand.cagr(row["gross_return"], run.dates) for row in (best, own))
    median_gross = longhand.cagr(np.median(run.over_seeds(run.free)[-1]) - 1, run.dates)
    expected = {
        "learning": best_gross - median_gross,
        "draw": median_gross - own_gross,
        "costs": (own_gross - own["cagr"]) - (best_gross - best["cagr"]),
        "total": best["cagr"] - own["cagr"],
    }
    assert run.analysis["gap_to_best"] == pytest.approx(expected, abs=1e-9)


def test_costs_and_delay(run):
    def net_return(bps):
        return run.learner(replace(run.terms, cost_bps=bps)).net_return

    costs = run.analysis["costs"]
    assert costs["cost_bps"][0] == 0
    assert costs["cost_bps"][-1] > run.terms.cost_bps
    assert costs["net_return"] == pytest.approx([net_return(bps) for bps in costs["cost_bps"]])
    assert costs["return_a_day_late"] == pytest.approx(run.learner(run.terms, late=True).net_return)
    if net_return(0) > 0:
        assert costs["break_even_bps"] == pytest.approx(optimize.brentq(net_return, 0, 500), abs=0.01)
    else:
        assert costs["break_even_bps"] is None


def assert_interval(found, daily):
    """Two bootstraps of 1,000 resamples agree to about a twentieth of the interval's width."""
    peer = StationaryBootstrap(round(len(daily) ** (1 / 3)), daily, seed=0)
    low, high = peer.conf_int(np.mean, 1000, method="percentile").ravel()
    assert found["lead"] == pytest.approx(daily.mean())
    assert [found["low"], found["high"]] == pytest.approx([low, high], abs=(high - low) / 12)


def test_the_leads_over_holding(run):
    saved = longhand.mistakes(np.ones(len(run.moves)), run.moves) - longhand.mistakes(run.calls, run.moves)
    assert_interval(run.analysis["luck"]["hit_lead"], saved[run.moves != 0])
    growth = np.diff(np.log(run.curves["learner"] / run.curves["buy_and_hold"]))
    assert_interval(run.analysis["luck"]["growth_lead"], growth * len(growth) / longhand.years(run.dates))


@pytest.mark.parametrize("name", ["lazy", "independent"])
def test_the_spa_test_agrees_with_arch(name):
    run = case(name)
    returns = run.wealth[1:] / run.wealth[:-1] - 1
    leads = returns[:, 1:] - returns[:, :1]  # the first expert is always_up
    errors = StationaryBootstrap(7, leads, seed=1).apply(lambda days: days.mean(axis=0), 1000).std(axis=0)
    peer = SPA(np.zeros(len(leads)), -leads / errors, block_size=7, reps=1000, seed=0)
    peer.compute()
    assert run.analysis["luck"]["spa_p_value"] == pytest.approx(peer.pvalues["consistent"], abs=0.05)


def shuffles(run, count):
    """The votes of the scored days, and their outcomes in new orders."""
    generator, scored = np.random.default_rng(0), run.moves != 0
    return run.votes[scored], [generator.permutation(run.moves[scored]) for _ in range(count)]


def test_the_best_of_many_guesses():
    run = case("lazy")
    votes, shuffled = shuffles(run, 1000)
    by_chance = np.array([0.5 + (moves @ votes).max() / (2 * len(moves)) for moves in shuffled])
    found, best = run.analysis["luck"]["best_by_chance"], run.experts.hit_rate.max()
    assert found["hit_rate"] == pytest.approx(best)
    assert found["chance_median"] == pytest.approx(np.median(by_chance), abs=0.007)
    assert found["p_value"] == pytest.approx(np.mean(by_chance >= best), abs=0.07)


def test_the_best_switching_sequence():
    run = case("lazy")
    found = run.analysis["luck"]["switching"]
    assert [each["switches"] for each in found] == list(range(6))
    expected = [longhand.best_switching(run.votes, run.moves, switches) for switches in range(6)]
    assert [each["hit_rate"] for each in found] == pytest.approx(expected)
    votes, shuffled = shuffles(run, 100)
    by_chance = np.array([longhand.best_switching(votes, moves, 5) for moves in shuffled])
    assert found[5]["chance_median"] == pytest.approx(np.median(by_chance), abs=0.015)
    assert found[5]["p_value"] == pytest.approx(np.mean(by_chance >= expected[5]), abs=0.25)  # of only 19 shuffles


def test_the_early_winner(run):
    middle = len(run.dates) // 2
    first = [account.equity.iloc[middle] - 1 for account in run.accounts]
    second = [longhand.account(votes[middle:], run.window[middle:], run.terms).net_return for votes in run.votes.T]
    winner = first.index(max(first))
    expected = {
        "split": run.days[middle],
        "winner": run.names[winner],
        "first_return": first[winner],
        "second_return": second[winner],
        "second_rank": 1 + sorted(second, reverse=True).index(second[winner]),
        "second_buy_and_hold": second[run.names.index("always_up")],
    }
    assert run.analysis["luck"]["halves"] == pytest.approx(expected)


def rwma_bound(beta, experts, mistakes):
    return (math.log(1 / beta) * mistakes + math.log(experts)) / (1 - beta)


def tightest_beta(experts, mistakes):
    return optimize.minimize_scalar(rwma_bound, bounds=(0.01, 0.999), args=(experts, mistakes)).x


def test_the_best_beta_in_hindsight():
    run = case("lazy")
    tightest = tightest_beta(len(run.names), run.experts.mistakes.min())
    made = {
        beta: (longhand.weights(run.mistakes, run.moves != 0, beta) * run.mistakes).sum()
        for beta in (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999, tightest)
    }
    best = min(made, key=made.get)
    expected = {"tightest_bound": tightest, "fewest_mistakes": best, "hit_rate": 1 - made[best] / run.scored_days}
    assert run.analysis["hindsight_beta"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("mistakes", "beta"), [(20, 0.7), (450, 0.7)])  # each of RWMA's two bounds is the smaller once
def test_guarantees(mistakes, beta):
    log_n, rate, best = math.log(10), math.log(1 / beta), tightest_beta(10, mistakes)
    expected = {
        "wma": ("WMA", beta, (rate * mistakes + log_n) / math.log(2 / (1 + beta))),
        "rwma": ("RWMA", beta, min(rwma_bound(beta, 10, mistakes), mistakes + log_n / rate + rate * 1000 / 8)),
        "rwma_best_beta": ("RWMA, best beta", best, rwma_bound(best, 10, mistakes)),
        "rwma_anytime": ("RWMA, anytime", None, mistakes + math.sqrt(1000 * log_n)),
    }
    rules = rb.guarantees(10, mistakes, beta, rounds=1000)["rules"]
    printed = cli("bound", "--experts", 10, "--mistakes", mistakes, "--beta", beta, "--rounds", 1000).stdout
    assert rules.keys() == expected.keys()
    for key, (label, its_beta, bound) in expected.items():
        assert rules[key] == pytest.approx({"beta": its_beta, "mistake_bound": bound, "rate": bound / 1000}, abs=1e-5)
        assert printed_row(printed, label)[-2:] == [f"{bound:,.4f}", f"{bound / 1000:.3%}"]
    assert printed_row(printed, "WMA")[:2] == ["0.700000", "0.300000"]


@pytest.fixture(scope="module")
def compared():
    return rb.compare_learners(case("lazy").prices, **case("lazy").options)


@pytest.mark.parametrize(
    ("name", "setup"),
    [
        ("lazy", ("rwma", "hits", "lazy")),
        ("fractional", ("rwma", "hits", "fractional")),
        ("wealth", ("wealth", "money", "none")),
    ],
)
def test_compare_agrees_with_the_longhand(compared, name, setup):
    run = case(name)
    (row,) = [row for row in compared["rows"] if (row["learner"], row["objective"], row["draw"]) == setup]
    of_a_run_alone = {"draw", "sleeping", "band", "long", "short", *run.rows["learner"]["long"]}
    expected = {key: value for key, value in run.rows["learner"].items() if key not in of_a_run_alone}
    band = [longhand.cagr(run.rows["learner"]["band"][key], run.dates) for key in ("p5", "median", "p95")]
    assert_holds(row, expected | {"cagr_band": band})
    for key in ("best_by_hit_rate", "best_by_return", "buy_and_hold"):
        assert_holds(compared[key], run.rows[key])


def test_each_row_of_compare_is_that_learners_own_run(compared):
    for row in compared["rows"]:
        options = {"learner": row["learner"], "prior": row["prior"], "seed": 3}
        if row["objective"] != "money":
            options["objective"] = row["objective"]
        if row["draw"] != "none":
            options["draw"] = row["draw"]
        equity = rb.backtest(case("lazy").prices, **COMMON | options).daily.equity
        assert_holds(row, longhand.money_figures(equity))


def test_compare_in_the_terminal():
    run = case("lazy")
    run.prices.to_csv("prices.csv")
    printed = cli("compare", "prices.csv", *flags(run.options)).stdout
    own, holding, best = (run.rows[key] for key in ("learner", "buy_and_hold", "best_by_return"))

    def figures(row, rate, median):
        return [
            percent(rate),
            signed(median),
            signed(row["cagr"]),
            f"{row['sharpe']:z.2f}",
            percent(row["max_drawdown"]),
            str(row["trades"]),
        ]

    median = longhand.cagr(own["band"]["median"], run.dates)
    assert printed_row(printed, "rwma, hits, lazy *") == figures(own, own["expected_hit_rate"], median)
    assert printed_row(printed, "buy-and-hold") == figures(holding, holding["hit_rate"], holding["cagr"])
    assert printed_row(printed, "best expert") == figures(best, best["hit_rate"], best["cagr"])
    assert f"Best expert, in hindsight: {best['name']}." in printed
