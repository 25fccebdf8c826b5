"""What a vectorbt user would write to try 55 crossovers on a file."""

import sys

import pandas as pd
import vectorbt as vbt

close = pd.read_csv(sys.argv[1], index_col=0, parse_dates=True)["close"]
fast, slow = vbt.MA.run_combs(close, [5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200], short_names=["fast", "slow"])
books = vbt.Portfolio.from_signals(
    close, fast.ma_above(slow), fast.ma_below(slow), direction="both", fees=5e-4, freq="D"
)
print(books.total_return().max(), books.sharpe_ratio().max(), books.max_drawdown().max())
