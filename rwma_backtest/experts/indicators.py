"""`bars.ta`: the columns and TA-Lib's indicators of them, as arrays that every strategy shares."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
import talib
from talib import abstract

from rwma_backtest.errors import unknown

CACHE_BYTES = 128 * 2**20  # of single indicators; the longest unused make room
LEAST_CACHED = 16  # indicators, however long they are
NO_ROW = -1  # before another symbol's first bar

Columns = dict[str, np.ndarray]
Lines = np.ndarray | tuple[np.ndarray, ...]  # some indicators, such as MACD, have several


class MissingColumn(Exception):
    """A strategy asked for a column that the data lacks."""


class Source:
    """One symbol's columns, and how the lines made of them reach a strategy.

    `rows` is for another symbol than the one traded: the row of it that each of our bars sees, or `NO_ROW`.
    `name` is then its name.
    """

    def __init__(self, columns: Columns, rows: np.ndarray | None = None, name: str | None = None) -> None:
        self._columns = columns
        self._filled: Columns = {}  # when first read, as the look-ahead check makes hundreds of these
        self._rows = rows
        self._name = name

    def line_bytes(self) -> int:
        """The size of one line as a strategy gets it."""
        if self._rows is None:
            return self._columns["close"].nbytes
        return self._rows.nbytes

    def column(self, name: str) -> np.ndarray:
        """A column on the symbol's own dates, without holes. One NaN would spoil a TA-Lib indicator for good."""
        if name not in self._columns:
            raise MissingColumn(f"{name} of {self._name}" if self._name else name)
        if name not in self._filled:
            values = self._columns[name].astype(float)
            holes = np.isnan(values)
            if holes.any():
                values = np.where(holes, self._stand_in(name), values)
            self._filled[name] = values
        return self._filled[name]

    def _stand_in(self, name: str) -> np.ndarray | float:
        """What fills a hole: a price of the same day, or no volume."""
        close = self._columns["close"]
        opens = self._columns.get("open", close)
        if name == "high":
            return np.fmax(opens, close)
        if name == "low":
            return np.fmin(opens, close)
        if name == "volume":
            return 0.0
        return close

    def shared(self, line: np.ndarray) -> np.ndarray:
        """A line on our dates, and read-only, since all strategies get the same array."""
        if self._rows is not None:
            line = np.where(self._rows == NO_ROW, np.nan, line[self._rows])
        line.flags.writeable = False
        return line


class Indicators:
    """Read-only arrays: the columns (`ta.close`) and TA-Lib's indicators of them (`ta.sma(20)`)."""

    def __init__(self, source: Source) -> None:
        self._source = source
        room = max(CACHE_BYTES // max(source.line_bytes(), 1), LEAST_CACHED)
        self._cached = lru_cache(room)(partial(_indicator, source))

    @cached_property
    def open(self) -> np.ndarray:
        return self._column("open")

    @cached_property
    def high(self) -> np.ndarray:
        return self._column("high")

    @cached_property
    def low(self) -> np.ndarray:
        return self._column("low")

    @cached_property
    def close(self) -> np.ndarray:
        return self._column("close")

    @cached_property
    def volume(self) -> np.ndarray:
        return self._column("volume")

    def _column(self, name: str) -> np.ndarray:
        return self._source.shared(self._source.column(name))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        """TA-Lib's function of that name. Only the name tells whether it gives one array or several."""
        if name.startswith("_"):
            raise AttributeError(name)
        if name.upper() not in _names():
            raise AttributeError(unknown("indicator", name, map(str.lower, _names())))
        function = partial(self._cached, name.upper())
        self.__dict__[name] = function  # found directly from now on
        return function

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError("bars.ta is shared by all strategies and cannot be changed.")
        self.__dict__[name] = value


@cache
def _names() -> frozenset[str]:
    return frozenset(talib.get_functions())


@cache
def _inputs_of(indicator: str) -> list[str]:
    """The columns that an indicator takes, in order."""
    columns = []
    for group in abstract.Function(indicator).input_names.values():
        if isinstance(group, str):
            columns.append(group)
        else:
            columns.extend(group)
    return columns


def _indicator(source: Source, name: str, *arguments: float, of: str | None = None, **keywords: float) -> Lines:
    """Compute an indicator, on its usual columns or on the one that `of` names."""
    wanted = [of] if of else _inputs_of(name)
    inputs = [source.column(column) for column in wanted]
    result = getattr(talib, name)(*inputs, *arguments, **keywords)

    def finished(line: np.ndarray) -> np.ndarray:
        if line.dtype != float:  # candlestick patterns write 0, not NaN, while they warm up
            line = line.astype(float)
            line[: _warm_up(name, arguments, keywords)] = np.nan
        return source.shared(line)

    if isinstance(result, tuple):
        return tuple(map(finished, result))
    return finished(result)


def _warm_up(indicator: str, arguments: tuple[float, ...], keywords: dict[str, float]) -> int:
    """How many bars come before an indicator's first value."""
    function = abstract.Function(indicator)
    by_position = dict(zip(function.parameters, arguments, strict=False))
    function.set_parameters(by_position | keywords)
    return function.lookback
