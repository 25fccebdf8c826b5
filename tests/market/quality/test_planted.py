"""Faults that are planted at random never pay."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.helpers import needs_shared, walk
from tests.market.quality.runs import PRICES, REAL, day, gain, scaled


def halt(prices, row):
    halted = prices.copy()
    halted.iloc[row] = [prices.close.iloc[row - 1] if name in PRICES else 0 for name in prices]
    return halted


PLANTERS = {
    "open": lambda prices, row, factor: scaled(prices, [row], factor, ["open"]),
    "open and range": lambda prices, row, factor: scaled(
        prices, [row], factor, ["open", "high" if factor > 1 else "low"]
    ),
    "high": lambda prices, row, factor: scaled(prices, [row], factor, ["high"]),
    "low": lambda prices, row, factor: scaled(prices, [row], factor, ["low"]),
    "close": lambda prices, row, factor: scaled(prices, [row], factor, ["close"]),
    "bar": lambda prices, row, factor: scaled(prices, [row], factor),
    "split": lambda prices, row, factor: scaled(prices, slice(row), factor),
    "adjustment": lambda prices, row, factor: prices.assign(adj_close=scaled(prices, slice(row), factor).close),
    "zeros": lambda prices, row, factor: scaled(prices, [row], 0, prices.columns),
    "halt": lambda prices, row, factor: halt(prices, row),
}


def check_planted(prices, fault, row, factor, side):
    """An expert that trades on the very day of the fault, and so gains most from it, gains only that day's move."""
    faulty = PLANTERS[fault](prices, row, factor)
    eve = prices.index[row - 1]
    turns = rb.strategy(lambda bars: np.where(bars.index < eve, 0, side), name="turns")
    window = {"start": prices.index[row - 2], "end": prices.index[row + 5]}
    try:
        found = gain(faulty, turns, **window)
    except rb.DataError as error:
        assert day(prices, row) in str(error)
        return
    around = prices.iloc[row - 1 : row + 2].filter(PRICES).to_numpy()
    assert abs(found - gain(prices, turns, **window)) <= 1.2 * (around.max() / around.min() - 1)


planted = {
    "fault": st.sampled_from(list(PLANTERS)),
    "row": st.integers(30, 290),
    "factor": st.sampled_from([0.01, 0.1, 0.25, 0.5, 2, 3, 10, 100]),
    "side": st.sampled_from([-1, 1]),
}


@settings(max_examples=300)
@given(
    st.integers(0, 999),
    st.sampled_from([[*PRICES, "volume"], ["open", "close"], ["close"]]),
    st.fixed_dictionaries(planted),
)
def test_a_planted_fault_never_makes_a_fortune(seed, columns, planted):
    check_planted(walk(300, seed)[columns], **planted)


@needs_shared
@settings(max_examples=150)
@given(st.sampled_from(REAL or [None]), st.integers(3000, 4500), st.fixed_dictionaries(planted))
def test_a_fault_planted_in_real_prices_never_makes_a_fortune(path, first, planted):
    prices = rb.load_prices(path)[first : first + 300]
    prices.attrs = {}
    check_planted(prices, **planted)


@settings(max_examples=60)
@given(st.integers(0, 999), st.sampled_from(["open", "high", "low", "halt"]), st.integers(30, 290), st.integers(0, 4))
def test_no_later_bar_changes_what_a_fault_does(seed, fault, row, after):
    prices = PLANTERS[fault](walk(300, seed), row, 10)
    options = {"strategies": ["momentum:days=1", "williams_r:days=5"], "start": prices.index[20]}
    whole, early = (rb.backtest(part, **options).daily for part in (prices, prices[: row + after]))
    pd.testing.assert_frame_equal(early, whole[: len(early)], check_exact=True)
