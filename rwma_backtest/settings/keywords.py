"""The keywords of the Python API, typed so that an editor completes them and mypy checks them.

options.py says what each one means. A test holds the two together.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

PathName = str | PathLike[str]
Day = str | int | date
Spec = str | Callable[..., object]


class Frame(Protocol):
    """A pandas frame or Series, or a polars frame."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Source = PathName | Frame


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
    others: Mapping[str, Source] | None


class _AccountOptions(LoadOptions, CheckOptions, total=False):
    """The pool, the learning and the terms of trade."""

    strategies: Spec | Iterable[Spec] | None
    signals: PathName | Iterable[PathName] | None
    learn_from: Day | None
    beta: float | None
    sleeping: bool
    prior: str | Mapping[str, float] | Sequence[float] | None
    seed: int
    cost_bps: float
    fee: float
    short_bps: float
    interest_pct: float | Source
    band: float
    fill: Literal["auto", "open", "close"]
    long_only: bool
    joint: bool
    weights: Mapping[str, float] | None
    jobs: int | None


class RunOptions(_AccountOptions, total=False):
    """The keywords that `backtest` and `compare_learners` share."""

    cash: float
    scheduler: str | None


class OrderOptions(_AccountOptions, total=False):
    """The keywords that `orders` passes on to its backtest. Its `cash` is that of the real account."""

    learner: object
    alpha: float | None
    objective: Literal["hits", "net", "pnl"]
    draw: Literal["lazy", "independent", "fractional"]


class SignalOptions(OrderOptions, total=False):
    """The keywords of `signal`."""

    cash: float


class BacktestOptions(RunOptions, OrderOptions, total=False):
    """The keywords of `backtest`."""

    benchmark: Source | None
    grid_figure: str
