"""Which columns of a text pandas may parse as numbers. That is several times faster than reading them as text."""

import csv
import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from rwma_backtest.market.readers.layout import Layout, cell_at
from rwma_backtest.market.readers.names import MISSING, role_of
from rwma_backtest.market.readers.numbers import GROUP_MARK, STYLES, proofs
from rwma_backtest.market.readers.shapes import shape_of, shapes_of
from rwma_backtest.market.readers.table import FIRST_FEW

_DIGITS_AND_MARKS = re.compile("[-+0-9.,eE]*")


class PlainNumbers(NamedTuple):
    """The columns whose numbers have no currency signs or suffixes, and how those are written."""

    columns: list[int]
    decimal_mark: str
    group_mark: str | None = None  # what parts the thousands, if anything does


def find_plain_numbers(rows: str, layout: Layout, names: list[str], marks: Iterable[str]) -> PlainNumbers | None:
    """The columns that begin with plain numbers, if those prove one of `marks` to be the decimal mark.

    `rows` is the text below the header.
    """
    first_rows = layout.sample[:FIRST_FEW]
    first_cells = {
        column: [cell_at(row, column) for row in first_rows]
        for column, name in enumerate(names)
        if column != layout.date_column and role_of(name) != "symbol"
    }

    def proven_by(columns: list[int]) -> set[str]:
        cells = [cell for column in columns[:50] for cell in first_cells[column]]
        return set(proofs(set(shapes_of(cells))))

    numeric = [column for column, cells in first_cells.items() if _DIGITS_AND_MARKS.fullmatch("".join(cells))]
    for mark in marks:
        if mark == layout.separator:
            continue
        ungrouped = [column for column in numeric if GROUP_MARK[mark] not in "".join(first_cells[column])]
        has_groups = ungrouped != numeric and proven_by(list(first_cells)) == {mark}
        if has_groups and _are_numbers(rows, layout.separator, numeric, mark):
            return PlainNumbers(numeric, mark, GROUP_MARK[mark])
        if mark in proven_by(ungrouped):
            return PlainNumbers(ungrouped, mark)
    return None


def _are_numbers(rows: str, separator: str, columns: list[int], mark: str) -> bool:
    """Whether these columns hold only blanks and numbers in the style of `mark`, in every row.

    pandas passes over a group mark wherever it stands, so it would read a stray 1.5 among decimal commas as 15.
    """
    lines = set(shape_of(rows).split("\n"))
    try:
        split_lines = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    if len(split_lines) < len(lines):  # a quoted cell goes on in another line
        return False
    by_column = list(zip_longest(*split_lines, fillvalue=""))
    cells = set().union(*(by_column[column] for column in columns if column < len(by_column)))
    return all(STYLES[mark].fullmatch(cell) for cell in cells - MISSING)
