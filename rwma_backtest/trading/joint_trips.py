"""The joint ledger's count of one account's round trips. Each array has a value per symbol."""

import numpy as np

from rwma_backtest.jit import kernel, summing_kernel
from rwma_backtest.trading.books import DUST, Trips
from rwma_backtest.trading.money import price_paid


@summing_kernel
def note_trades(
    units: np.ndarray,
    bought: np.ndarray,
    prices: np.ndarray,
    cost: float,
    order_fee: float,
    spent: np.ndarray,
    profits: np.ndarray,
) -> None:
    """Charge each trade to its symbol's round trip, and write the `profits` if they ended here.

    `units` is what is held after the trade.
    """
    for s in range(len(units)):
        so_far = spent[s] + price_paid(bought[s], prices[s], cost) + order_fee * (bought[s] != 0)
        opening = price_paid(units[s], prices[s], cost)  # the part of a reversal that begins the next trip
        profits[s] = opening - so_far
        spent[s] = opening if _ends_trip(units[s], bought[s]) else so_far


@kernel
def _ends_trip(units: float, bought: float) -> bool:
    before = units - bought
    return (before != 0) & (units * before <= 0)


@summing_kernel
def count_trips(
    units: np.ndarray, bought: np.ndarray, profits: np.ndarray, side: float, trips: Trips, column: int
) -> None:
    """Add the round trips on one side, +1 or -1, that the trades have ended."""
    closed = won = gains = losses = 0.0
    for s in range(len(units)):
        ends = _ends_trip(units[s], bought[s]) & (side * bought[s] < 0)
        profit = profits[s] if ends & (abs(profits[s]) >= DUST) else 0.0
        closed += 1.0 if ends else 0.0
        won += 1.0 if profit > 0 else 0.0
        gains += max(profit, 0.0)
        losses -= min(profit, 0.0)
    trips.closed[column] += closed
    trips.won[column] += won
    trips.gains[column] += gains
    trips.losses[column] += losses
