"""Warnings of the symbols that are not in a joint run's universe all through its window."""

import numpy as np

from rwma_backtest.errors import some
from rwma_backtest.formats import change
from rwma_backtest.market.universe import PATIENCE, UniversePrices
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.halts import halts_of, sales_of_leavers


def comings_and_goings(market: Market, universe: UniversePrices) -> list[Notice]:
    is_listed = ~np.isnan(market.close)
    absent, late, stale = [], [], []
    for name, listed in zip(universe.symbols, is_listed.T, strict=True):
        if name in universe.failed:
            continue
        if not listed.any():
            absent.append(name)
        elif not listed[0]:
            late.append(f"{name} ({market.dates[listed.argmax()]})")
        if listed[-1] and (last_bar := universe.prices[name].dates[-1]) < market.dates[-1]:
            stale.append(f"{name} ({last_bar})")

    gone, back = [], []
    moves = {(halt.sold, halt.symbol): halt.move for halt in halts_of(market)}
    for sale in sales_of_leavers(market):
        day, column = sale
        name = universe.symbols[column]
        if sale in moves:
            back.append(f"{name} ({market.dates[day]}, back at {change(moves[sale] / market.fill[sale])})")
        else:
            gone.append(f"{name} ({market.dates[day]})")

    warnings = {
        f"Without a bar in the window, and never held: {some(absent, 6)}.": absent,
        f"Joined the universe after the start: {some(late, 6)}. Until then the others had their share.": late,
        f"Without a bar on the last day, and valued at an earlier close: {some(stale, 6)}.": stale,
        f"Left the universe after {PATIENCE} days without a bar: {some(gone, 6)}. Each was sold at its last close, "
        "which is more than a company that failed would have brought.": gone,
    }
    alarms = {
        f"Sold at the last close after {PATIENCE} days without a bar, but traded again later: {some(back, 6)}. A real "
        "holder could not have sold, so each account pays what its position would have lost, and gets no gain. For "
        "exact figures fill the gap, or use --start or --end.": back,
    }
    return [
        *notices_of(Kind.PRICES, [text for text, names in warnings.items() if names]),
        *notices_of(Kind.HALT, [text for text, names in alarms.items() if names]),
    ]
