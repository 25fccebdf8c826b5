"""What a raptorbt user would write to try 60 crossovers on each file of a folder, and list each one's best."""

import sys
from pathlib import Path

import pandas as pd
import raptorbt
import talib

FASTS, SLOWS = range(5, 35, 5), range(110, 210, 10)

config = raptorbt.BacktestConfig(fees=5e-4, fill_timing="next_bar_open")
for file in sorted(Path(sys.argv[1]).iterdir()):
    prices = pd.read_csv(file, index_col=0, parse_dates=True).rename(columns=str.lower)
    columns = [prices[name].to_numpy(float, copy=True) for name in ("open", "high", "low", "close", "volume")]
    means = {days: talib.SMA(columns[3], days) for days in (*FASTS, *SLOWS)}
    items = [
        raptorbt.BatchSingleItem(f"{fast}/{slow}", means[fast] > means[slow], means[fast] < means[slow])
        for fast in FASTS
        for slow in SLOWS
    ]
    stamps = prices.index.as_unit("ns").to_numpy().astype("int64")
    results = raptorbt.batch_single_backtest(stamps, *columns, items, config)
    print(file.stem, max((result.metrics.total_return_pct, name) for name, result in results))
