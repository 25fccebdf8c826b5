"""What a strategy sees: prices that it cannot change for others, and cached indicators."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
lazy from sklearn.base import BaseEstimator

from rwma_backtest.errors import RwmaError, some, unknown
from rwma_backtest.experts import periods
from rwma_backtest.experts.indicators import NO_ROW, Indicators, Source
from rwma_backtest.market.calendars import steps_of
from rwma_backtest.market.prices import Origin, Prices, date_index
from rwma_backtest.settings import whole

COLUMNS = ("open", "high", "low", "close", "volume")
STALE_DAYS = 11  # longer than any exchange's holidays

Others = Mapping[str, Prices]  # more symbols for strategies to read, by the names that `--with` gave them
NO_OTHERS: Others = frozendict()
type FittedModels = dict[tuple[str, bytes], BaseEstimator]  # by a hash of the model and one of its training rows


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
    symbol : str
        The name of the symbol.
    month_ends, week_ends : pandas.Series
        True on the period's last weekday (its last day, for a market that never shuts) or, where that had no bar,
        on the first bar after. They need no later bar.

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

    def __init__(self, prices: Prices, others: Others = NO_OTHERS, *, fitted: FittedModels | None = None) -> None:
        self.prices = prices
        self.ta = Indicators(Source(prices.columns))
        self.notes: list[str] = []
        self.used_others: dict[str, int] = {}  # the least lag at which each was read
        self.fitted = fitted  # shared among the cuts of one look-ahead check
        # Cut here, so that wherever our bars end, nothing later is within a strategy's reach.
        last = prices.dates[-1] if len(prices) else np.datetime64("NaT")
        self._others = {name: other[other.dates <= last] for name, other in others.items()}
        self._aligned: dict[tuple[str, int], Bars] = {}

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

    @property
    def symbol(self) -> str:
        return self.prices.origin.symbol

    @property
    def month_ends(self) -> pd.Series:
        return pd.Series(self._month_ends, index=self.index, name="month_ends", copy=True)

    @cached_property
    def _month_ends(self) -> np.ndarray:
        return periods.month_ends(self.prices.dates)

    @property
    def week_ends(self) -> pd.Series:
        return pd.Series(self._week_ends, index=self.index, name="week_ends", copy=True)

    @cached_property
    def _week_ends(self) -> np.ndarray:
        return periods.week_ends(self.prices.dates)

    def other(self, name: str, lag: int = 0) -> Bars:
        """Another source on our dates. Each date holds its latest bar dated no later, and NaN before its first.

        Parameters
        ----------
        name : str
            The name that `--with NAME=SOURCE` or `others=` gave it.
        lag : int, default 0
            See it as it was so many of our bars ago. Use 1 for a market that closes later in the day than ours.

        Returns
        -------
        Bars
            Its `ta` is computed on the source's own bars, so a warm-up before our first day counts.
        """
        if name not in self._others:
            given = f" This run has {some(self._others, 8)}." if self._others else ""
            raise RwmaError(f"there is no source named {name!r}. Add it with --with {name}=SOURCE, or others=.{given}")
        lag = whole("lag", lag)
        self.used_others[name] = min(lag, self.used_others.get(name, lag))
        if (name, lag) not in self._aligned:
            self._note_if_stale(name)
            self._aligned[name, lag] = _OtherBars(self, name, lag)
        return self._aligned[name, lag]

    def _note_if_stale(self, name: str) -> None:
        """Warn of a source that begins after our bars, or that ends long before them."""
        dates = self._others[name].dates
        today = self.prices.dates[-1]
        if not len(dates):
            self.note(f"{name} has no bar up to {today}, so all its values are NaN.")
            return
        longest_gap = steps_of(dates).max(initial=STALE_DAYS)  # a monthly series is not late every month
        if (today - dates[-1]).astype(int) > longest_gap:
            self.note(f"{name} has no bar after {dates[-1]}, so that one stands for every later day.")

    def has_dates(self, index: pd.Index) -> bool:
        """Whether `index` is the bars' dates, in whatever unit of time."""
        return isinstance(index, pd.DatetimeIndex) and np.array_equal(index.to_numpy(), self._index.to_numpy())

    def note(self, text: str) -> None:
        """Add a warning to the run's output."""
        self.notes.append(text)


class _OtherBars(Bars):
    """Another source, as seen from each of our bars."""

    def __init__(self, ours: Bars, name: str, lag: int) -> None:
        theirs = ours._others[name]
        dates = ours.prices.dates
        latest = np.searchsorted(theirs.dates, dates, side="right") - 1
        rows = np.full(len(dates), NO_ROW)
        rows[lag:] = latest[: max(len(dates) - lag, 0)]
        columns = theirs.columns
        if not len(theirs):  # TA-Lib needs a bar to work on, and no row points at this one
            columns = {column: np.ones(1) for column in columns}
        ta = Indicators(Source(columns, rows, name))
        on_our_dates = {column: getattr(ta, column) for column in columns}
        super().__init__(Prices(dates, on_our_dates, Origin(symbol=theirs.origin.symbol)), fitted=ours.fitted)
        self.ta = ta
        self.notes = ours.notes
        self._ours = ours
        self._lag = lag

    def other(self, name: str, lag: int = 0) -> Bars:
        return self._ours.other(name, self._lag + whole("lag", lag))
