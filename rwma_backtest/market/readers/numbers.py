"""Numbers as people and vendors write them. The decimal mark is decided once per file."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers.names import CURRENCIES, MISSING
from rwma_backtest.market.readers.shapes import shapes_of
from rwma_backtest.market.readers.table import Table

_DECORATION = re.compile(rf"(?:US|R|HK|C|A)?[$€£¥₹₩]|{CURRENCIES}|Rs\.?|zł|[\s'’]")
_SUFFIXES = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
GROUP_MARK = {".": ",", ",": "."}  # what parts the thousands, by decimal mark


class Numbers(NamedTuple):
    """A column, read."""

    values: np.ndarray  # NaN where a cell is blank or unreadable
    unreadable: np.ndarray  # True where a cell holds something other than a number


def _digits(mark: str) -> str:
    """A pattern for numbers whose decimal mark is `mark`. Groups have three digits, or two before the last in India."""
    point, group = re.escape(mark), re.escape(GROUP_MARK[mark])
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}})"
    return rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)"


STYLES = {mark: re.compile(rf"{_digits(mark)}(?:[eE][+-]?[0-9]+)?[KMBTkmb%]?") for mark in ".,"}


def _bare(cell: str) -> str:
    """A cell without currency signs and spaces."""
    return _DECORATION.sub("", cell).replace("−", "-")


def is_number(cell: str) -> bool:
    return len(cell) < 60 and any(style.fullmatch(_bare(cell)) for style in STYLES.values())


def proofs(cells: Iterable[str]) -> dict[str, str]:
    """For each decimal mark, a cell that can be read with that mark alone.

    >>> proofs(["1,234", "12,5"])
    {',': '12,5'}
    """
    found: dict[str, str] = {}
    for cell in cells:
        marks = cell.count(".") + cell.count(",")
        last_mark = "." if cell.rfind(".") > cell.rfind(",") else ","
        if marks == 0 or (marks == 1 and last_mark in found):  # a lone mark proves itself or nothing
            continue
        bare = _bare(cell)
        fitting = [mark for mark, style in STYLES.items() if style.fullmatch(bare)]
        if len(fitting) == 1:
            found.setdefault(fitting[0], cell)
    return found


def decimal_mark(table: Table, used: list[int], chosen: str | None) -> str:
    """The decimal mark of a table, from the text of the columns that are `used` and, failing that, the rest."""
    if known := chosen or table.decimal:
        return known
    needed = [table.body[column] for column in used]
    evidence = needed
    marks = list(proofs(_shapes(evidence)))
    if not marks:
        taken = {*used, table.date_column}
        evidence = [table.body[column] for column in table.body if column not in taken]
        marks = list(proofs(_shapes(evidence)))
    if len(marks) > 1:
        found = proofs(_distinct(evidence))
        raise DataError(
            f"numbers are written in two styles, {found['.']!r} and {found[',']!r}. "
            "Mend one, or name the decimal mark with --decimal."
        )
    if marks:
        return marks[0]
    return _unproven_mark(needed, table.separator)


def _unproven_mark(columns: list[pd.Series], separator: str) -> str:
    """The decimal mark where every number, like 1.234, can be read both ways."""
    cells = _distinct(columns)
    doubtful = [cell for cell in cells if ("." in cell or "," in cell) and is_number(cell)]
    marks = [mark for mark in ".," if any(mark in cell for cell in doubtful)]
    if not marks or (marks == ["."] and separator == ","):
        return "."
    # A long number without groups shows that the file does not group digits.
    has_ungrouped = any(re.fullmatch(r"[0-9]{4,}", cell) for cell in cells)
    if len(marks) == 1 and has_ungrouped and not any(_has_mark_in_part(column, marks[0]) for column in columns):
        return marks[0]
    raise DataError(
        f"it is ambiguous whether {doubtful[0]!r} has a decimal mark or a thousands separator. "
        "Settle it with --decimal . or --decimal ,"
    )


def _has_mark_in_part(column: pd.Series, mark: str) -> bool:
    """Whether a column mixes numbers like 999 and 1.001, where the mark may well part the thousands."""
    has_mark = [mark in cell for cell in _distinct([column]) if is_number(cell)]
    return any(has_mark) and not all(has_mark)


def _distinct(columns: list[pd.Series]) -> list[str]:
    """The different cells of the columns that are still text."""
    return list(dict.fromkeys(cell.strip() for column in columns for cell in _texts(column)))


def _shapes(columns: list[pd.Series]) -> set[str]:
    """The ways in which the cells of text are written."""
    return set().union(*(shapes_of(_texts(column)) for column in columns))


def _texts(column: pd.Series) -> list[str]:
    if pd.api.types.is_numeric_dtype(column):
        return []
    return [cell for cell in column.tolist() if isinstance(cell, str)]


def read_numbers(column: pd.Series, mark: str) -> Numbers:
    """A column's values: all at once if every filled cell is a number, and otherwise cell by cell."""
    if pd.api.types.infer_dtype(column) == "string":
        column = _converted(column, mark)
    return parse_numbers(column, partial(read_number, mark=mark))


def _converted(column: pd.Series, mark: str) -> pd.Series:
    """A column of text as floats; as it is, if a cell is no number."""
    cells = _texts(column)
    shapes = set(shapes_of(cells))
    bare_shapes = set(map(_bare, shapes))
    if not cells or not all(STYLES[mark].fullmatch(shape) and "%" not in shape for shape in bare_shapes):
        return column
    text = "\0".join(cells)
    if bare_shapes != shapes:
        text = _bare(text)
    has_suffix = any(shape[-1].isalpha() for shape in bare_shapes)
    values = np.full(len(column), np.nan)
    values[column.notna()] = list(map(_value if has_suffix else float, _with_point(text, mark).split("\0")))
    return pd.Series(values)


def _with_point(text: str, mark: str) -> str:
    """Numbers as Python writes them: 1.234,5 becomes 1234.5."""
    return text.replace(GROUP_MARK[mark], "").replace(mark, ".")


def read_number(cell: object, mark: str) -> float | None:
    """One cell's value: NaN if it is blank, None if it is not a number."""
    if isinstance(cell, bool | np.bool_):
        return None
    if not isinstance(cell, str):
        cell, mark = str(cell), "."
    text = cell.strip()
    if not STYLES[mark].fullmatch(text):
        text = _bare(text)
        if text in MISSING or text.endswith(("Dividend", "Split", "Splits")):  # Yahoo lists these among its prices
            return np.nan
        if text.startswith("(") and text.endswith(")"):  # an accountant's minus
            text = "-" + text[1:-1]
        if not STYLES[mark].fullmatch(text):
            return None
    if text.endswith("%"):
        return None
    return _value(_with_point(text, mark))


def _value(text: str) -> float:
    """A number as Python writes it, or with a suffix such as M for millions."""
    if scale := _SUFFIXES.get(text[-1].upper()):
        return float(text[:-1]) * scale
    return float(text)


def parse_numbers(column: pd.Series, read: Callable[[object], float | None]) -> Numbers:
    """A column's values. `read` is asked once about each different cell of text."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        unreadable = np.isinf(values)
    else:
        codes, cells = pd.factorize(column)
        known = [*map(read, cells.tolist()), np.nan]  # a blank's code is -1
        values = np.array(known, dtype=float)[codes]
        unreadable = np.array([value is None for value in known])[codes] | np.isinf(values)
    values[unreadable] = np.nan
    return Numbers(values, unreadable)
