import itertools

import numpy as np
import pytest

import rwma_backtest as rb
from rwma_backtest.experts.builtin import DEFAULT, OTHERS
from tests.helpers import walk


def test_the_default_pool_is_wide_quick_to_warm_up_and_without_twins():
    prices = rb.load_prices("sample:sp500")
    result = rb.backtest(prices)
    assert 55 <= len(result.experts) <= 65
    assert len({name.split(":")[0] for name in result.votes}) >= 20
    assert result.daily.index[0] <= prices.index[252]
    assert not result.votes.T.duplicated().any()
    assert any("dividends" in warning for warning in result.summary()["warnings"])


@pytest.mark.parametrize("family", [*DEFAULT, *OTHERS], ids=lambda family: family.name)
def test_every_built_in_passes_the_thorough_check(family):
    assert rb.check_strategy(family, walk(330, volatility=0.02)) is None


@pytest.mark.parametrize("days", [1, 2, 3])
def test_pattern_is_the_weighted_majority_of_every_table(days):
    prices = walk(300, lag=-0.3)
    ups = (np.diff(prices.close) > 0).astype(int)
    states = [int("".join(map(str, ups[day - days : day])), 2) for day in range(days, 300)]
    tables = np.array(list(itertools.product([-1, 1], repeat=2**days)))
    p_up = rb.combine(tables[:, states].T, [*(2 * ups[days:] - 1), 0], beta=0.8).p_up
    assert (
        rb.backtest(prices, strategies=f"pattern:days={days}").votes.iloc[:, 0].tolist() == np.sign(p_up - 0.5).tolist()
    )


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("macd:fast=26:slow=12", r"fast \(26\) must not be above slow \(12\)"),
        ("macd:fast=12,30", r"fast \(30\) must not be above slow \(26\)"),
        ("ultimate_oscillator:short=20", r"short \(20\) must not be above medium \(14\)"),
        ("ultimate_oscillator:long=10", r"medium \(14\) must not be above long \(10\)"),
        ("parabolic_sar:step=0.3", r"step \(0.3\) must not be above maximum \(0.2\)"),
        ("rsi_reversion:low=80", r"low \(80\) must not be above high \(70\)"),
    ],
)
def test_parameters_out_of_order_are_refused(spec, message):
    with pytest.raises(rb.StrategyError, match=message):
        rb.backtest(walk(), strategies=spec)


@pytest.mark.parametrize("family", DEFAULT, ids=lambda family: family.name)
def test_no_two_parameters_are_silently_swapped(family):
    prices = walk(volatility=0.02)
    usual = rb.backtest(prices, strategies=family.name).votes.iloc[:, -1]
    values = dict(part.split("=") for part in usual.name.split(":")[1:])
    for first, second in itertools.combinations(values, 2):
        if values[first] == values[second]:
            continue
        swapped = values | {first: values[second], second: values[first]}
        spec = ":".join([family.name, *(f"{key}={value}" for key, value in swapped.items())])
        try:
            votes = rb.backtest(prices, strategies=spec, start=usual.index[0]).votes.iloc[:, 0]
        except rb.RwmaError:
            continue
        assert votes.tolist() != usual.tolist(), spec
