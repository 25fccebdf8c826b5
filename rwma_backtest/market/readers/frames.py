"""Frames made in Python, as tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rwma_backtest.errors import DataError, RwmaError
from rwma_backtest.market.readers.dates import is_date
from rwma_backtest.market.readers.names import role_of
from rwma_backtest.market.readers.table import FIRST_FEW, Table, find_date_column


def as_frame(prices: object) -> pd.DataFrame:
    """A pandas frame from a pandas frame or Series, or from a polars frame. A Series holds closes, and keeps its attrs.

    >>> as_frame(pd.Series([100.0, 101.0])).columns.tolist()
    ['close']
    """
    if isinstance(prices, pd.DataFrame):
        return prices
    if isinstance(prices, pd.Series):
        return prices.to_frame("close")
    kind = type(prices)
    if kind.__module__.startswith("polars.") and kind.__name__ in ("DataFrame", "LazyFrame"):
        return _from_polars(prices)
    raise RwmaError(
        f"prices must be a pandas frame or Series with dates, a polars frame, a path or a ticker, not {kind.__name__}."
    )


def _from_polars(frame: Any) -> pd.DataFrame:
    """Column by column through NumPy, since polars' own conversion needs pyarrow."""
    columns = {}
    for series in frame.lazy().collect().get_columns():
        values = pd.Series(series.to_numpy())
        zone = getattr(series.dtype, "time_zone", None)
        if zone:  # NumPy was given these moments in UTC
            values = values.dt.tz_localize("UTC").dt.tz_convert(zone)
        columns[series.name] = values
    return pd.DataFrame(columns)


def frame_table(frame: pd.DataFrame, chosen: Mapping[str, str]) -> Table:
    """A frame's columns, followed by its index. `chosen` holds the columns that the user named, by role."""
    names, *labels = sorted(_header_rows(frame), key=_count_known, reverse=True)
    body = frame.copy(deep=False)
    body.attrs = {}  # pandas would copy them for every column that is read
    body.columns = pd.RangeIndex(len(names))
    body.index = pd.RangeIndex(1, len(frame) + 1)
    for level in _index_levels(frame):
        body[len(names)] = level
        names.append("" if level.name is None else str(level.name))
    if body.empty:
        raise DataError("it has no rows.")

    def has_dates(column: int) -> bool:
        cells = body[column]
        return pd.api.types.is_datetime64_any_dtype(cells) or any(is_date(str(cell)) for cell in cells[:FIRST_FEW])

    date_column = find_date_column(names, chosen, has_dates, may_have_dates=lambda _: True)
    if date_column is None:  # the index of a wide frame lies past the first few columns
        unnamed = (column for column, name in enumerate(names) if not name)
        date_column = next(filter(has_dates, unnamed), None)
    if date_column is None:
        raise DataError("it has no dates. Give it a date index or a date column.")
    has_text = any(dtype.kind not in "iufM" for dtype in body.dtypes)
    return Table(names, labels, date_column, body, decimal=None if has_text else ".")


def _header_rows(frame: pd.DataFrame) -> list[list[str]]:
    levels = map(frame.columns.get_level_values, range(frame.columns.nlevels))
    return [[str(name) for name in level.tolist()] for level in levels]


def _count_known(names: list[str]) -> int:
    return sum(role_of(name) is not None for name in names)


def _index_levels(frame: pd.DataFrame) -> list[pd.Index]:
    """The parts of a frame's index that are more than a count of its rows."""
    if isinstance(frame.index, pd.RangeIndex):
        return []
    levels = []
    for number in range(frame.index.nlevels):
        level = frame.index.get_level_values(number)
        if isinstance(level, pd.PeriodIndex):
            level = level.to_timestamp()
        if level.name is not None or not pd.api.types.is_numeric_dtype(level):
            levels.append(level)
    return levels
