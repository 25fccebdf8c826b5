"""A record's identity: all that decides a call, other than the prices. A change in it begins a new record."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rwma_backtest.engine.backtest import choose_learner
from rwma_backtest.errors import some
from rwma_backtest.settings import Settings
from rwma_backtest.settings.options import OPTIONS
from rwma_backtest.specs import spell

# The options that change a call, each with the value that a record is taken to have if it is older than the option.
RECORDED = {name: option.recorded.otherwise for name, option in OPTIONS.items() if option.recorded}

# When a release makes other calls from the same options, add a clause here that says how.
# Every record then ends, and the new one gives that as its reason.
METHOD_CHANGES = ("rwma now draws one expert and follows it, into cash too, where it used to draw only BUY or SELL",)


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
    options["learner"] = choose_learner(settings).name  # with beta, and in one spelling
    # A file goes by its name alone, so that the workspace can move.
    options["others"] = {name: Path(str(source)).name for name, source in settings.others.items()}
    if isinstance(settings.interest_pct, str):
        options["interest_pct"] = Path(settings.interest_pct).name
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
