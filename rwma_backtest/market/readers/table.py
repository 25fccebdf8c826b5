"""A dated table, as prices and signals both are before anyone knows what its columns mean."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from rwma_backtest.errors import DataError, unknown
from rwma_backtest.market.readers.names import fold, rank_of, role_of

FIRST_FEW = 20  # rows or columns, which are enough to tell what kind of cells there are


@dataclass(frozen=True)
class Table:
    """`body` has a column per name, numbered from 0; its index is the row numbers that messages give."""

    names: list[str]
    labels: list[list[str]]  # other rows beside the header, which may name symbols
    date_column: int
    body: pd.DataFrame
    separator: str = ","
    decimal: str | None = None  # known already, where the numbers were plain
    has_header: bool = True
    notes: tuple[str, ...] = ()

    @property
    def more_dates(self) -> list[int]:
        """The other columns that are named as the date column is, as in tables set side by side."""
        date_name = self.names[self.date_column]
        if not date_name:
            return []
        twin = re.compile(rf"{re.escape(date_name)}(\.[0-9]+)?", re.IGNORECASE)
        return [column for column, name in enumerate(self.names) if column != self.date_column and twin.fullmatch(name)]

    @property
    def value_columns(self) -> list[int]:
        """Every column but those of dates."""
        dates = {self.date_column, *self.more_dates}
        return [column for column in range(len(self.names)) if column not in dates]

    def name_of(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def row_number(self, position: int) -> int:
        """The number that a spreadsheet shows beside a row of the body."""
        return int(self.body.index[position])


def column_named(name: str, names: list[str]) -> int:
    """The column that a user means by `name`: its header, or else its number from 1."""
    if name in names:
        return names.index(name)
    folded = [fold(header) for header in names]
    if fold(name) in folded:
        return folded.index(fold(name))
    if re.fullmatch("[0-9]{1,6}", name) and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise DataError(unknown("column", name, filter(None, names)))


def find_date_column(
    names: list[str],
    chosen: Mapping[str, str],
    has_dates: Callable[[int], bool],
    may_have_dates: Callable[[int], bool],
) -> int | None:
    """The column that the user chose, or else one that is named as a date, or else the first that holds dates.

    A column that only `may_have_dates`, such as one of plain numbers, is believed if its name says so.
    """
    if "date" in chosen:
        return column_named(chosen["date"], names) if len(names) > 1 else None
    named = [column for column, name in enumerate(names) if role_of(name) == "date"]
    named.sort(key=lambda column: rank_of(names[column]))
    for holds_dates in (has_dates, may_have_dates):
        for column in named:
            if holds_dates(column):
                return column
    for column, name in enumerate(names[:FIRST_FEW]):
        # A volume may look like a date, so a known name rules a column out. But yfinance heads its dates "Price".
        is_free = column == 0 or role_of(name) is None or name == "Price"
        if is_free and has_dates(column):
            return column
    return None
