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
