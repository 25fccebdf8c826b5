"""Changing prices, and running a strategy on them without costs."""

import rwma_backtest as rb
from tests.helpers import SHARED

PRICES = ["open", "high", "low", "close"]
REAL = sorted([*SHARED.glob("stocks/*"), *SHARED.glob("etfs/*")])


def run(source, strategy="always_up", **options):
    return rb.backtest(source, strategies=strategy, cost_bps=0, **options).summary()


def gain(source, strategy="always_up", **options):
    return run(source, strategy, **options)["learner"]["total_return"]


def warnings_of(source, **options):
    return " ".join(run(source, **options)["warnings"])


def day(prices, row):
    return str(prices.index[row].date())


def scaled(prices, rows, factor, columns=PRICES):
    changed = prices.copy()
    changed.loc[changed.index[rows], [name for name in columns if name in prices]] *= factor
    return changed
