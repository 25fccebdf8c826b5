"""The manual's allocations on real funds, against plain loops."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.experts.test_recipes import recipe
from tests.helpers import SHARED, needs_shared
from tests.joint.ragged import Longhand


def funds(*names):
    return {name: rb.load_prices(SHARED / "etfs" / f"{name}.csv.gz", start="2006", end="2012") for name in names}


def month_ends(dates):
    """The last weekday of each month, or the first bar after it."""
    return dates[np.unique(dates.searchsorted(pd.date_range(dates[0], dates[-1], freq="BME")))]


def assert_follows(name, universe, rows):
    result = rb.backtest(universe, strategies=recipe(name), cash=1, fill="open", start="2006")
    expected = Longhand(universe, pd.DataFrame.from_dict(rows, orient="index"), cost=0.0005)
    assert len(expected.trades) > 10
    np.testing.assert_allclose(result.daily.equity, expected.curve, rtol=1e-9)


@pytest.mark.parametrize("name", ["dual_momentum", "sixty_forty", "pair"])
def test_it_passes_the_thorough_check(name):
    assert rb.check_strategy(recipe(name)) is None


@needs_shared
def test_dual_momentum():
    universe, rows = funds("SPY", "EFA", "TLT"), {}
    dates = universe["SPY"].index
    for day in month_ends(dates):
        if (row := dates.get_loc(day)) >= 252:
            gains = {name: universe[name].close[day] / universe[name].close.iloc[row - 252] for name in ("SPY", "EFA")}
            choice = max(gains, key=gains.get) if max(gains.values()) > 1 else "TLT"
            rows[day] = {name: float(name == choice) for name in universe}
    assert_follows("dual_momentum", universe, rows)


@needs_shared
def test_sixty_forty():
    universe = funds("SPY", "TLT")
    assert_follows(
        "sixty_forty", universe, {day: {"SPY": 0.6, "TLT": 0.4} for day in month_ends(universe["SPY"].index)}
    )


@needs_shared
def test_the_pair():
    universe, rows, side, before = funds("SPY", "QQQ"), {}, 0, 0
    ratio = universe["SPY"].close / universe["QQQ"].close
    for row in range(59, len(ratio)):
        recent = ratio.iloc[row - 59 : row + 1]
        score = (recent.iloc[-1] - recent.mean()) / recent.std()
        wanted = -np.sign(score) if abs(score) > 2 else 0 if score * before < 0 else side
        if wanted != side:
            rows[ratio.index[row]] = {"SPY": wanted / 2, "QQQ": -wanted / 2}
        side, before = wanted, score
    assert_follows("pair", universe, rows)
