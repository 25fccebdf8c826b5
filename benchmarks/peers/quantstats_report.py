"""Only a quantstats tear sheet, of holding a file's prices."""

import sys

import pandas as pd
import quantstats

close = pd.read_csv(sys.argv[1], index_col=0, parse_dates=True)["close"]
quantstats.reports.html(close.pct_change().dropna(), output="quantstats.html")
