"""One expert's own results within a backtest."""

from functools import cached_property

import pandas as pd

from rwma_backtest.analysis import tables
from rwma_backtest.engine.backtest import Trader


class Trading:
    """One account's tables. `Result.expert` gives an expert's, and a `Result` is the learner's.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> golden_cross = rb.backtest("sample:sp500").expert("sma_cross:fast=50:slow=200")
    >>> golden_cross.round_trips.side.head(3).tolist()
    ['long', 'short', 'long']
    """

    def __init__(self, trader: Trader) -> None:
        self._trader = trader

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A row per bar: the call made after that `close`, its `position`, and the `equity` at that close.

        So the first row's equity is the starting cash, and the last row is tomorrow's call. `return` and
        `buy_and_hold_return` are the day's, as quantstats takes them.
        """
        return tables.daily_table(self._trader)

    @cached_property
    def positions(self) -> pd.DataFrame:
        """Dates x symbols: the share of equity that is held at each close, negative for a short."""
        return tables.positions_table(self._trader)

    @cached_property
    def targets(self) -> pd.DataFrame:
        """Dates x symbols: the share of equity to hold after each close. Between orders the positions drift from it."""
        return tables.targets_table(self._trader)

    @cached_property
    def symbols(self) -> pd.DataFrame:
        """A row per symbol: its `part` of the net return, the same as `profit` in money, and how much was held."""
        return tables.parts_table(self._trader)

    @cached_property
    def trades(self) -> pd.DataFrame:
        """A row per trade, on the day of its fill. Its `action` is the side of its `units`."""
        return tables.trades_table(self._trader)

    @cached_property
    def round_trips(self) -> pd.DataFrame:
        """A row per round trip: `entry`, `exit`, `side`, `days` in bars, and `return` and `profit` after costs.

        Each symbol's last has no `exit` while it is open, and then counts in no figure.
        """
        return tables.round_trips_table(self._trader)
