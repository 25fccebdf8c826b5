"""The one validation that all prices pass, whether from a file, a download or a frame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.limits import MAX_BARS
from rwma_backtest.market.prices import Origin, Prices
from rwma_backtest.market.readers.columns import Roles, match_columns
from rwma_backtest.market.readers.dates import Dates, parse_dates
from rwma_backtest.market.readers.names import PRICE_ROLES, role_of
from rwma_backtest.market.readers.numbers import choose_decimal, parse_numbers, read_number
from rwma_backtest.market.readers.table import Table, find_table
from rwma_backtest.settings import Settings

Loaded = dict[str, Prices | DataError]  # by symbol; one bad symbol does not spoil the others
Numbers = dict[int, tuple[np.ndarray, np.ndarray]]  # by column: values, and where unreadable


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Say which source a fault is in."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{label}: {error}") from error


def read_prices(contents: list[str | pd.DataFrame], origin: Origin, settings: Settings) -> Loaded:
    table = find_table(contents, settings)
    groups = match_columns(table, settings.columns, settings.symbol)
    used = sorted({column for roles in groups.values() for role, column in roles.items() if role != "symbol"})
    mark = decimal_mark(table, used, settings.decimal)
    numbers = {column: parse_numbers(table.body[column], partial(read_number, mark=mark)) for column in used}
    dates = parse_dates(table.body[table.date_column], settings.date_format)
    _refuse_second_header(table, dates)
    _refuse_other_calendars(table, dates, settings)

    taken = {table.date_column, *(column for roles in groups.values() for column in roles.values())}
    spare = [name for column, name in enumerate(table.names) if name and column not in taken]
    loaded: Loaded = {}
    for named, roles in groups.items():
        matched = {"date": table.date_column, **roles}
        reading = {role: table.names[column] or f"column {column + 1}" for role, column in matched.items()}
        reading |= {"dates": dates.style, "decimal mark": mark} | ({"not used": some(spare, 12)} if spare else {})
        for symbol, rows in rows_by_symbol(table, roles, named, dates).items():
            found = replace(origin, reading=reading, warnings=(*origin.warnings, *table.notes))
            if symbol is not None:
                found = replace(found, symbol=symbol)
            try:
                loaded[found.symbol] = _Series(table, roles, numbers, dates).clean(rows, found, len(groups) > 1)
            except DataError as error:
                where = ", ".join(filter(None, [origin.source or "The frame", symbol]))
                loaded[found.symbol] = DataError(f"{where}: {error}")
    return loaded


def decimal_mark(table: Table, used: list[int], chosen: str | None) -> str:
    if mark := chosen or table.decimal:
        return mark
    unused = [column for column in table.body if column not in {*used, table.date_column}]
    return choose_decimal([table.body[at] for at in used], [table.body[at] for at in unused], table.separator)


def _refuse_second_header(table: Table, dates: Dates) -> None:
    """Joined files repeat their header. If it changes, the columns below may mean something else."""
    undated = np.isnat(dates.days)
    if not undated.any():
        return
    for row, *cells in table.body[undated].dropna(how="all").head(1000).itertuples():
        roles = [role_of(cell) if isinstance(cell, str) else None for cell in cells[: len(table.names)]]
        is_header = sum(role is not None and role[0] in ("date", *PRICE_ROLES) for role in roles) > 1
        dated_below = not undated[row - table.body.index[0] :].all()
        if is_header and dated_below and roles != [role_of(name) for name in table.names]:
            raise DataError(f"row {row} starts a second table with other columns. Keep one table in a file.")


def _refuse_other_calendars(table: Table, dates: Dates, settings: Settings) -> None:
    for column in table.more_dates:
        days = parse_dates(table.body[column], settings.date_format).days
        if (differs := ~np.isnat(days) & (days != dates.days)).any():
            raise DataError(
                f"it holds tables side by side, whose dates part in row {table.body.index[differs.argmax()]} "
                f"(column {column + 1}). Save each as a file of its own."
            )


def rows_by_symbol(table: Table, roles: Roles, named: str | None, dates: Dates) -> dict[str | None, np.ndarray]:
    everything = {named: np.arange(len(table.body))}
    if "symbol" not in roles:
        return everything
    codes, symbols = pd.factorize(table.body[roles["symbol"]])
    merged, symbols = pd.factorize(np.array([*(str(symbol).strip() for symbol in symbols), ""], dtype=object))
    codes = merged[codes]
    dated = ~np.isnat(dates.days)
    if (
        len(lost := np.setdiff1d(codes[~dated], codes[dated]))
        and np.isin(codes, lost[symbols[lost] != ""]).mean() > 0.1
    ):
        raise DataError(f"the rows of {some(symbols[lost])} have no date. If cells are merged, fill in every row.")
    present = [symbols[code] for code in np.unique(codes[dated])]
    if len([symbol for symbol in present if symbol]) < 2:
        return {max(present, default="") or None: everything[named]}
    if "" in present:
        row = table.body.index[dated & (symbols[codes] == "")][0]
        raise DataError(f"row {row} names no symbol. If cells are merged, fill in every row.")
    groups = pd.Series(codes).groupby(codes).indices
    return {symbols[code]: rows for code, rows in groups.items() if dated[rows].any()}


def check_dated(table: Table, rows: np.ndarray) -> list[str]:
    """`rows` have values but no date. A total or a live quote is dropped; a mistyped date is an error."""
    if not len(rows):
        return []
    cells = table.body[table.date_column].iloc[rows].astype(object).fillna("").astype(str).str.strip()
    mistyped = cells.str.contains(r"^\W*\d|\d\W\d") & ~cells.str.fullmatch(r"\d\d?:\d\d(:\d\d)?( ?[A-Za-z]{2,4})*")
    if mistyped.any():
        raise DataError(
            f"row {mistyped.idxmax()} has {cells[mistyped].iloc[0]!r} where a date belongs. "
            "Mend it, or name the layout with --date-format."
        )
    return [f"Dropped {counted(len(rows), 'row')} without a date (row {some(cells.index.tolist())})."]


def one_per_day(
    dates: Dates, rows: np.ndarray, values: np.ndarray, row_number: Callable[[int], int], what: str
) -> np.ndarray:
    """`rows` in date order. A repeated date counts once if its `values` agree, and is an error if not."""
    rows = rows[np.argsort(dates.days[rows], kind="stable")]
    days = dates.days[rows]
    repeat = np.concatenate([[False], days[1:] == days[:-1]])
    if not repeat.any():
        return rows
    seconds, values = dates.seconds[rows], values[rows]
    same = np.isclose(values, np.roll(values, 1, axis=0), rtol=1e-9, atol=0, equal_nan=True)
    conflict = repeat & ~same.reshape(len(rows), -1).all(axis=1)
    if conflict.any():
        at = int(conflict.argmax())
        pair = f"rows {row_number(rows[at - 1])} and {row_number(rows[at])}"
        if seconds[at] != seconds[at - 1] or 2 * conflict.sum() > len(rows):
            raise DataError(
                f"{days[at]} has several rows ({pair}), which looks like intraday data. Export daily bars; "
                "if these are several symbols, name their column with --column symbol=NAME."
            )
        raise DataError(
            f"the date {days[at]} is a duplicate with two different {what} ({pair}). Keep one, or "
            "name a column of symbols with --column symbol=NAME."
        )
    return rows[~repeat]


@dataclass(frozen=True)
class _Series:
    """One symbol's columns in a table."""

    table: Table
    roles: Roles
    numbers: Numbers
    dates: Dates

    def clean(self, rows: np.ndarray, origin: Origin, shared_calendar: bool) -> Prices:
        warnings = []
        values = {role: self.numbers[column][0] for role, column in self.roles.items() if role != "symbol"}
        if "close" in values and "adj_close" in values and np.isnan(values["adj_close"][rows]).all():
            warnings.append("The adjusted close column is empty, so splits and dividends may be missing.")
            del values["adj_close"]
        close = values["adj_close" if "adj_close" in values else "close"]
        dated, priced = ~np.isnat(self.dates.days[rows]), ~np.isnan(close[rows])
        self._refuse_words(rows[dated], ("close", "adj_close"))
        self._refuse_words(rows[dated & priced], ("open", "high", "low", "volume"))
        warnings += check_dated(self.table, rows[priced & ~dated])
        if not (dated & priced).any():
            raise DataError("it has no rows with a date and a close.")
        kept = one_per_day(self.dates, rows[dated & priced], close, self.table.body.index.__getitem__, "closes")
        if len(kept) > MAX_BARS:
            raise DataError(f"it has {len(kept):,} bars; the limit is {MAX_BARS:,}.")
        # In a table of several symbols a blank means that this market was shut.
        blank = self.dates.days[rows[dated & ~priced]]
        if len(blank) and not shared_calendar:
            warnings.append(f"Dropped {counted(len(blank), 'row')} without a close ({some(np.sort(blank))}).")
        if repeats := int((dated & priced).sum()) - len(kept):
            warnings.append(f"Dropped {counted(repeats, 'duplicate row')} (same date and close).")
        columns = {role: column[kept] for role, column in values.items()}
        self._refuse_wrong_guess(columns)
        return Prices(self.dates.days[kept], columns, origin).noting(*warnings)

    def _refuse_words(self, rows: np.ndarray, roles: tuple[str, ...]) -> None:
        for column in (self.roles[role] for role in roles if role in self.roles):
            if len(bad := rows[self.numbers[column][1][rows]]):
                raise DataError(
                    f"row {self.table.body.index[bad[0]]} ({self.dates.days[bad[0]]}) has "
                    f"{str(self.table.body[column].iloc[bad[0]])!r} in the column {self.table.names[column]!r}, "
                    "where a number belongs. Mend or clear that cell."
                )

    def _refuse_wrong_guess(self, columns: dict[str, np.ndarray]) -> None:
        """Without a header the order of the columns was assumed, so the numbers must bear it out."""
        if "high" in self.roles and "(column" in self.table.names[self.roles["high"]]:
            body = np.array([columns["open"], columns["close"]])
            if np.mean((columns["high"] < body.max(axis=0)) | (columns["low"] > body.min(axis=0))) > 0.05:
                raise DataError("it has no header, and its columns are not open, high, low, close. Add a header.")
            with np.errstate(all="ignore"):
                volume = columns.get("volume", np.zeros(1))
                drift = np.abs(np.diff(np.log(volume / columns["close"])))
            if len(drift) > 3 and np.ptp(volume) > 0 and np.median(drift) < 0.02:
                raise DataError(
                    "it has no header, and the column after the close is a price, not a volume. Add a header."
                )
