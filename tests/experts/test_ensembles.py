import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LogisticRegression

import rwma_backtest as rb
from rwma_backtest.experts.builtin import ENSEMBLES
from tests.helpers import bars, cli_json, walk

every = pytest.mark.parametrize("family", ENSEMBLES, ids=lambda family: family.name)


def small(family):
    return family.name + (":trees=10" if "trees" in family.defaults else "")


@every
def test_passes_the_look_ahead_check(family):
    assert rb.check_strategy(small(family), walk(530 if family.name == "sliding_window" else 800)) is None


@every
def test_finds_a_planted_pattern_and_nothing_in_coin_flips(family):
    planted, flips = (rb.backtest(walk(1500, lag=lag), strategies=family).experts.hit_rate.iloc[0] for lag in (-0.5, 0))
    assert planted >= 0.6
    assert flips == pytest.approx(0.5, abs=0.045)


@pytest.mark.parametrize("prices", [walk(100), bars(1.001 ** np.arange(700))], ids=["short", "one outcome"])
def test_without_a_training_set_they_abstain_with_a_note(prices):
    result = rb.backtest(prices, strategies="ensembles")
    assert result.votes.shape[1] == 7
    assert not result.votes.to_numpy().any()
    assert any("abstains" in warning for warning in result.summary()["warnings"])


class MeanReturn(RegressorMixin, BaseEstimator):
    def fit(self, features, returns):
        self.mean_ = returns.mean()
        return self

    def predict(self, features):
        return np.full(len(features), self.mean_)


def test_the_window_the_schedule_and_the_decay_by_hand():
    prices, seen = walk(120), []

    @rb.strategy
    def mine(bars):
        seen.append(rb.walk_forward(bars, MeanReturn(), bars.close, first=50, refit=1, window=40, keep=3, decay=0.5))
        return seen[-1]

    rb.backtest(prices, strategies=mine)
    means = prices.close.pct_change().rolling(40).mean()
    expected = (means + means.shift(1) / 2 + means.shift(2) / 4) / 1.75
    assert np.isnan(seen[0][:50]).all()
    assert seen[0][52:] == pytest.approx(expected[52:].to_numpy())


def test_a_users_leaking_feature_is_caught():
    def model(shift):
        return rb.strategy(
            lambda bars: rb.walk_forward(bars, LogisticRegression(), bars.close.pct_change().shift(shift)), name="own"
        )

    assert rb.backtest(walk(1200, lag=-0.5), strategies=model(0)).experts.hit_rate.iloc[0] > 0.6
    with pytest.raises(rb.LookAheadError):
        rb.backtest(walk(1200), strategies=model(-1))


def test_the_daily_signal_equals_the_backtest():
    prices, pool = walk(760), ["-s", "rwma_forest:trees=10", "-s", "stacking", "--start", "2017-01-03"]
    daily = rb.backtest(prices, strategies=pool[1:4:2], start=pool[-1]).daily
    for days in range(755, 760):  # the second refit is on bar 756
        prices[:days].to_csv("prices.csv")
        (signal,) = cli_json("signal", "prices.csv", *pool, status=3)["signals"]  # 3: the prices are old
        assert (signal["action"], signal["p_up"]) == tuple(daily.loc[signal["as_of"], ["action", "p_up"]])
