"""The keywords of the Python API, typed so that an editor completes them and mypy checks them.

options.py says what each one means. A test holds the two together.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, TypedDict

PathName = str | PathLike[str]
Day = str | int | date
Spec = str | Callable[..., object]


class SourceOptions(TypedDict, total=False):
    """How to read a source."""

    symbol: str | None
    date_format: str | None
    decimal: Literal[".", ","] | None
    columns: Mapping[str, str] | None
    encoding: str | None
    timezone: str | None
    splits: Mapping[Any, float | str] | Literal["none"] | None
    raw_close: bool
    calendar: str | None
    symbols: Mapping[str, Mapping[str, object]] | None
    offline: bool
    refresh: bool
    workspace: PathName | None


class LoadOptions(SourceOptions, total=False):
    """The keywords of `load_prices`."""

    start: Day | None
    end: Day | None


class CheckOptions(SourceOptions, total=False):
    """The keywords of `check_strategy`."""

    plugins: PathName | Iterable[PathName] | None


class CompareOptions(LoadOptions, CheckOptions, total=False):
    """The keywords of `compare_learners`."""

    strategies: Spec | Iterable[Spec] | None
    signals: PathName | Iterable[PathName] | None
    beta: float | None
    sleeping: bool
    prior: str | Mapping[str, float] | Sequence[float] | None
    seed: int
    cost_bps: float
    short_bps: float
    fill: Literal["auto", "open", "close"]
    long_only: bool
    cash: float
    jobs: int | None


class BacktestOptions(CompareOptions, total=False):
    """The keywords of `backtest`."""

    learner: object
    alpha: float | None
    objective: Literal["hits", "pnl"]
    draw: Literal["lazy", "independent", "fractional"]
    weights: Mapping[str, float] | None
    scheduler: str | None
