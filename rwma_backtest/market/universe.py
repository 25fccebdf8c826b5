"""The symbols of a joint run, and the calendar that they share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.market.prices import Prices

PATIENCE = 10  # weekdays without a bar, while others have one, after which a symbol leaves the universe
NO_BAR = -1


@dataclass(frozen=True)
class UniversePrices:
    """Each symbol's prices on its own dates."""

    symbols: tuple[str, ...]
    weights: tuple[float, ...]  # of each symbol, in any scale
    prices: Mapping[str, Prices]  # a symbol that failed, or whose bars begin after the end, has none
    failed: Mapping[str, str]  # the reason
    dates: np.ndarray  # on which any has a bar

    def __len__(self) -> int:
        return len(self.dates)

    @property
    def invested(self) -> float:
        """The share of the equity that any expert may use. That of a symbol that failed stays in cash."""
        failed = sum(weight for name, weight in zip(self.symbols, self.weights, strict=True) if name in self.failed)
        return 1 - failed / sum(self.weights)

    def __getitem__(self, days: slice) -> UniversePrices:
        """The first days alone. A symbol that has no bar by then keeps its columns, without a row."""
        dates = self.dates[days]
        cut = {name: each[: np.searchsorted(each.dates, dates[-1], "right")] for name, each in self.prices.items()}
        return replace(self, prices=cut, dates=dates)


def shares_among_listed(weights: np.ndarray, close: np.ndarray) -> np.ndarray:
    """Dates x symbols: each one's share of the equity, by its weight among those that have a price that day."""
    listed = (close > 0) * weights
    total = listed.sum(axis=1, keepdims=True)
    return np.divide(listed, total, out=listed, where=total > 0)


def calendar_of(dates: Iterable[np.ndarray]) -> np.ndarray:
    """Every date that is among any of `dates`, in order."""
    calendar = np.empty(0, "datetime64[D]")
    for own in dates:
        if not np.array_equal(own, calendar[-len(own) :]):  # most symbols have the dates of those before them
            calendar = np.union1d(calendar, own)
    return calendar


def latest_bars(own_dates: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """For each day of the calendar, the row of a symbol's latest bar. NO_BAR where it is not in the universe."""
    bars = np.full(len(calendar), NO_BAR)
    if not len(own_dates):
        return bars
    if np.array_equal(own_dates, calendar[-len(own_dates) :]):
        bars[-len(own_dates) :] = np.arange(len(own_dates))
        return bars
    days = np.searchsorted(calendar, own_dates)
    bars[days] = np.arange(len(days))
    bars = np.maximum.accumulate(bars)
    weekdays = np.cumsum(np.is_busday(calendar))  # else a market that never shuts would make a long holiday a delisting
    waited = weekdays - weekdays[days[bars]]
    return np.where(waited < PATIENCE, bars, NO_BAR)
