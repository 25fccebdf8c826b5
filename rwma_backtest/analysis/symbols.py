"""The symbols of a portfolio over time, cut down to as many as a chart can name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rwma_backtest.engine.window import Window
from rwma_backtest.errors import counted


@dataclass(frozen=True)
class HoldingsOverTime:
    """Shares of equity at each close: of the symbols held most, by name, and then of all others together."""

    longs: dict[str, np.ndarray]
    shorts: dict[str, np.ndarray]  # negative
    net: dict[str, np.ndarray]


def held_most(positions: pd.DataFrame, count: int) -> list[str]:
    """The symbols with the largest positions on average, long or short."""
    return list(positions.abs().mean().sort_values(ascending=False, kind="stable").index[:count])


def holdings_over_time(positions: pd.DataFrame, named: int) -> HoldingsOverTime:
    """`positions` is dates x symbols."""
    groups = {symbol: [symbol] for symbol in held_most(positions, named)}
    others = [symbol for symbol in positions if symbol not in groups]
    if others:
        groups[counted(len(others), "other symbol")] = others
    held = {label: positions[symbols].to_numpy() for label, symbols in groups.items()}
    return HoldingsOverTime(
        longs={label: values.sum(axis=1, where=values > 0) for label, values in held.items()},
        shorts={label: values.sum(axis=1, where=values < 0) for label, values in held.items()},
        net={label: values.sum(axis=1) for label, values in held.items()},
    )


def rebased_prices(
    window: Window, symbols: list[str], trades: pd.DataFrame
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    """Some symbols' closes and their trades, with prices scaled so that each symbol's first close is 100."""
    closes, scales = {}, {}
    for symbol in symbols:
        close = window.market.close[:, window.symbols.index(symbol)]
        priced = close[close > 0]
        scales[symbol] = 100 / priced[0] if len(priced) else np.nan
        closes[symbol] = close * scales[symbol]
    own = trades[trades.symbol.isin(symbols)]
    return closes, own.assign(price=own.price * own.symbol.map(scales).astype(float))
