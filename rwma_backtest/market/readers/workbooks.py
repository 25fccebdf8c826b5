"""The sheets of a spreadsheet as text.

The library that reads a sheet fills the whole rectangle from A1 to the last value. One stray cell far from the
table would take gigabytes, so each sheet is measured first.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase
from xml.etree import ElementTree

import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.limits import MAX_CELLS_PER_VALUE, MAX_SPARE_CELLS

# The column and row of an .xlsx cell with content. One that only has a format is empty: <c r="B2" s="1"/>.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})([0-9]{1,9})["'][^<>]*(?<!/)>\s*<(?!/)""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_XLS_BYTES_PER_VALUE = 6  # at the least


@dataclass(frozen=True)
class _Extent:
    """How far a sheet's values reach, and how many there are."""

    rows: int
    columns: int
    values: int


def sheets_as_text(data: bytes) -> list[str]:
    """Each sheet of a workbook, with commas between its cells."""
    with warnings.catch_warnings():
        # calamine tells pandas of a default that will change. Merged cells are read the same either way.
        warnings.filterwarnings("ignore", "The default load_merged_cells", DeprecationWarning)
        _refuse_stray_cells(data)
        sheets = pd.read_excel(
            io.BytesIO(data), sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    return [sheet.to_csv(header=False, index=False, lineterminator="\n") for sheet in sheets.values()]


def _refuse_stray_cells(data: bytes) -> None:
    for extent in _extents(data):
        if extent.rows * extent.columns > MAX_SPARE_CELLS + MAX_CELLS_PER_VALUE * extent.values:
            raise DataError(
                f"a sheet reaches to column {_column_letters(extent.columns)} and row {extent.rows}, but is nearly "
                "empty. Delete the stray cells far from the table, or save the table as CSV."
            )


def _extents(data: bytes) -> Iterator[_Extent]:
    if not data.startswith(b"PK"):  # how a zip archive begins
        yield from _xls_extents(data)
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name == "content.xml":
                yield from _ods_extents(archive.read(name))
            elif "sheet" in name.lower():
                yield _xlsx_extent(archive.read(name))


def _xlsx_extent(sheet: bytes) -> _Extent:
    rows = values = 0
    columns = set()
    for cell in _XLSX_CELL.finditer(sheet):
        columns.add(cell[1])
        rows = max(rows, int(cell[2]))
        values += 1
    last_column = max((_column_number(letters.decode()) for letters in columns), default=0)
    return _Extent(rows, last_column, values)


def _ods_extents(content: bytes) -> Iterator[_Extent]:
    """An .ods sheet gives no addresses. It writes a run of equal cells or rows once, with a count."""
    row = last_row = last_column = values = 0
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        if element.tag == f"{_ODS}table-row":
            row += int(element.get(f"{_ODS}number-rows-repeated", 1))
            column = 0
            for cell in element:
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                    last_row = row
                    last_column = max(last_column, column)
                    values += 1
            element.clear()
        elif element.tag == f"{_ODS}table":
            yield _Extent(last_row, last_column, values)
            row = last_row = last_column = values = 0


def _xls_extents(data: bytes) -> Iterator[_Extent]:
    """An .xls sheet has at most 256 columns and 65,536 rows, so the library itself can measure it."""
    with pd.ExcelFile(io.BytesIO(data), engine="calamine") as workbook:
        for name in workbook.sheet_names:
            last_row, last_column = workbook.book.get_sheet_by_name(name).end or (0, 0)
            yield _Extent(last_row + 1, last_column + 1, len(data) // _XLS_BYTES_PER_VALUE)


def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number


def _column_letters(number: int) -> str:
    letters = ""
    while number:
        number, place = divmod(number - 1, 26)
        letters = ascii_uppercase[place] + letters
    return letters
