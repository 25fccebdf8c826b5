"""From the rows of a table to one row a day for each symbol."""

import unicodedata

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.market.readers.dates import Dates, parse_dates
from rwma_backtest.market.readers.names import PRICE_ROLES, role_of
from rwma_backtest.market.readers.table import Table


def read_dates(table: Table, date_format: str | None) -> Dates:
    """The date of each row, as written."""
    return parse_dates(table.body[table.date_column], table.names[table.date_column], date_format)


def refuse_second_header(table: Table, dates: Dates) -> None:
    """Joined files repeat their header. If it changes, the columns below may mean something else."""
    undated = np.isnat(dates.days)
    if not undated.any() or undated.all():
        return
    last_dated_row = table.row_number(np.flatnonzero(~undated)[-1])
    header = [role_of(name) for name in table.names]
    for row, *cells in table.body[undated].dropna(how="all").head(1000).itertuples():
        roles = [role_of(str(cell)) for cell in cells[: len(header)]]
        is_header = sum(role in ("date", *PRICE_ROLES) for role in roles) > 1
        if is_header and row < last_dated_row and roles != header:
            raise DataError(f"row {row} starts a second table with other columns. Keep one table in a file.")


def refuse_other_calendars(table: Table, dates: Dates, date_format: str | None) -> None:
    """Tables side by side can be read as one only while their dates agree."""
    for column in table.more_dates:
        days = parse_dates(table.body[column], table.names[column], date_format).days
        differs = ~np.isnat(days) & (days != dates.days)
        if differs.any():
            raise DataError(
                f"it holds tables side by side, whose dates part in row {table.row_number(differs.argmax())} "
                f"(column {column + 1}). Save each as a file of its own."
            )


def rows_by_symbol(table: Table, symbol_column: int | None, dates: Dates) -> dict[str | None, np.ndarray]:
    """The positions of each symbol's rows. The key is None if no row names a symbol."""
    every_row = np.arange(len(table.body))
    if symbol_column is None:
        return {None: every_row}
    groups = _join_spellings(_rows_by_text(table.body[symbol_column]), dates)
    dated = ~np.isnat(dates.days)
    present = {symbol: rows for symbol, rows in groups.items() if dated[rows].any()}

    undated = [symbol for symbol in groups if symbol and symbol not in present]
    if sum(len(groups[symbol]) for symbol in undated) > len(every_row) / 10:  # more than a footnote or two
        raise DataError(f"the rows of {some(undated)} have no date. If cells are merged, fill in every row.")
    named = [symbol for symbol in present if symbol]
    if not named:
        return {None: every_row}
    if len(named) == 1:
        return {named[0]: every_row}
    if "" in present:
        nameless = present[""]
        row = table.row_number(nameless[dated[nameless]][0])
        raise DataError(f"row {row} names no symbol. If cells are merged, fill in every row.")
    return dict(sorted(present.items(), key=lambda group: group[1][0]))


def _rows_by_text(column: pd.Series) -> dict[str, np.ndarray]:
    """The positions of the rows that hold each text. A blank is the empty text."""
    codes, cells = pd.factorize(column)
    texts = [*(str(cell).strip() for cell in cells), ""]  # a blank's code is -1
    groups: dict[str, np.ndarray] = {}
    for code, rows in pd.Series(codes).groupby(codes).indices.items():
        if texts[code] in groups:  # it differed only by spaces
            rows = np.union1d(groups[texts[code]], rows)
        groups[texts[code]] = rows
    return groups


def _join_spellings(groups: dict[str, np.ndarray], dates: Dates) -> dict[str, np.ndarray]:
    """Rows typed as "mmm" or "MMM." belong to MMM, the commonest spelling. Symbols that share a day are two."""
    joined: dict[str, np.ndarray] = {}
    commonest: dict[str, str] = {}
    for symbol in sorted(groups, key=lambda symbol: len(groups[symbol]), reverse=True):
        rows = groups[symbol]
        plain = unicodedata.normalize("NFKC", symbol).casefold().rstrip(".")
        usual = commonest.setdefault(plain, symbol)
        if usual == symbol or np.isin(dates.days[rows], dates.days[joined[usual]]).any():
            joined[symbol] = rows
        else:
            joined[usual] = np.union1d(joined[usual], rows)
    return joined


def check_undated(table: Table, rows: np.ndarray) -> list[str]:
    """A warning for `rows` that have values but no date, like a total. A mistyped date is an error."""
    if not len(rows):
        return []
    cells = table.body[table.date_column].iloc[rows].astype(object).fillna("").astype(str).str.strip()
    is_like_a_date = cells.str.contains(r"^\W*\d|\d\W\d")
    is_a_time = cells.str.fullmatch(r"\d\d?:\d\d(:\d\d)?( ?[A-Za-z]{2,4})*")
    mistyped = cells[is_like_a_date & ~is_a_time]
    if len(mistyped):
        raise DataError(
            f"row {mistyped.index[0]} has {mistyped.iloc[0]!r} where a date belongs. "
            "Mend it, or name the layout with --date-format."
        )
    return [f"Dropped {counted(len(rows), 'row')} without a date (row {some(cells.index.tolist())})."]


def one_per_day(
    table: Table, rows: np.ndarray, dates: Dates, values: np.ndarray, what: str
) -> tuple[np.ndarray, np.ndarray]:
    """`rows` in date order, and their days. `dates` and `values` have an entry for each of `rows`.

    A repeated date counts once if its values agree, and is an error if not. `what` names the values in that error.
    """
    if (dates.days[1:] > dates.days[:-1]).all():  # the usual case
        return rows, dates.days
    order = np.argsort(dates.days, kind="stable")
    rows, dates = rows[order], dates[order]
    repeats = np.flatnonzero(dates.days[1:] == dates.days[:-1]) + 1
    values = values[order].reshape(len(rows), -1)
    agrees = np.isclose(values[repeats], values[repeats - 1], rtol=1e-9, atol=0, equal_nan=True).all(axis=1)
    conflicts = repeats[~agrees]
    if not len(conflicts):
        return np.delete(rows, repeats), np.delete(dates.days, repeats)

    first = conflicts[0]
    pair = f"rows {table.row_number(rows[first - 1])} and {table.row_number(rows[first])}"
    if dates.seconds[first] != dates.seconds[first - 1] or 2 * len(conflicts) > len(rows):
        raise DataError(
            f"{dates.days[first]} has several rows ({pair}), which looks like intraday data. Export daily bars; "
            "if these are several symbols, name their column with --column symbol=NAME."
        )
    raise DataError(
        f"the date {dates.days[first]} is a duplicate with two different {what} ({pair}). Keep one, or "
        "name a column of symbols with --column symbol=NAME."
    )
