"""Backtest daily trading signals with the Randomized Weighted Majority Algorithm.

Names are imported when first used, so that `rwma --help` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rwma_backtest.errors import DataError, LookAheadError, RwmaError, StrategyError
from rwma_backtest.version import __version__

if TYPE_CHECKING:
    from rwma_backtest.api.daily import orders, signal
    from rwma_backtest.api.functions import backtest, check_strategy, compare_learners, load_prices
    from rwma_backtest.api.portfolio import Portfolio
    from rwma_backtest.api.result import Result
    from rwma_backtest.experts.allocation import allocation
    from rwma_backtest.experts.bars import Bars
    from rwma_backtest.experts.hold import hold
    from rwma_backtest.experts.strategy import strategy
    from rwma_backtest.experts.universe import Universe
    from rwma_backtest.experts.walk_forward import walk_forward
    from rwma_backtest.learners.bounds import guarantees
    from rwma_backtest.learners.online import Online, combine, learn
    from rwma_backtest.learners.rule import Learner

__all__ = [
    "Bars",
    "DataError",
    "Learner",
    "LookAheadError",
    "Online",
    "Portfolio",
    "Result",
    "RwmaError",
    "StrategyError",
    "Universe",
    "__version__",
    "allocation",
    "backtest",
    "check_strategy",
    "combine",
    "compare_learners",
    "guarantees",
    "hold",
    "learn",
    "load_prices",
    "orders",
    "signal",
    "strategy",
    "walk_forward",
]

_HOMES = {
    "api.functions": ("backtest", "check_strategy", "compare_learners", "load_prices"),
    "api.daily": ("orders", "signal"),
    "experts.allocation": ("allocation",),
    "experts.universe": ("Universe",),
    "experts.bars": ("Bars",),
    "experts.hold": ("hold",),
    "experts.strategy": ("strategy",),
    "experts.walk_forward": ("walk_forward",),
    "learners.bounds": ("guarantees",),
    "learners.online": ("Online", "combine", "learn"),
    "learners.rule": ("Learner",),
    "api.portfolio": ("Portfolio",),
    "api.result": ("Result",),
}


def _load(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of ours
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
