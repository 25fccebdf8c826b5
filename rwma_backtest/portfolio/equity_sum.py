"""Adding up equity curves that have calendars of their own."""

import numpy as np

from rwma_backtest.analysis.figures import carried


class EquitySum:
    """A running sum, on the dates of all its curves. Outside its own dates a curve sits in cash."""

    def __init__(self) -> None:
        self.dates = np.empty(0, "datetime64[D]")
        self.equity = np.zeros(1)

    def add(self, dates: np.ndarray, equity: np.ndarray) -> None:
        """`equity` has a row per date, and may have several columns."""
        if len(self.dates) and not np.array_equal(self.dates, dates):
            calendar = np.union1d(self.dates, dates)
            self.equity = carried(self.equity, self.dates, calendar)
            equity = carried(equity, dates, calendar)
            dates = calendar
        self.dates = dates
        self.equity = self.equity + equity
