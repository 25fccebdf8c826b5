"""A price that cannot be true is set aside. One that may be true stops the run."""

import numpy as np
import pytest

import rwma_backtest as rb
from tests.helpers import walk
from tests.market.quality.runs import day, gain, run, scaled


@pytest.mark.parametrize("absent", [[], ["open"]])
def test_a_high_and_low_from_after_the_close_are_not_used(absent):
    true = walk(1500)
    late = true.assign(close=true.open * 1.00001).drop(columns=absent)
    middle = rb.strategy(lambda bars: (bars.high + bars.low) / 2 - bars.close, name="middle")
    assert (np.sign((late.high + late.low) / 2 - late.close) == np.sign(late.close.diff().shift(-1))).mean() > 0.75
    assert run(late, middle)["learner"]["hit_rate"] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("price", [100.0, 100.1, 33.33, 0.007, 61234.56])
def test_on_constant_prices_only_the_baselines_vote(price):
    votes = rb.backtest(walk() * 0 + ([price] * 4 + [1000])).votes
    assert list(votes.columns[votes.any()]) == ["always_up", "always_down"]


def test_indicators_recover_from_a_hole_in_the_highs():
    clean, holed = walk(900), walk(900)
    holed.iloc[300, 1] = np.nan
    votes = rb.backtest(holed).votes
    assert votes.shape == rb.backtest(clean).votes.shape
    assert votes[-200:].equals(rb.backtest(clean).votes[-200:])


def test_one_fault_does_not_hide_another():
    prices = scaled(walk(900), slice(800, None), 100)
    both = prices.assign(adj_close=scaled(prices, slice(100), 0.6).close)
    for options in ({"start": day(prices, 700)}, {"splits": {day(prices, 100): 1}}):
        with pytest.raises(rb.DataError, match=day(prices, 800)):
            run(both, **options)


def test_a_collapse_that_the_days_range_bears_out_is_a_loss():
    clean = walk(200)
    collapsed = scaled(scaled(clean, slice(100, None), 0.05), [100], 20, ["open", "high"])
    assert 1 + gain(collapsed) == pytest.approx(0.05 * (1 + gain(clean)))


def test_a_close_that_is_wrong_for_two_days_stops_the_run():
    prices = walk(200)[["close"]]
    with pytest.raises(rb.DataError, match=f"close of {day(prices, 100)}"):
        run(scaled(prices, [100, 101], 0.2))


@pytest.mark.parametrize("row", [0, 100])
def test_a_close_outside_its_own_bar_stops_the_run_though_every_jump_is_real(row):
    prices = walk(200)
    with pytest.raises(rb.DataError, match=f"close of {day(prices, row)}"):
        run(scaled(prices, [row], 0.8, ["close"]), splits="none")


def test_a_false_open_in_the_first_bars_stops_the_run():
    prices = walk(200)[["open", "close"]]
    with pytest.raises(rb.DataError, match=f"open of {day(prices, 1)}"):
        run(scaled(prices, [1], 0.7, ["open"]))


def test_a_low_that_was_stretched_does_not_vouch_for_an_open():
    prices = scaled(walk(200), [100], 0.7, ["open", "low"])
    assert gain(prices, start=day(prices, 99)) == pytest.approx(prices.close.iloc[-1] / prices.close.iloc[100] - 1)
