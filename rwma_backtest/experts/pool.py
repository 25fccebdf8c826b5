"""From specs, plugins and signal files to the pool of experts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rwma_backtest.errors import RwmaError, StrategyError, some, unknown
from rwma_backtest.experts.builtin import BUILT_IN, DEFAULT, ENSEMBLES
from rwma_backtest.experts.plugins import installed_strategies, load_plugins
from rwma_backtest.experts.signals import signal_strategies
from rwma_backtest.experts.strategy import Experts, Strategy, strategy
from rwma_backtest.settings import Settings
from rwma_backtest.specs import parse_spec

GROUPS = ("default", "ensembles")


@dataclass(frozen=True)
class Pool:
    experts: Experts
    optional: frozenset[str]  # in the pool by default alone, so they may leave it for want of a column
    plugins: list[Strategy]  # loaded from files, whether or not they were named
    signals: list[Strategy]
    code: dict[str, Path]  # the plugins' files
    inputs: list[Path]  # those, and the files of signals
    warnings: list[str]


def make_pool(settings: Settings) -> Pool:
    plugins, code = load_plugins(settings.plugins)
    signals = [each for path in dict.fromkeys(settings.signals) for each in signal_strategies(path, settings)]
    wanted = [each if isinstance(each, str | Strategy) else strategy(each) for each in settings.strategies]
    objects = [each for each in wanted if isinstance(each, Strategy)]
    known = catalog([*BUILT_IN, *plugins, *signals, *objects])
    plugins = [known[name] for name in dict.fromkeys(each.name for each in plugins)]

    default = Experts.joined(each.experts() for each in ([*DEFAULT, *plugins] if "default" in wanted else []))
    optional = set(default.names)

    def resolve(item: str | Strategy) -> Experts:
        if item == "default":
            return default
        named = item.experts() if isinstance(item, Strategy) else _named(item, known)
        optional.difference_update(named.names if optional else ())
        return named

    experts = Experts.joined(map(resolve, wanted))
    if signals and set(experts.strategies).isdisjoint(signals):
        experts = Experts.joined([experts, *(each.experts() for each in signals)])
    if not experts:
        raise RwmaError("The pool is empty. Name at least one strategy.")

    present = {each.name for each in set(experts.strategies)} if plugins else set()
    named_files = {path.resolve() for path in settings.plugins if path.is_file()}
    unused = [each.name for each in plugins if each.name not in present and Path(each.file) in named_files]
    warnings = [f"Loaded but not in the pool: {some(unused, 8)}. Add each with -s."] if unused else []
    return Pool(experts, frozenset(optional), plugins, signals, code, [*code.values(), *settings.signals], warnings)


def catalog(strategies: list[Strategy]) -> dict[str, Strategy]:
    """Strategies by name. The same one may come twice, as when one plugin imports another."""
    known: dict[str, Strategy] = {}
    for each in strategies:
        first = known.setdefault(each.name, each)
        if each.name in GROUPS:
            raise StrategyError(f"The name {each.name} in {each.file} is reserved. Rename the strategy.")
        if first.file != each.file or _code(first) != _code(each):
            places = ["the built-in strategies" if one in BUILT_IN else one.file for one in (first, each)]
            raise StrategyError(f"The name {each.name} is used twice, in {places[0]} and in {places[1]}. Rename one.")
    return known


def _code(each: Strategy) -> object:
    """Closures made by one factory share their code, but are different strategies."""
    function: Any = each.function
    return function if getattr(function, "__closure__", True) else function.__code__


def _named(text: str, known: dict[str, Strategy]) -> Experts:
    if text == "ensembles":
        return Experts.joined(each.experts() for each in ENSEMBLES)
    if text in known:  # a column of signals may have any name
        return known[text].experts()
    spec = parse_spec(text)
    if spec.name in GROUPS:
        raise RwmaError(f"{spec.name} is a group and takes no parameters. Name one strategy to set them.")
    if spec.name not in known:
        # Installed packages are imported only now, so that installing one changes no other run.
        installed, broken = installed_strategies()
        known = catalog([each for each in installed if each.name == spec.name]) | known
        if spec.name not in known:
            names = [*known, *GROUPS, *(each.name for each in installed)]
            raise RwmaError(" ".join([unknown("strategy", spec.name, names), *broken, "See: rwma strategies"]))
    return known[spec.name].experts(spec.values)
