"""Dates as people and vendors write them. `timezones` then finds the trading day that each one means."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers.date_order import NO_DAY, YEAR_FIRST, choose_order
from rwma_backtest.market.readers.stamps import DAY, is_stamp, read_stamps, split_clocks

_UTC = re.compile(r"z|utc|gmt|(?:utc|gmt)?\s*[+-]00:?0?0?", re.IGNORECASE)
_UNIX_TIME = re.compile(r"1[0-9]{9}(?:[0-9]{3}){0,2}")
_TAIWANESE = re.compile(r"([0-9]{2}|1[0-9]{2})([-/.年][0-9]{1,2}[-/.月][0-9]{1,2}日?)")
_TAIWANESE_YEAR_ZERO = 1911
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899


@dataclass(frozen=True)
class Dates:
    days: np.ndarray  # datetime64[D], NaT where a cell is no date
    seconds: np.ndarray  # the time of day, which tells intraday rows from repeats
    style: str  # how they were written, for `rwma inspect`
    has_zone: bool = False  # the stamps name a time zone or an offset
    in_utc: bool = False

    def __getitem__(self, rows: np.ndarray) -> Dates:
        return replace(self, days=self.days[rows], seconds=self.seconds[rows])


def is_date(cell: str) -> bool:
    """Whether a cell is a date whatever its column is called."""
    return is_stamp(cell) or bool(_UNIX_TIME.fullmatch(cell))


def fits_format(cell: str, date_format: str | None) -> bool:
    """Whether a cell is a date in the user's format."""
    if date_format is None or len(cell) < 6:  # a price such as 1411 would fit %y%m%d
        return False
    try:
        datetime.strptime(cell, date_format)
    except ValueError, re.error:
        return False
    return True


def parse_dates(column: pd.Series, name: str, date_format: str | None) -> Dates:
    """The day and the time of each cell, as written. The column's `name` may say that they are in UTC."""
    if pd.api.types.is_datetime64_any_dtype(column):
        dates = from_moments(column, YEAR_FIRST)
    else:
        codes, distinct = pd.factorize(column)
        dates = _from_cells([str(cell).strip() for cell in distinct.tolist()], date_format)
        # A blank's code is -1, which picks what is appended here.
        dates = replace(dates, days=np.append(dates.days, NO_DAY), seconds=np.append(dates.seconds, 0))[codes]
    if re.search("utc|gmt", name, re.IGNORECASE) and not re.search("[+-] ?[0-9]", name):
        return replace(dates, in_utc=True)
    return dates


def from_moments(moments: pd.Series, style: str) -> Dates:
    """Dates from pandas' timestamps, in the time zone that those have."""
    has_zone = isinstance(moments.dtype, pd.DatetimeTZDtype)
    in_utc = False
    if has_zone:
        local = moments.dt.tz_localize(None)
        in_utc = local.equals(moments.dt.tz_convert(None))
        moments = local
    times = moments.to_numpy().astype("datetime64[s]")
    days = times.astype("datetime64[D]")
    seconds = times.view(np.int64) - DAY * days.view(np.int64)
    seconds[np.isnat(days)] = 0
    return Dates(days, seconds, style, has_zone, in_utc)


def _from_cells(cells: list[str], date_format: str | None) -> Dates:
    if _is_taiwanese(cells):  # whatever the format, since none can say this
        return replace(_from_text([_with_western_year(cell) for cell in cells]), style="Taiwanese year/month/day")
    if date_format is None:
        return _from_text(cells)
    dates = _from_format(cells, date_format, whole_cell=True)
    if np.isnat(dates.days).all():
        with suppress(DataError):  # the format may be meant for another file of the same run
            dates = _from_text(cells)
    if np.isnat(dates.days).all():
        dates = _from_format(cells, date_format, whole_cell=False)
    if cells and np.isnat(dates.days).all():
        raise DataError(f"no date fits --date-format {date_format!r}; the first is {cells[0]!r}.")
    return dates


def _is_taiwanese(cells: list[str]) -> bool:
    """Taiwan's exchanges count years from 1912, so 105/11/01 is in 2016. Only a year of three digits shows it."""
    years = []
    for cell in cells:
        if match := _TAIWANESE.fullmatch(cell):
            years.append(int(match[1]))
        elif is_date(cell):
            return False
    if not years:
        return False
    next_year = date.today().year + 1 - _TAIWANESE_YEAR_ZERO
    return min(years) > 31 and 100 <= max(years) <= next_year  # a number up to 31 may be a day


def _with_western_year(cell: str) -> str:
    match = _TAIWANESE.fullmatch(cell)
    if match is None:
        return cell
    return f"{int(match[1]) + _TAIWANESE_YEAR_ZERO}{match[2]}"


def _from_format(cells: list[str], date_format: str, whole_cell: bool) -> Dates:
    """Dates in the user's format. A time of day that the format leaves out is read all the same."""
    without_clocks, clocks = split_clocks(cells)
    format_has_time = bool(re.search("%[HIXc]", date_format))
    if not format_has_time:
        cells = without_clocks
    try:
        moments = pd.to_datetime(pd.Series(cells, dtype=object), format=date_format, errors="coerce", exact=whole_cell)
    except (ValueError, re.error) as error:
        raise DataError(f"cannot use the date format {date_format!r}: {error}") from error
    dates = from_moments(moments, date_format)
    if not format_has_time:
        dates = replace(dates, seconds=clocks.seconds)
    return dates if dates.has_zone else _with_zones(dates, clocks.zones)


def _from_text(cells: list[str]) -> Dates:
    if not cells:
        return Dates(np.empty(0, NO_DAY.dtype), np.empty(0, np.int64), YEAR_FIRST)
    stamps = read_stamps(cells)
    if 2 * stamps.found < len(cells):
        numbers = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if np.isfinite(numbers).sum() > 2 * stamps.found:
            return _from_numbers(numbers, cells)
    days, style = choose_order(stamps.dates)
    return _with_zones(Dates(days, stamps.clocks.seconds, style), stamps.clocks.zones)


def _with_zones(dates: Dates, zones: set[str]) -> Dates:
    """Dates are in UTC if all of their zones say so. London writes +00:00 too, but only in winter."""
    if not zones:
        return dates
    return replace(dates, has_zone=True, in_utc=all(_UTC.fullmatch(zone) for zone in zones))


def _from_numbers(numbers: np.ndarray, cells: list[str]) -> Dates:
    """Dates from a spreadsheet's count of days, or from unix time in seconds or any thousandth of them."""
    known = np.isfinite(numbers) & (np.abs(numbers) < 1e19)
    values = np.where(known, numbers, 0)
    size = np.abs(values)
    if not known.any() or (size.max() < 200_000 and values[known].min() < 3000):
        raise DataError("the date column holds small numbers, not dates. Name it with --column date=NAME.")
    six_digits = all(len(cell) == 6 and cell.isdigit() for cell, is_known in zip(cells, known, strict=True) if is_known)
    if six_digits or (100_000 <= size.max() < 1e8 and np.ptp(values[known]) < DAY):
        raise DataError(
            "the date column holds numbers that are no dates. Name their layout with --date-format, like %y%m%d."
        )
    in_utc = size.max() >= 200_000
    if in_utc:
        thousandths = np.digitize(size, [1e11, 1e14, 1e17])  # 1 for milliseconds, 2 for microseconds
        if size.max() >= 1e11:  # milliseconds are small numbers too, around 1970
            thousandths = np.maximum(thousandths, 1)
        seconds, style = np.floor(values / 1000.0**thousandths), "unix time"
    else:
        seconds, style = np.round((values - _SERIAL_OF_1970) * DAY), "spreadsheet serial numbers"
    days, time_of_day = np.divmod(seconds.astype(np.int64), DAY)
    return Dates(np.where(known, days.astype("datetime64[D]"), NO_DAY), time_of_day, style, in_utc=bool(in_utc))
