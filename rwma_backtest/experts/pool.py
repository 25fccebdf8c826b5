"""From specs, plugins and signal files to the pool of experts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import FunctionType

from rwma_backtest.errors import RwmaError, StrategyError, some, unknown
from rwma_backtest.experts.builtin import ALLOCATIONS, BUILT_IN, DEFAULT, ENSEMBLES
from rwma_backtest.experts.plugins import installed_strategies, load_plugins
from rwma_backtest.experts.signals import signal_strategies
from rwma_backtest.experts.strategy import Experts, Rule, Strategy, strategy
from rwma_backtest.market.other_series import OtherSeries, load_other_series
from rwma_backtest.settings import Settings
from rwma_backtest.specs import parse_spec

NAMED_GROUPS = {"ensembles": ENSEMBLES, "allocations": ALLOCATIONS}
GROUPS = ("default", *NAMED_GROUPS)


@dataclass(frozen=True)
class Pool:
    """The experts of a run, and where they came from."""

    experts: Experts
    optional: frozenset[str]  # in the pool by default alone, so they may leave it for want of a column
    plugins: list[Strategy]  # loaded from files, whether or not they were named
    signals: list[Strategy]
    code: dict[str, Path]  # the plugins' files
    inputs: list[Path]  # those, and the files of signals and other series
    warnings: list[str]
    series: OtherSeries  # that the run reads beside each symbol's prices

    @cached_property
    def allocations(self) -> Experts:
        return self.experts.of_kind(allocations=True)

    @cached_property
    def voters(self) -> Experts:
        """The experts that vote on one symbol at a time."""
        return self.experts.of_kind(allocations=False) if self.allocations else self.experts

    @cached_property
    def named_allocations(self) -> Experts:
        """Those that were asked for. The default pool's own leave it if there is only one symbol."""
        is_default = [each.strategy.built_in and each.name in self.optional for each in self.allocations]
        return self.allocations.take([at for at, default in enumerate(is_default) if not default])

    @cached_property
    def has_plugin_allocations(self) -> bool:
        """Unlike the built-in ones, they may read any column, and depend on the order of the symbols."""
        return any(not each.built_in for each in self.allocations.strategies)

    def plugins_among(self, strategies: Iterable[Strategy]) -> list[str]:
        """The names of those that are not built in."""
        return [each.name for each in strategies if not each.built_in or each in self.signals]


def make_pool(settings: Settings, series: OtherSeries | None = None) -> Pool:
    """Load the plugins and signals, and make an expert of every variant that the settings name.

    A worker is given the other `series`, so that it neither reads nor downloads them again.
    """
    plugins, code = load_plugins(settings.plugins)
    signals: list[Strategy] = []
    for path in dict.fromkeys(settings.signals):
        signals += signal_strategies(path, settings)
    wanted = [_spec_or_strategy(each) for each in settings.strategies]
    objects = [each for each in wanted if isinstance(each, Strategy)]
    known = catalog([*BUILT_IN, *plugins, *signals, *objects])
    plugins = [known[name] for name in dict.fromkeys(each.name for each in plugins)]

    default = Experts.of()
    if "default" in wanted:
        default = Experts.joined(each.experts() for each in [*DEFAULT, *plugins])
    optional = set(default.names)

    def experts_of(item: str | Strategy) -> Experts:
        if item == "default":
            return default
        named = item.experts() if isinstance(item, Strategy) else _named(item, known)
        if optional:  # else a large grid would be read through for nothing
            optional.difference_update(named.names)
        return named

    experts = Experts.joined(map(experts_of, wanted))
    if signals and set(experts.strategies).isdisjoint(signals):  # all columns join, unless some were named
        experts = Experts.joined([experts, *(each.experts() for each in signals)])
    if "default" in wanted and (settings.joint or experts.of_kind(allocations=True)):
        allocations = _named("allocations", known)
        optional.update(set(allocations.names) - set(experts.names))
        experts = Experts.joined([experts, allocations])
    if not experts:
        raise RwmaError("The pool is empty. Name at least one strategy.")
    series = series or load_other_series(settings)
    return Pool(
        experts=experts,
        optional=frozenset(optional),
        plugins=plugins,
        signals=signals,
        code=code,
        inputs=[*code.values(), *settings.signals, *series.inputs],
        series=series,
        warnings=_unused_plugins(plugins, experts, settings),
    )


def _spec_or_strategy(item: str | Rule) -> str | Strategy:
    """A plain function is taken as a strategy."""
    if isinstance(item, str | Strategy):
        return item
    return strategy(item)


def _unused_plugins(plugins: list[Strategy], experts: Experts, settings: Settings) -> list[str]:
    """A warning of strategies that are left out, though their own file was named."""
    if not plugins:
        return []
    present = {each.name for each in set(experts.strategies)}
    named_files = {path.resolve() for path in settings.plugins if path.is_file()}
    unused = [each.name for each in plugins if each.name not in present and Path(each.file) in named_files]
    if not unused:
        return []
    return [f"Loaded but not in the pool: {some(unused, 8)}. Add each with -s."]


def catalog(strategies: list[Strategy]) -> dict[str, Strategy]:
    """Strategies by name. The same one may come twice, as when one plugin imports another."""
    known: dict[str, Strategy] = {}
    for each in strategies:
        first = known.setdefault(each.name, each)
        if each.name in GROUPS:
            raise StrategyError(f"The name {each.name} in {each.file} is reserved. Rename the strategy.")
        if first is not each and _identity(first) != _identity(each):
            raise StrategyError(
                f"The name {each.name} is used twice, in {_home(first)} and in {_home(each)}. Rename one."
            )
    return known


def _home(each: Strategy) -> str:
    return "the built-in strategies" if each in BUILT_IN else each.file


def _identity(each: Strategy) -> tuple[object, ...]:
    """What tells two strategies apart. Closures made by one factory share their code, but are different."""
    function = each.function
    code = function.__code__ if isinstance(function, FunctionType) and not function.__closure__ else function
    return each.file, code, each.sized, each.kind


def _named(text: str, known: dict[str, Strategy]) -> Experts:
    """The experts that one spec stands for."""
    if text in NAMED_GROUPS:
        return Experts.joined(each.experts() for each in NAMED_GROUPS[text])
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
