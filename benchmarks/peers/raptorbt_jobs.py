"""Jobs for raptorbt. Each function prepares its items, which is not timed, and returns the job."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
import raptorbt
import talib


def crossovers(prices: pd.DataFrame, average: str, fasts: range, slows: range) -> Callable[[], list[int]]:
    """The rules traded long only, which is all that one of its items can do."""
    close = prices.close.to_numpy(float, copy=True)
    means = {days: getattr(talib, average)(close, days) for days in (*fasts, *slows)}
    items = [
        raptorbt.BatchSingleItem(f"{fast}/{slow}", means[fast] > means[slow], means[fast] < means[slow])
        for fast, slow in product(fasts, slows)
    ]
    return _batch(prices, items, _config())


def stops(
    prices: pd.DataFrame, signals: list[tuple[np.ndarray, np.ndarray]], trails: list[float], targets: list[float]
) -> Callable[[], list[int]]:
    """Each pair of entries and exits with each trailing stop and target, which raptorbt tests inside the day."""
    items = []
    for (entries, exits), trail, target in product(signals, trails, targets):
        config = _config()
        config.set_trailing_stop(trail)
        config.set_fixed_target(target)
        items.append(raptorbt.BatchSingleItem(str(len(items)), entries, exits, config=config))
    return _batch(prices, items, _config())


def _config() -> raptorbt.BacktestConfig:
    return raptorbt.BacktestConfig(fees=5e-4, fill_timing="next_bar_open")


def _batch(prices: pd.DataFrame, items: list, config: raptorbt.BacktestConfig) -> Callable[[], list[int]]:
    """A job that backtests the items, and returns each one's count of round trips."""
    stamps = prices.index.as_unit("ns").to_numpy().astype(np.int64)
    columns = [prices[name].to_numpy(float, copy=True) for name in ("open", "high", "low", "close", "volume")]

    def job() -> list[int]:
        results = raptorbt.batch_single_backtest(stamps, *columns, items, config)
        return [result.metrics.total_trades for _, result in results]

    return job
