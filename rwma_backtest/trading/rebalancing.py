"""One account's orders in several symbols at one moment: which can be filled, and for how much.

Each array has a value per symbol. The loops choose between values and do not branch, so that they run on vector
instructions.
"""

from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import summing_kernel
from rwma_backtest.trading.books import DUST
from rwma_backtest.trading.money import price_paid

SLACK = 1e-8  # of equity, by which rounding may carry the positions past it
MOST_STEPS = 50  # to find the equity after costs. Three are usual


class Holdings(NamedTuple):
    """One account's positions and orders."""

    units: np.ndarray
    targets: np.ndarray  # shares of equity
    has_order: np.ndarray


class Quotes(NamedTuple):
    """The market at one moment of a day."""

    prices: np.ndarray  # the latest of each symbol, whether or not it trades now
    can_buy: np.ndarray  # now
    can_sell: np.ndarray


class Fills(NamedTuple):
    """What one account does at that moment."""

    is_open: np.ndarray  # it has an order that can trade now
    values: np.ndarray  # to hold afterwards, in money
    bought: np.ndarray  # units


class Choice(NamedTuple):
    """Sums over the orders that can trade now."""

    orders: int
    astray: int  # those whose position is not at its target
    size: float  # of their targets
    tied_up: float  # the money in all other positions, long or short


@summing_kernel
def worth(units: np.ndarray, prices: np.ndarray) -> float:
    total = 0.0
    for s in range(len(units)):
        total += units[s] * prices[s]
    return total


@summing_kernel
def choose_orders(account: Holdings, quotes: Quotes, equity: float, fills: Fills) -> Choice:
    """Write which orders are open: their symbol trades now, on the side that they need."""
    units, targets, has_order = account
    prices, can_buy, can_sell = quotes
    is_open = fills.is_open
    orders = astray = 0
    size = tied_up = 0.0
    for s in range(len(units)):
        value = units[s] * prices[s]
        gap = targets[s] * equity - value
        trades = has_order[s] & ((can_buy[s] & (gap >= 0)) | (can_sell[s] & (gap <= 0)))
        is_open[s] = trades
        orders += trades
        astray += trades & (abs(gap) > DUST * equity)
        size += abs(targets[s]) * trades
        tied_up += abs(value) * (1 - trades)
    return Choice(orders, astray, size, tied_up)


@summing_kernel
def equity_after_costs(account: Holdings, prices: np.ndarray, is_open: np.ndarray, equity: float, cost: float) -> float:
    """The equity that is left once the open orders have reached their targets, which are shares of that very equity.

    If it is known which symbols are bought and which are sold, this is `money.equity_after_trade` with sums in it.
    The costs may turn a small purchase into a sale, so that is repeated until nothing changes.
    """
    units, targets, _ = account
    after = equity
    for _ in range(MOST_STEPS if cost else 0):
        signed_values = signed_targets = 0.0
        for s in range(len(units)):
            value = units[s] * prices[s]
            side = (1.0 if targets[s] * after > value else -1.0) * is_open[s]
            signed_values += side * value
            signed_targets += side * targets[s]
        before, after = after, (equity + cost * signed_values) / (1 + cost * signed_targets)
        if cost * abs(after - before) <= 1e-16 * equity:  # the next step would be less than this
            break
    return after


@summing_kernel
def aim_at_targets(targets: np.ndarray, equity: float, values: np.ndarray) -> None:
    for s in range(len(targets)):
        values[s] = targets[s] * equity


@summing_kernel
def aim_within_means(
    account: Holdings, prices: np.ndarray, equity: float, tied_up: float, cost: float, fills: Fills
) -> None:
    """Write the values to hold when other positions tie up money that the orders would need. Nothing is borrowed.

    What must shrink does so in full. What must grow goes the same share of its way, as far as the money reaches.
    """
    units, targets, _ = account
    is_open, values, _ = fills
    room, lacking = equity - tied_up, 0.0
    for s in range(len(units)):
        value, goal = units[s] * prices[s], targets[s] * equity
        values[s] = min(max(value, min(goal, 0.0)), max(goal, 0.0))  # the part that is kept
        room -= (abs(values[s]) + cost * abs(value - values[s])) * is_open[s]
        lacking += abs(goal - values[s]) * is_open[s]
    share = min(room / ((1 + cost) * lacking), 1.0) if room > 0 and lacking > 0 else 0.0
    for s in range(len(units)):
        values[s] += share * (targets[s] * equity - values[s])


@summing_kernel
def trade_to_values(
    account: Holdings, prices: np.ndarray, least: float, cost: float, fills: Fills
) -> tuple[float, int]:
    """Fill the open orders, but none for less than `least` in money. Returns the cash paid, and how many traded."""
    units = account.units
    is_open, values, bought = fills
    paid, trades = 0.0, 0
    for s in range(len(units)):
        closes = (values[s] == 0) & (units[s] != 0)
        trading = is_open[s] & ((abs(values[s] - units[s] * prices[s]) > least) | closes)
        new_units = values[s] / max(prices[s], 1e-300) if trading else units[s]
        bought[s] = new_units - units[s]
        units[s] = new_units
        paid += price_paid(bought[s], prices[s], cost)
        trades += trading
    return paid, trades


@summing_kernel
def awaits_a_sale(account: Holdings, prices: np.ndarray, is_open: np.ndarray, equity: float) -> bool:
    """Whether an order that cannot trade yet will free money."""
    units, targets, has_order = account
    found = False
    for s in range(len(units)):
        found |= has_order[s] & ~is_open[s] & (abs(units[s] * prices[s]) > abs(targets[s] * equity))
    return found
