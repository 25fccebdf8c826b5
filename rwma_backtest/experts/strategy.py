"""`@strategy`, and the experts that a strategy's parameters make of it."""

import inspect
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

from rwma_backtest.errors import RwmaError, StrategyError, unknown
from rwma_backtest.limits import MAX_EXPERTS
from rwma_backtest.settings import several
from rwma_backtest.specs import spell

Grid = Mapping[str, Any]
REQUIRED = inspect.Parameter.empty
_KINDS = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "a word"}


@dataclass(frozen=True, eq=False)
class Strategy:
    """A function from bars to votes, with its name and default grid. Calling it calls the function."""

    name: str
    function: Callable[..., Any]
    defaults: dict[str, Any]  # of each parameter after the bars
    kinds: dict[str, str]  # the parameters' types, where they are simple
    grids: tuple[Grid, ...]
    call: Callable[..., Any]  # takes the bars and every parameter by position
    file: str
    doc: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    @property
    def built_in(self) -> bool:
        # Not `__module__`, which a user's wrapper may copy from a built-in, and so escape the check.
        return str(getattr(self.function, "__globals__", {}).get("__name__")).startswith("rwma_backtest.")

    def experts(self, values: Grid | None = None) -> "Experts":
        """One expert per combination of `values`, or of the default grid."""
        if not values:
            return Experts.joined(map(self._combinations, self.grids))
        # A parameter without a default keeps the values that the grid gives it.
        lacking = [key for key, default in self.defaults.items() if default is REQUIRED]
        inherited = {key: self.grids[0][key] for key in lacking if key in self.grids[0]}
        return self._combinations({**inherited, **values})

    def _combinations(self, grid: Grid) -> "Experts":
        for key in grid:
            if key not in self.defaults:
                raise RwmaError(unknown(f"{self.name} parameter", key, self.defaults))
        listed = [several(grid[key]) if key in grid else (default,) for key, default in self.defaults.items()]
        if not 0 < math.prod(map(len, listed)) <= MAX_EXPERTS:
            raise RwmaError(f"The grid of {self.name} must stand for 1 to {MAX_EXPERTS:,} experts (the limit).")
        axes = [[self._checked(key, value) for value in axis] for key, axis in zip(self.defaults, listed, strict=True)]
        spelled = [[f"{key}={spell(value)}" for value in axis] for key, axis in zip(self.defaults, axes, strict=True)]
        names = list(map(":".join, itertools.product([self.name], *spelled)))
        return Experts(names, [self] * len(names), list(itertools.product(*axes)))

    def _checked(self, key: str, value: Any) -> Any:
        if value is REQUIRED:
            raise RwmaError(f"{self.name} needs a value for {key}, like {self.name}:{key}=10.")
        value = value.item() if hasattr(value, "item") and not getattr(value, "ndim", 0) else value
        kind = self.kinds.get(key)
        if kind is None or type(value).__name__ == kind or (value is None and self.defaults[key] is None):
            return value
        if kind == "str":
            return spell(value)
        if kind == "float" and type(value) is int:
            return float(value)
        raise RwmaError(f"{self.name}: {key} must be {_KINDS[kind]}, not {value!r}.")


class Expert(NamedTuple):
    name: str  # its spec with single values
    strategy: Strategy
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Experts:
    """Many experts, a list per field. An object for each of 100,000 would keep the garbage collector busy."""

    names: list[str]
    strategies: list[Strategy]
    arguments: list[tuple[Any, ...]]

    @classmethod
    def of(cls, *experts: Expert) -> "Experts":
        return cls(*map(list, zip(*experts, strict=True)))

    @classmethod
    def joined(cls, parts: Iterable["Experts"]) -> "Experts":
        """All of them, each name once. Parts are counted as they come, so that too many are never made."""
        whole, seen = cls([], [], []), set[str]()
        for part in parts:
            whole.names.extend(part.names)
            whole.strategies.extend(part.strategies)
            whole.arguments.extend(part.arguments)
            seen.update(part.names)
            if len(seen) > MAX_EXPERTS:
                raise RwmaError(f"The pool passes the limit of {MAX_EXPERTS:,} experts. Narrow the grids.")
            if len(seen) < len(whole):
                whole = whole.take(dict(zip(whole.names, range(len(whole)), strict=True)).values())
        return whole

    def take(self, places: Collection[int]) -> "Experts":
        fields: list[list[Any]] = [self.names, self.strategies, self.arguments]
        return Experts(*([values[at] for at in places] for values in fields))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, at: int) -> Expert:
        return Expert(self.names[at], self.strategies[at], self.arguments[at])

    def __iter__(self) -> Iterator[Expert]:
        return map(Expert, self.names, self.strategies, self.arguments)


@overload
def strategy(
    function: Callable[..., Any], *, grid: Grid | Sequence[Grid] = ..., name: str | None = ...
) -> Strategy: ...
@overload
def strategy(
    *, grid: Grid | Sequence[Grid] = ..., name: str | None = ...
) -> Callable[[Callable[..., Any]], Strategy]: ...


def strategy(
    function: Callable[..., Any] | None = None, *, grid: Grid | Sequence[Grid] = (), name: str | None = None
) -> Any:
    """Make `function(bars, ...)` a strategy. It returns one number per bar, known at that bar's close.

    The sign is the vote on the next day, 0 abstains and NaN is not ready. `grid` gives the variants that
    the bare name stands for: a list of values per parameter, or several such grids.
    """
    if function is None:
        return lambda function: strategy(function, grid=grid, name=name)
    if not callable(function):
        raise StrategyError(f"A strategy is a spec or a function of the bars, not {function!r}.")
    name = name or getattr(function, "__name__", type(function).__name__)
    signature = list(inspect.signature(function).parameters.values())
    if not signature:
        raise StrategyError(f"The strategy {name} must take the bars: def {name}(bars).")
    parameters = [each for each in signature[1:] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    defaults = {each.name: each.default for each in parameters}
    kinds = {each.name: getattr(each.annotation, "__name__", str(each.annotation)) for each in parameters}

    def by_keyword(bars: Any, *values: Any) -> Any:
        return function(bars, **dict(zip(defaults, values, strict=True)))

    code = getattr(inspect.unwrap(function), "__code__", None)
    return Strategy(
        name=str(name),
        function=function,
        defaults=defaults,
        kinds={key: kind for key, kind in kinds.items() if kind in _KINDS},
        grids=(grid,) if isinstance(grid, Mapping) else tuple(grid) or ({},),
        call=by_keyword if any(each.kind == each.KEYWORD_ONLY for each in parameters) else function,
        file=code.co_filename if code else "",
        doc=(inspect.getdoc(function) or "").partition("\n")[0],
    )
