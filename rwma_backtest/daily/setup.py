"""A record's identity: all that decides a call, other than the prices. A change in it begins a new record."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rwma_backtest.engine.backtest import choose_learner
from rwma_backtest.errors import some
from rwma_backtest.settings import Settings
from rwma_backtest.settings.options import OPTIONS
from rwma_backtest.specs import spell

# The options that change a call, each with the value that a record is taken to have if it is older than the option.
RECORDED = {name: option.recorded.otherwise for name, option in OPTIONS.items() if option.recorded}

FRAME = "a frame"  # what the journal calls a source that was made in Python

# When a release makes other calls from the same options, add a clause here that says how.
# Every record then ends, and the new one gives that as its reason.
METHOD_CHANGES = ("rwma now draws one expert and follows it, into cash too, where it used to draw only BUY or SELL",)


@dataclass(frozen=True)
class Subject:
    """Whose calls these are: a symbol, and the ticker, sample or file that its prices come from."""

    symbol: str
    source: str


@dataclass(frozen=True)
class Setup:
    options: Mapping[str, object]  # the values of RECORDED, in the types of JSON
    experts: tuple[str, ...]  # their names, sorted
    code: str  # a digest of the plugins
    columns: tuple[str, ...]  # of the prices, sorted. They decide which experts can vote
    method: int  # how many of METHOD_CHANGES had been made
    # In a joint account:
    universe: str | None = None  # its symbols in words, with a digest of what the calls take from each
    weight: float | None = None  # this symbol's share

    def option(self, name: str) -> object:
        return self.options.get(name, RECORDED[name])


def make_setup(settings: Settings, experts: list[str], code: str, columns: list[str]) -> Setup:
    """Today's setup, from one symbol's own settings."""
    options = {name: getattr(settings, name) for name in RECORDED}
    options["learner"] = choose_learner(settings).name  # with beta, and in one spelling
    # A file goes by its name alone, so that the workspace can move.
    options["others"] = {name: _name_of(source) for name, source in settings.others.items()}
    if not isinstance(settings.interest_pct, float):
        options["interest_pct"] = _name_of(settings.interest_pct)
    return Setup(
        options=json.loads(json.dumps(options, default=str, sort_keys=True)),
        experts=tuple(sorted(experts)),
        code=code,
        columns=tuple(sorted(columns)),
        method=len(METHOD_CHANGES),
    )


def _name_of(source: object) -> str:
    return Path(source).name if isinstance(source, str | Path) else FRAME


def joint_setups(setups: Mapping[Subject, Setup], weights: Sequence[float], in_order: bool) -> list[Setup]:
    """The setups of symbols that share an account. A change in any one of them changes them all.

    `in_order` says that their order may decide a call, as in an allocation that takes the first and the second.
    """
    whole = math.fsum(weights)
    shares = [round(weight / whole, 12) for weight in weights]
    members = [
        [subject.symbol, subject.source, share, setup.columns, setup.option("raw_close")]
        for (subject, setup), share in zip(setups.items(), shares, strict=True)
    ]
    if not in_order:
        members.sort()
    digest = hashlib.sha256(json.dumps(members).encode()).hexdigest()[:12]
    universe = f"{some([member[0] for member in members], 6)} ({digest})"
    return [replace(each, universe=universe, weight=share) for each, share in zip(setups.values(), shares, strict=True)]


def differences(old: Setup, new: Setup) -> list[str]:
    """A clause for each thing that differs. A record goes on if there is none."""
    found = list(METHOD_CHANGES[old.method : new.method])
    if old.method > new.method:
        found.append("a newer rwma made the earlier calls")
    if old.universe != new.universe:
        found.append(_other_account(old.universe, new.universe))
    for name in RECORDED:
        if old.option(name) != new.option(name):
            found.append(f"{name} changed from {spell(old.option(name))} to {spell(new.option(name))}")
    found += _gains_and_losses("the pool", old.experts, new.experts)
    if old.code != new.code:
        found.append("the plugins' code changed")
    found += _gains_and_losses("the prices", old.columns, new.columns)
    return found


def _other_account(old: str | None, new: str | None) -> str:
    if old and new:
        return "the joint account's symbols, weights or columns changed"
    return "the symbol is now in a joint account" if new else "the symbol now has an account of its own"


def _gains_and_losses(owner: str, old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    gained = sorted(set(new) - set(old))
    lost = sorted(set(old) - set(new))
    return [f"{owner} {verb} {some(names)}" for verb, names in (("gained", gained), ("lost", lost)) if names]
