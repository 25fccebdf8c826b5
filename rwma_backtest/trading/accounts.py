"""One account's whole history: that of following targets, or of holding the sum of many accounts."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.books import DUST, Flows, Tally
from rwma_backtest.trading.fills import AT_SIGNAL_CLOSE, Market, by_symbol, in_any_symbol
from rwma_backtest.trading.halts import losses_by_day
from rwma_backtest.trading.ledger import keep_books, tally_of
from rwma_backtest.trading.money import Terms, interest_earned, price_paid, short_charge
from rwma_backtest.trading.targets import Targets


@dataclass(frozen=True)
class Account:
    """For starting cash of 1. Each array has a value per day, and in a joint market all but equity one per symbol."""

    position: np.ndarray  # the target after that close, as a share of equity. Zero once the account is ruined
    has_order: np.ndarray  # whether that takes a trade
    bought: np.ndarray  # units, at that day's fill
    when_flat: np.ndarray  # what closing out at that fill would leave, on the days of a trade. Of one symbol alone
    equity: np.ndarray  # at that close
    held: np.ndarray  # the share of that equity which is in the market
    side: np.ndarray  # +1 long, -1 short, 0 in cash. Units that have become worthless still have one
    tally: Tally


def follow_targets(targets: np.ndarray | Targets, market: Market, terms: Terms) -> Account:
    """The account that holds the shares of equity in `targets` after each close. It trades when they change.

    They are a row per day, with a column per symbol in a joint market, or one account's `Targets`.
    """
    column: np.ndarray | Targets
    if market.is_joint:
        column = targets if isinstance(targets, Targets) else Targets.of(targets)
        position = column.of_account()
    else:
        position = np.array(targets, float).ravel()
        column = position[:, np.newaxis]
    books = keep_books(column, market, terms, shares=np.ones(1))
    flows = books.flows
    np.maximum(position, terms.floor, out=position)
    position[flows.equity == 0] = 0
    held, side = _holdings(flows.bought, market, flows.equity)
    return Account(position, flows.orders > 0, flows.bought, flows.when_flat, flows.equity, held, side, books.tally)


def hold_sum(flows: Flows, market: Market, terms: Terms) -> Account:
    """The account that holds the sum of other accounts' units.

    It trades only the net change, so its costs can only be lower than theirs.
    """
    equity, when_flat = value_of_sum(flows, market, terms)
    ruined, bought, owned = equity == 0, flows.bought, flows.bought
    if flows.closed_out.any():
        owned = flows.bought + flows.closed_out
    if ruined.any():
        bought = bought.copy()
        bought[1:][ruined[:-1]] = 0
    held, side = _holdings(owned, market, equity)
    position = (flows.exposure.T / np.where(ruined, np.inf, equity)).T
    gaps = position - held
    tally = tally_of(equity, market.dates, market.interest, trades=int(np.count_nonzero(bought)))
    return Account(
        position=position,
        has_order=(flows.orders > 0) & ((gaps > DUST) | (gaps < -DUST)),
        bought=bought,
        when_flat=when_flat,
        equity=equity,
        held=held,
        side=side,
        tally=tally._replace(days_invested=np.array([np.count_nonzero(in_any_symbol(held))])),
    )


def value_of_sum(flows: Flows, market: Market, terms: Terms) -> tuple[np.ndarray, np.ndarray]:
    """The `equity` and `when_flat` of that account."""
    equity, when_flat = np.zeros((2, len(market.dates)))
    _value_sum(
        by_symbol(flows.bought),
        by_symbol(flows.closed_out),
        by_symbol(market.fill),
        by_symbol(market.fill_kind),
        by_symbol(market.close),
        market.interest,
        terms.short_fees(market.dates),
        losses_by_day(flows.bought, market),
        terms.cost,
        equity,
        when_flat,
    )
    # At a fill only the accounts that trade can be ruined, and their losses reach the sum by the close.
    equity[np.logical_or.accumulate((equity <= 0) | (flows.equity == 0))] = 0
    return equity, when_flat


def _holdings(bought: np.ndarray, market: Market, equity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An account's `held` and `side`."""
    held, side = np.zeros(bought.shape), np.zeros(bought.shape, np.int8)
    _write_holdings(by_symbol(bought), by_symbol(market.close), equity, by_symbol(held), by_symbol(side))
    return held, side


@kernel
def _write_holdings(
    bought: np.ndarray, close: np.ndarray, equity: np.ndarray, held: np.ndarray, side: np.ndarray
) -> None:
    units, most = np.zeros(bought.shape[1]), np.zeros(bought.shape[1])
    for day in range(len(equity)):
        for s in range(len(units)):
            units[s] += bought[day, s]
            most[s] = max(most[s], abs(units[s]))
            if abs(units[s]) > DUST * most[s] and equity[day] > 0:  # a sum of trades is never quite zero
                held[day, s] = units[s] * close[day, s] / equity[day]
                side[day, s] = 1 if units[s] > 0 else -1


@kernel
def _value_sum(
    bought: np.ndarray,
    closed_out: np.ndarray,
    fill: np.ndarray,
    fill_kind: np.ndarray,
    close: np.ndarray,
    interest: np.ndarray,
    short_fees: np.ndarray,
    lost_in_halts: np.ndarray,
    cost: float,
    equity: np.ndarray,
    when_flat: np.ndarray,
) -> None:
    """Write `equity` and `when_flat` for an account that trades so many units at each fill and each close."""
    cash, invested, units = 1.0, 0.0, np.zeros(bought.shape[1])
    equity[0] = when_flat[0] = cash
    for day in range(1, len(equity)):
        for before_the_night in (True, False):
            for s in range(len(units)):
                if bought[day, s] and (fill_kind[day, s] == AT_SIGNAL_CLOSE) == before_the_night:
                    when_flat[day] = cash - price_paid(-units[s], fill[day, s], cost)
                    cash -= price_paid(bought[day, s], fill[day, s], cost)
                    invested += bought[day, s] * fill[day, s]
                    units[s] += bought[day, s]
            if before_the_night:
                cash += interest_earned(cash, cash + invested, interest[day])
        cash -= lost_in_halts[day]
        invested = 0.0
        for s in range(len(units)):
            if close[day, s] > 0:
                cash -= short_charge(units[s], short_fees[day] * close[day, s])
                if closed_out[day, s] and not when_flat[day]:  # which may begin or end a round trip too
                    when_flat[day] = cash - price_paid(-units[s], close[day, s], cost)
                cash -= price_paid(closed_out[day, s], close[day, s], cost)
                invested += (units[s] + closed_out[day, s]) * close[day, s]
            units[s] += closed_out[day, s]
        equity[day] = cash + invested
