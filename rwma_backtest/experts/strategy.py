"""`@strategy`, and the experts that a strategy's parameters make of it."""

import inspect
import itertools
import math
from annotationlib import Format
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple, overload

from rwma_backtest.errors import RwmaError, StrategyError, unknown
from rwma_backtest.limits import MAX_EXPERTS
from rwma_backtest.settings import several
from rwma_backtest.specs import spell

Grid = Mapping[str, object]  # a value, or a list of values, per parameter
Arguments = tuple[object, ...]  # a value for each parameter after the bars
Rule = Callable[..., object]  # takes the bars and then its parameters; what it returns is checked when it runs

REQUIRED = inspect.Parameter.empty
_KINDS = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "a word"}


@dataclass(frozen=True, eq=False)
class Strategy:
    """A function from bars to votes, with its name and default grid. Calling it calls the function."""

    name: str
    function: Rule
    defaults: dict[str, object]  # of each parameter after the bars
    kinds: dict[str, str]  # the parameters' types, where they are simple
    grids: tuple[Grid, ...]
    call: Rule  # takes the bars and every parameter by position
    file: str
    doc: str
    sized: bool = False  # its value is the share of equity to hold, and not only a sign
    allocates: bool = False  # it takes the universe, and returns targets for all its symbols

    @property
    def kind(self) -> str:
        return "allocation" if self.allocates else "strategy"

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        """What the function returns, so that one strategy can build on another."""
        return self.function(*arguments, **keywords)

    @property
    def built_in(self) -> bool:
        # Not `__module__`, which a user's wrapper may copy from a built-in, and so escape the check.
        module = getattr(self.function, "__globals__", {}).get("__name__")
        return str(module).startswith("rwma_backtest.experts.")

    def experts(self, values: Grid | None = None) -> Experts:
        """One expert per combination of `values`, or of the default grid."""
        if not values:
            return Experts.joined(map(self._combinations, self.grids))
        # A parameter without a default keeps the values that the grid gives it.
        lacking = [key for key, default in self.defaults.items() if default is REQUIRED]
        inherited = {key: self.grids[0][key] for key in lacking if key in self.grids[0]}
        return self._combinations({**inherited, **values})

    def _combinations(self, grid: Grid) -> Experts:
        """An expert for each way to pick one value per parameter."""
        for key in grid:
            if key not in self.defaults:
                raise RwmaError(unknown(f"{self.name} parameter", key, self.defaults))
        choices: dict[str, Arguments] = {key: (default,) for key, default in self.defaults.items()}
        choices |= {key: several(values) for key, values in grid.items()}
        if not 0 < math.prod(map(len, choices.values())) <= MAX_EXPERTS:
            raise RwmaError(f"The grid of {self.name} must stand for 1 to {MAX_EXPERTS:,} experts (the limit).")
        axes, labels = [], []
        for key, values in choices.items():
            axis = [self._checked(key, value) for value in values]
            axes.append(axis)
            labels.append([f"{key}={spell(value)}" for value in axis])
        names = list(map(":".join, itertools.product([self.name], *labels)))
        return Experts(names, [self] * len(names), list(itertools.product(*axes)))

    def _checked(self, key: str, value: object) -> object:
        """A parameter's value, as the type that the function declares."""
        if value is REQUIRED:
            raise RwmaError(f"{self.name} needs a value for {key}, like {self.name}:{key}=10.")
        if hasattr(value, "item") and not getattr(value, "ndim", 0):  # one of NumPy's numbers
            value = value.item()
        kind = self.kinds.get(key)
        if kind is None or type(value).__name__ == kind:
            return value
        if value is None and self.defaults[key] is None:
            return value
        if kind == "str":
            return spell(value)
        if kind == "float" and type(value) is int:
            return float(value)
        raise RwmaError(f"{self.name}: {key} must be {_KINDS[kind]}, not {value!r}.")


class Expert(NamedTuple):
    """A strategy with one value for each of its parameters."""

    name: str  # its spec with single values
    strategy: Strategy
    arguments: Arguments


@dataclass(frozen=True)
class Experts:
    """Many experts, a list per field. An object for each of 100,000 would keep the garbage collector busy."""

    names: list[str]
    strategies: list[Strategy]
    arguments: list[Arguments]

    @classmethod
    def of(cls, *experts: Expert) -> Experts:
        return cls(
            names=[expert.name for expert in experts],
            strategies=[expert.strategy for expert in experts],
            arguments=[expert.arguments for expert in experts],
        )

    @classmethod
    def joined(cls, parts: Iterable[Experts]) -> Experts:
        """All of them, each name once. Parts are counted as they come, so that too many are never made."""
        whole = cls([], [], [])
        seen: set[str] = set()
        for part in parts:
            whole.names.extend(part.names)
            whole.strategies.extend(part.strategies)
            whole.arguments.extend(part.arguments)
            seen.update(part.names)
            if len(seen) > MAX_EXPERTS:
                raise RwmaError(f"The pool passes the limit of {MAX_EXPERTS:,} experts. Narrow the grids.")
            if len(seen) < len(whole):
                place_by_name = {name: at for at, name in enumerate(whole.names)}
                whole = whole.take(place_by_name.values())
        return whole

    def take(self, places: Collection[int]) -> Experts:
        """The experts at these places, in that order."""
        return Experts(
            names=[self.names[at] for at in places],
            strategies=[self.strategies[at] for at in places],
            arguments=[self.arguments[at] for at in places],
        )

    def of_kind(self, allocations: bool) -> Experts:
        """The allocations among them, or the strategies."""
        wanted = {each for each in set(self.strategies) if each.allocates == allocations}
        return self.take([at for at, each in enumerate(self.strategies) if each in wanted] if wanted else [])

    def parameters(self) -> dict[str, list[object]]:
        """For each parameter's name, every expert's value of it, or None where an expert has no such parameter."""
        columns: dict[str, list[object]] = {}
        first = 0
        for strategy, variants in itertools.groupby(self.strategies):
            end = first + len(list(variants))
            arguments = self.arguments[first:end]
            for position, key in enumerate(strategy.defaults):
                if key not in columns:
                    columns[key] = [None] * len(self)
                columns[key][first:end] = map(itemgetter(position), arguments)
            first = end
        return columns

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, at: int) -> Expert:
        return Expert(self.names[at], self.strategies[at], self.arguments[at])

    def __iter__(self) -> Iterator[Expert]:
        return map(Expert, self.names, self.strategies, self.arguments, strict=True)


@overload
def strategy(
    function: Rule, *, grid: Grid | Sequence[Grid] = ..., name: str | None = ..., sized: bool = ...
) -> Strategy: ...
@overload
def strategy(
    *, grid: Grid | Sequence[Grid] = ..., name: str | None = ..., sized: bool = ...
) -> Callable[[Rule], Strategy]: ...


def strategy(
    function: Rule | None = None, *, grid: Grid | Sequence[Grid] = (), name: str | None = None, sized: bool = False
) -> Strategy | Callable[[Rule], Strategy]:
    """Make a function of the bars a strategy. Write it as `@strategy` or as `@strategy(grid=...)`.

    Parameters
    ----------
    function : callable
        Takes the `Bars`, and then its own parameters. It returns a Series or an array with one number per bar,
        known at that bar's close. The sign is the vote on the next day, 0 abstains, and NaN is not ready.
    grid : dict or list of dicts, optional
        The variants that the bare name stands for: a list of values per parameter, or several such grids.
        Each combination is one expert. Without a grid there is one, with the function's defaults.
    name : str, optional
        The name in specs and results. By default it is the function's.
    sized : bool, default False
        Whether the value is the share of equity to hold, from -1 to 1, and not only a sign. It is rounded to a whole
        percent. Without this, 0.3 holds as much as 1 does.

    Returns
    -------
    Strategy
        To pass as `strategies=`, or to leave in a plugin file. Calling it calls the function.

    Examples
    --------
    >>> import pandas as pd
    >>> import rwma_backtest as rb
    >>> @rb.strategy(grid={"days": [1, 2]})
    ... def fade(bars, days: int = 1):
    ...     return -bars.close.diff(days)
    >>> prices = pd.Series([10.0, 12.0, 11.0, 13.0], pd.bdate_range("2024-03-04", periods=4))
    >>> rb.backtest(prices, strategies=fade).votes.to_dict("list")
    {'fade:days=1': [1, -1], 'fade:days=2': [-1, -1]}
    """
    if function is None:
        return lambda function: strategy(function, grid=grid, name=name, sized=sized)
    if not callable(function):
        raise StrategyError(f"A strategy is a spec or a function of the bars, not {function!r}.")
    name = str(name or getattr(function, "__name__", type(function).__name__))
    parameters = _parameters_of(function, name)
    code = getattr(inspect.unwrap(function), "__code__", None)
    if isinstance(grid, Mapping):
        grid = [grid]
    return Strategy(
        name=name,
        function=function,
        defaults={each.name: each.default for each in parameters},
        kinds=_kinds_of(parameters),
        grids=tuple(grid) or ({},),
        call=_by_position(function, parameters),
        file=code.co_filename if code else "",
        doc=(inspect.getdoc(function) or "").partition("\n")[0],
        sized=bool(sized),
    )


def _parameters_of(function: Rule, name: str) -> list[inspect.Parameter]:
    """The named parameters that follow the bars."""
    # An annotation may name a type that is imported only for a type checker.
    signature = list(inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.values())
    if not signature:
        raise StrategyError(f"The strategy {name} must take the bars: def {name}(bars).")
    return [each for each in signature[1:] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _kinds_of(parameters: list[inspect.Parameter]) -> dict[str, str]:
    """The declared types that a spec can spell. An annotation may be a type, or its name as text."""
    declared = {each.name: getattr(each.annotation, "__name__", str(each.annotation)) for each in parameters}
    return {key: kind for key, kind in declared.items() if kind in _KINDS}


def _by_position(function: Rule, parameters: list[inspect.Parameter]) -> Rule:
    """The function in a form that takes every parameter by position, which is quicker than by keyword."""
    if not any(each.kind == each.KEYWORD_ONLY for each in parameters):
        return function
    keys = [each.name for each in parameters]

    def call(bars: object, *values: object) -> object:
        return function(bars, **dict(zip(keys, values, strict=True)))

    return call
