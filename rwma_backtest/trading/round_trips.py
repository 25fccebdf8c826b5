"""Round trips: each runs from leaving cash until the account is in cash again, or on the other side."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.trading.accounts import Account
from rwma_backtest.trading.ledger import DUST, Trips


@dataclass(frozen=True)
class RoundTrips:
    """One account's. Each array has a value per round trip, and the last one may still be open."""

    entry: np.ndarray  # the row of the fill that began it
    exit: np.ndarray  # the row of the fill or the ruin that ended it; the last row while it is open
    is_closed: np.ndarray
    side: np.ndarray  # +1 long, -1 short
    at_entry: np.ndarray  # the equity before its first cost
    at_exit: np.ndarray  # and after its last; that of the last close while it is open

    @property
    def returns(self) -> np.ndarray:
        return self.at_exit / self.at_entry - 1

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


def round_trips_of(account: Account) -> RoundTrips:
    sides = account.side.copy()
    last_row = len(sides) - 1
    is_ruined = account.equity[-1] == 0
    ruin = int(np.argmax(account.equity == 0))
    if is_ruined and account.bought[ruin]:
        sides[ruin] = _side_at_ruin(account, ruin)
    changes = np.flatnonzero(np.diff(sides, prepend=0))
    begins = sides[changes] != 0
    entry = changes[begins]
    exit = np.append(changes[1:], last_row + 1)[: len(changes)][begins]
    is_closed = (exit <= last_row) | is_ruined
    exit = np.minimum(exit, ruin if is_ruined else last_row)
    at_exit = np.where(is_closed, np.maximum(account.when_flat[exit], 0), account.equity[-1])
    if is_ruined and len(entry) and sides[max(ruin - 1, entry[-1])]:
        at_exit[-1] = 0
    return RoundTrips(entry, exit, is_closed, sides[entry].astype(int), account.when_flat[entry], at_exit)


def _side_at_ruin(account: Account, ruin: int) -> float:
    """An account that traded on the day of its ruin was on its new side by the close, unless the fill ruined it."""
    return float(np.sign(account.position[ruin - 1])) if account.when_flat[ruin] > 0 else 0.0


def measure_trips(*sides: Trips) -> TripFigures:
    """The figures of one side, or of both together."""
    closed, won, gains, losses = np.sum(sides, axis=0)
    with np.errstate(all="ignore"):
        return TripFigures(closed.astype(np.int64), won / closed, np.where(losses > 0, gains / losses, np.nan))
