"""Numbers as people and vendors write them. The decimal mark is decided once per file."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers.names import CURRENCIES, MISSING

_DECORATION = rf"(?:US|R|HK|C|A)?[$€£¥₹₩]|{CURRENCIES}|Rs\.?|zł|[\s'’]"
_SUFFIXES = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}


def _style(mark: str) -> str:
    """Numbers whose decimal mark is `mark`. Groups have three digits, or two before the last in India."""
    point, group = re.escape(mark), re.escape("," if mark == "." else ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{2,3}})*{group}[0-9]{{3}})"
    return rf"[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?[KMBTkmb%]?"


_STYLES = {mark: re.compile(_style(mark)) for mark in ".,"}


def _bare(cell: str) -> str:
    return re.sub(_DECORATION, "", cell).replace("−", "-")


def is_number(cell: str) -> bool:
    return len(cell) < 60 and any(style.fullmatch(_bare(cell)) for style in _STYLES.values())


def proofs(cells: Iterable[str]) -> dict[str, str]:
    """For each decimal mark, a cell that can be read with that mark alone."""
    found: dict[str, str] = {}
    for cell in cells:
        marks = cell.count(".") + cell.count(",")
        # A lone mark proves itself or nothing.
        if marks > 1 or (marks and ("." if "." in cell else ",") not in found):
            bare = _bare(cell)
            fits = [mark for mark, style in _STYLES.items() if style.fullmatch(bare)]
            if len(fits) == 1:
                found.setdefault(fits[0], cell)
    return found


def choose_decimal(used: list[pd.Series], unused: list[pd.Series], separator: str) -> str:
    """The decimal mark of a file, from the text of the columns that it needs and, failing that, the rest."""
    cells = _distinct(used)
    found = proofs(cells) or proofs(_distinct(unused))
    if len(found) == 1:
        return next(iter(found))
    if found:
        raise DataError(
            f"numbers are written in two styles, {found['.']!r} and {found[',']!r}. "
            "Mend one, or name the decimal mark with --decimal."
        )
    doubtful = [cell for cell in cells if ("." in cell or "," in cell) and is_number(cell)]
    if not doubtful:
        return "."
    marks = {mark for cell in doubtful for mark in ".," if mark in cell}
    if marks == {"."} and separator == ",":
        return "."
    if len(marks) == 1 and any(re.fullmatch(r"[0-9]{4,}", cell) for cell in cells):
        # A long number without groups: the file does not group digits, unless a column mixes 999 and 1.001.
        (mark,) = marks
        if all(len({mark in cell for cell in _distinct([column]) if is_number(cell)}) < 2 for column in used):
            return mark
    raise DataError(
        f"it is ambiguous whether {doubtful[0]!r} has a decimal mark or a thousands separator. "
        "Settle it with --decimal . or --decimal ,"
    )


def _distinct(columns: list[pd.Series]) -> list[str]:
    texts = (column for column in columns if not pd.api.types.is_numeric_dtype(column))
    return [cell.strip() for column in texts for cell in column.dropna().unique().tolist() if isinstance(cell, str)]


def read_number(cell: object, mark: str) -> float | None:
    """One cell's value: NaN if it is blank, None if it is not a number."""
    if isinstance(cell, bool | np.bool_):
        return None
    if not isinstance(cell, str):
        cell, mark = str(cell), "."
    text = cell.strip()
    if not _STYLES[mark].fullmatch(text):
        text = _bare(text)
        if text in MISSING or text.endswith(("Dividend", "Split", "Splits")):  # Yahoo lists these among its prices
            return np.nan
        if text.startswith("(") and text.endswith(")"):
            text = "-" + text[1:-1]
        if not _STYLES[mark].fullmatch(text):
            return None
    if text.endswith("%"):
        return None
    scale = _SUFFIXES.get(text[-1].upper())
    text = text.replace("," if mark == "." else ".", "").replace(mark, ".")
    return float(text[:-1]) * scale if scale else float(text)


def parse_numbers(column: pd.Series, read: Callable[[object], float | None]) -> tuple[np.ndarray, np.ndarray]:
    """A column's values (NaN where blank or unreadable), and where it is unreadable."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        unreadable = np.isinf(values)
    else:
        codes, cells = pd.factorize(column)
        known = [*map(read, cells.tolist()), np.nan]  # a blank's code is -1
        values = np.array(known, dtype=float)[codes]
        unreadable = np.array([value is None for value in known])[codes] | np.isinf(values)
    values[unreadable] = np.nan
    return values, unreadable
