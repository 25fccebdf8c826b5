"""The one reading that all prices pass, whether from a file, a download or a frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.limits import MAX_BARS
from rwma_backtest.market.prices import Origin, Prices
from rwma_backtest.market.readers import doubts
from rwma_backtest.market.readers.body import find_table
from rwma_backtest.market.readers.columns import RETURNS_ADVICE, BySymbol, Roles, match_columns
from rwma_backtest.market.readers.dates import Dates
from rwma_backtest.market.readers.names import CLOSES, role_of
from rwma_backtest.market.readers.numbers import Numbers, decimal_mark, read_numbers
from rwma_backtest.market.readers.rows import (
    check_undated,
    one_per_day,
    read_dates,
    refuse_other_calendars,
    refuse_second_header,
    rows_by_symbol,
)
from rwma_backtest.market.readers.table import Table
from rwma_backtest.market.readers.timezones import trading_days
from rwma_backtest.settings import Settings

Loaded = dict[str, Prices | DataError]  # by symbol; one bad symbol does not spoil the others


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Say which source a fault is in."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{label}: {error}") from error


def read_prices(contents: list[str | pd.DataFrame], origin: Origin, settings: Settings) -> Loaded:
    """The prices of each symbol in `contents`, as they are quoted: nothing is adjusted, and zeros stay.

    A fault of the whole table is raised. A fault of one symbol takes that symbol's place in the result.
    """
    if origin.holds == "rates":  # they are in percent, with the sign or without
        contents = [each.replace("%", "") if isinstance(each, str) else each for each in contents]
    reader = _Reader.of(find_table(contents, settings), settings)
    reader.refuse_faults_of_the_table()
    loaded: Loaded = {}
    for in_header, roles in reader.by_symbol.items():
        for in_rows, rows in rows_by_symbol(reader.table, roles.get("symbol"), reader.dates).items():
            named = in_rows or in_header
            symbol = named or origin.symbol
            try:
                loaded[symbol] = reader.prices(roles, rows, replace(origin, symbol=symbol))
            except DataError as error:
                where = ", ".join(filter(None, [origin.source or "The frame", named]))
                loaded[symbol] = DataError(f"{where}: {error}")
    return loaded


@dataclass(frozen=True)
class _Reader:
    """A table, with what was decided once for all of its symbols."""

    table: Table
    settings: Settings
    by_symbol: BySymbol
    unused: list[int]  # columns
    mark: str  # the decimal mark
    dates: Dates  # as written
    parsed: dict[int, Numbers] = field(default_factory=dict)  # the columns read so far

    @classmethod
    def of(cls, table: Table, settings: Settings) -> _Reader:
        by_symbol = match_columns(table, settings)
        taken = {table.date_column}
        numeric: set[int] = set()
        for roles in by_symbol.values():
            taken.update(roles.values())
            numeric.update(_without_symbol(roles).values())
        unused = [column for column in range(len(table.names)) if column not in taken]
        mark = decimal_mark(table, sorted(numeric), settings.decimal)
        return cls(table, settings, by_symbol, unused, mark, read_dates(table, settings.date_format))

    def numbers(self, column: int) -> Numbers:
        if column not in self.parsed:
            self.parsed[column] = read_numbers(self.table.body[column], self.mark)
        return self.parsed[column]

    def refuse_faults_of_the_table(self) -> None:
        refuse_second_header(self.table, self.dates)
        refuse_other_calendars(self.table, self.dates, self.settings.date_format)
        # Columns that were taken for a symbol each, only because their names are no others that we know.
        guessed = [
            roles["close"]
            for symbol, roles in self.by_symbol.items()
            if "close" in roles and symbol == self.table.names[roles["close"]]
        ]
        if len(guessed) > 1:
            in_order = np.argsort(self.dates.days, kind="stable")
            closes = {column: self.numbers(column).values[in_order] for column in guessed}
            doubts.refuse_fields_as_symbols(self.table, closes, self.settings)

    def prices(self, roles: Roles, rows: np.ndarray, origin: Origin) -> Prices:
        """One symbol's prices, from these columns and rows of the table."""
        settings = self.settings.for_symbol(origin.symbol)
        columns, warnings = self._usable_columns(roles, rows)
        close = self.numbers(columns["adj_close" if "adj_close" in columns else "close"]).values
        is_dated = ~np.isnat(self.dates.days[rows])
        is_priced = ~np.isnan(close[rows])
        bars = rows[is_dated & is_priced]
        for role, column in _without_symbol(roles).items():
            self._refuse_words(column, rows[is_dated] if role in CLOSES else bars)
        warnings += check_undated(self.table, rows[is_priced & ~is_dated])
        if not len(bars):
            raise DataError("it has no rows with a date and a close.")

        dates = trading_days(self.dates[bars], settings.timezone)
        kept, days = one_per_day(self.table, bars, dates, close[bars], "closes")
        if len(kept) > MAX_BARS:
            raise DataError(f"it has {len(kept):,} bars; the limit is {MAX_BARS:,}.")
        blank_days = np.sort(self.dates.days[rows[is_dated & ~is_priced]])
        if len(blank_days) and len(self.by_symbol) == 1:  # beside other symbols, a blank means that a market was shut
            warnings.append(f"Dropped {counted(len(blank_days), 'row')} without a close ({some(blank_days)}).")
        if len(kept) < len(bars):
            warnings.append(f"Dropped {counted(len(bars) - len(kept), 'duplicate row')} (same date and close).")

        values = {role: self.numbers(column).values[kept] for role, column in columns.items()}
        if origin.holds == "prices":
            doubts.refuse_returns(close[kept])
        if not self.table.has_header:
            doubts.refuse_wrong_order(values)
        if len(self.by_symbol) == 1:
            suspects = doubts.suspect_columns(self.table, columns, self.unused, settings)
            suspect_values = {column: self.numbers(column).values[kept] for column in suspects}
            doubts.refuse_lost_prices(self.table, values, suspect_values, settings)
        reading = self._reading(roles, dates.style)
        return Prices(days, values, origin).noting(*self.table.notes, *warnings, reading=reading)

    def _usable_columns(self, roles: Roles, rows: np.ndarray) -> tuple[Roles, list[str]]:
        """The columns of numbers to use, and a warning if the table's adjusted close is not among them."""
        columns = _without_symbol(roles)
        if columns.keys() >= CLOSES and np.isnan(self.numbers(columns["adj_close"]).values[rows]).all():
            del columns["adj_close"]
            return columns, ["The adjusted close column is empty, so splits and dividends may be missing."]
        if "close" in self.settings.columns and "adj_close" not in columns:
            for name in self._unused_names():
                if role_of(name) == "adj_close":
                    return columns, [f"Another close was named, so {name!r} with its splits and dividends is not used."]
        return columns, []

    def _refuse_words(self, column: int, rows: np.ndarray) -> None:
        bad = rows[self.numbers(column).unreadable[rows]]
        if not len(bad):
            return
        cell = str(self.table.body[column].iloc[bad[0]])
        advice = "Mend or clear that cell."
        if cell.strip().endswith("%") and 2 * len(bad) > len(rows):
            advice = f"These look like returns, not prices. {RETURNS_ADVICE}"
        raise DataError(
            f"row {self.table.row_number(bad[0])} ({self.dates.days[bad[0]]}) has {cell!r} in the column "
            f"{self.table.names[column]!r}, where a number belongs. {advice}"
        )

    def _unused_names(self) -> list[str]:
        return [self.table.names[column] for column in self.unused if self.table.names[column]]

    def _reading(self, roles: Roles, date_style: str) -> dict[str, str]:
        """How the table was read, for `rwma inspect`."""
        reading = {"date": self.table.name_of(self.table.date_column)}
        reading |= {role: self.table.name_of(column) for role, column in roles.items()}
        reading |= {"dates": date_style, "decimal mark": self.mark}
        if unused := self._unused_names():
            reading["not used"] = some(unused, 12)
        return reading


def _without_symbol(roles: Roles) -> Roles:
    return {role: column for role, column in roles.items() if role != "symbol"}
