"""Reading the rows of a file's first table."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers.dates import fits_format
from rwma_backtest.market.readers.encoding import garbled_hint
from rwma_backtest.market.readers.frames import frame_table
from rwma_backtest.market.readers.layout import Layout, find_layout, lines_of
from rwma_backtest.market.readers.names import MISSING
from rwma_backtest.market.readers.numbers import is_number
from rwma_backtest.market.readers.plain import PlainNumbers, find_plain_numbers
from rwma_backtest.market.readers.table import Table
from rwma_backtest.settings import Settings

_ISO_DATE = re.compile("[12][0-9]{3}-[0-9]{2}-[0-9]{2}")
_QUOTED_LINE = re.compile(r'"([^"]|"")*[,;\t]([^"]|"")*"\s*')


def find_table(contents: list[str | pd.DataFrame], settings: Settings) -> Table:
    """The first table among a file's contents."""
    if isinstance(contents[0], pd.DataFrame):
        return frame_table(contents[0], settings.columns)
    sheets = []
    for text in map(unquoted, contents):
        if layout := find_layout(text, settings):
            sheets.append((text, layout))
    if not sheets:
        if not any(text.strip() for text in contents):
            raise DataError("it is empty.")
        raise DataError(
            f"found no rows with a date and a value. {garbled_hint(contents, settings.encoding)}It needs a header, "
            "a date column and a column of values; --column date=NAME and --date-format help with unusual ones."
        )
    if len(sheets) > 1:
        sheets = [(text, layout) for text, layout in sheets if not layout.is_cover] or sheets
    table = _read_table(*sheets[0], settings)
    if len(sheets) > 1:
        return replace(table, notes=(f"{len(sheets)} sheets hold tables; only the first was read.",))
    return table


def unquoted(text: str) -> str:
    """A spreadsheet that opened a table as one column saves each whole line in quotes."""
    if all(_QUOTED_LINE.fullmatch(line[:5000]) for line in islice(lines_of(text), 5)):
        return re.sub(r'(?m)^"|"$', "", text).replace('""', '"')
    return text


def _read_table(text: str, layout: Layout, settings: Settings) -> Table:
    names = layout.names or _assumed_names(layout)
    body, mark = _read_body(text, layout, names, settings)
    if body.shape[1] > len(names):
        has_surplus = body.iloc[:, len(names) :].notna().any(axis=1)
        if has_surplus.any():
            raise DataError(
                f"row {has_surplus.idxmax()} has more cells than the header has names. "
                "Give each column a name in one header row, and put numbers that contain the separator in quotes."
            )
    return Table(names, layout.labels, layout.date_column, body, layout.separator, mark, has_header=bool(layout.names))


def _read_body(text: str, layout: Layout, names: list[str], settings: Settings) -> tuple[pd.DataFrame, str | None]:
    """The rows, and their decimal mark if it is known by now. Numbers that are not plain stay text."""
    rows = text.split("\n", layout.first_row)[-1]
    iso_dates = not settings.date_format and _is_iso_date(layout.sample[0][layout.date_column])
    if plain := find_plain_numbers(rows, layout, names, settings.decimal or ".,"):
        with suppress(ValueError):  # a later cell is not a plain number
            return _read_csv(rows, layout, iso_dates, plain), plain.decimal_mark
    try:
        return _read_csv(rows, layout, iso_dates, PlainNumbers([], ".")), None
    except ValueError as error:
        cause = str(error).split("error: ")[-1].strip()
        cause = re.sub(r"line (\d+)", lambda line: f"row {int(line[1]) + layout.first_row - 1}", cause)
        raise DataError(
            f"its rows do not line up ({cause}). Look for a stray quote, or a separator inside a number."
        ) from error


def _is_iso_date(cell: str) -> bool:
    """Whether a cell is like 2024-12-31, so that pandas can take it in no other way."""
    return bool(_ISO_DATE.fullmatch(cell)) and fits_format(cell, "%Y-%m-%d")


def _read_csv(rows: str, layout: Layout, iso_dates: bool, plain: PlainNumbers) -> pd.DataFrame:
    """The rows by their numbers in the file. The `plain` columns hold floats, and the others text or dates."""
    width = max(len(layout.names), *map(len, layout.sample))
    dates = [layout.date_column] if iso_dates else []
    types: dict[int, type] = {column: object for column in range(width) if column not in dates}
    blanks = dict.fromkeys(range(width), frozenset({""}))
    missing = frozenset(word for word in MISSING if word[:1] in rows)  # pandas is slow to set up each word
    for column in plain.columns:
        types[column] = float
        blanks[column] = missing
    # pandas refuses a row with too many cells, unless it is the first: that one it cuts short. So an empty one leads.
    empty_row = layout.separator.join(['""'] * width) + "\n"
    body = pd.read_csv(
        io.BytesIO((empty_row + rows).encode()),
        sep=layout.separator,
        decimal=plain.decimal_mark,
        thousands=plain.group_mark,
        header=None,
        names=range(width),
        index_col=False,
        dtype=types,
        parse_dates=dates,  # left as text unless all are written like the first; naming the format is much slower
        keep_default_na=False,
        na_values=blanks,
        skipinitialspace=" " in rows,
        skip_blank_lines=False,
    )
    body.index += layout.first_row
    return body.iloc[1:]


def _assumed_names(layout: Layout) -> list[str]:
    """Without a header, one number after the date is the close, and four or more are open, high, low, close, volume."""
    row = layout.sample[0]
    width = max(map(len, layout.sample))
    names = [f"column {column + 1}" for column in range(width)]
    numeric = [
        column
        for column in range(layout.date_column + 1, len(row))
        if is_number(row[column]) and not re.fullmatch("0{4,6}", row[column])  # a time of midnight
    ]
    roles = []
    if len(numeric) == 1:
        roles = ["close"]
    elif len(numeric) >= 4:
        roles = ["open", "high", "low", "close", "volume"]
    for column, role in zip(numeric, roles, strict=False):
        names[column] = f"{role} (column {column + 1})"
    return names
