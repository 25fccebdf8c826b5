"""The same jobs in other backtesters."""

from typing import Any

import numpy as np
import pandas as pd
import raptorbt
import talib


def raptor_crossovers(prices: pd.DataFrame, average: str, fasts: range, slows: range) -> Any:
    """A job that backtests the rules long-only, which is all that one of its items can do. Signals are not timed."""
    columns = [prices[name].to_numpy(float, copy=True) for name in ("open", "high", "low", "close", "volume")]
    means = {days: getattr(talib, average)(columns[3], days) for days in (*fasts, *slows)}
    items = [
        raptorbt.BatchSingleItem(f"{fast}/{slow}", means[fast] > means[slow], means[fast] < means[slow])
        for fast in fasts
        for slow in slows
    ]
    stamps = prices.index.as_unit("ns").to_numpy().astype(np.int64)
    config = raptorbt.BacktestConfig(fees=5e-4, fill_timing="next_bar_open")
    return lambda: [result.metrics for _, result in raptorbt.batch_single_backtest(stamps, *columns, items, config)]


def vectorbt_books(prices: pd.DataFrame, votes: pd.DataFrame) -> Any:
    """Each column of votes, traded at the next open."""
    import vectorbt

    window, orders = prices.loc[votes.index].rename_axis("date"), votes.shift(fill_value=0)
    return vectorbt.Portfolio.from_signals(
        window.close,
        entries=orders > 0,
        exits=orders == 0,
        short_entries=orders < 0,
        short_exits=orders == 0,
        price=window.open,
        fees=5e-4,
        freq="D",
    )
