"""What vectorbt makes of our votes and targets, and a job for it to be timed on."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import vectorbt


def total_returns(prices: pd.DataFrame, votes: pd.DataFrame) -> np.ndarray:
    return _signal_books(prices, votes).total_return().to_numpy()


def round_trips(prices: pd.DataFrame, votes: pd.DataFrame) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Every position, with its profit as a share of the starting cash, and the figures of the closed ones.

    Those are counts, win rates and profit factors: of all, of the long ones and of the short ones.
    """
    books = _signal_books(prices, votes)
    trips, closed = books.positions.records_readable, books.positions.closed
    sides = closed, closed.long, closed.short
    figures = [np.column_stack([side.count(), side.win_rate(), side.profit_factor()]) for side in sides]
    return trips.assign(PnL=trips["PnL"] / books.init_cash.iloc[0]), figures


def equity_without_costs(close: pd.DataFrame, opens: pd.DataFrame, orders: list[pd.DataFrame]) -> np.ndarray:
    return _shared_cash_books(close, opens, orders, cost=0).value().to_numpy()


def rotations(close: pd.DataFrame, opens: pd.DataFrame, orders: list[pd.DataFrame]) -> Callable[[], None]:
    """A job that computes each account's return, Sharpe ratio and drawdown."""

    def job() -> None:
        books = _shared_cash_books(close, opens, orders, cost=5e-4)
        books.total_return(), books.sharpe_ratio(), books.max_drawdown()

    return job


def _signal_books(prices: pd.DataFrame, votes: pd.DataFrame) -> vectorbt.Portfolio:
    """Each column of votes, traded at the next open."""
    window, orders = prices.loc[votes.index].rename_axis("date"), votes.shift(fill_value=0)
    return vectorbt.Portfolio.from_signals(
        window.close,
        entries=orders > 0,
        exits=orders == 0,
        short_entries=orders < 0,
        short_exits=orders == 0,
        price=window.open,
        fees=5e-4,
        freq="D",
    )


def _shared_cash_books(
    close: pd.DataFrame, opens: pd.DataFrame, orders: list[pd.DataFrame], cost: float
) -> vectorbt.Portfolio:
    """An account for each table of orders."""
    return vectorbt.Portfolio.from_orders(
        np.tile(close, len(orders)),
        size=np.hstack(orders),
        size_type="targetpercent",
        price=np.tile(opens, len(orders)),
        fees=cost,
        group_by=np.arange(len(orders)).repeat(close.shape[1]),
        cash_sharing=True,
        call_seq="auto",
        freq="D",
    )
