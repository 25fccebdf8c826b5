"""Warnings of the symbols that are not in a joint run's universe all through its window."""

import numpy as np

from rwma_backtest.errors import some
from rwma_backtest.formats import change
from rwma_backtest.market.universe import PATIENCE, UniversePrices
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.trading.fills import AT_LAST_CLOSE, Market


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
    is_after_the_start = (market.dates > market.dates[0])[:, np.newaxis]
    for day, column in np.argwhere((market.fill_kind == AT_LAST_CLOSE) & is_after_the_start):
        name, later = universe.symbols[column], market.close[day:, column][is_listed[day:, column]]
        if len(later):
            back.append(f"{name} ({market.dates[day]}, back at {change(later[0] / market.fill[day, column] - 1)})")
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
        "holder could not have sold, and would have had that move. Fill the gap, or use --start or --end.": back,
    }
    return [
        *notices_of(Kind.PRICES, [text for text, names in warnings.items() if names]),
        *notices_of(Kind.HALT, [text for text, names in alarms.items() if names]),
    ]
