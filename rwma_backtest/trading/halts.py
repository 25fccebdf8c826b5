"""Symbols that were sold for want of bars, and then traded again.

No holder could have made that sale. So on the day that the symbol is back, the account pays what the position would
have lost meanwhile. A gain is not paid out, since the money was free to earn elsewhere.
"""

from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.fills import AT_LAST_CLOSE, AT_OPEN, Market


class Halt(NamedTuple):
    """One symbol's time outside the universe."""

    symbol: int  # its column
    sold: int  # the row of the sale
    back: int  # the row of its next bar
    move: float  # in money a unit, from the price of the sale to the first price after it


def sales_of_leavers(market: Market) -> list[tuple[int, int]]:
    """The row and the column of each. Nobody holds anything on the first day."""
    sales = np.flatnonzero(market.fill_kind[1:] == AT_LAST_CLOSE)
    rows, symbols = np.divmod(sales, market.close[0].size)
    return list(zip((rows + 1).tolist(), symbols.tolist(), strict=True))


def halts_of(market: Market) -> list[Halt]:
    halts = []
    for sold, symbol in sales_of_leavers(market):
        is_listed = ~np.isnan(market.close[sold:, symbol])
        if is_listed.any():
            back = sold + int(is_listed.argmax())
            first_prices = market.fill if market.fill_kind[back, symbol] == AT_OPEN else market.close
            halts.append(Halt(symbol, sold, back, float(first_prices[back, symbol] - market.fill[sold, symbol])))
    return halts


@kernel
def loss_in_halt(units: float, move: float) -> float:
    """What so many units would have lost. A short has negative units, and loses by a rise."""
    return max(-units * move, 0.0)


def loss_of(halt: Halt, bought: np.ndarray) -> float:
    """What a halt costs the account that has `bought` so many units, by day and symbol."""
    return loss_in_halt(-bought[halt.sold, halt.symbol], halt.move)


def losses_by_day(bought: np.ndarray, market: Market) -> np.ndarray:
    """What that account pays at each close."""
    losses = np.zeros(len(market.dates))
    for halt in halts_of(market):
        losses[halt.back] += loss_of(halt, bought)
    return losses


def moves_by_sale(market: Market) -> np.ndarray:
    """Days x symbols: each halt's move on the day of its sale, and zero elsewhere. It has no rows without a halt."""
    halts = halts_of(market)
    moves = np.zeros((len(market.dates) if halts else 0, market.close.shape[1]))
    for halt in halts:
        moves[halt.sold, halt.symbol] = halt.move
    return moves


@kernel
def note_losses(units: np.ndarray, moves: np.ndarray, owed: np.ndarray, spent: np.ndarray) -> None:
    """Before a day's sales: write what will be `owed` for each, and charge it to the round trip that the sale ends."""
    for s in range(len(units)):
        loss = loss_in_halt(units[s], moves[s])
        owed[s] += loss
        spent[s] += loss


@kernel
def pay_losses(owed: np.ndarray, closes: np.ndarray) -> float:
    """Settle what is owed for the symbols that are back, and return the sum."""
    paid = 0.0
    for s in range(len(owed)):
        if not np.isnan(closes[s]):
            paid += owed[s]
            owed[s] = 0.0
    return paid
