"""Backtest daily trading signals with the Randomized Weighted Majority Algorithm.

Names are imported when first used, so that `rwma --help` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rwma_backtest.errors import DataError, LookAheadError, RwmaError, StrategyError
from rwma_backtest.version import __version__

if TYPE_CHECKING:
    from rwma_backtest.api import backtest, check_strategy, compare_learners, load_prices
    from rwma_backtest.experts.bars import Bars
    from rwma_backtest.experts.hold import hold
    from rwma_backtest.experts.strategy import strategy
    from rwma_backtest.experts.walk_forward import walk_forward
    from rwma_backtest.learners.bounds import guarantees
    from rwma_backtest.learners.online import Online, combine, learn
    from rwma_backtest.learners.rule import Learner
    from rwma_backtest.portfolio.result import Portfolio
    from rwma_backtest.result import Result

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
    "__version__",
    "backtest",
    "check_strategy",
    "combine",
    "compare_learners",
    "guarantees",
    "hold",
    "learn",
    "load_prices",
    "strategy",
    "walk_forward",
]

_HOMES = {
    "api": ("backtest", "check_strategy", "compare_learners", "load_prices"),
    "experts.bars": ("Bars",),
    "experts.hold": ("hold",),
    "experts.strategy": ("strategy",),
    "experts.walk_forward": ("walk_forward",),
    "learners.bounds": ("guarantees",),
    "learners.online": ("Online", "combine", "learn"),
    "learners.rule": ("Learner",),
    "portfolio.result": ("Portfolio",),
    "result": ("Result",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
