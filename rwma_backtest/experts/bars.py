"""What a strategy sees: prices that it cannot change for others, and cached indicators."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rwma_backtest.errors import unknown
from rwma_backtest.experts.indicators import Indicators
from rwma_backtest.market.prices import Prices, date_index

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

COLUMNS = ("open", "high", "low", "close", "volume")

FittedModels = dict[tuple[str, bytes], "BaseEstimator"]  # by a hash of the model and one of its training rows


class Bars:
    """Daily bars, oldest first. A backtest makes them, and passes them to each strategy.

    Attributes
    ----------
    open, high, low, close, volume : pandas.Series
        A number per bar, without holes. Each is a fresh copy, so changing it affects no other strategy.
    index : pandas.DatetimeIndex
        The dates.
    ta
        The same columns as read-only arrays (`ta.close`), and any TA-Lib indicator of them (`ta.sma(20)`,
        `ta.sma(20, of="volume")`). Each is computed once per run, and is NaN while it warms up.

    Examples
    --------
    >>> import pandas as pd
    >>> import rwma_backtest as rb
    >>> prices = pd.Series([10.0, 12.0, 11.0, 13.0], pd.bdate_range("2024-03-04", periods=4))
    >>> @rb.strategy
    ... def above_average(bars: rb.Bars):
    ...     return bars.close - bars.ta.sma(2)
    >>> rb.backtest(prices, strategies=above_average).votes["above_average"].tolist()
    [1, -1, 1]
    """

    def __init__(self, prices: Prices, *, fitted: FittedModels | None = None) -> None:
        self.prices = prices
        self.ta = Indicators(prices.columns)
        self.notes: list[str] = []
        self.fitted = fitted  # shared among the cuts of one look-ahead check

    def __len__(self) -> int:
        return len(self.prices)

    def __getitem__(self, column: str) -> pd.Series:
        name = column.lower()
        if name not in COLUMNS:
            raise KeyError(unknown("column", column, COLUMNS))
        return pd.Series(getattr(self.ta, name), index=self.index, name=name, copy=True)

    @property
    def index(self) -> pd.DatetimeIndex:
        return self._index.copy(deep=True)

    @cached_property
    def _index(self) -> pd.DatetimeIndex:
        return date_index(self.prices.dates)

    @property
    def open(self) -> pd.Series:
        return self["open"]

    @property
    def high(self) -> pd.Series:
        return self["high"]

    @property
    def low(self) -> pd.Series:
        return self["low"]

    @property
    def close(self) -> pd.Series:
        return self["close"]

    @property
    def volume(self) -> pd.Series:
        return self["volume"]

    def has_dates(self, index: pd.Index) -> bool:
        """Whether `index` is the bars' dates, in whatever unit of time."""
        return isinstance(index, pd.DatetimeIndex) and np.array_equal(index.to_numpy(), self._index.to_numpy())

    def note(self, text: str) -> None:
        """Add a warning to the run's output."""
        self.notes.append(text)
