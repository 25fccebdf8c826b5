"""Several symbols' markets on one calendar. A price that is carried forward values a position, and fills no order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rwma_backtest.market.other_series import Rates
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import Screened
from rwma_backtest.market.universe import NO_BAR, latest_bars
from rwma_backtest.trading.fills import (
    AT_LAST_CLOSE,
    NO_FILL,
    Market,
    interest_since_last,
)


@dataclass(frozen=True)
class OwnFills:
    """Where each of one symbol's bars would fill an order."""

    price: np.ndarray
    kind: np.ndarray
    can_buy: np.ndarray
    can_sell: np.ndarray
    days_later: int  # on which the trade is booked: 1 if the bar's close fills that bar's own order, else 0

    @classmethod
    def of(cls, screened: Screened, market: Market, fill: str) -> OwnFills:
        """`market` is that of the symbol's single run."""
        if fill == "close":  # which needs no next bar: Friday's close fills Friday's order, whatever Saturday is
            return cls(market.close, market.fill_kind, screened.can_buy, screened.can_sell, days_later=1)
        kind = market.fill_kind.copy()
        kind[0] = NO_FILL  # nobody could have placed an order for a symbol's first bar
        return cls(market.fill, kind, market.can_buy, market.can_sell, days_later=0)


def joint_market(symbols: Sequence[tuple[Prices, OwnFills] | None], dates: np.ndarray, rates: Rates) -> Market:
    """The market of several symbols, on the `dates` on which any has a bar. None is a symbol without prices."""
    shape = len(symbols), len(dates)
    close, price = np.full(shape, np.nan), np.full(shape, np.nan)
    kind = np.full(shape, NO_FILL, np.int8)
    can_buy, can_sell = np.zeros((2, *shape), bool)
    for s, symbol in enumerate(symbols):
        if symbol is None:
            continue
        prices, own = symbol
        bars = latest_bars(prices.dates, dates)
        close[s] = np.where(bars == NO_BAR, np.nan, prices.close[bars])
        days = np.flatnonzero(np.diff(bars, prepend=NO_BAR) > 0) + own.days_later
        fills = np.flatnonzero((own.kind != NO_FILL) & (days < len(dates)))
        days = days[fills]
        price[s, days], kind[s, days] = own.price[fills], own.kind[fills]
        can_buy[s, days], can_sell[s, days] = own.can_buy[fills], own.can_sell[fills]
        leaves = 1 + np.flatnonzero((bars[1:] == NO_BAR) & (bars[:-1] != NO_BAR))
        price[s, leaves], kind[s, leaves] = close[s, leaves - 1], AT_LAST_CLOSE

    is_priced = price > 0
    return Market(
        dates=dates,
        close=close.T.copy(),
        fill=price.T.copy(),
        fill_kind=kind.T.copy(),
        can_buy=(can_buy & is_priced).T.copy(),
        can_sell=(can_sell & is_priced).T.copy(),
        interest=interest_since_last(rates, dates),
    )
