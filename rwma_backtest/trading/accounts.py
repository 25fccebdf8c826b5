"""One account's whole history: that of following targets, or of holding the sum of many accounts."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.ledger import Flows, Tally, keep_books, tally_of
from rwma_backtest.trading.money import Terms, price_paid, short_charge


@dataclass(frozen=True)
class Account:
    """For starting cash of 1. Each array has a value per day."""

    position: np.ndarray  # the share of equity to hold after that close
    equity: np.ndarray  # at that close
    bought: np.ndarray  # units, at that day's fill
    tally: Tally


def follow_targets(targets: np.ndarray, market: Market, terms: Terms) -> Account:
    """The account that holds the share of equity in `targets` after each close."""
    books = keep_books(targets[:, np.newaxis], market, terms, curves=True, shares=np.ones(1))
    position = np.maximum(targets, terms.floor).astype(float)
    return Account(position, books.curves[:, 0], books.flows.bought, books.tally)


def hold_sum(flows: Flows, market: Market, terms: Terms) -> Account:
    """The account that holds the sum of other accounts' units.

    It trades only the net change, so its costs can only be lower than theirs.
    """
    equity = np.empty(len(market.dates))
    _value_sum(flows, market.fill, market.close, terms.short_fees(market.dates), terms.cost, equity)
    # At a fill only the accounts that trade can be ruined, and their losses reach the sum by the close.
    alive = ~np.logical_or.accumulate((equity <= 0) | (flows.equity == 0))
    equity[~alive] = 0
    bought = np.where(np.append(True, alive[:-1]), flows.bought, 0.0)
    position = np.divide(flows.exposure, equity, out=np.zeros(len(equity)), where=alive)
    return Account(position, equity, bought, tally_of(equity, market.dates, int(np.count_nonzero(bought))))


@kernel
def _value_sum(
    flows: Flows, fill: np.ndarray, close: np.ndarray, short_fees: np.ndarray, cost: float, equity: np.ndarray
) -> None:
    """Write the `equity` at each close of an account that trades the units in `flows`."""
    cash, units = 1.0, 0.0
    for day in range(len(close)):
        cash -= price_paid(flows.bought[day], fill[day], cost)
        units += flows.bought[day]
        cash -= short_charge(units, short_fees[day] * close[day])
        cash -= price_paid(flows.closed_out[day], close[day], cost)
        units += flows.closed_out[day]
        equity[day] = cash + units * close[day]
