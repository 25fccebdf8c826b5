"""Orders that bring a real account to the backtest's shares of equity.

A real account is never exactly there: it holds whole lots, keeps some cash back, and was filled at an open that
nobody knew. Only what those cannot explain is ordered. So nothing has to be remembered from one morning to the next.
"""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import YEAR
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.rebalancing import SLACK, Fills, Holdings, aim_within_means

LEAST_GAP = 0.015
ORDINARY = 0.95  # the share of the last year's openings that count as such
DRIFT = 0.1  # of a position, by which it may differ from the backtest's on a day without an order
LEAST_CASH = 0.003  # of equity, which lets small orders bear far more than an ordinary gap
SMALLEST_ORDER = 1e-4  # of equity
DIGITS = 6  # of a fraction of a unit


@dataclass(frozen=True)
class Positions:
    """A real account beside the backtest's. Each array has a value per symbol."""

    cash: float
    units: np.ndarray  # held; negative for a short
    prices: np.ndarray  # at the last close
    gaps: np.ndarray  # how far from those each may ordinarily open, as a share
    before: np.ndarray  # the backtest's shares of equity at that close
    after: np.ndarray  # and once its orders are filled

    @property
    def equity(self) -> float:
        return self.cash + float(self.units @ self.prices)

    @property
    def goals(self) -> np.ndarray:
        """The units that are the backtest's share of this account."""
        return self.after * self.equity / self.prices


def ordinary_gap(prices: Prices) -> float:
    """How far from the last close a symbol may ordinarily be filled, as a share of that close."""
    recent = prices[-YEAR - 1 :]
    opens = recent.columns.get("open", recent.close)
    fills = np.where(np.isnan(opens), recent.close, opens)
    with np.errstate(all="ignore"):
        gaps = np.abs(fills[1:] / recent.close[:-1] - 1)
    gaps = np.sort(gaps[np.isfinite(gaps)])
    return max(float(gaps[int(ORDINARY * len(gaps))]), LEAST_GAP) if len(gaps) else LEAST_GAP


def shares_after(held: np.ndarray, targets: np.ndarray, has_order: np.ndarray) -> np.ndarray:
    """The shares of equity that one account of a backtest holds once its orders are filled.

    As in the ledger, an order gets only as far as the money reaches that the other positions leave.
    """
    after = np.where(has_order, targets, held)
    if np.abs(after).sum() > 1 + SLACK and has_order.any():
        fills = Fills(has_order, np.zeros(len(held)), np.zeros(len(held)))
        tied_up = float(np.abs(held[~has_order]).sum())
        aim_within_means(Holdings(held, targets, has_order), np.ones(len(held)), 1.0, tied_up, 0.0, fills)
        after = np.where(has_order, fills.values, held)
    return np.where((np.abs(after - held) > SLACK) | (after == 0), after, held)


def size_orders(account: Positions, lot: float, terms: Terms) -> np.ndarray:
    """The units to buy of each symbol, or to sell if negative. A `lot` of 0 allows fractions.

    The fee of `terms` is in money. The orders can be paid for even if each purchase opens an ordinary gap higher,
    and each sale as much lower.
    """
    lot = max(lot, 10.0**-DIGITS)
    if account.cash < 0:  # the backtest never borrows, so every long position gives way
        return _within_means(account, _due(account, lot) | (account.units > 0), lot, terms)
    is_due = _due(account, lot)
    orders = _within_means(account, is_due, lot, terms)
    return np.zeros(len(orders)) if _only_rescale(orders, account, lot) else orders


def cash_after(account: Positions, orders: np.ndarray, prices: np.ndarray, terms: Terms) -> float:
    """What is left once the orders are filled at these prices, and their costs are paid."""
    costs = terms.cost_of(orders, prices)[orders != 0]
    return account.cash - float(orders @ prices) - float(costs.sum())


def _due(account: Positions, lot: float) -> np.ndarray:
    """The symbols that the backtest trades today, and those in which this account is far from it."""
    units, goals = account.units, account.goals
    is_astray = np.abs(units - goals) > np.maximum(DRIFT, _slack(account)) * np.abs(goals) + lot
    is_on_wrong_side = (units != 0) & (np.sign(units) != np.sign(goals))
    is_due = (account.after != account.before) | is_astray | is_on_wrong_side
    if is_due.any() or not units.any():  # a position of about one lot is never far from none
        is_due |= units == 0
    return is_due


def _slack(account: Positions) -> np.ndarray:
    """The share of each position that the cash kept back and an ordinary opening may have left it off by."""
    traded, held = np.abs(account.after - account.before), np.abs(account.after)
    of_the_account = max(account.gaps @ held / max(held.sum(), 1), account.gaps[traded > 0].max(initial=0))
    # A gap was kept back on each side, and one more has come to pass. A larger turnover moves the equity further.
    return np.maximum(account.gaps, of_the_account) * (3 + traded.sum())


def _within_means(account: Positions, is_due: np.ndarray, lot: float, terms: Terms) -> np.ndarray:
    """The orders for the largest common part of the goals that the cash can pay for."""

    def orders_for(part: float) -> np.ndarray:
        return np.where(is_due, _rounded(account, part, lot), 0.0)

    def can_pay(orders: np.ndarray) -> bool:
        worst_prices = account.prices * (1 + np.sign(orders) * account.gaps)
        is_safe = cash_after(account, orders, worst_prices, terms) >= 0
        return is_safe and cash_after(account, orders, account.prices, terms) >= LEAST_CASH * account.equity

    if can_pay(orders_for(1.0)):
        return orders_for(1.0)
    enough, too_much = 0.0, 1.0
    for _ in range(40):
        part = (enough + too_much) / 2
        enough, too_much = (part, too_much) if can_pay(orders_for(part)) else (enough, part)
    return orders_for(enough)


def _rounded(account: Positions, part: float, lot: float) -> np.ndarray:
    """Each symbol's order for that part of its goal, to the nearest lot. One that closes a position is exact."""
    units, goals = account.units, account.goals
    # To find cash for a purchase, no position is cut further than it may drift. A short is not cut at all.
    kept = np.clip(units, 0, np.maximum((1 - DRIFT) * goals, 0))
    wanted = np.where(goals > 0, np.maximum(part * goals, kept), goals)
    orders = np.round((wanted - units) / lot) * lot
    orders[np.abs(orders) * account.prices < SMALLEST_ORDER * account.equity] = 0
    closes = np.sign(units + orders) != np.sign(goals)  # rounding must not carry it past zero
    return np.where(closes, -units, orders.round(DIGITS)) + 0.0


def _only_rescale(orders: np.ndarray, account: Positions, lot: float) -> bool:
    """Whether the orders would only make all their positions a little larger, or all a little smaller.

    That is what is left after a fill: it changes the equity, and sets free the cash that was kept back for it.
    """
    traded = orders != 0
    units, goals = account.units[traded], account.goals[traded]
    keeps_sides = np.all(np.sign(units) == np.sign(goals))
    is_small = np.all(np.abs(orders[traded]) <= _slack(account)[traded] * np.abs(goals) + lot)
    return bool(keeps_sides and is_small and len(set(np.sign(orders[traded] * units))) == 1)
