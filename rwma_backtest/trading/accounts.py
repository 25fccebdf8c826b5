"""One account's whole history: that of following targets, or of holding the sum of many accounts."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.ledger import DUST, Days, Flows, Tally, keep_books, tally_of
from rwma_backtest.trading.money import Terms, interest_earned, price_paid, short_charge


@dataclass(frozen=True)
class Account:
    """For starting cash of 1. Each array has a value per day."""

    position: np.ndarray  # the target after that close, as a share of equity. Zero once the account is ruined
    has_order: np.ndarray  # whether that takes a trade
    bought: np.ndarray  # units, at that day's fill
    when_flat: np.ndarray  # what closing out at that fill would leave, on the days of a trade
    equity: np.ndarray  # at that close
    held: np.ndarray  # the share of that equity which is in the market
    side: np.ndarray  # +1 long, -1 short, 0 in cash. Units that have become worthless still have one
    tally: Tally


def follow_targets(targets: np.ndarray, market: Market, terms: Terms) -> Account:
    """The account that holds the share of equity in `targets` after each close."""
    books = keep_books(targets.astype(float)[:, np.newaxis], market, terms, shares=np.ones(1))
    flows = books.flows
    units = _units_held(flows.bought, flows.equity)
    return Account(
        position=np.where(flows.equity > 0, np.maximum(targets, terms.floor), 0.0),
        has_order=flows.orders > 0,
        bought=flows.bought,
        when_flat=flows.when_flat,
        equity=flows.equity,
        held=_share_held(units, market, flows.equity),
        side=np.sign(units),
        tally=books.tally,
    )


def hold_sum(flows: Flows, market: Market, terms: Terms) -> Account:
    """The account that holds the sum of other accounts' units.

    It trades only the net change, so its costs can only be lower than theirs.
    """
    equity, when_flat = np.empty((2, len(market.dates)))
    _value_sum(flows.bought, flows.closed_out, Days.of(market, terms), equity, when_flat)
    # At a fill only the accounts that trade can be ruined, and their losses reach the sum by the close.
    alive = ~np.logical_or.accumulate((equity <= 0) | (flows.equity == 0))
    equity[~alive] = 0
    bought = np.where(np.append(True, alive[:-1]), flows.bought, 0.0)
    position = np.divide(flows.exposure, equity, out=np.zeros(len(equity)), where=alive)
    units = _units_held(flows.bought + flows.closed_out, equity)
    held = _share_held(units, market, equity)
    tally = tally_of(equity, market.dates, market.interest, trades=int(np.count_nonzero(bought)))
    return Account(
        position=position,
        has_order=(flows.orders > 0) & (np.abs(position - held) > DUST),
        bought=bought,
        when_flat=when_flat,
        equity=equity,
        held=held,
        side=np.sign(units),
        tally=tally._replace(days_invested=np.array([np.count_nonzero(held)])),
    )


def _units_held(bought: np.ndarray, equity: np.ndarray) -> np.ndarray:
    units = np.cumsum(bought)
    units[np.abs(units) < DUST * np.maximum.accumulate(np.abs(units))] = 0
    return np.where(equity > 0, units, 0.0)


def _share_held(units: np.ndarray, market: Market, equity: np.ndarray) -> np.ndarray:
    return np.divide(units * market.close, equity, out=np.zeros(len(equity)), where=equity > 0)


@kernel
def _value_sum(
    bought: np.ndarray, closed_out: np.ndarray, days: Days, equity: np.ndarray, when_flat: np.ndarray
) -> None:
    """Write `equity` and `when_flat` for an account that trades so many units at each fill and each close."""
    cash, units = 1.0, 0.0
    for day in range(len(equity)):
        fill, close = days.fill[day], days.close[day]
        if day:
            cash += interest_earned(cash, equity[day - 1], days.rate_before_fill[day])
        when_flat[day] = cash - price_paid(-units, fill, days.cost)
        cash -= price_paid(bought[day], fill, days.cost)
        units += bought[day]
        cash += interest_earned(cash, cash + units * fill, days.rate_after_fill[day])
        cash -= short_charge(units, days.short_fees[day] * close)
        cash -= price_paid(closed_out[day], close, days.cost)
        units += closed_out[day]
        equity[day] = cash + units * close
