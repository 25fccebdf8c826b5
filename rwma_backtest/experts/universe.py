"""What an allocation sees: every symbol's prices on one calendar."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from rwma_backtest.errors import unknown
from rwma_backtest.experts.bars import COLUMNS, NO_OTHERS, Bars, Others
from rwma_backtest.experts.indicators import MissingColumn, Source
from rwma_backtest.market.prices import Origin, Prices
from rwma_backtest.market.universe import NO_BAR, UniversePrices, latest_bars, shares_among_listed


class UnknownSymbol(KeyError):
    """An allocation names a symbol that is not in the run."""

    def __init__(self, symbol: str, known: tuple[str, ...]) -> None:
        super().__init__(symbol, known)
        self.symbol, self.known = symbol, known

    def __str__(self) -> str:
        return unknown("symbol", self.symbol, self.known)


class Universe:
    """The symbols of a joint run. A backtest makes it, and passes it to each allocation.

    Attributes
    ----------
    open, high, low, close, volume : pandas.DataFrame
        Dates x symbols, on every date on which any symbol has a bar. A symbol is NaN before its first bar, and once it
        has left the universe. On a day without a bar all its prices are its last close, and its volume is 0. Changing
        a frame affects no other allocation.
    shares : pandas.DataFrame
        Each symbol's share of the equity: equal, or its weight, among those that are in the universe that day.
    symbols : list of str
    index : pandas.DatetimeIndex
        The dates.
    month_ends, week_ends : pandas.Series
        As those of `Bars`, on these dates.

    `universe["SPY"]` is one symbol's `Bars`, on its own dates, and a loop over the universe gives the symbols.
    `universe.other(name)` is as `Bars.other`.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> @rb.allocation
    ... def half_in_each(universe: rb.Universe):
    ...     return (universe.close.notna() / 2)[universe.month_ends]
    >>> rb.backtest(["sample:sp500", "sample:nasdaq"], strategies=half_in_each).summary()["next"]["targets"]
    {'sample:sp500': 0.5, 'sample:nasdaq': 0.5}
    """

    def __init__(self, prices: UniversePrices, others: Others = NO_OTHERS, *, whole: Universe | None = None) -> None:
        """A cut-off universe takes its frames from the `whole`, whose rows rest on no later one."""
        self.prices = prices
        self.fewest_bars = len(prices)  # that it has handed out for one symbol
        self._others = others
        self._whole = whole
        self._tables: dict[str, np.ndarray] = {}
        self._bars: dict[str, Bars] = {}
        # The calendar as bars, for all that needs only dates. It also collects the notes and the series that are read.
        self.calendar = Bars(Prices(prices.dates, {"close": np.ones(len(prices))}, Origin()), others)

    def __len__(self) -> int:
        return len(self.prices)

    def __getitem__(self, symbol: str) -> Bars:
        name = self.symbols[self.place_of(symbol)]
        if name not in self._bars:
            no_prices = Prices(self.prices.dates[:0], dict.fromkeys(COLUMNS, np.empty(0)), Origin(symbol=name))
            bars = Bars(self.prices.prices.get(name, no_prices), self._others)
            bars.notes, bars.used_others = self.calendar.notes, self.calendar.used_others
            self._bars[name] = bars
            self.fewest_bars = min(self.fewest_bars, len(bars))
        return self._bars[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.prices.symbols)

    @property
    def is_cut(self) -> bool:
        """Whether the look-ahead check has cut it off."""
        return self._whole is not None

    def __contains__(self, symbol: object) -> bool:
        return str(symbol).casefold() in self._places

    def place_of(self, symbol: object) -> int:
        """A symbol's column. Its letter case does not matter."""
        if symbol in self.prices.symbols:
            return self.prices.symbols.index(str(symbol))
        if symbol not in self:
            raise UnknownSymbol(str(symbol), self.prices.symbols)
        return self._places[str(symbol).casefold()]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name.casefold(): place for place, name in enumerate(self.prices.symbols)}

    @property
    def symbols(self) -> list[str]:
        return list(self.prices.symbols)

    @property
    def index(self) -> pd.DatetimeIndex:
        return self.calendar.index

    @property
    def open(self) -> pd.DataFrame:
        return self._frame("open")

    @property
    def high(self) -> pd.DataFrame:
        return self._frame("high")

    @property
    def low(self) -> pd.DataFrame:
        return self._frame("low")

    @property
    def close(self) -> pd.DataFrame:
        return self._frame("close")

    @property
    def volume(self) -> pd.DataFrame:
        return self._frame("volume")

    @property
    def shares(self) -> pd.DataFrame:
        return self._frame("shares")

    @property
    def month_ends(self) -> pd.Series:
        return self.calendar.month_ends

    @property
    def week_ends(self) -> pd.Series:
        return self.calendar.week_ends

    def other(self, name: str, lag: int = 0) -> Bars:
        """Another source on the universe's dates, as `Bars.other` gives it."""
        return self.calendar.other(name, lag)

    def table(self, name: str) -> np.ndarray:
        """The numbers of one of the frames, read-only."""
        if self._whole is not None:
            return self._whole.table(name)[: len(self)]
        if name not in self._tables:
            self._tables[name] = self._shares() if name == "shares" else self._aligned(name)
            self._tables[name].flags.writeable = False
        return self._tables[name]

    def _frame(self, name: str) -> pd.DataFrame:
        return pd.DataFrame(self.table(name), self.index, self.symbols, copy=True)

    def _shares(self) -> np.ndarray:
        return shares_among_listed(np.array(self.prices.weights, float), self.table("close"))

    def _aligned(self, column: str) -> np.ndarray:
        """A column of every symbol. It is NaN for a symbol whose source lacks it."""
        dates = self.prices.dates
        if not any(column in each.columns for each in self.prices.prices.values()):
            raise MissingColumn(column)
        table = np.full((len(self.prices.symbols), len(dates)), np.nan)
        for row, name in zip(table, self.prices.symbols, strict=True):
            own = self.prices.prices.get(name)
            if own is None or column not in own.columns:
                continue
            bars = latest_bars(own.dates, dates)
            without_a_bar = 0.0 if column == "volume" else own.close[bars]
            values = np.where(own.dates[bars] == dates, Source(own.columns).column(column)[bars], without_a_bar)
            row[:] = np.where(bars == NO_BAR, np.nan, values)
        return np.ascontiguousarray(table.T)
