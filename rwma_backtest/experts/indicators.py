"""`bars.ta`: the columns and TA-Lib's indicators of them, as arrays that every strategy shares."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import talib
from talib import abstract

from rwma_backtest.errors import unknown

CACHE_BYTES = 128 * 2**20  # of single indicators; the longest unused make room
LEAST_CACHED = 16  # indicators, however long they are

Columns = dict[str, np.ndarray]
Lines = np.ndarray | tuple[np.ndarray, ...]  # some indicators, such as MACD, have several


class MissingColumn(Exception):
    """A strategy asked for a column that the data lacks."""


class Indicators:
    """Read-only arrays: the columns (`ta.close`) and TA-Lib's indicators of them (`ta.sma(20)`)."""

    def __init__(self, columns: Columns) -> None:
        self._columns = _without_holes(columns)
        room = max(CACHE_BYTES // columns["close"].nbytes, LEAST_CACHED)
        self._cached = lru_cache(room)(partial(_indicator, self._columns))

    @property
    def open(self) -> np.ndarray:
        return _column(self._columns, "open")

    @property
    def high(self) -> np.ndarray:
        return _column(self._columns, "high")

    @property
    def low(self) -> np.ndarray:
        return _column(self._columns, "low")

    @property
    def close(self) -> np.ndarray:
        return self._columns["close"]

    @property
    def volume(self) -> np.ndarray:
        return _column(self._columns, "volume")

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


def _column(columns: Columns, name: str) -> np.ndarray:
    if name not in columns:
        raise MissingColumn(name)
    return columns[name]


def _indicator(columns: Columns, name: str, *arguments: float, of: str | None = None, **keywords: float) -> Lines:
    """Compute an indicator, on its usual columns or on the one that `of` names."""
    wanted = [of] if of else _inputs_of(name)
    inputs = [_column(columns, column) for column in wanted]
    result = getattr(talib, name)(*inputs, *arguments, **keywords)

    def finished(line: np.ndarray) -> np.ndarray:
        if line.dtype != float:  # candlestick patterns write 0, not NaN, while they warm up
            line = line.astype(float)
            line[: _warm_up(name, arguments, keywords)] = np.nan
        line.flags.writeable = False
        return line

    if isinstance(result, tuple):
        return tuple(map(finished, result))
    return finished(result)


def _warm_up(indicator: str, arguments: tuple[float, ...], keywords: dict[str, float]) -> int:
    """How many bars come before an indicator's first value."""
    function = abstract.Function(indicator)
    by_position = dict(zip(function.parameters, arguments, strict=False))
    function.set_parameters(by_position | keywords)
    return function.lookback


def _without_holes(columns: Columns) -> Columns:
    """Read-only copies. One NaN would spoil a TA-Lib indicator for good, so a hole takes a price of the same day."""
    close = columns["close"]
    opens = columns.get("open", close)
    stand_ins: dict[str, np.ndarray | float] = {
        "high": np.fmax(opens, close),
        "low": np.fmin(opens, close),
        "volume": 0.0,
    }
    filled = {}
    for name, values in columns.items():
        filled[name] = np.where(np.isnan(values), stand_ins.get(name, close), values)
        filled[name].flags.writeable = False
    return filled
