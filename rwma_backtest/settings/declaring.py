"""How an option is declared. Its flag, help, key in rwma.toml and place in the journal all follow from that."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import Enum, auto
from functools import cache
from typing import get_args

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.settings.checks import Check


class Topic(Enum):
    """The headings under which options are listed."""

    POOL = "The pool"
    WINDOW = "The window"
    LEARNER = "The learner"
    TRADING = "Trading"
    READING = "Reading prices"
    PORTFOLIO = "Portfolios and speed"
    ORDERS = "Orders"
    OUTPUT = "Output"


class Form(Enum):
    """How the command line takes a value."""

    TEXT = auto()
    NUMBER = auto()
    WHOLE = auto()
    SWITCH = auto()  # --name or --no-name
    LIST = auto()  # the flag, repeated
    TEXT_PAIRS = auto()  # NAME=TEXT repeated, or one word
    NUMBER_PAIRS = auto()  # NAME=NUMBER repeated, or one word
    NO_FLAG = auto()


@dataclass(frozen=True)
class Recorded:
    """Marks an option that changes a call, so that the journal begins a new record when it changes.

    A record that is older than the option is taken to have the value `otherwise`. That is the value which acts
    as rwma did without the option, so it stays as it is when the default changes.
    """

    otherwise: object


@dataclass(frozen=True)
class Option:
    """All that there is to say about one option, but for its name, type and default."""

    topic: Topic
    help: str
    check: Check
    form: Form = Form.TEXT
    metavar: str = ""
    flags: tuple[str, ...] = ()  # if they are not just its name with dashes
    example: str = ""  # a value for the rwma.toml that `rwma init` writes
    recorded: Recorded | None = None
    changes_result: bool = True  # so the command that repeats a run must spell it out
    per_symbol: bool = False  # may be set for one symbol, under `symbols`
    is_path: bool = False  # which rwma.toml gives relative to itself
    is_source: bool = False  # the same, unless it is a ticker

    def flag(self, name: str) -> str:
        return self.flags[0] if self.flags else "--" + name.replace("_", "-")


@cache
def options_of(holder: type) -> dict[str, Option]:
    """The options that a dataclass declares, by annotating its fields."""
    return {field.name: note for field in fields(holder) for note in get_args(field.type) if isinstance(note, Option)}


def option_named(key: str, options: Mapping[str, Option]) -> str:
    """The option that a key of rwma.toml means. It may be in any case, and spelled like the option's flag."""
    name = key.lower().replace("-", "_")
    by_flag = {flag.lstrip("-"): each for each, option in options.items() for flag in option.flags[-1:]}
    return by_flag.get(name, name)


def checked(options: Mapping[str, Option], given: Mapping[str, object]) -> dict[str, object]:
    """The values that were given, each after its option's check. None counts as not given."""
    for name in given:
        if name not in options:
            raise RwmaError(unknown("option", name, options))
    return {name: options[name].check(name, value) for name, value in given.items() if value is not None}
