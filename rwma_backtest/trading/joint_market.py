"""Several symbols' markets on one calendar. A price that is carried forward values a position, and fills no order."""

from collections.abc import Sequence

import numpy as np

from rwma_backtest.market.other_series import Rates
from rwma_backtest.market.quality.screen import Screened
from rwma_backtest.market.universe import NO_BAR, calendar_of, latest_bars
from rwma_backtest.trading.fills import (
    AT_LAST_CLOSE,
    AT_SIGNAL_CLOSE,
    NO_FILL,
    Market,
    interest_since_last,
    make_market,
)


def joint_market(symbols: Sequence[Screened | None], fill: str, rates: Rates = 0.0) -> Market:
    """The market of several symbols, on every date on which any has a bar. None is a symbol without prices."""
    dates = calendar_of(each.prices.dates for each in symbols if each)
    shape = len(symbols), len(dates)
    close, price = np.full(shape, np.nan), np.full(shape, np.nan)
    kind = np.full(shape, NO_FILL, np.int8)
    can_buy, can_sell = np.zeros((2, *shape), bool)
    for s, screened in enumerate(symbols):
        if screened is None:
            continue
        own, bars = make_market(screened, fill), latest_bars(screened.prices.dates, dates)
        close[s] = np.where(bars == NO_BAR, np.nan, own.close[bars])
        days = np.searchsorted(dates, own.dates)
        if fill == "close":  # which needs no next bar: Friday's close fills Friday's order, whatever Saturday is
            filled = days[days < len(dates) - 1] + 1
            count = len(filled)
            price[s, filled], kind[s, filled] = own.close[:count], AT_SIGNAL_CLOSE
            can_buy[s, filled], can_sell[s, filled] = screened.can_buy[:count], screened.can_sell[:count]
        else:  # nobody could have placed an order for a symbol's first bar
            filled = days[1:]
            price[s, filled], kind[s, filled] = own.fill[1:], own.fill_kind[1:]
            can_buy[s, filled], can_sell[s, filled] = own.can_buy[1:], own.can_sell[1:]
        leaves = 1 + np.flatnonzero((bars[1:] == NO_BAR) & (bars[:-1] != NO_BAR))
        price[s, leaves], kind[s, leaves] = close[s, leaves - 1], AT_LAST_CLOSE

    is_priced = price > 0
    by_day = (np.ascontiguousarray(each.T) for each in (close, price, kind, can_buy & is_priced, can_sell & is_priced))
    return Market(dates, *by_day, interest=interest_since_last(rates, dates))  # type: ignore[misc]
