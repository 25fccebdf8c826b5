"""`--band`: trade only when the account has strayed from its target."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.engine.setups import pool_of, prices_of, seeds, told
from tests.figures import longhand
from tests.helpers import bars, cli

learners = st.sampled_from([{"draw": "fractional"}, {"draw": "lazy"}, {"learner": "wealth"}, {"learner": "mlpoly"}])


@settings(max_examples=60)
@given(seeds, learners, st.sampled_from([0.01, 0.1, 0.6]), st.booleans(), st.booleans())
def test_against_the_longhand_ledger(seed, learner, band, sized, long_only):
    prices, terms = prices_of(seed, volatility=0.02), longhand.Terms(10, 300, long_only)
    options = {"strategies": pool_of(seed, sized), "cash": 1, **learner, **vars(terms)}
    banded, free = rb.backtest(prices, band=band, **options), rb.backtest(prices, **options)
    account = longhand.account(free.daily.position, prices.assign(fill=prices.open), terms, band)
    np.testing.assert_allclose(banded.daily.equity, account.equity, rtol=1e-9)
    assert banded.summary()["learner"]["trades"] == len(banded.trades) == account.trades
    assert banded.daily.action.equals(free.daily.action)
    assert banded.experts.equals(free.experts)
    for row in ("buy_and_hold", "best_by_return", "equal_vote", "wealth_mixture"):
        assert banded.summary()[row] == free.summary()[row]


def test_by_hand():
    """Half of 1,000 is bought at 100. At 120 that is 54.5% of the equity, and at 200 it is two thirds."""
    pool = [told([0.5] * 5, "half", sized=True)]
    result = rb.backtest(
        bars([100, 120, 200, 100, 100]), strategies=pool, band=0.1, cash=1000, cost_bps=0, fill="close"
    )
    assert result.trades.units.tolist() == pytest.approx([5, 3.75 - 5, 5.625 - 3.75])
    assert result.daily.equity.tolist() == pytest.approx([1000, 1100, 1500, 1125, 1125])


@pytest.mark.parametrize(
    ("flags", "has_bound"),
    [
        (["--learner", "wealth"], False),
        (["--objective", "pnl"], False),
        (["--objective", "pnl", "--learner", "adahedge"], False),
        (["--objective", "hits"], True),
    ],
)
def test_no_bound_on_money_is_shown(flags, has_bound):
    prices_of(0, 400).to_csv("prices.csv")
    printed = " ".join(cli("run", "prices.csv", "--band", 0.1, "--no-report", *flags).stdout.split())
    assert ("its bound is" in printed, "no bound applies" in printed) == (has_bound, not has_bound)


@pytest.mark.parametrize(
    ("band", "written"),
    [(0.1, "10%"), (0.025, "2.5%"), (0.004, "0.4%")],
)
def test_the_assumptions_give_the_band(band, written):
    said = rb.backtest(prices_of(0), strategies=pool_of(0), band=band).summary()["assumptions"]
    assert f"more than {written} of equity" in " ".join(said)


@pytest.mark.parametrize("band", [-0.1, 1, 10, float("nan")])
def test_a_band_that_is_no_share_is_refused(band):
    with pytest.raises(rb.RwmaError, match="band"):
        rb.backtest(prices_of(0), band=band)
