import itertools

import numpy as np
import pytest
from arch.bootstrap import SPA

import rwma_backtest as rb
from rwma_backtest.analysis.bootstrap import spa_p_value
from rwma_backtest.analysis.hindsight import near_duplicates
from rwma_backtest.analysis.luck import best_switching, luck
from tests.helpers import walk


def fired(prices, **options):
    tests = luck(rb.backtest(prices, **options).study)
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
    assert luck(rb.backtest(walk(drift=0.003), strategies="always_up").study)["spa_p_value"] == 1


@pytest.mark.parametrize("edge", [0.0, 0.05, 0.1])
def test_spa_agrees_with_arch(edge):
    leads = np.random.default_rng(5).normal(0, 1, (800, 12))
    leads[:, 0] += edge
    leads[:, 6:] -= 0.3
    peer = SPA(np.zeros(800), -leads, block_size=10, reps=1000, seed=0)
    peer.compute()
    assert spa_p_value([leads], 10) == pytest.approx(peer.pvalues["consistent"], abs=0.06)
    assert spa_p_value([leads[:, :5], leads[:, 5:]], 10) == pytest.approx(spa_p_value([leads], 10), abs=0.002)


def test_the_best_switching_sequence_agrees_with_trying_all():
    generator = np.random.default_rng(0)
    votes, outcomes = generator.integers(-1, 2, (8, 3), np.int8), generator.choice(np.int8([-1, 1]), 8)
    paths = np.array(list(itertools.product(range(3), repeat=8)))
    leads, switches = votes[np.arange(8), paths] @ outcomes, np.count_nonzero(np.diff(paths), axis=1)
    assert best_switching(votes, np.arange(8), outcomes, 3).tolist() == [leads[switches <= k].max() for k in range(4)]


def test_near_duplicates_point_at_the_better_one():
    votes = np.random.default_rng(0).choice(np.int8([-1, 1]), (200, 3))
    votes[5:, 0] = votes[5:, 2]
    assert near_duplicates(votes, np.array([2, 1, 0])).tolist() == [-1, -1, 2]
