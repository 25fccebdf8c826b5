"""Which of a date's three numbers is the day, the month and the year. It is decided once per file."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from rwma_backtest.errors import DataError

NOWHERE = -1
NO_DAY = np.datetime64("NaT", "D")


class _Order(NamedTuple):
    """Where year, month and day stand among a date's three numbers."""

    year: int
    month: int
    day: int


YEAR_FIRST, MONTH_FIRST, DAY_FIRST = "year-month-day", "month/day/year", "day/month/year"
_ORDERS = {
    YEAR_FIRST: _Order(year=0, month=1, day=2),
    MONTH_FIRST: _Order(year=2, month=0, day=1),
    DAY_FIRST: _Order(year=2, month=1, day=0),
}


@dataclass(frozen=True)
class WrittenDates:
    """Dates as they are written, one to a row. A cell that is no date has three zeros."""

    cells: np.ndarray  # the text, for messages
    numbers: np.ndarray  # three to a row, in the order written
    month_name_at: np.ndarray  # which of the three was a month's name, or NOWHERE
    full_year_at: np.ndarray  # which of the three had four digits, or NOWHERE


def choose_order(written: WrittenDates) -> tuple[np.ndarray, str]:
    """The days, and the name of the one order that fits every row. If none does, or two do, it is an error."""
    readings = {style: _read_in_order(written, order) for style, order in _ORDERS.items()}
    any_reading = np.fmin.reduce(list(readings.values()))  # passes over NaT
    is_date = ~np.isnat(any_reading)
    # A full year that comes first, or goes with a month's name, leaves one way to read a row.
    has_full_year = written.full_year_at != NOWHERE
    certain = (written.full_year_at == 0) | (has_full_year & (written.month_name_at != NOWHERE))
    doubtful = is_date & ~certain
    if not doubtful.any():
        commonest = max(readings, key=lambda style: np.count_nonzero(~np.isnat(readings[style])))
        return any_reading, commonest
    style = _only_order({style: days[doubtful] for style, days in readings.items()}, written.cells[doubtful])
    days = np.where(certain, any_reading, readings[style])
    _refuse_half_converted(days, certain & is_date, doubtful, written.cells)
    return days, style


def _only_order(readings: dict[str, np.ndarray], cells: np.ndarray) -> str:
    fitting = [style for style, days in readings.items() if not np.isnat(days).any()]
    if not fitting:
        day_first = cells[np.isnat(readings[MONTH_FIRST]).argmax()]
        month_first = cells[np.isnat(readings[DAY_FIRST]).argmax()]
        raise DataError(
            f"dates are written both day first ({day_first!r}) and month first ({month_first!r}). "
            "Write them all one way."
        )
    if YEAR_FIRST in fitting and len(fitting) > 1:
        # With two-digit years, taking the day for the year scatters the rows over decades.
        fitting.remove(YEAR_FIRST)
        if np.ptp(readings[YEAR_FIRST]) < min(np.ptp(readings[style]) for style in fitting):
            return YEAR_FIRST
    differs = readings[fitting[0]] != readings[fitting[-1]]
    if differs.any():
        raise DataError(
            f"it is ambiguous whether {cells[differs][0]!r} has the day or the month first. "
            "Settle it with --date-format %d/%m/%Y or --date-format %m/%d/%Y, written like the dates."
        )
    return fitting[0]


def _read_in_order(written: WrittenDates, order: _Order) -> np.ndarray:
    """The days if every row were in this order, with NaT where it cannot be."""
    year = written.numbers[:, order.year]
    month = written.numbers[:, order.month]
    day = written.numbers[:, order.day]
    fits = (month >= 1) & (month <= 12)
    fits &= (written.month_name_at == NOWHERE) | (written.month_name_at == order.month)
    fits &= (written.full_year_at == NOWHERE) | (written.full_year_at == order.year)
    if not fits.any():
        return np.full(len(fits), NO_DAY)

    century = np.where(2000 + year <= date.today().year + 1, 2000, 1900)
    year = np.where(written.full_year_at == order.year, year, century + year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    fits &= (year >= 1) & (days.astype("datetime64[M]") == months)  # 31 April has run over into May
    return np.where(fits, days, NO_DAY)


def _refuse_half_converted(days: np.ndarray, converted: np.ndarray, left: np.ndarray, cells: np.ndarray) -> None:
    """A spreadsheet of the other convention swaps day and month where it can, and leaves the rest as text."""
    if not converted.any():
        return
    day_of_month = (days - days.astype("datetime64[M]")).astype(int) + 1
    parted_at_twelve = day_of_month[converted].max() <= 12 < day_of_month[left].min()
    steps = np.diff(days[converted | left].astype(int))
    out_of_order = steps.min() < 0 < steps.max()
    if parted_at_twelve and out_of_order:
        raise DataError(
            f"a spreadsheet has swapped day and month in some dates ({cells[converted][0]!r}) and left "
            f"others as text ({cells[left][0]!r}). Use the file as it was downloaded."
        )
