"""Every option, declared once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.settings import checks
from rwma_backtest.settings.declaring import Form, Option, Recorded, Topic, checked, option_named, options_of

DRAWS = ("lazy", "independent", "fractional")
FILLS = ("auto", "open", "close")
OBJECTIVES = ("hits", "net", "pnl")
GRID_FIGURES = ("sharpe", "sortino", "cagr", "total_return", "max_drawdown", "hit_rate", "win_rate", "profit_factor")

Pool = partial(Option, Topic.POOL)
Window = partial(Option, Topic.WINDOW, metavar="DATE")
Learning = partial(Option, Topic.LEARNER)
Trading = partial(Option, Topic.TRADING)
Reading = partial(Option, Topic.READING)
Portfolio = partial(Option, Topic.PORTFOLIO)
Ordering = partial(Option, Topic.ORDERS)
Showing = partial(Option, Topic.OUTPUT)


def _per_symbol(name: str, value: object) -> dict[str, dict[str, object]]:
    """The check of `symbols`, whose values are options themselves."""
    allowed = {key: option for key, option in OPTIONS.items() if option.per_symbol}
    by_symbol = {}
    for symbol, own in checks.pairs(name, value, '{SPY = {encoding = "cp1252"}}').items():
        written = checks.pairs(f"{name}.{symbol}", own, '{encoding = "cp1252"}')
        given = {option_named(key, allowed): item for key, item in written.items()}
        for key in given:
            if key not in allowed:
                raise RwmaError(unknown(f"option for {symbol}", key, allowed))
        by_symbol[symbol] = checked(allowed, given)
    return by_symbol


# fmt: off
@dataclass(frozen=True)
class Settings:
    """The options of a backtest. Build one with `make_settings`, which checks the values."""

    strategies: Annotated[tuple[str | Callable[..., object], ...], Pool(
        "Like momentum:days=5,21; repeatable. Replaces the pool, which is the spec `default`.",
        lambda _, value: checks.several(value), Form.LIST, "SPEC", flags=("-s", "--strategy"),
        example='["default", "momentum:days=5,21,63"]',
    )] = ("default",)
    plugins: Annotated[tuple[Path, ...], Pool(
        "A .py file of your own strategies, or a folder of them; repeatable.",
        checks.paths, Form.LIST, "PATH", example='["strategies"]', is_path=True,
    )] = ()
    signals: Annotated[tuple[Path, ...], Pool(
        "A dated table of votes made elsewhere; repeatable.",
        checks.paths, Form.LIST, "FILE", example='["data/my_signals.csv"]', is_path=True,
    )] = ()
    others: Annotated[Mapping[str, object], Pool(
        "Another series for strategies to read as bars.other(NAME); repeatable.",
        checks.sources, Form.TEXT_PAIRS, "NAME=SOURCE", flags=("--with",), recorded=Recorded({}), is_source=True,
    )] = field(default_factory=dict)

    start: Annotated[date | None, Window(
        "The first day.  [when every expert is ready]",
        checks.parse_day, example="2010-01-01", recorded=Recorded(None),
    )] = None
    end: Annotated[date | None, Window(
        "The last day; later bars are dropped.",
        checks.last_day, example="2024-12-31",
    )] = None
    learn_from: Annotated[date | None, Window(
        "The day on which learning begins, if that is before the accounts do.  [the start]",
        checks.parse_day, recorded=Recorded(None),
    )] = None

    learner: Annotated[object, Learning(
        "rwma, wma, adahedge, fixed_share, mlpoly, exp3 or wealth.",
        lambda _, value: value, metavar="SPEC", example='"adahedge"', recorded=Recorded("rwma"),
    )] = "rwma"
    beta: Annotated[float | None, Learning(
        "What a mistake multiplies a weight by, between 0 and 1.  [a rate that needs no tuning]",
        checks.fraction, Form.NUMBER, "B",
    )] = None
    objective: Annotated[str, Learning(
        "Learn from mistakes, from mistakes and the cost of trading, or from returns.",
        checks.one_of(*OBJECTIVES), metavar="|".join(OBJECTIVES), recorded=Recorded("hits"),
    )] = "hits"
    sleeping: Annotated[bool, Learning(
        "An expert that abstains sits the day out.",
        checks.switch, Form.SWITCH, recorded=Recorded(False),
    )] = False
    prior: Annotated[str | Mapping[str, float] | tuple[float, ...], Learning(
        "The starting weights. holding gives half to buy-and-hold; NAME=W is repeatable.",
        checks.prior, Form.NUMBER_PAIRS, "|".join([*checks.PRIORS, "NAME=W"]), example='"equal"',
        recorded=Recorded("equal"),
    )] = "holding"
    seed: Annotated[int, Learning(
        "The seed of the random draws.",
        checks.whole, Form.WHOLE, "N", example="1", recorded=Recorded(0),
    )] = 0
    draw: Annotated[str, Learning(
        "How the vote becomes a call.",
        checks.one_of(*DRAWS), metavar="|".join(DRAWS), recorded=Recorded("lazy"),
    )] = "lazy"

    cost_bps: Annotated[float, Trading(
        "The cost of a trade, in basis points (0.01%) of its value.",
        checks.basis_points(5_000), Form.NUMBER, "X", example="2", recorded=Recorded(5.0),
    )] = 5.0
    fee: Annotated[float, Trading(
        "A fixed fee for each order, in money.",
        checks.not_negative, Form.NUMBER, "X", example="1",
    )] = 0.0
    short_bps: Annotated[float, Trading(
        "The yearly fee on a short, in basis points.",
        checks.basis_points(100_000), Form.NUMBER, "X", example="50", recorded=Recorded(0.0),
    )] = 0.0
    interest_pct: Annotated[object, Trading(
        "What cash earns, in percent a year: a number, or a dated file of them.",
        checks.interest, metavar="X|FILE", example="3", recorded=Recorded(0.0), is_source=True,
    )] = 0.0
    band: Annotated[float, Trading(
        "The learner trades only when its share of equity is more than this from the target, like 0.1.",
        checks.band, Form.NUMBER, "X", recorded=Recorded(0.0),
    )] = 0.0
    fill: Annotated[str, Trading(
        "The price that trades get.",
        checks.one_of(*FILLS), metavar="|".join(FILLS), recorded=Recorded("auto"),
    )] = "auto"
    long_only: Annotated[bool, Trading(
        "SELL goes to cash instead of short.",
        checks.switch, Form.SWITCH, recorded=Recorded(False),
    )] = False
    cash: Annotated[float, Trading(
        "The starting cash.",
        checks.positive, Form.NUMBER, "X", example="50000",
    )] = 10_000.0
    benchmark: Annotated[object, Trading(
        "Another source to hold, as one more row and line of the comparison.",
        checks.source, metavar="SOURCE", is_source=True,
    )] = None

    # The journal does not record the options that mend a file. What they change shows as a revision of its prices.
    symbol: Annotated[str | None, Reading(
        "Pick one symbol from a file of several.",
        checks.text, metavar="NAME",
    )] = None
    date_format: Annotated[str | None, Reading(
        "The layout of the dates, like %d/%m/%Y.",
        checks.text, metavar="FORMAT", per_symbol=True,
    )] = None
    decimal: Annotated[str | None, Reading(
        "The decimal mark.",
        checks.one_of(".", ","), metavar=".|,", per_symbol=True,
    )] = None
    columns: Annotated[Mapping[str, str], Reading(
        "Name a column, like close=Last; repeatable.",
        checks.columns, Form.TEXT_PAIRS, "ROLE=NAME", flags=("--column",), per_symbol=True,
    )] = field(default_factory=dict)
    encoding: Annotated[str | None, Reading(
        "The encoding of a text file, like cp1252.  [UTF-8]",
        checks.encoding, metavar="NAME", per_symbol=True,
    )] = None
    timezone: Annotated[str | None, Reading(
        "The market's time zone, like Asia/Tokyo, for dates that are written in UTC.",
        checks.timezone, metavar="ZONE", per_symbol=True,
    )] = None
    splits: Annotated[Mapping[date, float] | str, Reading(
        "A split that the prices do not allow for; repeatable. A ratio of 1 says that the day's jump is real, "
        "and none that every jump is.",
        checks.splits, Form.TEXT_PAIRS, "DATE=RATIO|none", flags=("--split",), per_symbol=True,
    )] = field(default_factory=dict)
    raw_close: Annotated[bool, Reading(
        "Use the raw close, and not the adjusted one.",
        checks.switch, Form.SWITCH, per_symbol=True, recorded=Recorded(False),
    )] = False
    calendar: Annotated[str | None, Reading(
        "The exchange whose holidays a file follows, like XNYS.",
        checks.calendar, metavar="NAME", per_symbol=True, changes_result=False,
    )] = None
    symbols: Annotated[Mapping[str, Mapping[str, Any]], Reading(
        "The options for reading one symbol alone.",
        _per_symbol, Form.NO_FLAG,
    )] = field(default_factory=dict)
    offline: Annotated[bool, Reading(
        "Use only cached downloads.",
        checks.switch, Form.SWITCH, changes_result=False,
    )] = False
    refresh: Annotated[bool, Reading(
        "Download even if the cache is current.",
        checks.switch, Form.SWITCH, changes_result=False,
    )] = False

    joint: Annotated[bool, Portfolio(
        "One account and one learner for all symbols. A pool with an allocation is always joint.",
        checks.switch, Form.SWITCH, example="true",
    )] = False
    weights: Annotated[Mapping[str, float], Portfolio(
        "A symbol's share of a portfolio; repeatable.  [equal]",
        checks.weights, Form.NUMBER_PAIRS, "SYMBOL=W", flags=("--weight",), example="{ SPY = 3, my_prices = 1 }",
    )] = field(default_factory=dict)
    jobs: Annotated[int | None, Portfolio(
        "The cores to use.  [all]",
        partial(checks.whole, least=1, most=1024), Form.WHOLE, "N", changes_result=False,
    )] = None
    scheduler: Annotated[str | None, Portfolio(
        "Run a portfolio on this Dask cluster.",
        checks.text, metavar="ADDRESS", changes_result=False,
    )] = None

    grid_figure: Annotated[str, Showing(
        f"What the report maps over a grid's parameters: {', '.join(GRID_FIGURES)}.",
        checks.one_of(*GRID_FIGURES), metavar="NAME", changes_result=False,
    )] = "sharpe"
    workspace: Annotated[Path | None, Showing(
        "The folder with rwma.toml, the cache and the journal.  [the current one]",
        checks.as_path, metavar="DIR",
    )] = None

    # Not an option: the weights are those of the workspace's list, and this run may have other symbols.
    spare_weights: bool = False

    def for_symbol(self, *names: str | None) -> Settings:
        """These settings, with the options that `symbols` gives to any of `names` laid over them."""
        wanted = {name.casefold() for name in names if name}
        settings = self
        for name, own in self.symbols.items():
            if name.casefold() in wanted:
                settings = replace(settings, **own)
        return settings


@dataclass(frozen=True)
class Command:
    """The options that only the command line and rwma.toml have: what to run, and what to write."""

    sources: Annotated[tuple[str, ...], Pool(
        "What run, signal and orders use when given no source: Yahoo tickers, files or folders.",
        checks.texts, Form.NO_FLAG, example='["SPY", "data/my_prices.csv"]', is_source=True,
    )] = ()
    holdings: Annotated[Path | None, Ordering(
        "What the account holds: a table of symbols and quantities, such as a broker's export.",
        checks.as_path, metavar="FILE", example='"holdings.csv"', is_path=True,
    )] = None
    lot: Annotated[float, Ordering(
        "Orders are for a multiple of so many units; 0 allows fractions.  [1]",
        checks.not_negative, Form.NUMBER, "N", example="1",
    )] = 1.0
    held_as: Annotated[Mapping[str, str], Ordering(
        "The broker's symbol for one of the run's, like spy_daily=SPY; repeatable.",
        checks.spellings, Form.TEXT_PAIRS, "SYMBOL=THEIRS",
    )] = field(default_factory=dict)
    out: Annotated[Path | None, Showing(
        "The folder for reports.  [reports]",
        checks.as_path, metavar="DIR", example='"reports"', is_path=True,
    )] = None
    report: Annotated[bool, Showing(
        "Write the report files.  [yes]",
        checks.switch, Form.SWITCH, example="false",
    )] = True
    charts: Annotated[bool, Showing(
        "Also save each chart as its own PNG.",
        checks.switch, Form.SWITCH,
    )] = False
    pages: Annotated[bool | None, Showing(
        "A page per symbol of a portfolio.  [up to 20 symbols]",
        checks.switch, Form.SWITCH,
    )] = None
    daily: Annotated[Path | None, Showing(
        "Write a row per day.",
        checks.as_path, metavar="FILE.csv", is_path=True,
    )] = None
    json: Annotated[bool, Showing(
        "Print one JSON document.",
        checks.switch, Form.SWITCH,
    )] = False
    ignore_config: Annotated[bool, Showing(
        "Take no option from rwma.toml.",
        checks.switch, Form.SWITCH,
    )] = False
# fmt: on


OPTIONS = options_of(Settings)
COMMAND_OPTIONS = options_of(Command)


def make_settings(**given: object) -> Settings:
    """Settings from values as a user gave them. None leaves an option at its default."""
    values: dict[str, Any] = checked(OPTIONS, given)
    settings = Settings(**values)
    if settings.start and settings.end and settings.start > settings.end:
        raise RwmaError(f"The window is empty: start {settings.start} is after end {settings.end}.")
    for name, day in (("start", settings.start), ("end", settings.end)):
        if settings.learn_from and day and settings.learn_from > day:
            raise RwmaError(f"learn_from {settings.learn_from} is after {name} {day}. Learning must begin first.")
    if settings.fee >= settings.cash:
        raise RwmaError(f"A fee of {settings.fee:,.10g} for each order would take all the cash.")
    if settings.offline and settings.refresh:
        raise RwmaError("offline and refresh contradict each other. Choose one.")
    return settings


def changed_options(settings: Settings) -> dict[str, object]:
    """The options that bear on the result and differ from their defaults."""
    defaults, changed = Settings(), {}
    for name, option in OPTIONS.items():
        value = getattr(settings, name)
        is_frame = hasattr(value, "shape")  # which cannot be compared
        if option.changes_result and (is_frame or value != getattr(defaults, name)):
            changed[name] = value
    return changed
