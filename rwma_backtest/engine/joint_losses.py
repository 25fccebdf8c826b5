"""The objectives net and pnl among several symbols. Each symbol is charged as in `objectives.py`, and they are summed.

One expert's targets are spelled out at a time, so that no float is held for each day, symbol and expert.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from rwma_backtest.engine.objectives import clipping_scale, most_charged, past_returns, trading_charges
from rwma_backtest.jit import in_threads
from rwma_backtest.market.universe import NO_BAR, UniversePrices, latest_bars
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.ledger import held_targets
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.targets import Targets


def charges(targets: Targets, universe: UniversePrices, terms: Terms) -> np.ndarray:
    """Days x experts: what each day's change of targets costs, in mistakes."""
    rates = np.nan_to_num(_on_calendar(universe, lambda close: trading_charges(close, terms.cost))[-len(targets) :])

    def of_expert(column: int) -> np.ndarray:
        traded = np.abs(np.diff(np.maximum(targets.of_account(column), terms.floor), axis=0, prepend=0))
        return np.minimum(_summed(traded, rates), most_charged(terms.cost))

    return _for_each_expert(of_expert, targets)


def gains(targets: Targets, market: Market, terms: Terms) -> np.ndarray:
    """Days x experts: the return after each close. The last has none yet, and gets zero."""
    close, next_close = market.close[:-1], market.close[1:]
    fill = np.where(np.isnan(market.fill[1:]), next_close, market.fill[1:])
    with np.errstate(all="ignore"):
        overnight, daytime = np.nan_to_num((fill - close) / close), np.nan_to_num((next_close - fill) / close)
    short_fees, is_listed = terms.short_fees(market.dates)[1:], close > 0

    def of_expert(column: int) -> np.ndarray:
        now = np.maximum(held_targets(targets.of_account(column), market)[:-1], terms.floor) * is_listed
        before = np.vstack([np.zeros_like(now[0]), now[:-1]])  # everyone starts in cash
        costs = terms.cost * np.abs(now - before).sum(axis=1) - short_fees * np.minimum(now, 0).sum(axis=1)
        interest = market.interest[1:] * np.clip(1 - now.sum(axis=1), 0, 1)
        return np.append(_summed(before, overnight) + _summed(now, daytime) + interest - costs, 0.0)

    return _for_each_expert(of_expert, targets)


def scale_of_gains(universe: UniversePrices, terms: Terms) -> np.ndarray:
    """For each of the universe's dates, the loss that counts as 1. It rests on the move of the average symbol."""
    squares = pd.DataFrame(_on_calendar(universe, lambda close: past_returns(close).to_numpy() ** 2))
    return clipping_scale(squares.mean(axis=1), terms.cost)


def _on_calendar(universe: UniversePrices, of_closes: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Dates x symbols of a value that is worked out on each symbol's own bars. NaN outside the universe."""
    table = np.full((len(universe), len(universe.symbols)), np.nan)
    for column, name in enumerate(universe.symbols):
        if prices := universe.prices.get(name):
            bars = latest_bars(prices.dates, universe.dates)
            table[:, column] = np.where(bars == NO_BAR, np.nan, of_closes(prices.close)[bars])
    return table


def _summed(targets: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.einsum("ds,ds->d", targets, values)


def _for_each_expert(function: Callable[[int], np.ndarray], targets: Targets) -> np.ndarray:
    return np.column_stack(in_threads(function, range(targets.shape[1])))
