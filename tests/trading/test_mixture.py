import numpy as np
import pytest

import rwma_backtest as rb
from tests.helpers import SERIES, bars, needs_shared, walk


def test_by_hand():
    result = rb.backtest(bars([100, 120, 90]), strategies=["always_up", "always_down"], learner="wealth", fill="close")
    assert result.daily.equity.to_numpy() == pytest.approx(10_000, abs=0.01)  # the two cancel, and so do their costs
    assert result.daily.p_up.tolist() == pytest.approx([0.5, 0.6, 0.45], abs=1e-3)


def test_without_costs_it_is_the_weighted_sum_of_the_experts():
    result = rb.backtest(walk(), learner="wealth", cost_bps=0)
    returns = result.experts.total_return
    expected = (returns["always_up"] + returns.drop("always_up").mean()) / 2
    assert result.summary()["learner"]["total_return"] == pytest.approx(expected)


@needs_shared
@pytest.mark.parametrize("long_only", [False, True])
@pytest.mark.parametrize("path", SERIES, ids=lambda path: path.stem)
def test_the_inequality_holds_on_every_day(path, long_only):
    end = "2020-04-17" if path.stem == "WTI" else None
    backtest = rb.backtest(path, learner="wealth", long_only=long_only, end=end)._backtest
    experts = np.hstack(list(backtest.window.expert_curves())) @ backtest.learner.shares
    equity, shortfall = backtest.account.equity, backtest.learner.flows.shortfall.cumsum()
    unruined = np.append(True, equity[:-1] > 0)  # ruin is final, while the experts that are left may recover
    assert np.all((equity >= experts * (1 - 1e-9) - shortfall)[unruined])
    assert unruined.all() or (path.stem in ("VIX", "HENRYHUB") and not long_only)
    assert not (long_only and shortfall.any())


@pytest.mark.parametrize("fill", ["open", "close"])
def test_the_mixture_of_one_short_earns_the_interest_of_that_expert(fill):
    result = rb.backtest(walk(), strategies="always_down", learner="wealth", interest_pct=5, fill=fill)
    assert result.summary()["learner"]["total_return"] == pytest.approx(result.experts.total_return.iloc[0])


def test_a_round_trip_may_begin_where_a_ruined_expert_is_closed_out():
    prices = bars([100, 150, 200, 220])
    options = {"learner": "wealth", "cost_bps": 0, "fill": "close", "splits": "none"}
    (trip,) = rb.backtest(prices, strategies=["always_up", "always_down"], **options).round_trips.to_dict("records")
    assert (trip["entry"], trip["return"]) == (prices.index[2], pytest.approx(0.1))
