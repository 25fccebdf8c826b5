"""One frozen object carries the options from the command line, rwma.toml and Python alike."""

import math
import numbers
import os
import re
import reprlib
import zoneinfo
from calendar import monthrange
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import Any

from rwma_backtest.errors import RwmaError, unknown

DRAWS = ("lazy", "independent", "fractional")
FILLS = ("auto", "open", "close")
OBJECTIVES = ("hits", "pnl")
ROLES = ("date", "open", "high", "low", "close", "adj_close", "volume", "symbol")
PER_SYMBOL = ("date_format", "decimal", "columns", "encoding", "timezone", "splits", "raw_close", "calendar")


@dataclass(frozen=True)
class Settings:
    """Every option of a run. Build one with `make_settings`, which checks the values."""

    # The pool
    strategies: tuple[Any, ...] = ("default",)
    plugins: tuple[Path, ...] = ()
    signals: tuple[Path, ...] = ()
    # The window
    start: date | None = None
    end: date | None = None
    # The learner
    learner: Any = "rwma"
    beta: float | None = None
    objective: str = "hits"
    sleeping: bool = False
    prior: Any = "equal"
    seed: int = 0
    draw: str = "lazy"
    # The ledger
    cost_bps: float = 5.0
    short_bps: float = 0.0
    fill: str = "auto"
    long_only: bool = False
    cash: float = 10_000.0
    # Reading prices
    symbol: str | None = None
    date_format: str | None = None
    decimal: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    timezone: str | None = None
    splits: Mapping[date, float] | str = field(default_factory=dict)
    raw_close: bool = False
    calendar: str | None = None
    symbols: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    offline: bool = False
    refresh: bool = False
    # Portfolios
    weights: Mapping[str, float] = field(default_factory=dict)
    jobs: int | None = None
    scheduler: str | None = None
    # Where things are kept
    workspace: Path | None = None
    # The options that somebody set, which a command that repeats the run must spell out
    named: frozenset[str] = frozenset()

    def for_symbol(self, *names: str | None) -> "Settings":
        """These settings, with the options that `symbols` gives to any of `names` laid over them."""
        wanted = {name.casefold() for name in names if name}
        settings = self
        for name, own in self.symbols.items():
            if name.casefold() in wanted:
                settings = replace(settings, **own, named=settings.named | own.keys())
        return settings


OPTIONS = tuple(option.name for option in fields(Settings) if option.name != "named")


def make_settings(**options: Any) -> Settings:
    """Settings from loosely typed values. None leaves an option at its default."""
    checked = {}
    for name, value in options.items():
        if name not in OPTIONS:
            raise RwmaError(unknown("option", name, OPTIONS))
        if value is not None:
            checked[name] = _CHECKS[name](name, value)
    settings = Settings(**checked, named=frozenset(checked))
    if settings.start and settings.end and settings.start > settings.end:
        raise RwmaError(f"The window is empty: start {settings.start} is after end {settings.end}.")
    if settings.offline and settings.refresh:
        raise RwmaError("offline and refresh contradict each other. Choose one.")
    return settings


def number(name: str, value: Any, allowed: Callable[[float], bool], wanted: str) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and abs(value) < 1e300 and allowed(value)):
        raise RwmaError(f"{name} must be {wanted}, not {value!r}.")
    return float(value)


def fraction(name: str, value: Any) -> float:
    return number(name, value, lambda x: 0 < x < 1, "a number between 0 and 1, both excluded")


def whole(name: str, value: Any, least: int = 0, most: int = 2**63 - 1) -> int:
    number(name, value, lambda x: least <= x <= most and x == math.floor(x), _whole_range(least, most))
    return int(value)


def _whole_range(least: int, most: int) -> str:
    return f"a whole number from {least}" + (f" to {most:,}" if most < 2**62 else " up")


def parse_day(name: str, value: Any, last: bool = False) -> date:
    """A date that can be read only one way. A bare year or month means its first day, or its `last`."""
    text = str(value).strip()
    if len(text) > 10:
        with suppress(ValueError):
            return datetime.fromisoformat(text).date()
    spaced = re.sub(r"[-/., ]+", " ", text)
    for layout in ("%Y", "%Y %m", "%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            day = datetime.strptime(spaced, layout).date()
            if layout == "%Y%m%d" and len(spaced) != 8:
                continue
            if last and "%d" not in layout:
                month = day.month if "%m" in layout else 12
                return date(day.year, month, monthrange(day.year, month)[1])
            return day
    raise RwmaError(f"Cannot read the date {text!r} for {name}. Write it year first, like 2015-03-31.")


def switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise RwmaError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise RwmaError(f"{name} must be text, not {value!r}.")
    return value


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    if _text(name, value).lower() not in choices:
        raise RwmaError(unknown(name, value, choices))
    return str(value).lower()


def several(value: Any) -> tuple[Any, ...]:
    """A list as a tuple, and anything else as a tuple of one."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def as_path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise RwmaError(f"{name} must be a path, not {reprlib.repr(value)}.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def _paths(name: str, value: Any) -> tuple[Path, ...]:
    return tuple(as_path(name, item) for item in ([value] if hasattr(value, "shape") else several(value)))


def _pairs(name: str, value: Any, example: str) -> dict[str, Any]:
    if not hasattr(value, "items"):
        raise RwmaError(f"{name} must pair names with values, like {example}, not {value!r}.")
    return {str(key): item for key, item in value.items()}


def _weights(name: str, value: Any) -> dict[str, float]:
    return {
        key: number(f"{name} of {key}", weight, lambda x: x > 0, "a number above zero")
        for key, weight in _pairs(name, value, "{SPY = 2}").items()
    }


def _columns(name: str, value: Any) -> dict[str, str]:
    return {
        _choice("column role", role, ROLES): str(column)
        for role, column in _pairs(name, value, '{close = "Last"}').items()
    }


def _prior(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return _choice(name, value, ("equal", "family"))
    return _weights(name, value) if hasattr(value, "items") else several(value)


def _basis_points(name: str, value: Any, most: int) -> float:
    return number(name, value, lambda x: 0 <= x <= most, f"from 0 to {most:,} basis points")


def _encoding(name: str, value: Any) -> str:
    try:
        "".encode(_text(name, value))
    except LookupError:
        raise RwmaError(f"Unknown encoding {value!r}. Usual ones are cp1252, utf-16, gbk and cp932.") from None
    return str(value)


def _timezone(name: str, value: Any) -> str:
    zones = {zone.casefold(): zone for zone in zoneinfo.available_timezones()}
    if _text(name, value).casefold() not in zones:
        raise RwmaError(unknown("timezone", value, sorted(zones.values())))
    return zones[value.casefold()]


def _splits(name: str, value: Any) -> dict[date, float] | str:
    if isinstance(value, str):
        return _choice(name, value, ("none",))
    pairs = _pairs(name, value, "{2020-08-31 = 4}")
    return {parse_day(name, day): _ratio(f"The split of {day}", ratio) for day, ratio in pairs.items()}


def _ratio(name: str, value: Any) -> float:
    """A number, or new shares for old ones as in 3:2, 3/2 or 3-for-2."""
    if isinstance(value, str):
        with suppress(ValueError, ZeroDivisionError):
            new, _, old = re.sub("/|-?for-?", ":", value).partition(":")
            value = float(new) / float(old or 1)
    return number(name, value, lambda x: x > 0, "the new shares for one old one, like 3, 3:2 or 1:10")


def _symbols(name: str, value: Any) -> dict[str, dict[str, Any]]:
    checked: dict[str, dict[str, Any]] = {}
    for symbol, options in _pairs(name, value, '{SPY = {encoding = "cp1252"}}').items():
        checked[symbol] = {}
        for key, item in _pairs(f"symbols.{symbol}", options, '{encoding = "cp1252"}').items():
            if key not in PER_SYMBOL:
                raise RwmaError(unknown(f"option for {symbol}", key, PER_SYMBOL))
            checked[symbol][key] = _CHECKS[key](key, item)
    return checked


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "strategies": lambda _, value: several(value),
    "plugins": _paths,
    "signals": _paths,
    "start": parse_day,
    "end": partial(parse_day, last=True),
    "learner": lambda _, value: value,
    "beta": fraction,
    "objective": partial(_choice, choices=OBJECTIVES),
    "sleeping": switch,
    "prior": _prior,
    "seed": whole,
    "draw": partial(_choice, choices=DRAWS),
    "cost_bps": partial(_basis_points, most=5_000),
    "short_bps": partial(_basis_points, most=100_000),
    "fill": partial(_choice, choices=FILLS),
    "long_only": switch,
    "cash": lambda name, value: number(name, value, lambda x: x > 0, "a number above zero"),
    "symbol": _text,
    "date_format": _text,
    "decimal": partial(_choice, choices=(".", ",")),
    "columns": _columns,
    "encoding": _encoding,
    "timezone": _timezone,
    "splits": _splits,
    "raw_close": switch,
    "calendar": lambda name, value: _text(name, value).upper(),
    "symbols": _symbols,
    "offline": switch,
    "refresh": switch,
    "weights": _weights,
    "jobs": partial(whole, least=1, most=1024),
    "scheduler": _text,
    "workspace": as_path,
}
