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


def raptor_stops(prices: pd.DataFrame, periods: range) -> Callable[[], list]:
    """The same signals and limits, though raptorbt tests its limits inside the day. Its signals are not timed."""
    columns = [prices[name].to_numpy(float, copy=True) for name in ("open", "high", "low", "close", "volume")]
    close = columns[3]
    items = []
    for days, trail, target in product(periods, TRAILS, TARGETS):
        config = raptorbt.BacktestConfig(fees=5e-4, fill_timing="next_bar_open")
        config.set_trailing_stop(trail)
        config.set_fixed_target(target)
        average = talib.SMA(close, days)
        entries, exits = crossing(close, average), close < average
        items.append(raptorbt.BatchSingleItem(f"{days}/{trail}/{target}", entries, exits, config=config))
    stamps = prices.index.as_unit("ns").to_numpy().astype(np.int64)
    return lambda: [result.metrics for _, result in raptorbt.batch_single_backtest(stamps, *columns, items)]


def rows() -> Iterator[str]:
    prices = rb.load_prices("sample:sp500")
    for periods in PERIODS:
        variants = len(periods) * len(TRAILS) * len(TARGETS)
        ours, peer = partial(figures, prices, periods), raptor_stops(prices, periods)
        # Both must do the same work. Each of raptorbt's trades is two of ours, a purchase and a sale.
        experts, _ = ours()
        peer_trades = 2 * sum(metrics.total_trades for metrics in peer())
        assert abs(experts.trades.sum() / peer_trades - 1) < 0.05, (experts.trades.sum(), peer_trades)
        times = in_turn(ours, peer)
        yield faster(f"{variants:,} variants with a trailing stop and a target, checked", "raptorbt", times)
