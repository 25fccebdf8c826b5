"""Where the table lies in a text: its separator, its header, its date column and its first row."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from rwma_backtest.errors import DataError
from rwma_backtest.limits import MAX_COLUMNS
from rwma_backtest.market.readers.dates import fits_format, is_date
from rwma_backtest.market.readers.names import fold, role_of
from rwma_backtest.market.readers.numbers import is_number
from rwma_backtest.market.readers.table import FIRST_FEW, column_named, find_date_column
from rwma_backtest.settings import Settings

HEAD_LINES = 200  # the header must lie within these
SEPARATORS = (",", ";", "\t", "|")
_DATED_LINE = re.compile(r'"?[0-9]+[-/.][0-9]+[-/.][0-9]')

Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # empty without a header
    labels: list[Row]  # other rows beside the header, which may name symbols
    date_column: int
    first_row: int  # of the body, from 0
    sample: list[Row]  # the body's first rows

    @property
    def is_cover(self) -> bool:
        """Whether this may be a workbook's list of contents: a few dated rows, under no name that we know."""
        dated = sum(is_date(cell_at(row, self.date_column)) for row in self.sample)
        return dated < FIRST_FEW and not _known_roles(self.names)


def find_layout(text: str, settings: Settings) -> Layout | None:
    """The layout of the first table in `text`, or None if there is none."""
    lines = _first_lines(text)
    commonest_first = sorted(SEPARATORS, key=lambda mark: sum(mark in line for line in lines), reverse=True)
    for separator in [*commonest_first, " "]:
        if any(line.count(separator) > MAX_COLUMNS for line in lines):
            raise DataError(f"it has more than the limit of {MAX_COLUMNS:,} columns.")
        head = _Head([split_line(line, separator) for line in lines], separator, settings)
        layout = head.by_known_names() or head.by_first_date()
        if layout:
            return layout
    return None


def lines_of(text: str) -> Iterator[str]:
    """The lines of a text, each with its newline. The rest of a long text is not touched until it is asked for."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def _first_lines(text: str) -> list[str]:
    """The lines down to where the table is surely under way."""
    lines = []
    dated_in_a_row = 0
    for line in islice(lines_of(text), HEAD_LINES):
        lines.append(line)
        if _DATED_LINE.match(line):
            dated_in_a_row += 1
        else:
            dated_in_a_row = 0
        if dated_in_a_row > FIRST_FEW:
            break
    return lines


def cell_at(row: Row, column: int) -> str:
    """A row may stop short of its last, empty cells."""
    return row[column] if column < len(row) else ""


def split_line(line: str, separator: str) -> Row:
    try:
        cells = next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class _Head:
    """The first rows of a text, as one separator splits them."""

    rows: list[Row]
    separator: str
    settings: Settings

    def by_known_names(self) -> Layout | None:
        """Take the row with most known names for the header; of two such rows, the fuller."""
        scores = [(self._count_known(row), sum(map(bool, row))) for row in self.rows]
        if not any(known for known, _ in scores):
            return None
        return self._under_header(scores.index(max(scores)))

    def by_first_date(self) -> Layout | None:
        """Find the first row with a date and a number. The header is the full row above it, if there is one."""
        for first, row in enumerate(self.rows):
            date_column = self._date_column_at(first)
            if date_column is None:
                continue
            # Rows above with an odd or mistyped date are data too.
            while first > 0 and _is_data(self.rows[first - 1], date_column):
                first -= 1
            least_cells = len(row) - 1 if len(row) > 4 else len(row)  # R leaves its dates without a heading
            for header in reversed(range(first)):
                if len(self.rows[header]) >= least_cells and any(self.rows[header][1:]):
                    return self._under_header(header)
            return Layout(self.separator, [], [], date_column, first, self.rows[first:])
        return None

    def _count_known(self, row: Row) -> int:
        """How many of a row's cells are names that we know, or that the user gave."""
        filled = [cell for cell in row if cell]
        if len(row) < 2 or any(map(is_date, filled[:FIRST_FEW])):
            return 0
        chosen = {fold(name) for name in self.settings.columns.values()}
        given = [cell for cell in filled if chosen and fold(cell) in chosen]
        return len(_known_roles(filled)) + len(given)

    def _is_date(self, cell: str) -> bool:
        return is_date(cell) or fits_format(cell, self.settings.date_format)

    def _date_column_at(self, first: int) -> int | None:
        """The column of dates, if the body can begin at row `first`."""
        row = self.rows[first][:FIRST_FEW]
        dates = [column for column, cell in enumerate(row) if self._is_date(cell)]
        chosen = self.settings.columns.get("date", "")
        if re.fullmatch("[1-9][0-9]?", chosen) and _is_data(row, int(chosen) - 1):
            dates = [column_named(chosen, [""] * len(row))]
        if not dates or not any(is_number(cell) and not is_date(cell) for cell in row):
            return None
        # A volume such as 20110415 looks like a date now and then. A column of dates goes on as it began.
        column = dates[0]
        cells = [cell_at(below, column) for below in self.rows[first : first + FIRST_FEW]]
        numbers = [cell for cell in cells if cell.isdigit()]
        if self._is_date(row[column]) and 2 * sum(map(self._is_date, numbers)) < len(numbers):
            return None
        return column

    def _under_header(self, header: int) -> Layout | None:
        """The layout if row `header` is the header; None if it cannot be."""
        below = self.rows[header + 1 :]
        names = _with_date_heading(self.rows[header], below)

        def holds(column: int, test: Callable[[str], bool]) -> bool:
            return any(len(row) > 1 and test(cell_at(row, column)) for row in below[:FIRST_FEW])

        date_column = find_date_column(
            names,
            self.settings.columns,
            has_dates=lambda column: holds(column, self._is_date),
            may_have_dates=lambda column: holds(column, _may_be_date),
        )
        if date_column is None or _is_data(names, date_column):
            return None
        first = next((number for number, row in enumerate(below) if _starts_body(row, date_column)), None)
        if first is None:
            return None
        dated_above = [row for row in self.rows[:header] if len(row) == len(names) and is_date(row[date_column])]
        if len(dated_above) > 3:
            raise DataError(f"row {header + 1} starts a second table. Keep one table in a file.")
        just_above = self.rows[max(header - 2, 0) : header]
        labels = [row for row in [*below[:first], *reversed(just_above)] if any(row)]
        return Layout(self.separator, names, labels, date_column, header + 1 + first, below[first:])


def _known_roles(names: Row) -> set[str | None]:
    return {role_of(name) for name in names[:500]} - {None, "other", "symbol"}


def _with_date_heading(names: Row, below: list[Row]) -> Row:
    """R writes no heading over its dates, so its header is one cell short."""
    one_short = all(len(row) == len(names) + 1 and row[-1] and is_date(row[0]) for row in below[:5])
    if below and one_short and names[0] and "date" not in map(role_of, names):
        return ["", *names]
    return names


def _is_data(row: Row, date_column: int) -> bool:
    """Whether a row cannot be a header, since it has a number, and something like a date where the dates are."""
    cell = cell_at(row, date_column)
    if len(cell) < 5 or not (is_date(cell) or _may_be_date(cell)):  # pandas heads columns 0, 1, 2
        return False
    return any(is_number(other) for column, other in enumerate(row[:FIRST_FEW]) if column != date_column)


def _starts_body(row: Row, date_column: int) -> bool:
    """Whether a row below the header is data, and not one more row of labels."""
    cell = cell_at(row, date_column)
    if not any(map(str.isdigit, cell)):
        return False
    return is_date(cell) or _may_be_date(cell) or any(map(is_number, row))


def _may_be_date(cell: str) -> bool:
    """A number or an unusual spelling, to be believed only where other signs point to a date."""
    return bool(re.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?|[0-9]{2,4}[-/_~][\w/~ -]{1,12}", cell))
