import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rwma_backtest as rb
from rwma_backtest.experts.check import check_experts
from rwma_backtest.experts.lookahead import check_pool
from tests.experts.polling import on_days, prices_of, votes_of
from tests.helpers import walk

NAN = np.nan
OURS = on_days(["2024-03-04", "2024-03-05", "2024-03-06", "2024-03-08", "2024-03-11"])
THEIRS = on_days(["2024-03-05", "2024-03-07", "2024-03-08", "2024-03-10", "2024-03-12"], [5, 7, 8, 10, 12])


@pytest.mark.parametrize(
    ("lag", "expected"), [(0, [NAN, 5, 5, 8, 10]), (1, [NAN, NAN, 5, 5, 8]), (5, [NAN] * 5), (7, [NAN] * 5)]
)
def test_each_date_holds_the_latest_bar_dated_no_later(lag, expected):
    ours = rb.Bars(OURS, {"X": THEIRS})
    other = ours.other("X", lag)
    assert other.close.index.equals(ours.index)
    assert_array_equal(other.close, expected)
    assert_array_equal(other.ta.close, expected)


def test_indicators_are_computed_on_the_sources_own_bars():
    assert_array_equal(rb.Bars(OURS, {"X": THEIRS}).other("X").ta.sma(2), [NAN, NAN, NAN, 7.5, 9])
    longer = walk(300)
    other = rb.Bars(prices_of(longer[250:]), {"X": prices_of(longer, "VIX")}).other("X")
    assert_allclose(other.ta.sma(200), longer.close.rolling(200).mean()[250:])
    assert other.symbol == "VIX"


def test_a_source_that_has_not_begun_is_all_nan_and_one_that_has_ended_is_named():
    early = rb.Bars(OURS[:1], {"X": THEIRS})
    assert np.isnan([early.other("X").close, *early.other("X").ta.macd()]).all()
    assert "X has no bar up to 2024-03-04" in early.notes[0]
    late = rb.Bars(on_days(["2024-06-03"]), {"X": THEIRS})
    assert late.other("X").close.tolist() == [12]
    assert "X has no bar after 2024-03-12" in late.notes[0]


def test_the_least_lag_of_each_is_recorded():
    ours = rb.Bars(OURS, dict.fromkeys("XYZ", THEIRS))
    for name, lag in [("X", 2), ("X", 0), ("X", 1), ("Y", 1)]:
        ours.other(name, lag)
    assert (ours.used_others, ours.notes) == ({"X": 0, "Y": 1}, [])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda bars: bars.other("VIX").close, r"test_others.py, line \d+\): .*--with VIX=SOURCE.* has X"),
        (lambda bars: bars.other("X", lag=-1).close, r"line \d+\): lag must be a whole number from 0"),
        (lambda bars: bars.other("X", 2).other("X", -1).close, "lag must be"),
        (lambda bars: bars.other("X").volume, "needs the column volume of X"),
    ],
)
def test_mistakes_are_named(function, message):
    with pytest.raises(rb.StrategyError, match=message):
        votes_of(OURS, rb.strategy(function), X=THEIRS)


@pytest.mark.parametrize(
    ("function", "leaks"),
    [
        (lambda other: other.close - other.ta.sma(20), False),
        (lambda other: other.close - other.close.rolling(21, center=True).mean(), True),
        (lambda other: other.ta.close - other.ta.close[-1], True),
        (lambda other: other.close.diff(5).bfill(), True),
    ],
)
def test_both_checks_cut_it_with_the_bars(function, leaks):
    prices, others = prices_of(walk(200)), {"X": prices_of(walk(400, seed=1)[50:])}
    strategy = rb.strategy(lambda bars: function(bars.other("X")))
    votes = votes_of(prices, strategy, **others)
    (checked,) = check_experts(strategy.experts(), [prices], others)
    if leaks:
        assert isinstance(checked.error, rb.LookAheadError)
        with pytest.raises(rb.LookAheadError):
            check_pool(votes, prices, 90, others)
    else:
        assert checked.error is None
        check_pool(votes, prices, 90, others)
