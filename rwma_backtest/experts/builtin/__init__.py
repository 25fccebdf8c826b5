"""The built-in strategies. They take the same route as plugins."""

from types import ModuleType

from rwma_backtest.experts.builtin import (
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
    return tuple(member for module in modules for member in vars(module).values() if isinstance(member, Strategy))


DEFAULT = _defined_in(baselines, trend, momentum, breakout, reversion, volume)
OTHERS = _defined_in(pattern)
ENSEMBLES = _defined_in(ensembles)
BUILT_IN = (*DEFAULT, *OTHERS, *ENSEMBLES)
