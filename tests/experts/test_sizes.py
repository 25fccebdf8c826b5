import numpy as np
import pytest

import rwma_backtest as rb
from rwma_backtest.experts.builtin.baselines import always_down
from rwma_backtest.experts.check import check_experts
from rwma_backtest.experts.lookahead import check_pool
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.experts.voting import collect_votes
from tests.experts.polling import prices_of, votes_of
from tests.helpers import bars, walk

PRICES = prices_of(walk(600))


def sized(function):
    return rb.strategy(function, name="sized", sized=True)


def test_a_sized_pool_is_in_whole_percent():
    sizes = sized(lambda bars: np.array([np.nan, 0.304, -0.996, 0.004, np.nan, 1 + 1e-15]))
    votes = votes_of(prices_of(bars([1] * 6)), always_down, sizes)
    assert votes.table.T.tolist() == [[-100] * 6, [0, 30, -100, 0, 0, 100]]
    assert (votes.full, votes.sized.tolist(), votes.ready.tolist()) == (100, [False, True], [0, 1])
    assert votes.table.dtype == np.int8


def test_a_pool_is_plain_once_its_only_sized_strategy_has_left():
    experts = Experts.joined([sized(lambda bars: bars.volume * 0).experts(), always_down.experts()])
    votes = collect_votes(experts, rb.Bars(prices_of(bars([1, 2]))), frozenset(["sized"]))
    assert (votes.full, votes.sized.tolist(), votes.table.tolist()) == (1, [False], [[-1], [-1]])


@pytest.mark.parametrize("size", [1.004, -1.5, 50, np.inf])
def test_a_size_past_one_is_an_error_with_its_date(size):
    with pytest.raises(rb.StrategyError, match=rf"test_sizes.py, line \d+\) asks for a size of {size} on 2024-03-05"):
        votes_of(prices_of(bars([1, 2, 3])), sized(lambda bars: np.array([1, size, size])))


def test_both_checks_see_a_leak_in_the_size_alone():
    leaky = sized(lambda bars: bars.close / bars.close.max())
    with pytest.raises(rb.LookAheadError, match=r"votes \d+% with the whole history, but \d+%"):
        check_pool(votes_of(PRICES, leaky), PRICES)
    (checked,) = check_experts(leaky.experts(), [PRICES])
    assert isinstance(checked.error, rb.LookAheadError)
    (checked,) = check_experts(sized(lambda bars: bars.close / bars.close.cummax()).experts(), [PRICES[:100]])
    assert checked.error is None


def test_random_sizes_are_not_repeatable():
    random = sized(lambda bars: np.random.default_rng().uniform(0.1, 1, len(bars)))
    (checked,) = check_experts(random.experts(), [PRICES])
    assert "not repeatable" in str(checked.error)


def target(bars, level=0.13):
    return (level / (bars.close.pct_change().rolling(20).std() * 252**0.5)).clip(upper=1)


@pytest.mark.parametrize(
    "function",
    [
        target,
        lambda bars: target(bars, 0.02),
        lambda bars: target(bars) * (bars.close > bars.ta.sma(50)),
        lambda bars: target(bars) * np.sign(bars.ta.mom(50)),
        lambda bars: np.where(bars.ta.mom(50) > 0, 1, 0.5),
        lambda bars: np.where(bars.ta.mom(50) > 0, 0.6, 0),
    ],
)
def test_a_forgotten_sized_draws_a_warning(function):
    (warning,) = votes_of(PRICES, rb.strategy(function, name="forgot")).warnings
    assert "forgot" in warning
    assert "sized=True" in warning
    assert votes_of(PRICES, sized(function)).warnings == []


@pytest.mark.parametrize(
    "function",
    [
        lambda bars: bars.close.pct_change(20),
        lambda bars: bars.close.pct_change(20).clip(lower=0),
        lambda bars: bars.close.pct_change(20).where(lambda gain: gain > 0.05, 0),
        lambda bars: bars.close.rolling(20).corr(bars.volume),
        lambda bars: np.tanh(bars.ta.mom(20)),
        lambda bars: bars.ta.mom(20).clip(-1, 1),
        lambda bars: bars.ta.rsi(14) / 100 - 0.5,
        lambda bars: bars.ta.aroonosc(25) / 100,
        lambda bars: bars.ta.bop(),
        lambda bars: sum(np.sign(bars.ta.mom(days)) for days in (5, 20, 60)) / 3,
        lambda bars: rb.hold(bars, bars.ta.mom(5) > 0, days=3),
        lambda bars: np.zeros(len(bars)),
    ],
)
def test_ordinary_indicators_draw_none(function):
    assert votes_of(PRICES, rb.strategy(function, name="plain")).warnings == []
