"""Checks of single values. Each takes an option's name and a value as a user gave it, and returns it clean."""

import math
import numbers
import os
import re
import reprlib
import zoneinfo
from calendar import monthrange
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from rwma_backtest.errors import RwmaError, unknown

Check = Callable[[str, object], object]

ROLES = ("date", "open", "high", "low", "close", "adj_close", "volume", "adj_volume", "symbol")
PRIORS = ("holding", "equal", "family")
MOST_INTEREST = 100  # percent a year
_DATE_LAYOUTS = ("%Y", "%Y %m", "%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def number(name: str, value: object, allowed: Callable[[float], bool], wanted: str) -> float:
    """A finite number that passes `allowed`. `wanted` says in words which those are."""

    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # a whole number can be too large for a float
            if math.isfinite(value) and allowed(float(value)):
                return float(value)
    raise RwmaError(f"{name} must be {wanted}, not {value!r}.")


def fraction(name: str, value: object) -> float:
    return number(name, value, lambda x: 0 < x < 1, "a number between 0 and 1, both excluded")


def positive(name: str, value: object) -> float:
    return number(name, value, lambda x: x > 0, "a number above zero")


def not_negative(name: str, value: object) -> float:
    return number(name, value, lambda x: x >= 0, "a number from zero up")


def band(name: str, value: object) -> float:
    return number(name, value, lambda x: 0 <= x < 1, "a share of equity from 0 to below 1, like 0.1")


def whole(name: str, value: object, least: int = 0, most: int | None = None) -> int:
    wanted = f"a whole number from {least} " + (f"to {most:,}" if most else "up")
    checked = number(name, value, lambda x: least <= x <= (most or 2**63) and x == math.floor(x), wanted)
    return int(value) if isinstance(value, numbers.Integral) else int(checked)


def basis_points(most: int) -> Check:
    return lambda name, value: number(name, value, lambda x: 0 <= x <= most, f"from 0 to {most:,} basis points")


def switch(name: str, value: object) -> bool:
    if value not in (True, False):
        raise RwmaError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise RwmaError(f"{name} must be text, not {value!r}.")
    return value


def one_of(*choices: str) -> Callable[[str, object], str]:
    def check(name: str, value: object) -> str:
        choice = text(name, value).lower()
        if choice not in choices:
            raise RwmaError(unknown(name, value, choices))
        return choice

    return check


def parse_day(name: str, value: object, last: bool = False) -> date:
    """A date that can be read only one way. A bare year or month means its first day, or its `last`."""
    written = str(value).strip()
    if len(written) > 10:
        with suppress(ValueError):
            return datetime.fromisoformat(written).date()
    spaced = re.sub(r"[-/., ]+", " ", written)
    for layout in _DATE_LAYOUTS:
        try:
            day = datetime.strptime(spaced, layout).date()
        except ValueError:
            continue
        if layout == "%Y%m%d" and len(spaced) != 8:  # 201511 could be 1 January or November
            continue
        if last and "%d" not in layout:
            month = day.month if "%m" in layout else 12
            return date(day.year, month, monthrange(day.year, month)[1])
        return day
    raise RwmaError(f"Cannot read the date {written!r} for {name}. Write it year first, like 2015-03-31.")


def last_day(name: str, value: object) -> date:
    return parse_day(name, value, last=True)


def several(value: object) -> tuple[Any, ...]:
    """A list as a tuple, and anything else as a tuple of one."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(value)
    return (value,)


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise RwmaError(f"{name} must be a path, not {reprlib.repr(value)}.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def paths(name: str, value: object) -> tuple[Path, ...]:
    is_table = hasattr(value, "shape")  # whose column names must not pass for a list of paths
    return tuple(as_path(name, item) for item in ([value] if is_table else several(value)))


def texts(name: str, value: object) -> tuple[str, ...]:
    return tuple(text(name, item) for item in several(value))


def pairs(name: str, value: object, example: str) -> dict[str, object]:
    if not hasattr(value, "items"):
        raise RwmaError(f"{name} must pair names with values, like {example}, not {value!r}.")
    return {str(key): item for key, item in value.items()}


def spellings(name: str, value: object) -> dict[str, str]:
    return {key: text(f"{name} of {key}", own) for key, own in pairs(name, value, '{spy_daily = "SPY"}').items()}


def weights(name: str, value: object) -> dict[str, float]:
    return {key: positive(f"{name} of {key}", weight) for key, weight in pairs(name, value, "{SPY = 2}").items()}


def prior(name: str, value: object) -> object:
    """A word, a weight by name, or a weight for each expert in turn."""
    if isinstance(value, str):
        return one_of(*PRIORS)(name, value)
    if hasattr(value, "items"):
        return weights(name, value)
    return several(value)


def source(name: str, value: object) -> object:
    """A path or a ticker as text, or a frame as it is."""
    if hasattr(value, "shape"):
        return value
    return text(name, os.fspath(value) if isinstance(value, os.PathLike) else value)


def sources(name: str, value: object) -> dict[str, object]:
    return {key: source(f"{name} of {key}", item) for key, item in pairs(name, value, '{VIX = "^VIX"}').items()}


def interest(name: str, value: object) -> object:
    """A rate in percent, or the source of a dated table of them."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value.removesuffix("%"))
    if isinstance(value, numbers.Number):
        return number(name, value, lambda x: -10 <= x <= MOST_INTEREST, f"from -10 to {MOST_INTEREST} percent a year")
    return source(name, value)


def columns(name: str, value: object) -> dict[str, str]:
    named = pairs(name, value, '{close = "Last"}')
    return {one_of(*ROLES)("column role", role): str(column) for role, column in named.items()}


def encoding(name: str, value: object) -> str:
    try:
        "".encode(text(name, value))
    except LookupError:
        raise RwmaError(f"Unknown encoding {value!r}. Usual ones are cp1252, utf-16, gbk and cp932.") from None
    return str(value)


def timezone(name: str, value: object) -> str:
    zones = {zone.casefold(): zone for zone in zoneinfo.available_timezones()}
    zone = zones.get(text(name, value).casefold())
    if zone is None:
        raise RwmaError(unknown(name, value, sorted(zones.values())))
    return zone


def calendar(name: str, value: object) -> str:
    """Whether it exists is found out when it is used, since the library that knows is slow to load."""
    return text(name, value).upper()


def splits(name: str, value: object) -> dict[date, float] | str:
    if isinstance(value, str):
        if value.lower() != "none":
            raise RwmaError(f"Cannot read the split {value!r}. Write DATE=RATIO, like 2020-08-31=4, or none.")
        return "none"
    ratios = pairs(name, value, "{2020-08-31 = 4}")
    return {parse_day(name, day): _ratio(f"The split of {day}", ratio) for day, ratio in ratios.items()}


def _ratio(name: str, value: object) -> float:
    """A number, or new shares for old ones as in 3:2, 3/2 or 3-for-2."""
    if isinstance(value, str):
        new, _, old = re.sub("/|-?for-?", ":", value).partition(":")
        with suppress(ValueError, ZeroDivisionError):
            value = float(new) / float(old or 1)
    return number(name, value, lambda x: x > 0, "the new shares for one old one, like 3, 3:2 or 1:10")
