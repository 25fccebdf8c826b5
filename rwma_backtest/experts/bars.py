"""What a strategy sees: prices that it cannot change for others, and cached indicators."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import talib
from talib import abstract

from rwma_backtest.errors import unknown
from rwma_backtest.market.prices import Prices, date_index

CACHE_BYTES = 128 * 2**20  # of single indicators; the longest unused make room
COLUMNS = ("open", "high", "low", "close", "volume")


class MissingColumn(Exception):
    """A strategy asked for a column that the data lacks."""


class Bars:
    """Daily bars, oldest first. `open`, `high`, `low`, `close` and `volume` are Series without holes."""

    def __init__(self, prices: Prices, fitted: dict[Any, Any] | None = None) -> None:
        self.prices = prices
        self.ta = Indicators(_without_holes(prices.columns))
        self.notes: list[str] = []
        self.fitted = fitted  # models by their training rows, shared among the cuts of one look-ahead check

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

    open = property(lambda self: self["open"])
    high = property(lambda self: self["high"])
    low = property(lambda self: self["low"])
    close = property(lambda self: self["close"])
    volume = property(lambda self: self["volume"])

    def has_dates(self, index: pd.Index) -> bool:
        """Whether `index` is the bars' dates, in whatever unit of time."""
        return isinstance(index, pd.DatetimeIndex) and np.array_equal(index.to_numpy(), self._index.to_numpy())

    def note(self, text: str) -> None:
        """Add a warning to the run's output."""
        self.notes.append(text)


class Indicators:
    """Read-only arrays: the columns (`ta.close`) and TA-Lib's indicators of them (`ta.sma(20)`)."""

    def __init__(self, columns: dict[str, np.ndarray]) -> None:
        self._columns = columns
        room = max(CACHE_BYTES // columns["close"].nbytes, 16)
        self._cached = lru_cache(room)(partial(_indicator, columns))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in COLUMNS:
            return _column(self._columns, name)
        if name.upper() not in _names():
            raise AttributeError(unknown("indicator", name, map(str.lower, _names())))
        self.__dict__[name] = partial(self._cached, name.upper())  # found directly from now on
        return self.__dict__[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError("bars.ta is shared by all strategies and cannot be changed.")
        self.__dict__[name] = value


@cache
def _names() -> frozenset[str]:
    return frozenset(talib.get_functions())


@cache
def _recipe(name: str) -> tuple[Callable[..., Any], list[str]]:
    """An indicator's function, and the columns that it takes."""
    inputs = abstract.Function(name).input_names.values()
    return getattr(talib, name), [
        column for group in inputs for column in ([group] if isinstance(group, str) else group)
    ]


def _column(columns: dict[str, np.ndarray], name: str) -> np.ndarray:
    if name not in columns:
        raise MissingColumn(name)
    return columns[name]


def _indicator(
    columns: dict[str, np.ndarray], name: str, *arguments: Any, of: str | None = None, **keywords: Any
) -> Any:
    function, inputs = _recipe(name)
    result = function(*(_column(columns, column) for column in ([of] if of else inputs)), *arguments, **keywords)
    outputs = []
    for values in result if isinstance(result, tuple) else [result]:
        if values.dtype != float:  # candlestick patterns write 0, not NaN, while they warm up
            probe = abstract.Function(name)
            probe.set_parameters(dict(zip(probe.parameters, arguments, strict=False)) | keywords)
            values = values.astype(float)
            values[: probe.lookback] = np.nan
        values.flags.writeable = False
        outputs.append(values)
    return tuple(outputs) if isinstance(result, tuple) else outputs[0]


def _without_holes(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """One NaN would spoil a TA-Lib indicator for good, so a hole takes a price of the same day."""
    close = columns["close"]
    opens = columns.get("open", close)
    stand_ins = {"high": np.fmax(opens, close), "low": np.fmin(opens, close), "volume": 0.0}
    filled = {name: np.where(np.isnan(values), stand_ins.get(name, close), values) for name, values in columns.items()}
    for values in filled.values():
        values.flags.writeable = False
    return filled
