"""The size of orders, against hand arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rwma_backtest.market.prices import Origin, Prices
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.orders import Positions, ordinary_gap, shares_after, size_orders


def orders(cash, units, before, after=None, price=100, lot=1, **terms):
    """With a gap of 2%. Without `after`, the backtest has no order."""
    count = len(units)
    arrays = (units, np.full(count, price), np.full(count, 0.02), before, before if after is None else after)
    return size_orders(Positions(cash, *(np.array(each, float) for each in arrays)), lot, Terms(**terms)).tolist()


def test_a_purchase_with_cash_to_spare_is_the_nearest_lot():
    assert orders(10_000, [0, 0], [0, 0], [0.254, 0.256]) == [25, 26]
    assert orders(10_000, [0, 0], [0, 0], [0.24, 0.26], lot=10) == [20, 30]
    assert orders(10_000, [0], [0], [0.5], price=300, lot=0) == [16.666667]
    assert orders(10_000, [0], [0], [0.5], price=300, lot=1e-320) == [16.666667]


def test_a_purchase_with_all_the_cash_leaves_the_gap_the_cost_and_the_fee():
    assert orders(10_000, [0], [0], [1]) == [98]  # 98 x 102 = 9,996
    assert orders(10_000, [0], [0], [1], cost=0.01) == [97]  # 97 x 103.02 = 9,992.94
    assert orders(10_000, [0], [0], [1], order_fee=5) == [97]
    assert orders(10_000, [0], [0], [1], lot=0) == [pytest.approx(10_000 / 102, abs=1e-5)]


def test_a_sale_pays_for_a_purchase_even_if_both_open_against_the_account():
    assert orders(0, [100, 0], [1, 0], [0, 1]) == [-100, 96]  # 9,800 / 102


def test_a_position_is_closed_whole_and_never_sold_past_zero():
    assert orders(0, [10.6], [1], [0]) == [-10.6]
    assert orders(0, [150], [1], [0], lot=100) == [-150]
    assert orders(0, [10.6], [1], [0.004]) == [-10.6]
    assert orders(2_000, [-10], [0]) == [10]


def test_a_reversal_sells_the_long_and_the_short():
    assert orders(0, [100], [1], [-1]) == [-200]


@pytest.mark.parametrize(("units", "expected"), [(50, 0), (45, 0), (55, 0), (43, 7), (57, -7), (0, 50)])
def test_without_an_order_only_a_position_that_is_far_off_is_mended(units, expected):
    assert orders(10_000 - 100 * units, [units], [0.5]) == [expected]


def test_a_quiet_symbol_is_left_alone_while_another_trades():
    assert orders(5_300, [47, 0], [0.5, 0], [0.5, 0.3]) == [0, 30]


def test_a_small_rebalancing_is_followed():
    assert orders(1_000, [610, 380], [0.61, 0.38], [0.6, 0.39]) == [-10, 10]


def test_a_position_of_one_lot_is_bought_on_the_first_morning():
    assert orders(10_000, [0], [0.0102]) == [1]


def test_a_debt_is_mended_by_the_smallest_sale_that_also_pays_for_the_purchase():
    # 8 x 98 - 2 x 102 - 500 = 80, and 7 would leave -18.
    assert orders(-500, [102, 3], [0.95, 0.03], [0.95, 0.05]) == [-8, 2]


def test_an_order_of_the_backtest_goes_only_as_far_as_its_money():
    held, targets, has_order = np.array([0.8, 0.1]), np.array([0.7, 0.3]), np.array([False, True])
    assert shares_after(held, targets, has_order) == pytest.approx([0.8, 0.2])
    assert shares_after(held, targets, np.ones(2, bool)).tolist() == [0.7, 0.3]


@pytest.mark.parametrize(("wild_days", "expected"), [(5, 0.015), (20, 0.04)])
def test_the_ordinary_gap_leaves_out_one_day_in_twenty(wild_days, expected):
    opens = np.full(600, 100.1)
    opens[:200], opens[-wild_days:] = 150, 96  # those before the last year do not count
    columns = {"open": opens, "close": np.full(600, 100.0)}
    assert ordinary_gap(Prices(np.arange(600).astype("datetime64[D]"), columns, Origin())) == pytest.approx(expected)


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.sampled_from([0, 1, 10]), st.booleans())
def test_ordinary_fills_never_overdraw_and_leave_nothing_to_order(seed, lot, is_new):
    generator = np.random.default_rng(seed)
    count = int(generator.integers(1, 8))
    prices, gaps = generator.uniform(10, 700, count), generator.uniform(0.015, 0.03, count)
    before, after = generator.dirichlet(np.ones(count), 2) * (generator.random((2, count)) < 0.8)
    units = np.zeros(count) if is_new else np.floor(50_000 * before / prices)
    account = Positions(50_000 - units @ prices, units, prices, gaps, before, after)
    terms = Terms(cost=0.001, order_fee=1)

    bought = size_orders(account, lot, terms)
    fills = prices * (1 + gaps * generator.choice([-1, 0, 1], count))
    cash = account.cash - bought @ fills - 0.001 * np.abs(bought) @ fills - np.count_nonzero(bought)
    assert cash >= 0 and (units + bought >= 0).all()
    assert not size_orders(replace(account, cash=cash, units=(units + bought).round(9)), lot, terms).any()
