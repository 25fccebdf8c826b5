"""What the ledger keeps of its accounts. Every account starts with cash of 1."""

from typing import NamedTuple

import numpy as np

DUST = 1e-12  # a share of equity this small is only what rounding leaves


class Tally(NamedTuple):
    """What the ledger keeps in place of each account's whole history. Each array has a value per account."""

    equity: np.ndarray  # at the last close
    lowest: np.ndarray  # the least share of an earlier peak
    return_sum: np.ndarray  # of the daily returns
    return_squares: np.ndarray
    return_by_rate: np.ndarray  # the sum of each day's return times its interest rate
    downside_squares: np.ndarray  # of what daily returns fell short of that rate
    returns: np.ndarray  # how many were summed: they stop at ruin
    trades: np.ndarray
    days_invested: np.ndarray


class Trips(NamedTuple):
    """Each account's closed round trips on one side, long or short."""

    closed: np.ndarray
    won: np.ndarray
    gains: np.ndarray  # of the winners, in money
    losses: np.ndarray  # of the losers, as a positive amount


class Flows(NamedTuple):
    """Sums over the accounts, each weighted by its share of the starting cash. Each array has a value per day.

    With several symbols, units, exposure and orders are days x symbols, and `when_flat` and the votes are not kept.
    """

    bought: np.ndarray  # units, at the fill
    closed_out: np.ndarray  # units bought back from accounts ruined at the close
    shortfall: np.ndarray  # what the day's ruined accounts lost below zero, closing costs included
    when_flat: np.ndarray  # what closing out at the fill would leave, for accounts that trade there
    equity: np.ndarray
    voting: np.ndarray  # equity times target
    voting_up: np.ndarray  # the equity of those whose target is above zero
    voting_down: np.ndarray
    exposure: np.ndarray  # the value to hold after the day's decision, at this close
    orders: np.ndarray  # that the day's decision gives


class Books(NamedTuple):
    tally: Tally
    longs: Trips
    shorts: Trips
    curves: np.ndarray  # days x accounts of equity at each close, if asked for
    flows: Flows  # if shares were given
