import numpy as np
import pytest

import rwma_backtest as rb
from rwma_backtest.trading.draws import draw_calls, uniforms
from tests.helpers import walk

DATES = np.arange("2020-01-01", "2020-01-07", dtype="datetime64[D]")
P_UP = np.array([0.5, 0.7, 0.6, 0.1, 0.1, 0.9])


@pytest.mark.parametrize("draw", ["lazy", "independent"])
def test_draws_have_the_daily_chances_and_the_expected_flips(draw):
    calls = draw_calls(P_UP, np.zeros(6, bool), uniforms(np.arange(50_000), DATES), draw)
    now, before = P_UP[1:], P_UP[:-1]
    flips = np.abs(now - before) if draw == "lazy" else now * (1 - before) + before * (1 - now)
    assert (calls > 0).mean(axis=1) == pytest.approx(P_UP, abs=0.01)
    assert (calls[1:] != calls[:-1]).mean(axis=1) == pytest.approx(flips, abs=0.01)


def test_a_days_number_depends_on_the_seed_and_the_date_alone():
    assert uniforms(np.array([3, 7]), DATES)[4, 1] == uniforms(np.array([7]), DATES[4:])[0, 0]


@pytest.mark.parametrize("long_only", [False, True])
def test_a_fractional_position_is_the_vote(long_only):
    daily = rb.backtest(walk(), draw="fractional", long_only=long_only).daily
    assert daily.position.tolist() == (daily.p_up if long_only else 2 * daily.p_up - 1).tolist()
    assert ((daily.action == "BUY") == (daily.p_up >= 0.5)).all()
