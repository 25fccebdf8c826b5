"""Real prices draw no false warning, and their real faults are found."""

import numpy as np
import pytest

import rwma_backtest as rb
from tests.helpers import SHARED, needs_shared
from tests.market.quality.runs import REAL, gain, run, warnings_of


@needs_shared
@pytest.mark.parametrize("path", REAL, ids=lambda path: path.name)
def test_real_stocks_and_funds_draw_no_false_warning(path):
    prices = rb.load_prices(path)
    for warning in rb.backtest(path).summary()["warnings"]:
        if warning.startswith("Nothing traded"):
            assert (prices.volume == 0).any()
        elif warning.startswith("Opens are missing or stale"):
            assert np.isclose(prices.open, prices.close.shift()).sum() > 100
        else:
            assert "was ruined" in warning


@needs_shared
def test_real_faults():
    samsung = SHARED / "awkward" / "yahoo_bad_adj_005930.csv"
    with pytest.raises(rb.DataError, match=r"2006-12-27.*--raw-close"):
        run(samsung)
    assert gain(samsung, raw_close=True, fill="close") == pytest.approx(46_650 / 6_110 - 1)

    middle = rb.strategy(lambda bars: (bars.high + bars.low) / 2 - bars.close, name="middle")
    euro = run(SHARED / "awkward" / "yahoo_fx_EURUSD.csv", middle, start="2011")
    assert euro["learner"]["hit_rate"] == pytest.approx(0.5, abs=0.02)

    assert run(SHARED / "awkward" / "netease_600519.csv", encoding="gbk", splits="none")["bars"] == 4742 - 74
    assert "open does not fit" in warnings_of(SHARED / "prices" / "VIX.csv")
