"""A plugin with a trailing stop and a target, from prices to every variant's figures, look-ahead check included."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import talib

import rwma_backtest as rb
from benchmarks import peer
from benchmarks.measure import faster, in_turn

TRAILS = [percent / 100 for percent in range(1, 21)]
TARGETS = [percent / 100 for percent in range(2, 42, 2)]
PERIODS = (range(20, 120, 20), range(10, 260, 10))  # the averages' days, for a small grid and a large one


def crossing(close: np.ndarray, average: np.ndarray) -> np.ndarray:
    """Where the close has just risen above its average."""
    above = close > average
    return above & ~np.append(True, above[:-1])


def stopped(bars: rb.Bars, days: int, trail: float, target: float) -> np.ndarray:
    """It also leaves below the average, since raptorbt enters again only after a signal to leave."""
    close, average = bars.ta.close, bars.ta.sma(days)
    return rb.hold(bars, crossing(close, average), leave=close < average, trail=trail, target=target)


def figures(prices: pd.DataFrame, periods: range) -> tuple[pd.DataFrame, pd.DataFrame]:
    plugin = rb.strategy(stopped, grid={"days": periods, "trail": TRAILS, "target": TARGETS})
    result = rb.backtest(prices, strategies=plugin)
    return result.experts, result.daily


def signals(prices: pd.DataFrame, days: int) -> tuple[np.ndarray, np.ndarray]:
    """The entries and exits of `stopped`, for raptorbt."""
    close = prices.close.to_numpy(float, copy=True)
    average = talib.SMA(close, days)
    return crossing(close, average), close < average


def rows() -> Iterator[str]:
    prices = rb.load_prices("sample:sp500")
    for periods in PERIODS:
        variants = len(periods) * len(TRAILS) * len(TARGETS)
        ours = partial(figures, prices, periods)
        their_signals = [signals(prices, days) for days in periods]
        with peer.job("raptorbt_jobs:stops", prices, their_signals, TRAILS, TARGETS) as raptorbt:
            # Both must do the same work. Each of raptorbt's trades is two of ours, a purchase and a sale.
            experts, _ = ours()
            peer_trades = 2 * sum(raptorbt())
            assert abs(experts.trades.sum() / peer_trades - 1) < 0.05, (experts.trades.sum(), peer_trades)
            times = in_turn(ours, raptorbt)
        yield faster(f"{variants:,} variants with a trailing stop and a target, checked", "raptorbt", times)
