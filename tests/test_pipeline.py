"""Windows, and what a result holds."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import SERIES, SHARED, bars, follow, needs_shared, scripted, walk


def test_the_benchmark_covers_the_window_alone():
    prices = bars([50, 80, 100, 110])
    summary = rb.backtest(prices, strategies="always_down", start=prices.index[2], cost_bps=0, fill="close").summary()
    assert summary["buy_and_hold"]["total_return"] == pytest.approx(0.1)


def test_a_later_start_moves_no_indicator():
    prices = walk()
    late = rb.backtest(prices, start=prices.index[400]).votes
    pd.testing.assert_frame_equal(late, rb.backtest(prices).votes.loc[late.index[0] :])


def test_the_last_signal_is_pending_and_not_lost():
    result = rb.backtest(bars([10, 9, 11]), strategies="momentum:days=1", fill="close")
    assert result.daily.action.tolist() == ["SELL", "BUY"]
    assert result.summary()["learner"]["mistakes"] == 1
    assert result.summary()["learner"]["trades"] == 1
    assert result.summary()["next"]["action"] == "BUY"


def test_when_nobody_votes_the_learner_holds_cash():
    votes = np.zeros(60)
    votes[[5, 6, 30]] = 1, 1, -1
    result = follow(votes, walk(60).close.to_numpy(), cost_bps=5)
    assert (result.daily.action == "CASH").sum() == 57
    assert result.summary()["learner"]["total_return"] == result.experts.total_return.iloc[0]
    assert result.summary()["learner"]["mistakes"] == result.experts.mistakes.iloc[0]


def test_flat_days_cost_nothing_and_an_abstention_half():
    summary = follow([1, -1, 0, 1, 1], [100, 101, 101.00001, 102, 101]).summary()
    assert (summary["scored_days"], summary["learner"]["mistakes"], summary["learner"]["hit_rate"]) == (3, 1.5, 0.5)


def test_the_default_start_waits_for_all_but_the_late():
    prices = walk(100)
    summary = rb.backtest(prices, strategies=["momentum:days=10,80"]).summary()
    assert summary["start"] == str(prices.index[10].date())
    assert any("momentum:days=80" in warning for warning in summary["warnings"])


def test_bars_after_the_end_are_never_seen():
    lengths = []
    spy = rb.strategy(lambda bars: lengths.append(len(bars)) or np.ones(len(bars)), name="spy")
    prices = walk(100)
    rb.backtest(prices, strategies=spy, end=prices.index[49])
    assert max(lengths) == 50


def test_experts_without_their_columns_leave_the_default_pool():
    result = rb.backtest(walk().close)
    assert 30 < len(result.experts) < 60
    assert any("left the default pool" in warning for warning in result.summary()["warnings"])
    with pytest.raises(rb.StrategyError, match="needs the column volume"):
        rb.backtest(walk().close, strategies="obv_trend")


def test_changing_a_table_changes_no_figure():
    prices = walk()
    result, untouched = rb.backtest(prices), rb.backtest(prices).summary()
    result.votes.iloc[:] = 0
    result.experts.iloc[:, 0] = 1
    prices.iloc[:] = 1
    assert result.summary() == untouched


def test_given_priors_weigh_the_first_day():
    pool = [scripted([1] * 3, "up"), scripted([-1] * 3, "down")]
    assert rb.backtest(bars([1, 2, 3]), strategies=pool, prior={"up": 3}).daily.p_up.iloc[0] == pytest.approx(0.75)
    family = rb.backtest(bars(range(1, 30)), strategies=["momentum:days=1..9", "always_down"], prior="family")
    assert family.daily.p_up.iloc[0] == pytest.approx(0.5)


def test_a_learner_takes_its_parameters_as_keywords():
    by_keyword = rb.backtest(walk(), learner="fixed_share", alpha=0.01).summary()
    assert by_keyword == rb.backtest(walk(), learner="fixed_share:alpha=0.01").summary()
    assert "alpha=0.01" in by_keyword["learner"]["name"]


def test_explain_gives_the_weights_behind_a_call():
    result = rb.backtest(walk(), draw="independent")
    day = result.trades.signal_date.iloc[5]
    told = result.explain(day)
    for key, side in (("p_up", 1), ("p_down", -1)):
        assert sum(each["weight"] for each in told["experts"] if each["vote"] == side) == pytest.approx(told[key])
    assert (told["random_number"] >= 1 - told["p_down"]) == (told["action"] == "SELL")
    assert told["p_up"] == result.daily.p_up[day]
    assert (told["random_number"] < told["p_up"]) == (told["action"] == "BUY")
    assert told["trade"]["price"] == pytest.approx(walk().open[told["outcome"]["date"]])
    with pytest.raises(rb.RwmaError, match="not a trading day"):
        result.explain("2016-12-25")


def test_compare_gives_each_learners_own_run():
    prices = walk()
    rows = rb.compare_learners(prices)["rows"]
    assert {row["learner"] for row in rows} == {"rwma", "wma", "adahedge", "fixed_share", "mlpoly", "exp3", "wealth"}
    for row in rows:
        chosen = ("learner", "objective", "draw", "prior")
        options = {key: row[key] for key in chosen if row[key] not in ("none", "money")}
        assert row["total_return"] == rb.backtest(prices, **options).summary()["learner"]["total_return"]


@needs_shared
@pytest.mark.parametrize("path", SERIES, ids=lambda path: path.stem)
def test_every_real_series_runs(path):
    windows = [{"end": "2020-04-17"}, {"start": "2020-04-21"}] if path.stem == "WTI" else [{}]
    for window in windows:
        learner = rb.backtest(path, **window).summary()["learner"]
        assert 0.45 < learner["hit_rate"] < 0.6
        assert learner["regret"] <= learner["regret_bound"]


@needs_shared
def test_volume_that_starts_late_moves_nothing():
    whole, early = (rb.backtest(SHARED / "prices" / "N225.csv", end=end) for end in (None, "2001-12-31"))
    assert not early.votes.filter(regex="^(obv|mfi|chaikin)").to_numpy().any()
    assert whole.votes.filter(regex="^obv").to_numpy().any()
    pd.testing.assert_frame_equal(early.daily, whole.daily[: len(early.daily)])


def test_filled_in_days_give_no_price_from_before_a_signal():
    prices = walk().drop(walk().index[400:402])
    padded = rb.backtest(prices.asfreq("D").ffill())
    clean = rb.backtest(prices).daily
    assert padded.daily.index[-300:].equals(clean.index[-300:])
    assert padded.trades.price.tolist() == prices.open[padded.trades.index].tolist()
    stray = follow([1, 1], [100, 100], [90, 90])
    assert stray.trades.empty
    alike = rb.backtest(bars([100, 100], open=[90, 90], volume=[5, 6]), strategies="always_up")
    assert alike.trades.price.tolist() == [90]
    assert "copied from the day before" in padded.summary()["warnings"][0]
    closes = rb.backtest(prices.close.asfreq("D").ffill())
    assert list(closes.summary()["fills"]) == ["next close"]
    assert closes.daily.index.day_of_week.max() == 4
