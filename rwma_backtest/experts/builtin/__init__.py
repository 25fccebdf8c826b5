"""The built-in strategies. They take the same route as plugins.

Each returns a number per bar, whose sign is its vote on the next day: 0 abstains, and NaN is not ready yet.
The first line of its docstring is what `rwma strategies` shows. Periods such as `days` count bars.
"""

from types import ModuleType

from rwma_backtest.experts.builtin import (
    allocations,
    baselines,
    breakout,
    ensembles,
    momentum,
    pattern,
    reversion,
    trend,
    volume,
)
from rwma_backtest.experts.strategy import Strategy


def _defined_in(*modules: ModuleType) -> tuple[Strategy, ...]:
    """The strategies of some modules, in the order in which they are written."""
    found: list[Strategy] = []
    for module in modules:
        found += [member for member in vars(module).values() if isinstance(member, Strategy)]
    return tuple(found)


DEFAULT = _defined_in(baselines, trend, momentum, breakout, reversion, volume)  # the default pool
OTHERS = _defined_in(pattern)  # these and the ensembles run only when named
ENSEMBLES = _defined_in(ensembles)
ALLOCATIONS = _defined_in(allocations)  # in the default pool of a joint run
BUILT_IN = (*DEFAULT, *OTHERS, *ENSEMBLES, *ALLOCATIONS)
