"""Finding the dated table in a text or a frame: its separator, header and date column.

Prices and signals are both read through here.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import pandas as pd

from rwma_backtest.errors import DataError, unknown
from rwma_backtest.limits import MAX_COLUMNS
from rwma_backtest.market.readers.dates import is_date
from rwma_backtest.market.readers.names import MISSING, fold, role_of
from rwma_backtest.market.readers.numbers import is_number, proofs
from rwma_backtest.settings import Settings

HEAD_LINES = 200  # the header must lie within these
SEPARATORS = (",", ";", "\t", "|", " ")


@dataclass(frozen=True)
class Table:
    """`body` has a column per name, numbered from 0; its index is the row numbers that messages give."""

    names: list[str]
    labels: list[list[str]]  # other rows beside the header, which may name symbols
    date_column: int
    body: pd.DataFrame
    separator: str = ","
    decimal: str | None = None  # known already, where the numbers were plain
    notes: tuple[str, ...] = ()

    @property
    def more_dates(self) -> list[int]:
        """The other columns that are named as the date column is, as in tables set side by side."""
        name = self.names[self.date_column]
        twin = re.compile(rf"{re.escape(name)}(\.[0-9]+)?", re.IGNORECASE)
        return [at for at, other in enumerate(self.names) if name and at != self.date_column and twin.fullmatch(other)]


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str]  # empty without a header
    labels: list[list[str]]
    date_column: int
    first_row: int  # of the body, from 0
    sample: list[list[str]]  # the body's first rows


def find_table(contents: list[str | pd.DataFrame], settings: Settings) -> Table:
    """The first table among a file's contents."""
    columns = settings.columns
    if isinstance(contents[0], pd.DataFrame):
        return _frame_table(contents[0], columns)
    found = [(text, layout) for text in map(_unquoted, contents) if (layout := _find_layout(text, columns))]
    if not found:
        if not any(text.strip() for text in contents):
            raise DataError("it is empty.")
        raise DataError(
            "found no rows with a date and a value. It needs a header, a date column and a column of values; "
            "--column date=NAME and --date-format help with unusual ones."
        )
    table = _read_body(*found[0], settings)
    if len(found) > 1:
        return replace(table, notes=(f"{len(found)} sheets hold tables; only the first was read.",))
    return table


def _unquoted(text: str) -> str:
    """A spreadsheet that opened a table as one column saves each whole line in quotes."""
    if all(re.fullmatch(r'"([^"]|"")*[,;\t]([^"]|"")*"\s*', line[:5000]) for line in _head(text)[:5]):
        return re.sub(r'(?m)^"|"$', "", text).replace('""', '"')
    return text


def column_named(name: str, names: list[str]) -> int:
    """The column that a user means by `name`: its header, or else its number from 1."""
    for same in (lambda cell: cell == name, lambda cell: fold(cell) == fold(name)):
        for column, cell in enumerate(names):
            if same(cell):
                return column
    if re.fullmatch("[0-9]{1,6}", name) and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise DataError(unknown("column", name, filter(None, names)))


def _find_layout(text: str, columns: Mapping[str, str]) -> _Layout | None:
    lines = _head(text)
    for separator in sorted(SEPARATORS, key=lambda mark: (mark == " ", -sum(mark in line for line in lines))):
        if any(line.count(separator) > MAX_COLUMNS for line in lines):
            raise DataError(f"it has more than the limit of {MAX_COLUMNS:,} columns.")
        rows = [_split(line, separator) for line in lines]
        if layout := _layout_of(rows, separator, columns):
            return layout
    return None


def _head(text: str) -> list[str]:
    """The first lines, down to where the table is surely under way."""
    lines, dated = [], 0
    for line in islice(re.finditer(r".*\n|.+", text), HEAD_LINES):
        lines.append(line[0])
        dated = dated + 1 if re.match(r'"?[0-9]+[-/.][0-9]+[-/.][0-9]', line[0]) else 0
        if dated > 20:
            break
    return lines


def _split(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _layout_of(rows: list[list[str]], separator: str, columns: Mapping[str, str]) -> _Layout | None:
    """The header is the row with most known names; failing that, the row above the first dated one."""
    chosen = {fold(name) for name in columns.values()}

    def known_names(row: list[str]) -> tuple[int, int]:
        filled = [cell for cell in row if cell]
        if (len(filled) < 2 and not (len(row) > 1 and filled)) or any(map(is_date, filled[:20])):
            return 0, 0
        roles = {found[0] for cell in filled[:500] if (found := role_of(cell))} - {"other", "symbol"}
        return len(roles) + sum(fold(cell) in chosen for cell in filled if chosen), len(filled)

    scores = [known_names(row) for row in rows]
    best = max(range(len(rows)), key=scores.__getitem__, default=0)
    if rows and scores[best][0] and (layout := _under_header(rows, best, separator, columns)):
        return layout
    for first, row in enumerate(rows):
        if _is_dated(row) and any(is_number(cell) and not is_date(cell) for cell in row[:20]):
            least = len(row) - (len(row) > 4)  # R leaves its dates without a heading
            above = [at for at in range(first) if len(rows[at]) >= least and any(rows[at][1:])]
            if above:
                return _under_header(rows, above[-1], separator, columns)
            date_column = next(column for column, cell in enumerate(row) if is_date(cell))
            return _Layout(separator, [], [], date_column, first, rows[first:])
    return None


def _is_dated(row: list[str]) -> bool:
    return any(map(is_date, row[:20]))


def _under_header(rows: list[list[str]], header: int, separator: str, columns: Mapping[str, str]) -> _Layout | None:
    names, below = rows[header], rows[header + 1 :]
    one_short = all(len(row) == len(names) + 1 and row[-1] and is_date(row[0]) for row in below[:5])
    if below and one_short and names[0] and not any((role_of(name) or ("",))[0] == "date" for name in names):
        names = ["", *names]

    def holds(column: int, test: Callable[[str], bool]) -> bool:
        return any(column < len(row) and len(row) > 1 and test(row[column]) for row in below[:20])

    date_column = _date_column(
        names,
        columns,
        has_digits=lambda column: holds(column, lambda cell: is_date(cell) or _may_be_date(cell)),
        has_dates=lambda column: holds(column, is_date),
    )
    if date_column is None:
        return None

    def is_data(row: list[str]) -> bool:
        stamp = row[date_column] if date_column < len(row) else ""
        return any(map(str.isdigit, stamp)) and (is_date(stamp) or _may_be_date(stamp) or any(map(is_number, row)))

    first = next((at for at, row in enumerate(below) if is_data(row)), None)
    if first is None:
        return None
    earlier = [row for row in rows[:header] if len(row) == len(names) and is_date(row[date_column])]
    if len(earlier) > 3:
        raise DataError(f"row {header + 1} starts a second table. Keep one table in a file.")
    labels = [row for row in [*below[:first], *reversed(rows[max(header - 2, 0) : header])] if any(row)]
    return _Layout(separator, names, labels, date_column, header + 1 + first, below[first:])


def _may_be_date(cell: str) -> bool:
    """A number or an unusual spelling, to be believed only in a column that is named as the date."""
    return bool(re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?|[0-9]{2,4}[-/_~][\w/~ -]{1,12}", cell))


def _date_column(
    names: list[str],
    columns: Mapping[str, str],
    has_digits: Callable[[int], bool],
    has_dates: Callable[[int], bool],
) -> int | None:
    if "date" in columns:
        return column_named(columns["date"], names) if len(names) > 1 else None
    roles = [role_of(name) for name in names]
    named = sorted((role[1], column) for column, role in enumerate(roles) if role and role[0] == "date")
    candidates = [
        *(column for _, column in named if has_dates(column)),
        *(column for _, column in named if has_digits(column)),
    ]
    # yfinance heads its dates "Price", and a saved index has no name; a volume may look like a date.
    unnamed = (
        at for at, role in enumerate(roles[:20]) if (at == 0 or not role or names[at] == "Price") and has_dates(at)
    )
    return candidates[0] if candidates else next(unnamed, None)


def _read_body(text: str, layout: _Layout, settings: Settings) -> Table:
    width = max(len(layout.names), *map(len, layout.sample))
    names = layout.names or _headerless_names(layout)
    # Where the first rows prove that numbers are plain, pandas parses them, several times faster.
    first_rows = [row for row in layout.sample[:20] if any(row)]
    numeric = [
        column
        for column in range(len(names))
        if column != layout.date_column
        and (role_of(names[column]) or ("",))[0] != "symbol"
        and all(re.fullmatch(r"[-+0-9.eE]*", row[column]) for row in first_rows if column < len(row))
    ]
    cells = (row[column] for row in first_rows for column in numeric[:50] if column < len(row))
    plain = settings.decimal != "," and "." in proofs(cells)
    iso = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", first_rows[0][layout.date_column])
    dates = [layout.date_column] if iso and not settings.date_format else []
    texts = [column for column in range(width) if column not in dates]

    def read(numbers: list[int]) -> pd.DataFrame:
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return pd.read_csv(
                io.BytesIO(text.split("\n", layout.first_row)[-1].encode()),
                sep=layout.separator,
                header=None,
                names=range(width),
                index_col=False,
                dtype=dict.fromkeys(texts, object) | dict.fromkeys(numbers, float),
                parse_dates=dates,  # left as text unless every one fits
                date_format="%Y-%m-%d",
                keep_default_na=False,
                na_values=dict.fromkeys(range(width), ("",)) | dict.fromkeys(numbers, MISSING),
                skipinitialspace=True,
                skip_blank_lines=False,
            )

    try:
        try:
            body = read(numeric if plain else [])
        except ValueError:  # a later cell is not a plain number
            body, plain = read([]), False
    except (ValueError, pd.errors.ParserWarning) as error:
        cause = re.sub(r"line (\d+)", lambda line: f"row {int(line[1]) + layout.first_row}", str(error))
        raise DataError(
            f"its rows do not line up ({cause.split('error: ')[-1].strip()}). "
            "Look for a stray quote, or a separator inside a number."
        ) from error
    body.index += layout.first_row + 1
    if width > len(names) and (surplus := body.iloc[:, len(names) :].notna().any(axis=1)).any():
        raise DataError(
            f"row {surplus.idxmax()} has more cells than the header has names. "
            "Give each column a name in one header row, and put numbers that contain the separator in quotes."
        )
    return Table(names, layout.labels, layout.date_column, body, layout.separator, "." if plain else None)


def _headerless_names(layout: _Layout) -> list[str]:
    """Without a header, one number after the date is the close, and four or more are OHLC and volume."""
    row = layout.sample[0]
    names = [f"column {number}" for number in range(1, max(map(len, layout.sample)) + 1)]
    numeric = [
        column
        for column in range(layout.date_column + 1, len(row))
        if is_number(row[column]) and not re.fullmatch("0{4,6}", row[column])  # a time of midnight
    ]
    roles = ["close"] if len(numeric) == 1 else ["open", "high", "low", "close", "volume"]
    if len(numeric) in (2, 3):
        return names
    for column, role in zip(numeric, roles, strict=False):
        names[column] = f"{role} (column {column + 1})"
    return names


def _frame_table(frame: pd.DataFrame, columns: Mapping[str, str]) -> Table:
    levels = [[str(name) for name in frame.columns.get_level_values(at)] for at in range(frame.columns.nlevels)]
    levels.sort(key=lambda level: -sum(role_of(name) is not None for name in level))
    names, labels = levels[0], levels[1:]
    body = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
    if not isinstance(frame.index, pd.RangeIndex):
        for at, name in enumerate(frame.index.names):
            level = frame.index.get_level_values(at)
            if name is not None or not pd.api.types.is_numeric_dtype(level):
                body[len(names)] = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
                names.append("" if name is None else str(name))
    body.index += 1

    def has_dates(column: int) -> bool:
        cells = body[column]
        return pd.api.types.is_datetime64_any_dtype(cells) or any(is_date(str(cell)) for cell in cells[:20])

    if body.empty:
        raise DataError("it has no rows.")
    unnamed = (column for column, name in enumerate(names) if not name and has_dates(column))
    date_column = _date_column(names, columns, lambda _: True, has_dates)
    if date_column is None and (date_column := next(unnamed, None)) is None:
        raise DataError("it has no dates. Give it a date index or a date column.")
    has_text = any(dtype.kind not in "iufM" for dtype in body.dtypes)
    return Table(names, labels, date_column, body, decimal=None if has_text else ".")
