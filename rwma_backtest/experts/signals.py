"""Signals made elsewhere, as strategies."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.strategy import Strategy, strategy
from rwma_backtest.market.readers.files import read_bytes
from rwma_backtest.market.readers.reader import naming
from rwma_backtest.market.readers.signals import Signals, read_signals
from rwma_backtest.settings import Settings


def signal_strategies(path: Path, settings: Settings) -> list[Strategy]:
    """A strategy for each column of a file of signals."""
    with naming(str(path)):
        data = read_bytes(path)
    signals = read_signals(path, data, settings)
    return [_column_strategy(path, signals, name) for name in signals.columns]


def _column_strategy(path: Path, signals: Signals, name: str) -> Strategy:
    """The strategy that votes as one column says."""
    shared_rows = signals.rows.get(None)  # of a file without a column of symbols
    by_symbol = {symbol.casefold(): rows for symbol, rows in signals.rows.items() if symbol is not None}

    def vote(bars: Bars) -> np.ndarray:
        days = bars.prices.dates
        symbol = bars.prices.origin.symbol
        votes = np.zeros(len(days))
        rows = by_symbol.get(symbol.casefold(), shared_rows)
        if rows is None:
            bars.note(f"{path.name} has signals for {some(signals.rows)} and none for {symbol}, so they abstain.")
            return votes
        dates = signals.dates[rows]
        within = (dates >= days[0]) & (dates <= days[-1])
        matched = within & np.isin(dates, days)
        if not matched.any():
            raise DataError(f"none of the dates in {path.name} is a trading day of the prices.")
        stray = dates[within & ~matched]
        if len(stray):
            bars.note(f"{path.name}: ignored {counted(len(stray), 'row')} on days without a bar ({some(stray)}).")
        if dates[-1] < days[-1]:
            bars.note(f"{path.name} ends on {dates[-1]}, so its signals abstain from then on.")
        for warning in signals.warnings:
            bars.note(f"{path.name}: {warning}")
        votes[np.searchsorted(days, dates[matched])] = signals.columns[name][rows[matched]]
        if not (votes < 0).any():
            bars.note(f"The signal {name} never votes down. Only its sign counts, and 0 abstains.")
        return np.nan_to_num(votes)

    return replace(strategy(vote, name=name), file=str(path), doc=f"The column {name} of {path.name}.")
