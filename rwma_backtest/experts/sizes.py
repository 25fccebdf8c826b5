"""Sized strategies: their limit, and how to spot one that was not declared."""

import numpy as np

from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.running import place
from rwma_backtest.experts.strategy import Strategy

LARGEST = 1 + 1e-9  # shares that add up to 1 may pass it in their last digit

# What sizes look like, beside an indicator's values.
LEAST_VALUES = 60
SMALLEST_SIZE = 0.02
USUAL_SIZE = 0.25
MOST_STEPS = 50  # of a vote among several rules, or of an oscillator that counts days


def refuse_leverage(name: str, strategy: Strategy, sizes: np.ndarray, dates: np.ndarray) -> None:
    """Raise `StrategyError` at the first size past +1 or -1."""
    too_large = np.abs(sizes) > LARGEST
    if too_large.any():
        day = too_large.argmax()
        raise StrategyError(
            f"The strategy {name}{place(strategy)} asks for a size of {sizes[day]:.10g} on {dates[day]}. "
            "A size is a share of the equity, from -1 to 1. Limit it with .clip(-1, 1)."
        )


def looks_sized(values: np.ndarray) -> bool:
    """Whether a plain strategy's values seem meant as shares of the equity.

    An indicator may stay within 1 too, but it comes close to 0 on its way from one vote to another.
    """
    values = values[~np.isnan(values)]
    sizes = np.abs(values[values != 0])
    if len(values) < LEAST_VALUES or not len(sizes):
        return False
    if sizes.max() > LARGEST or sizes.min() >= 1:
        return False
    if (values > 0).all() or (values < 0).all():  # its sign says nothing
        return True
    if sizes.min() < SMALLEST_SIZE:
        return False
    both_sides = values.min() < 0 < values.max()
    if both_sides and len(np.unique(sizes.round(9))) <= MOST_STEPS:
        return False
    return bool(sizes.max() >= 1 or np.median(sizes) >= USUAL_SIZE)


def undeclared_sizes(strategy: Strategy) -> str:
    """The warning for a strategy that `looks_sized`."""
    return (
        f"The values of {strategy.name} look like shares of the equity, but only their sign counts, so each holds "
        "100% or nothing. To hold those shares, write @rb.strategy(sized=True)."
    )
