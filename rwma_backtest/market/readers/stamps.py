"""The numbers and the time of day in a written date. `date_order` then decides which number is the day."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rwma_backtest.market.readers.date_order import NOWHERE, WrittenDates
from rwma_backtest.market.readers.names import MONTHS, fold
from rwma_backtest.market.readers.shapes import shapes_of

MINUTE, HOUR, DAY = 60, 3600, 86_400  # in seconds

_PART = r"[0-9]{1,4}|[^\W\d_]{3,10}"  # a number, or a month's name
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+"
_ORDINAL = r"(?:st|nd|rd|th)?"
_DATE = rf"""
      ({_PART}){_ORDINAL}[-/.,\s年]+({_PART}){_ORDINAL}[-/.,\s月]+({_PART})[.日]?   # 2024-03-04, March 4th, 2024
    | (?P<joined>[0-9]{{4}})([0-9]{{2}})([0-9]{{2}})                               # 20240304
    | ([0-9]{{1,2}})([a-z]{{3}})([0-9]{{2,4}})                                     # 04Mar24
"""
_DATE_GROUPS = range(1, 10)  # three for each of those spellings
_CLOCK = r"""
    [T,\s]+(?:[^\W\d]{1,3}\s*)?                                                    # a short word, such as "at"
    (?P<hour>[0-9]{1,2})[:.](?P<minute>[0-9]{2})(?:[:.][0-9]{2}(?:[.,][0-9]+)?)?
    \s*(?P<half>[ap]m)?
    \s*(?P<zone>(?:[a-z]{1,4})?\s*(?:[+-][0-9]{2}:?[0-9]{0,2})?)
"""
_STAMP = re.compile(rf"(?:{_WEEKDAY})?(?:{_DATE})(?P<clock>{_CLOCK})?", re.VERBOSE | re.IGNORECASE)
_CLOCK_AT_END = re.compile(rf"(?=.*:){_CLOCK}$", re.VERBOSE | re.IGNORECASE)
_CLOCK_ALONE = re.compile(_CLOCK, re.VERBOSE | re.IGNORECASE)
_LONGEST_CELL = 60


class Clocks(NamedTuple):
    """The times of day in a column."""

    seconds: np.ndarray  # since midnight, for each cell
    zones: set[str]  # all that are named


class Stamps(NamedTuple):
    """A column of dates, before anyone knows the order of day and month."""

    dates: WrittenDates
    clocks: Clocks
    found: int  # how many cells are written like a date


class _Spelling(NamedTuple):
    """Where the parts of a date stand, in every cell of one shape."""

    spans: tuple[tuple[int, int], ...] = ((0, 0),) * 3  # the start and the end of each number; empty for a name
    named_month: int = 0
    month_name_at: int = NOWHERE
    full_year_at: int = NOWHERE
    is_joined: bool = False  # as 20240304 is
    clock: slice = slice(0)


_NO_DATE = _Spelling()


def is_stamp(cell: str) -> bool:
    """Whether a cell is written like a date, with or without a time of day.

    >>> is_stamp("March 4th, 2024 4:00 PM"), is_stamp("20240304"), is_stamp("51655177")
    (True, True, False)
    """
    spelling = _spelling(cell[:_LONGEST_CELL])
    if spelling.is_joined:
        return bool(_is_plausible(*(int(cell[start:end]) for start, end in spelling.spans)))
    return spelling is not _NO_DATE


def read_stamps(cells: list[str]) -> Stamps:
    """The numbers and the time of day in each of `cells`, of which there is at least one."""
    codes, shapes = pd.factorize(np.array(shapes_of(cells), dtype=object))
    spellings = [_spelling(shape[:_LONGEST_CELL]) for shape in shapes]

    def of_each_cell(field: str) -> np.ndarray:
        return np.array([getattr(spelling, field) for spelling in spellings])[codes]

    numbers = _numbers_in(cells, spellings, codes)
    month_name_at = of_each_cell("month_name_at")
    named = np.flatnonzero(month_name_at != NOWHERE)
    numbers[named, month_name_at[named]] = of_each_cell("named_month")[named]

    is_date = np.array([spelling is not _NO_DATE for spelling in spellings])[codes]
    is_date &= ~of_each_cell("is_joined") | _is_plausible(*numbers.T)
    numbers[~is_date] = 0
    dates = WrittenDates(np.array(cells, dtype=object), numbers, month_name_at, of_each_cell("full_year_at"))

    clocks = Clocks(np.zeros(len(cells), np.int64), set())
    if any(spelling.clock.stop > 0 for spelling in spellings):
        clocks = _read_clocks([cell[clock] for cell, clock in zip(cells, of_each_cell("clock"), strict=True)])
    return Stamps(dates, clocks, int(is_date.sum()))


def split_clocks(cells: list[str]) -> tuple[list[str], Clocks]:
    """Each cell without the time of day at its end, and those times. What comes before may be written in any way."""
    matches = [_CLOCK_AT_END.search(cell[:_LONGEST_CELL]) for cell in cells]
    dates = [cell[: match.start()] if match else cell for cell, match in zip(cells, matches, strict=True)]
    return dates, _read_clocks([match[0] if match else "" for match in matches])


@lru_cache(maxsize=4096)
def _spelling(shape: str) -> _Spelling:
    """A cell may stand for its own shape."""
    if len(shape) >= _LONGEST_CELL:
        return _NO_DATE
    match = _STAMP.fullmatch(shape.removesuffix(".0"))  # a column with blanks turns 20240304 into a float
    if match is None:
        return _NO_DATE
    spans = []
    named_month = 0
    month_name_at = full_year_at = NOWHERE
    for place, group in enumerate(group for group in _DATE_GROUPS if match[group]):
        part = match[group]
        if part.isascii() and part.isdigit():
            if len(part) == 3:
                return _NO_DATE
            if len(part) == 4:
                full_year_at = place
            spans.append(match.span(group))
        else:
            named_month = MONTHS.get(fold(part)[:4]) or MONTHS.get(fold(part)[:3], 0)
            if not named_month or month_name_at != NOWHERE:
                return _NO_DATE
            month_name_at = place
            spans.append((0, 0))
    clock = slice(*match.span("clock"))
    return _Spelling(tuple(spans), named_month, month_name_at, full_year_at, bool(match["joined"]), clock)


def _is_plausible(year: np.ndarray | int, month: np.ndarray | int, day: np.ndarray | int) -> np.ndarray | bool:
    """Whether eight digits in a row are meant as a date, though perhaps a mistyped one. A volume has eight too."""
    return (year >= 1800) & (year < 2300) & (month < 20) & (day < 40)


def _numbers_in(cells: list[str], spellings: list[_Spelling], codes: np.ndarray) -> np.ndarray:
    """The three numbers of each cell, as sums of digit times place value. `codes` gives each cell's spelling."""
    width = max(1, *(end for spelling in spellings for _, end in spelling.spans))
    place_values = np.zeros((len(spellings), 3, width), np.int16)
    for code, spelling in enumerate(spellings):
        for place, (start, end) in enumerate(spelling.spans):
            place_values[code, place, start:end] = [10**power for power in reversed(range(end - start))]
    digits = np.array(cells, dtype=f"U{width}").view(np.int32).reshape(-1, width) - ord("0")
    return np.vecdot(place_values[codes], digits[:, np.newaxis]).astype(np.int64)


def _read_clocks(texts: list[str]) -> Clocks:
    """A text is empty where a cell has no time of day."""
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    matches = [_CLOCK_ALONE.fullmatch(text) for text in distinct]
    seconds = np.array([_seconds(match) if match else 0 for match in matches], dtype=np.int64)
    return Clocks(seconds[codes], {match["zone"] for match in matches if match} - {""})


def _seconds(clock: re.Match[str]) -> int:
    hour = int(clock["hour"])
    if clock["half"]:
        hour %= 12
        if clock["half"].lower() == "pm":
            hour += 12
    return hour * HOUR + int(clock["minute"]) * MINUTE
