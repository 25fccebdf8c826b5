"""A plugin with a trailing stop and a target, from prices to every variant's figures, look-ahead check included."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import raptorbt
import talib

import rwma_backtest as rb
from benchmarks.measure import faster, in_turn

TRAILS = [percent / 100 for percent in range(1, 21)]
TARGETS = [percent / 100 for percent in range(2, 42, 2)]
JOBS = ((range(20, 120, 20), 3), (range(10, 260, 10), 5))  # the averages' days, and the goal


def crossing(close: np.ndarray, average: np.ndarray) -> np.ndarray:
    """Where the close has just risen above its average."""
    above = close > average
    return above & ~np.append(True, above[:-1])


def stopped(bars: rb.Bars, days: int, trail: float, target: float) -> np.ndarray:
    return rb.hold(bars, crossing(bars.ta.close, bars.ta.sma(days)), trail=trail, target=target)


def figures(prices: pd.DataFrame, periods: range) -> object:
    plugin = rb.strategy(stopped, grid={"days": periods, "trail": TRAILS, "target": TARGETS})
    result = rb.backtest(prices, strategies=plugin)
    return result.experts, result.daily


def raptor_stops(prices: pd.DataFrame, periods: range) -> Callable[[], object]:
    """The same entries and limits, though raptorbt tests its limits inside the day. Its signals are not timed."""
    columns = [prices[name].to_numpy(float, copy=True) for name in ("open", "high", "low", "close", "volume")]
    close = columns[3]
    never = np.zeros(len(close), bool)
    items = []
    for days, trail, target in product(periods, TRAILS, TARGETS):
        config = raptorbt.BacktestConfig(fees=5e-4, fill_timing="next_bar_open")
        config.set_trailing_stop(trail)
        config.set_fixed_target(target)
        entries = crossing(close, talib.SMA(close, days))
        items.append(raptorbt.BatchSingleItem(f"{days}/{trail}/{target}", entries, never, config=config))
    stamps = prices.index.as_unit("ns").to_numpy().astype(np.int64)
    return lambda: [result.metrics for _, result in raptorbt.batch_single_backtest(stamps, *columns, items)]


def rows() -> Iterator[str]:
    prices = rb.load_prices("sample:sp500")
    for periods, goal in JOBS:
        variants = len(periods) * len(TRAILS) * len(TARGETS)
        times = in_turn(partial(figures, prices, periods), raptor_stops(prices, periods))
        yield faster(f"{variants:,} variants with a trailing stop and a target, checked", "raptorbt", times, goal)
