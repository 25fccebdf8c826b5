"""Dates as people and vendors write them. The order of day and month is decided once per file."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.market.calendars import weekday
from rwma_backtest.market.readers.names import MONTHS, fold

DAY = 86_400
_FIELD = r"[0-9]{1,4}|[^\W\d_]{3,10}"
_STAMP = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?
    (?:({_FIELD})(?:st|nd|rd|th)?[-/.,\s年]+({_FIELD})(?:st|nd|rd|th)?[-/.,\s月]+({_FIELD})[.日]?
      |((?:1[89]|2[0-2])[0-9]{{2}})([01][0-9])([0-3][0-9])
      |([0-9]{{1,2}})([a-z]{{3}})([0-9]{{2,4}}))
    (?:[T,\s]+(?:[^\W\d]{{1,3}}\s*)?([0-9]{{1,2}})[:.]([0-9]{{2}})(?:[:.][0-9]{{2}}(?:[.,][0-9]+)?)?\s*([ap]m)?
       \s*((?:[a-z]{{1,4}})?\s*(?:[+-][0-9]{{2}}:?[0-9]{{0,2}})?))?""",
    re.VERBOSE | re.IGNORECASE,
)
_UTC = re.compile(r"(?:z|utc|gmt)|(?:utc|gmt)?\s*[+-]00:?0?0?", re.IGNORECASE)
# Where year, month and day stand among a date's three fields.
_ORDERS = {"year-month-day": (0, 1, 2), "month/day/year": (2, 0, 1), "day/month/year": (2, 1, 0)}


@dataclass(frozen=True)
class Dates:
    days: np.ndarray  # datetime64[D], NaT where a cell is no date
    seconds: np.ndarray  # the time of day, which tells intraday rows from repeats
    style: str


def is_date(cell: str) -> bool:
    """Whether a cell is a date whatever its column is called."""
    return _fields(cell) is not None or bool(re.fullmatch(r"1[0-9]{9}(?:[0-9]{3}){0,2}", cell))


def parse_dates(column: pd.Series, date_format: str | None) -> Dates:
    """The trading day of each cell, in the time zone that it is written in."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return _from_stamps(column, "year-month-day", str(column.dt.tz) == "UTC")
    codes, distinct = pd.factorize(column)
    cells = pd.Series(distinct).astype(str).str.strip()
    dates = _from_format(cells, date_format) if date_format else _from_text(cells)
    blank = np.datetime64("NaT", "D")  # a blank's code is -1
    return Dates(np.append(dates.days, blank)[codes], np.append(dates.seconds, 0)[codes], dates.style)


def _from_stamps(stamps: pd.Series, style: str, utc: bool) -> Dates:
    local = (stamps.dt.tz_localize(None) if stamps.dt.tz else stamps).to_numpy().astype("datetime64[s]")
    days = local.astype("datetime64[D]")
    return _trading_days(days, np.where(np.isnat(days), 0, (local - days).astype(np.int64)), style, utc)


def _from_format(cells: pd.Series, date_format: str) -> Dates:
    try:
        stamps = pd.to_datetime(cells, format=date_format, errors="coerce", exact=False)
    except (ValueError, re.error) as error:
        raise DataError(f"cannot use the date format {date_format!r}: {error}") from error
    if stamps.isna().all():
        with suppress(DataError):  # the format may be meant for another file of the same run
            if not np.isnat((dates := _from_text(cells)).days).all():
                return dates
        raise DataError(f"no date fits --date-format {date_format!r}; the first is {cells.iloc[0]!r}.")
    return _from_stamps(stamps, date_format, False)


def _from_text(cells: pd.Series) -> Dates:
    parsed = [_fields(cell) for cell in cells.tolist()]
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if np.isfinite(numbers).sum() > 2 * (len(parsed) - parsed.count(None)):
        return _from_numbers(numbers)
    table = np.array([fields or (0,) * 7 for fields in parsed], dtype=np.int64).reshape(-1, 7)
    days, style = _choose_order(table[:, :3], table[:, 3], table[:, 4], cells)
    return _trading_days(days, table[:, 5], style, bool(table[:, 6].any()))


def _fields(cell: str) -> tuple[int, ...] | None:
    """Three numbers, the places of a named month and of a full year (else -1), seconds, and whether UTC."""
    match = _STAMP.fullmatch(cell.removesuffix(".0")) if len(cell) < 60 else None
    if not match:
        return None
    *texts, hour, minute, half, zone = match.groups()
    values, named, year = [], -1, -1
    for place, text in enumerate(filter(None, texts)):
        if text.isascii() and text.isdigit():
            if len(text) == 3:
                return None
            year = place if len(text) == 4 else year
            values.append(int(text))
        elif named < 0 and (month := MONTHS.get(fold(text)[:4]) or MONTHS.get(fold(text)[:3])):
            named = place
            values.append(month)
        else:
            return None
    hours = int(hour or 0) % 12 + 12 * (half.lower() == "pm") if half else int(hour or 0)
    return *values, named, year, 3600 * hours + 60 * int(minute or 0), bool(zone and _UTC.fullmatch(zone))


def _choose_order(
    fields: np.ndarray, named: np.ndarray, full_year: np.ndarray, cells: pd.Series
) -> tuple[np.ndarray, str]:
    readings = {}
    for style, (year, month, day) in _ORDERS.items():
        days = _assemble(fields[:, year], fields[:, month], fields[:, day], full_year == year)
        days[((named >= 0) & (named != month)) | ((full_year >= 0) & (full_year != year))] = "NaT"
        readings[style] = days
    # Rows with a full year first, or a full year and a named month, need no decision.
    certain = (full_year == 0) | ((full_year >= 0) & (named >= 0))
    settled = np.fmin.reduce(list(readings.values()))
    open_rows = ~certain & ~np.isnat(settled)
    if not open_rows.any():
        return settled, max(readings, key=lambda style: np.count_nonzero(~np.isnat(readings[style])))
    fits = {style: days for style, days in readings.items() if not np.isnat(days[open_rows]).any()}
    if not fits:
        misfits = [cells[open_rows & np.isnat(readings[style])].iloc[0] for style in list(_ORDERS)[1:]]
        raise DataError(
            f"dates are written both day first ({misfits[0]!r}) and month first ({misfits[1]!r}). "
            "Write them all one way."
        )
    if "year-month-day" in fits and len(fits) > 1:
        # With two-digit years, taking the day for the year scatters the rows over decades.
        spans = {style: np.ptp(days[open_rows].astype(np.int64)) for style, days in fits.items()}
        year_first = spans.pop("year-month-day") < min(spans.values())
        fits = {style: days for style, days in fits.items() if (style == "year-month-day") == year_first}
    (style, days), *others = fits.items()
    for _, other in others:
        if (differs := open_rows & (days != other)).any():
            raise DataError(
                f"it is ambiguous whether {cells[differs].iloc[0]!r} has the day or the month first. "
                "Settle it with --date-format %d/%m/%Y or --date-format %m/%d/%Y, written like the dates."
            )
    days = np.where(certain, settled, days)
    _refuse_half_converted(days, certain & ~np.isnat(days), open_rows, cells)
    return days, style


def _refuse_half_converted(days: np.ndarray, converted: np.ndarray, texts: np.ndarray, cells: pd.Series) -> None:
    """A spreadsheet of the other convention swaps day and month where it can, and leaves the rest as text."""
    day = (days - days.astype("datetime64[M]")).astype(int) + 1
    steps = np.diff(days[converted | texts].astype(int))
    if converted.any() and day[converted].max() <= 12 < day[texts].min() and steps.min() < 0 < steps.max():
        raise DataError(
            f"a spreadsheet has swapped day and month in some dates ({cells[converted].iloc[0]!r}) and left "
            f"others as text ({cells[texts].iloc[0]!r}). Use the file as it was downloaded."
        )


def _assemble(year: np.ndarray, month: np.ndarray, day: np.ndarray, is_full: np.ndarray) -> np.ndarray:
    year = np.where(is_full, year, year + np.where(year + 2000 <= date.today().year + 1, 2000, 1900))
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = first.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    days[(year < 1) | (month < 1) | (month > 12) | (days.astype("datetime64[M]") != first)] = "NaT"
    return days


def _from_numbers(numbers: np.ndarray) -> Dates:
    known = np.isfinite(numbers) & (np.abs(numbers) < 1e19)
    values = np.where(known, numbers, 0)
    size = np.abs(values)
    if size.max() < 200_000:
        if not known.any() or values[known].min() < 3000:
            raise DataError("the date column holds small numbers, not dates. Name it with --column date=NAME.")
        seconds, style = np.round((values - 25_569) * DAY), "spreadsheet serial numbers"
    elif size.max() < 1e8 and np.ptp(values[known]) < DAY:
        raise DataError("the date column holds numbers that are no dates. Name their layout with --date-format.")
    else:
        thousands = np.maximum(np.digitize(size, [1e11, 1e14, 1e17]), size.max() >= 1e11)
        seconds, style = np.floor(values / 1000.0**thousands), "unix time"
    days, clock = np.divmod(seconds.astype(np.int64), DAY)
    days = np.where(known, days.astype("datetime64[D]"), np.datetime64("NaT", "D"))
    return _trading_days(days, clock, style, style == "unix time")


def _trading_days(days: np.ndarray, seconds: np.ndarray, style: str, utc: bool) -> Dates:
    """Move bars that are stamped on the eve of their day: evening stamps that run Sunday to Thursday."""
    evening = seconds >= 12 * 3600 if utc else (seconds >= 17 * 3600) & (seconds % 3600 == 0)
    evening &= ~np.isnat(days)
    weekdays = weekday(days[evening])
    if (weekdays == 6).sum() > 10 * (weekdays == 4).sum():
        return Dates(days + evening.astype("timedelta64[D]"), seconds, f"{style}, stamped the evening before")
    return Dates(days, seconds, style)
