"""Backtest daily trading signals with the Randomized Weighted Majority Algorithm.

Names are imported when first used, so that `rwma --help` loads no heavy library.
"""

from rwma_backtest.errors import DataError, LookAheadError, RwmaError, StrategyError
from rwma_backtest.version import __version__
lazy from rwma_backtest.api.daily import orders, signal
lazy from rwma_backtest.api.functions import backtest, check_strategy, compare_learners, load_prices
lazy from rwma_backtest.api.portfolio import Portfolio
lazy from rwma_backtest.api.result import Result
lazy from rwma_backtest.experts.allocation import allocation
lazy from rwma_backtest.experts.bars import Bars
lazy from rwma_backtest.experts.hold import hold
lazy from rwma_backtest.experts.strategy import strategy
lazy from rwma_backtest.experts.universe import Universe
lazy from rwma_backtest.experts.walk_forward import walk_forward
lazy from rwma_backtest.learners.bounds import guarantees
lazy from rwma_backtest.learners.online import Online, combine, learn
lazy from rwma_backtest.learners.rule import Learner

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
