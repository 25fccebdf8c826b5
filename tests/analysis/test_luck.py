import itertools

import numpy as np
import pytest

import rwma_backtest as rb
from tests.helpers import follow, scripted, walk


def fired(prices, **options):
    tests = rb.backtest(prices, **options).analysis()["luck"]
    return [
        tests["spa_p_value"] <= 0.05,
        tests["best_by_chance"]["p_value"] <= 0.05,
        tests["switching"][-1]["p_value"] <= 0.05,
        tests["hit_lead"]["low"] > 0,
        tests["growth_lead"]["low"] > 0,
    ]


def test_coin_flips_rarely_fire():
    rates = np.mean([fired(walk(750, seed), cost_bps=0) for seed in range(150)], axis=0)
    assert rates.max() <= 0.09  # 5%, and twice the sampling error


def test_a_planted_edge_fires():
    assert all(fired(walk(2000, lag=-0.5), fill="close"))


def test_holding_is_no_better_than_itself():
    assert rb.backtest(walk(drift=0.003), strategies="always_up").analysis()["luck"]["spa_p_value"] == 1


def test_the_spa_test_is_not_diluted_by_hopeless_experts():
    """Hansen's consistent p-value, unlike White's, leaves out experts that are far behind."""
    prices = walk(800, lag=-0.1)
    moves = np.sign(np.diff(prices.close, append=0))
    wrong = np.random.default_rng(0).random((30, 800)) < 0.75
    losers = [scripted(np.where(row, -moves, moves), f"loser{at}") for at, row in enumerate(wrong)]
    alone, crowded = (
        rb.backtest(prices, strategies=["reversal:days=2", *others], cost_bps=0).analysis()["luck"]["spa_p_value"]
        for others in ([], losers)
    )
    assert 0.01 < alone < 0.4
    assert crowded == pytest.approx(alone, abs=0.002)


def test_the_best_switching_sequence_agrees_with_trying_all():
    prices, votes = walk(61), np.random.default_rng(0).integers(-1, 2, (2, 61))
    result = rb.backtest(prices, strategies=[scripted(row, f"expert{at}") for at, row in enumerate(votes)])
    hits, days = (1 + votes[:, :-1] * np.sign(np.diff(prices.close))) / 2, np.arange(60)
    expected = []
    for switches in range(3):
        moments = itertools.combinations_with_replacement(range(61), switches)
        switched = [np.searchsorted(when, days, side="right") for when in moments]
        expected.append(max(hits[(first + count) % 2, days].sum() for count in switched for first in (0, 1)))
    found = [60 * each["hit_rate"] for each in result.analysis()["luck"]["switching"][:3]]
    assert found == pytest.approx(expected)


def test_a_short_window_gets_no_test():
    assert follow([1] * 60, walk(60).close.tolist()).analysis()["luck"] is None


@pytest.mark.parametrize(("days_right", "words"), [(1, "luck alone could explain"), (300, "more than luck usually")])
def test_the_verdict_on_a_win_says_whether_luck_explains_it(days_right, words):
    prices = walk(600)
    votes = np.ones(600)
    votes[np.flatnonzero(np.diff(prices.close) < 0)[:days_right]] = -1
    assert words in rb.backtest(prices, strategies=scripted(votes), fill="close", cost_bps=0).summary()["verdict"]


@pytest.mark.parametrize(("strategy", "words"), [("always_down", "no break-even cost"), ("always_up", "above 1,000")])
def test_the_page_says_why_no_break_even_cost_is_given(strategy, words):
    result = rb.backtest(walk(300, drift=0.003), strategies=strategy, fill="close")
    assert words in result.report().html.read_text(encoding="utf-8")
