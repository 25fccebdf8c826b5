"""The rules of money. The ledger, the wealth mixture and the objectives all charge by these."""

from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.settings import Settings

BASIS_POINTS = 10_000


@dataclass(frozen=True)
class Terms:
    """What an account may do, and what that costs."""

    cost: float = 0.0  # a share of the value traded
    order_fee: float = 0.0  # for each order, as a share of the starting cash
    short_fee: float = 0.0  # a share of the value held short, a year
    long_only: bool = False
    band: float = 0.0  # how far the share of equity may stray from its target before it is traded

    @classmethod
    def of(cls, settings: Settings) -> Terms:
        """The terms of the experts' accounts. The band is the learner's alone."""
        return cls(
            cost=settings.cost_bps / BASIS_POINTS,
            order_fee=settings.fee / settings.cash,
            short_fee=settings.short_bps / BASIS_POINTS,
            long_only=settings.long_only,
        )

    @property
    def floor(self) -> int:
        """The lowest target that is allowed."""
        return 0 if self.long_only else -1

    def free(self) -> Terms:
        """The same without costs or fees, for gross returns."""
        return replace(self, cost=0.0, order_fee=0.0, short_fee=0.0)

    def cost_of(self, units: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """What each of some trades costs, its fee included, for starting cash of 1."""
        return self.order_fee + _trading_costs(units, prices, self.cost)

    def short_fees(self, dates: np.ndarray) -> np.ndarray:
        """The fee at each close, as a share of the value held short."""
        return self.short_fee * years_since_last(dates) if self.short_fee else np.zeros(len(dates))


def years_since_last(dates: np.ndarray) -> np.ndarray:
    """The calendar time from each close back to the one before, in years of 365 days."""
    return np.diff(dates, prepend=dates[0]).astype(float) / 365


@kernel
def trading_cost(units: float, price: float, cost: float) -> float:
    """What it costs to buy or sell so many units."""
    return cost * abs(units) * price


_trading_costs = trading_cost.py_func  # type: ignore[attr-defined]  # the same as plain Python, which takes arrays


@kernel
def price_paid(units: float, price: float, cost: float) -> float:
    """The cash that buying so many units takes, its cost included. A sale has negative units, and brings cash."""
    return units * price + trading_cost(units, price, cost)


@kernel
def short_charge(units: float, fee_per_unit: float) -> float:
    """The fee for holding so many units overnight. Only a short pays."""
    return -fee_per_unit * min(units, 0.0)


@kernel
def interest_earned(cash: float, equity: float, rate: float) -> float:
    """Cash earns only up to the account's equity: what a short sale brings in is not the account's own."""
    return rate * max(min(cash, equity), 0.0)


@kernel
def equity_after_trade(cash: float, units: float, price: float, target: float, cost: float) -> float:
    """The equity after a trade to `target`, which is a share of that very equity, net of the trade's cost."""
    value = units * price
    equity = cash + value
    signed_cost = cost if target * equity > value else -cost
    # This solves: after = equity - signed_cost * (target * after - value)
    return (equity + signed_cost * value) / (1 + signed_cost * target) if equity > 0 else 0.0
