"""Round trips: each runs from taking a position in a symbol until the account has none, or one on the other side."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.trading.accounts import Account
from rwma_backtest.trading.books import DUST, Trips
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.halts import halts_of
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.parts import Part, part_of


@dataclass(frozen=True)
class RoundTrips:
    """One account's. Each array has a value per round trip, and each symbol's last may still be open."""

    symbol: np.ndarray  # its column
    entry: np.ndarray  # the row of the fill that began it
    exit: np.ndarray  # the row of the fill or the ruin that ended it; the last row while it is open
    is_closed: np.ndarray
    side: np.ndarray  # +1 long, -1 short
    at_entry: np.ndarray  # the equity before its first cost
    at_exit: np.ndarray  # and after its last; that of the last close while it is open

    @property
    def returns(self) -> np.ndarray:
        return self.at_exit / self.at_entry - 1

    def profits_by_symbol(self, symbols: int) -> np.ndarray:
        """What each symbol has made, the open trips included."""
        return np.bincount(self.symbol, self.at_exit - self.at_entry, symbols).astype(float)

    def on_side(self, side: int) -> Trips:
        """The sums over the closed ones of one side, as the ledger keeps them for every expert."""
        profits = np.where(np.abs(self.returns) < DUST, 0.0, self.at_exit - self.at_entry)
        profits = profits[self.is_closed & (self.side == side)]
        return Trips(
            closed=np.array([len(profits)]),
            won=np.array([np.count_nonzero(profits > 0)]),
            gains=np.array([profits[profits > 0].sum()]),
            losses=np.array([-profits[profits < 0].sum()]),
        )


@dataclass(frozen=True)
class TripFigures:
    """Of closed round trips, with a value for each of several accounts."""

    round_trips: np.ndarray
    win_rate: np.ndarray  # NaN without a round trip
    profit_factor: np.ndarray  # the money won for each unit lost; NaN without a loss


def round_trips_of(account: Account, market: Market, terms: Terms) -> RoundTrips:
    """In the order of their entries."""
    if not market.is_joint:
        return _of_one_symbol(account)
    halts, symbols = halts_of(market), range(account.side.shape[1])
    by_symbol = [_of_one_among_several(account, s, part_of(account, s, market, terms, halts)) for s in symbols]
    joined = {name: np.concatenate([vars(each)[name] for each in by_symbol]) for name in vars(by_symbol[0])}
    order = np.argsort(joined["entry"], kind="stable")
    return RoundTrips(**{name: values[order] for name, values in joined.items()})


def _spans(sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each stretch on one side, and the row after its last."""
    changes = np.flatnonzero(np.diff(sides, prepend=0))
    begins = sides[changes] != 0
    return changes[begins], np.append(changes[1:], len(sides))[: len(changes)][begins]


def _of_one_symbol(account: Account) -> RoundTrips:
    sides = account.side.copy()
    last_row = len(sides) - 1
    is_ruined = account.equity[-1] == 0
    ruin = int(np.argmax(account.equity == 0))
    if is_ruined and account.bought[ruin]:
        sides[ruin] = _side_at_ruin(account, ruin)
    entry, exit = _spans(sides)
    is_closed = (exit <= last_row) | is_ruined
    exit = np.minimum(exit, ruin if is_ruined else last_row)
    at_exit = np.where(is_closed, np.maximum(account.when_flat[exit], 0), account.equity[-1])
    if is_ruined and len(entry) and sides[max(ruin - 1, entry[-1])]:
        at_exit[-1] = 0
    symbol = np.zeros(len(entry), int)
    return RoundTrips(symbol, entry, exit, is_closed, sides[entry].astype(int), account.when_flat[entry], at_exit)


def _of_one_among_several(account: Account, symbol: int, part: Part) -> RoundTrips:
    """A trip's profit is its symbol's alone, and its return is a share of the whole equity at the close before it."""
    sides = account.side[:, symbol].copy()
    is_ruined = account.equity[-1] == 0
    if is_ruined:  # the account's last day, on which it was still on its sides until the close
        sides = sides[: np.argmax(account.equity == 0) + 1]
        bought = account.bought[: len(sides), symbol]
        sides[-1] = np.sign(bought.sum()) * (abs(bought.sum()) > DUST * np.abs(bought).max())
    entry, exit = _spans(sides)
    was_sold = exit < len(sides)
    exit = np.minimum(exit, len(sides) - 1)
    profit = np.where(was_sold, part.when_flat[exit], part.profit[-1]) - part.when_flat[entry]
    at_entry = account.equity[entry - 1]
    symbols = np.full(len(entry), symbol)
    return RoundTrips(symbols, entry, exit, was_sold | is_ruined, sides[entry].astype(int), at_entry, at_entry + profit)


def _side_at_ruin(account: Account, ruin: int) -> float:
    """An account that traded on the day of its ruin was on its new side by the close, unless the fill ruined it."""
    return float(np.sign(account.position[ruin - 1])) if account.when_flat[ruin] > 0 else 0.0


def measure_trips(*sides: Trips) -> TripFigures:
    """The figures of one side, or of both together."""
    closed, won, gains, losses = np.array(sides).sum(axis=0)
    with np.errstate(all="ignore"):
        return TripFigures(closed.astype(np.int64), won / closed, np.where(losses > 0, gains / losses, np.nan))
