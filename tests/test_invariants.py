"""What holds for every backtest."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from rwma_backtest.formats import change, share
from tests.helpers import cli_json, flags_of, walk

LEARNERS = [
    {},
    {"beta": 0.5},
    {"learner": "wma"},
    {"learner": "wealth"},
    {"learner": "exp3"},
    {"sleeping": True},
    {"prior": "family"},
    {"prior": "equal"},
    {"objective": "net"},
    {"objective": "net", "sleeping": True, "prior": "equal"},
    {"learner": "wealth", "prior": "equal"},
    {"learner": "adahedge", "objective": "net"},
    {"learner": "adahedge", "objective": "pnl"},
    {"learner": "fixed_share", "objective": "pnl"},
    {"learner": "mlpoly", "sleeping": True},
]
seeds = st.integers(0, 10_000)
options = st.builds(
    lambda learner, **rest: learner | rest,
    st.sampled_from(LEARNERS),
    draw=st.sampled_from(["lazy", "fractional"]),
    fill=st.sampled_from(["auto", "open", "close"]),
    long_only=st.booleans(),
    band=st.sampled_from([0, 0, 0.1]),
    fee=st.sampled_from([0, 0, 1]),
    interest_pct=st.sampled_from([0, 3]),
    seed=seeds,
)


@settings(max_examples=60)
@given(seeds, st.integers(103, 499), options, st.sampled_from([None, "2015-03-02"]))
def test_adding_bars_changes_nothing_earlier(seed, cut, options, learn_from):
    options = options | {"learn_from": learn_from}
    prices = walk(500, seed, volatility=0.03)
    prices.iloc[150:220, 0] = prices.close.shift().iloc[150:220]  # a stretch of stale opens
    whole, early = (rb.backtest(part, start=prices.index[100], **options) for part in (prices, prices[:cut]))
    pd.testing.assert_frame_equal(early.votes, whole.votes[: cut - 100])
    pd.testing.assert_frame_equal(early.daily, whole.daily[: cut - 100], check_exact=True)


@settings(max_examples=8)
@given(seeds, options)
def test_threads_change_nothing(seed, options):
    pool = ["sma_cross:fast=2..41:slow=42..101", "rsi_reversion"]
    one, many = (rb.backtest(walk(1000, seed), strategies=pool, jobs=jobs, **options) for jobs in (1, 3))
    assert one.summary() == many.summary()
    pd.testing.assert_frame_equal(one.experts, many.experts, check_exact=True)


@settings(max_examples=60)
@given(seeds, st.floats(-0.9, 0.9), options)
def test_regret_never_passes_its_bound(seed, lag, options):
    learner = rb.backtest(walk(500, seed, lag=lag), **options).summary()["learner"]
    assert_within_bound(learner, options)


def assert_within_bound(learner, options):
    is_mixture = options.get("learner") == "wealth"
    is_about_money = is_mixture or options.get("objective") == "pnl"
    if (is_about_money and options["band"]) or (is_mixture and options["fee"]):
        assert learner["regret_bound"] is None
    else:
        assert learner["regret"] <= learner["regret_bound"] + 1e-9


@settings(max_examples=3)
@given(seeds, options)
def test_command_line_python_and_report_agree(seed, options):
    walk(400, seed).to_csv("prices.csv")
    printed = cli_json("run", "prices.csv", *flags_of(options), "--out", seed, "--daily", "days.csv")
    result = rb.backtest(rb.load_prices("prices.csv"), **options)
    assert printed == result.summary()
    assert printed in [json.loads(file.read_text()) for file in Path(str(seed)).glob("*-summary.json")]
    assert pd.read_csv("days.csv").equity.to_numpy() == pytest.approx(result.daily.equity.to_numpy(), rel=1e-12)
    page = Path(str(seed), "latest.html").read_text(encoding="utf-8")
    for row in ("learner", "best_by_hit_rate", "best_by_return", "buy_and_hold"):
        assert f"<td>{share(printed[row]['hit_rate'])}</td>" in page
        assert f"<td>{change(printed[row]['total_return'])}</td>" in page


def test_expected_mistakes_are_the_mean_over_seeds():
    prices = walk(330)
    for draw in ("lazy", "independent"):
        results = [rb.backtest(prices, seed=seed, draw=draw).summary()["learner"] for seed in range(150)]
        mistakes = [each["mistakes"] for each in results]
        assert abs(np.mean(mistakes) - results[0]["expected_mistakes"]) < 4 * np.std(mistakes) / 150**0.5


def test_weights_do_not_see_the_day_that_they_vote_on():
    rates = [rb.backtest(walk(2250, seed)).summary()["learner"]["expected_hit_rate"] for seed in range(12)]
    assert np.mean(rates) == pytest.approx(0.5, abs=3 * 0.5 / (12 * 2000) ** 0.5)
