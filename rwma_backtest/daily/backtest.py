"""All that the morning takes from a backtest."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from rwma_backtest.analysis.calls import next_call
from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.evaluate import command_of
from rwma_backtest.daily.entries import BacktestDay
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.rule_run import RuleRun
from rwma_backtest.engine.symbol_window import SymbolWindow
from rwma_backtest.errors import DataError
from rwma_backtest.market.prices import Prices
from rwma_backtest.notices import Notice
from rwma_backtest.results.summary import Call
from rwma_backtest.trading.fills import AT_NEXT_CLOSE, by_symbol
from rwma_backtest.trading.orders import ordinary_gap, shares_after
from rwma_backtest.trading.targets import Targets


@dataclass(frozen=True)
class AccountEnd:
    """One account of a backtest, after the last close."""

    call: Call
    start: date
    equity: float  # for starting cash of 1
    data_hash: str
    experts: int
    notices: tuple[Notice, ...]
    command: str | None  # that repeats it


@dataclass(frozen=True)
class SymbolEnd:
    """One of that account's symbols."""

    name: str
    other_names: tuple[str, ...]
    call: Call  # its shares of equity are of its account
    to_hold: float  # the share that its account holds once the orders are filled
    last_bar: date
    close: float
    quote: float  # the same, before any adjustment
    gap: float  # how far from that it may ordinarily open, as a share
    fills_at_close: bool  # since its opens are missing or stale


def account_end(backtest: Backtest) -> AccountEnd:
    window = backtest.window
    return AccountEnd(
        call=next_call(backtest),
        start=window.dates[0].item(),
        equity=float(backtest.account.equity[-1]),
        data_hash=window.data_hash,
        experts=len(window.experts),
        notices=tuple(notices_on(backtest)),
        command=command_of(backtest),
    )


def symbol_ends(backtest: Backtest, account: AccountEnd) -> list[SymbolEnd]:
    window = backtest.window
    calls = list(account.call.by_symbol.values()) or [account.call]
    to_hold = shares_after(
        np.array([call.held for call in calls]),
        np.array([call.position for call in calls]),
        np.array([call.order is not None for call in calls]),
    )
    ends = []
    for column, (name, prices, call) in enumerate(zip(window.symbols, prices_of(backtest), calls, strict=True)):
        last_row = np.searchsorted(window.dates, prices.dates[-1])
        end = SymbolEnd(
            name=name,
            other_names=prices.names,
            call=call,
            to_hold=float(to_hold[column]),
            last_bar=prices.dates[-1].item(),
            close=float(prices.close[-1]),
            quote=prices.last_quote,
            gap=ordinary_gap(prices),
            fills_at_close=bool(by_symbol(window.market.fill_kind)[last_row, column] == AT_NEXT_CLOSE),
        )
        ends.append(end)
    return ends


def prices_of(backtest: Backtest) -> list[Prices]:
    """Each symbol's, as the backtest saw them: up to its end, and without the rows that are no trading days."""
    window = backtest.window
    if isinstance(window, SymbolWindow):
        return [window.prices]
    assert isinstance(window, JointWindow)
    for name in window.symbols:
        if name not in window.universe.prices:
            raise DataError(f"{name} has no bar up to {window.dates[-1]}.")
    return [window.universe.prices[name] for name in window.symbols]


def days_since(backtest: Backtest, since: date) -> list[list[BacktestDay]]:
    """Each symbol's days from `since` on, and at least its last."""
    dates, account = backtest.window.dates, backtest.account
    rows = slice(min(np.searchsorted(dates, np.datetime64(since)), len(dates) - 1), None)
    days, equity = dates[rows].tolist(), account.equity[rows].tolist()
    positions, orders = by_symbol(account.position)[rows].T.tolist(), _has_order(backtest)[rows].T.tolist()
    return [list(map(BacktestDay, days, *own, equity, strict=True)) for own in zip(positions, orders, strict=True)]


def _has_order(backtest: Backtest) -> np.ndarray:
    """Days x symbols. An allocation's row is an order even at its very target, from which it may drift by the fill."""
    has_order, learner = by_symbol(backtest.account.has_order), backtest.learner
    if not isinstance(learner, RuleRun) or not backtest.window.market.is_joint:
        return has_order
    targets = learner.targets(backtest.settings.seed)
    assert isinstance(targets, Targets)
    return has_order | targets.renewed
