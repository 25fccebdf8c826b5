"""What one symbol made for an account that holds several."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rwma_backtest.market.quality.recent import previous
from rwma_backtest.trading.accounts import Account
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.halts import Halt, loss_of
from rwma_backtest.trading.money import Terms


@dataclass(frozen=True)
class Part:
    """One symbol's, for starting cash of 1."""

    profit: np.ndarray  # up to each close, after all that the symbol has cost
    when_flat: np.ndarray  # the profit if it were closed out at each day's fill, on the days of a trade


def part_of(account: Account, symbol: int, market: Market, terms: Terms, halts: Iterable[Halt]) -> Part:
    """The parts of all symbols, with the interest on the cash, add up to the account's result."""
    bought = account.bought[:, symbol].copy()
    close, fill = np.nan_to_num(market.close[:, symbol]), np.nan_to_num(market.fill[:, symbol])
    value = account.held[:, symbol] * account.equity
    units = np.divide(value, close, out=np.zeros(len(close)), where=close > 0)
    before = previous(units, 0.0)

    traded = np.flatnonzero(bought)
    costs = -terms.short_fees(market.dates) * np.minimum(before + bought, 0) * close
    closing_costs = np.zeros(len(close))
    costs[traded] += terms.cost_of(bought[traded], fill[traded])
    closing_costs[traded] = terms.cost_of(before[traded], fill[traded]) * (before[traded] != 0)
    for halt in halts:
        if halt.symbol == symbol:  # the loss belongs to the round trip that the sale ended
            loss = loss_of(halt, account.bought)
            costs[halt.sold] += loss
            closing_costs[halt.sold] += loss

    overnight = before * (fill - previous(close, 0.0))
    profit = np.cumsum(overnight + (before + bought) * (close - fill) - costs)
    return Part(profit, previous(profit, 0.0) + overnight - closing_costs)
