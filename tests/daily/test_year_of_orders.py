"""Placing the orders at each next open follows the backtest."""

from datetime import datetime, time, timedelta
from itertools import pairwise

import pytest

import rwma_backtest as rb
from tests.helpers import SHARED, needs_shared

MORNINGS = 250
CASH = 50_000
COST = 0.0005
TREND = {"strategies": ["price_vs_sma:days=20,50", "momentum:days=21", "always_up"], "prior": "equal"}
STEPS = {"draw": "fractional", "band": 0.1, "objective": "net"}


def samples():
    """As funds at a tenth and a fiftieth of the index."""
    scales = {"SPX": ("sp500", 10), "NDX": ("nasdaq", 50)}
    return {name: rb.load_prices(f"sample:{own}")[-600:] / scale for name, (own, scale) in scales.items()}


def one_sample():
    return {"SPX": samples()["SPX"]}


def six_funds():
    names = ("SPY", "QQQ", "EFA", "TLT", "GLD", "VNQ")
    return {name: rb.load_prices(SHARED / "etfs" / f"{name}.csv.gz")[-600:] for name in names}


@pytest.mark.parametrize(
    ("symbols", "options"),
    [
        (one_sample, TREND),
        (one_sample, {**TREND, "long_only": False}),
        (samples, {**TREND, **STEPS}),
        (samples, {"strategies": ["rotation:days=21:top=1", "fixed_mix:every=month"]}),
        pytest.param(six_funds, TREND, marks=needs_shared),
        pytest.param(six_funds, {**STEPS, "joint": True, "prior": "equal"}, marks=needs_shared),
    ],
    ids=["one symbol", "with shorts", "separate", "joint", "six funds", "six funds jointly"],
)
def test_a_year_of_orders_ends_within_one_percent_of_the_backtest(set_clock, symbols, options):
    prices = symbols()
    days = next(iter(prices.values())).index[-MORNINGS - 1 :]
    options = {"long_only": True, "start": days[0] - timedelta(days=7), **options}
    backtest = rb.backtest(prices, **options)
    traded_on = set(backtest.trades.index)
    held = dict.fromkeys(prices, 0) | {"CASH": CASH}

    def orders(last):
        return rb.orders({name: each[:last] for name, each in prices.items()}, held, workspace=".", **options)["orders"]

    placed = 0
    for last, today in pairwise(days):
        set_clock(datetime.combine(today, time(8)))
        todays = orders(last)
        assert not todays or today in traded_on or last == days[0], "an order on a quiet day"
        for order in todays:
            units = order["units"] if order["side"] == "BUY" else -order["units"]
            value = units * prices[order["symbol"]].open[today]
            held[order["symbol"]] += units
            held["CASH"] -= value + COST * abs(value)
            assert held[order["symbol"]] >= 0 or not options["long_only"]
        assert held["CASH"] >= 0, "overdrawn"
        assert not todays or not orders(last), "more orders after the fills"
        placed += len(todays)

    equity = held["CASH"] + sum(held[name] * each.close.iloc[-1] for name, each in prices.items())
    growth = backtest.daily.equity.iloc[-1] / backtest.daily.equity[days[0]]
    assert placed > len(prices)
    assert equity / CASH == pytest.approx(growth, rel=0.01)
