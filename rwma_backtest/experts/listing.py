"""What `rwma strategies` lists."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rwma_backtest.experts.builtin import ALLOCATIONS, BUILT_IN, DEFAULT
from rwma_backtest.experts.plugins import installed_strategies, load_plugins
from rwma_backtest.experts.pool import catalog
from rwma_backtest.experts.strategy import REQUIRED, Strategy
from rwma_backtest.specs import spell


@dataclass(frozen=True)
class Listed:
    name: str
    kind: str  # strategy or allocation
    group: str
    parameters: dict[str, str | None]  # each one's default, if it has one
    experts: list[str]  # that its bare name stands for
    in_default_pool: bool
    description: str


def list_strategies(paths: Iterable[Path]) -> tuple[list[Listed], list[str]]:
    """Every strategy that a spec can name, and a message for each installed one that cannot be used."""
    plugins, _ = load_plugins(paths)
    known = catalog([*BUILT_IN, *plugins])
    listed = []
    for each in known.values():
        group = each.function.__module__.rpartition(".")[2] if each.built_in else "plugins"
        listed.append(_listed(each, group, each.experts().names, each in (*DEFAULT, *ALLOCATIONS, *plugins)))

    installed, problems = installed_strategies()
    for each in installed:
        if each.name in known:
            problems.append(f"The installed {each.name} is hidden by a strategy of that name.")
        else:
            listed.append(_listed(each, "installed", [], in_default_pool=False))
    return listed, problems


def _listed(each: Strategy, group: str, experts: list[str], in_default_pool: bool) -> Listed:
    parameters = {key: None if value is REQUIRED else spell(value) for key, value in each.defaults.items()}
    return Listed(each.name, each.kind, group, parameters, experts, in_default_pool, each.doc)
