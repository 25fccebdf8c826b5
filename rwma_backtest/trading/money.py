"""The rules of money. The ledger, the wealth mixture and the objective pnl all charge by these."""

from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.settings import Settings

BASIS_POINTS = 10_000


@dataclass(frozen=True)
class Terms:
    """What an account may do, and what that costs."""

    cost: float = 0.0  # a share of the value traded
    short_fee: float = 0.0  # a share of the value held short, a year
    long_only: bool = False

    @classmethod
    def of(cls, settings: Settings) -> "Terms":
        return cls(settings.cost_bps / BASIS_POINTS, settings.short_bps / BASIS_POINTS, settings.long_only)

    @property
    def floor(self) -> int:
        """The lowest target that is allowed."""
        return 0 if self.long_only else -1

    def free(self) -> "Terms":
        """The same without costs or fees, for gross returns."""
        return replace(self, cost=0.0, short_fee=0.0)

    def cost_of(self, units: np.ndarray, prices: np.ndarray) -> np.ndarray:
        """What each of some trades costs."""
        trades = zip(units.tolist(), prices.tolist(), strict=True)
        return np.array([trading_cost(traded, price, self.cost) for traded, price in trades])

    def short_fees(self, dates: np.ndarray) -> np.ndarray:
        """The fee at each close, as a share of the value held short, for the calendar days since the last."""
        return self.short_fee * (np.diff(dates, prepend=dates[0]).astype(float) / 365)


@kernel
def trading_cost(units: float, price: float, cost: float) -> float:
    """What it costs to buy or sell so many units."""
    return cost * abs(units) * price


@kernel
def price_paid(units: float, price: float, cost: float) -> float:
    """The cash that buying so many units takes, its cost included. A sale has negative units, and brings cash."""
    return units * price + trading_cost(units, price, cost)


@kernel
def short_charge(units: float, fee_per_unit: float) -> float:
    """The fee for holding so many units overnight. Only a short pays."""
    return -fee_per_unit * min(units, 0.0)


@kernel
def equity_after_trade(cash: float, units: float, price: float, target: float, cost: float) -> float:
    """The equity after a trade to `target`, which is a share of that very equity, net of the trade's cost."""
    value = units * price
    equity = cash + value
    signed_cost = cost if target * equity > value else -cost
    # This solves: after = equity - signed_cost * (target * after - value)
    return (equity + signed_cost * value) / (1 + signed_cost * target) if equity > 0 else 0.0
