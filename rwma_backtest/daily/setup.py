"""A record's identity: all that decides a call, other than the prices. A change in it begins a new record."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from rwma_backtest.analysis.plays import choose_rule
from rwma_backtest.errors import some
from rwma_backtest.learners.registry import WEALTH, rule_spec
from rwma_backtest.settings import Settings
from rwma_backtest.specs import spell

# The options that change a call. A record stores the value of each. One that is older than an option is taken
# to have the value given here, which is the one that acts as rwma did without it. These are not the defaults:
# leave them as they are when a default changes.
#
# The options for reading a file, splits among them, are absent on purpose. They mend the prices, and what they
# change in prices that were already seen is reported as a revision.
RECORDED: Mapping[str, object] = {
    "learner": "rwma",
    "objective": "hits",
    "sleeping": False,
    "prior": "equal",
    "seed": 0,
    "draw": "lazy",
    "cost_bps": 5.0,
    "short_bps": 0.0,
    "fill": "auto",
    "long_only": False,
    "start": None,
    "raw_close": False,
}

# When a release makes other calls from the same options, add a clause here that says how, like
# "the draw now follows one expert". Every record then ends, and the new one gives that as its reason.
METHOD_CHANGES: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setup:
    options: Mapping[str, object]  # the values of RECORDED, in the types of JSON
    experts: tuple[str, ...]  # their names, sorted
    code: str  # a digest of the plugins
    columns: tuple[str, ...]  # of the prices, sorted. They decide which experts can vote
    method: int  # how many of METHOD_CHANGES had been made

    def option(self, name: str) -> object:
        return self.options.get(name, RECORDED[name])


def make_setup(settings: Settings, experts: list[str], code: str, columns: list[str]) -> Setup:
    """Today's setup, from one symbol's own settings."""
    options = {name: getattr(settings, name) for name in RECORDED}
    rule = choose_rule(settings)
    options["learner"] = rule_spec(rule) if rule else WEALTH  # with beta, and in one spelling
    return Setup(
        options=json.loads(json.dumps(options, default=str, sort_keys=True)),
        experts=tuple(sorted(experts)),
        code=code,
        columns=tuple(sorted(columns)),
        method=len(METHOD_CHANGES),
    )


def differences(old: Setup, new: Setup) -> list[str]:
    """A clause for each thing that differs. A record goes on if there is none."""
    found = list(METHOD_CHANGES[old.method : new.method])
    if old.method > new.method:
        found.append("a newer rwma made the earlier calls")
    for name in RECORDED:
        if old.option(name) != new.option(name):
            found.append(f"{name} changed from {spell(old.option(name))} to {spell(new.option(name))}")
    found += _gains_and_losses("the pool", old.experts, new.experts)
    if old.code != new.code:
        found.append("the plugins' code changed")
    found += _gains_and_losses("the prices", old.columns, new.columns)
    return found


def _gains_and_losses(owner: str, old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    gained = sorted(set(new) - set(old))
    lost = sorted(set(old) - set(new))
    return [f"{owner} {verb} {some(names)}" for verb, names in (("gained", gained), ("lost", lost)) if names]
