"""`@allocation`, and what its function returns as rows of targets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np
import pandas as pd

from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.indicators import MissingColumn
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.running import failure, place, type_of
from rwma_backtest.experts.sizes import LARGEST
from rwma_backtest.experts.strategy import Expert, Grid, Rule, Strategy, strategy
from rwma_backtest.experts.universe import Universe, UnknownSymbol

ROUNDING = 1e-6  # by which targets may pass 1, as 32-bit floats do. They are then scaled back


@overload
def allocation(function: Rule, *, grid: Grid | Sequence[Grid] = ..., name: str | None = ...) -> Strategy: ...
@overload
def allocation(*, grid: Grid | Sequence[Grid] = ..., name: str | None = ...) -> Callable[[Rule], Strategy]: ...


def allocation(
    function: Rule | None = None, *, grid: Grid | Sequence[Grid] = (), name: str | None = None
) -> Strategy | Callable[[Rule], Strategy]:
    """Make a function of the universe an allocation. A pool that has one runs all symbols in one account.

    Parameters
    ----------
    function : callable
        Takes the `Universe`, and then its own parameters. It returns a DataFrame of dates x symbols: the share of
        equity to hold in each symbol after that date's close, negative for a short. Their sizes sum to 1 at most.
        Each row is an order to bring every symbol to its target, so a missing or all-NaN row trades nothing. A missing
        symbol or cell is 0.
    grid, name
        As for `strategy`.

    Returns
    -------
    Strategy
        To pass as `strategies=`, or to leave in a plugin file. Calling it calls the function.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> @rb.allocation(grid={"days": [126, 252]})
    ... def stronger(universe, days: int = 252):
    ...     gain = universe.close.pct_change(days)
    ...     return gain.eq(gain.max(axis=1), axis=0).astype(float)[universe.month_ends]
    >>> result = rb.backtest({"S&P": "sample:sp500", "Nasdaq": "sample:nasdaq"}, strategies=stronger, end="2017")
    >>> result.expert("stronger:days=252").positions.iloc[-1].round(2).to_dict()
    {'S&P': 0.0, 'Nasdaq': 1.0}
    """
    if function is None:
        return lambda function: allocation(function, grid=grid, name=name)
    return replace(strategy(function, grid=grid, name=name), allocates=True)


@dataclass(frozen=True)
class Orders:
    """The rows of one allocation."""

    days: np.ndarray  # rising rows of the universe
    targets: np.ndarray  # those days x symbols


def orders_of(expert: Expert, universe: Universe) -> Orders:
    """Run an allocation. What is wrong with its answer is told with its name and the date."""
    try:
        with printing_to_stderr(), np.errstate(all="ignore"):
            frame = expert.strategy.call(universe, *expert.arguments)
    except MissingColumn as column:
        raise StrategyError(f"The allocation {expert.name} needs the column {column}, which the data lacks.") from None
    except (Exception, SystemExit) as error:
        raise failure(expert.name, expert.strategy, error) from error
    try:
        return _as_orders(frame, universe, expert.strategy.name)
    except (TypeError, ValueError) as error:
        raise StrategyError(f"The allocation {expert.name}{place(expert.strategy)} {error}") from error.__cause__


def _as_orders(frame: object, universe: Universe, name: str) -> Orders:
    """An error's text goes on from the allocation's name."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"returned the type {type_of(frame)}. Return a DataFrame of dates x symbols.")
    dates = universe.prices.dates
    rows = _until(frame, dates[-1]) if universe.is_cut else frame
    days, values = _days_of(rows.index, dates), _numbers_of(rows)
    kept = np.flatnonzero(~np.isnan(values).all(axis=1))
    kept = kept[np.argsort(days[kept])]
    has_blank_rows = len(kept) > 0 and np.count_nonzero(days >= days[kept[0]]) > len(kept)
    days, values = days[kept], values[kept]
    is_blank = np.isnan(values)
    values[is_blank] = 0

    targets = np.zeros((len(days), len(universe.prices.symbols)))
    places = _places_of(frame.columns, values, dates[days], universe)
    targets[:, places] = values
    if has_blank_rows:
        is_listed = universe.table("close")[days][:, places] > 0
        is_sold_by_a_blank = (values[:-1] != 0) & (is_blank & is_listed)[1:]
        if is_sold_by_a_blank.any():
            universe.calendar.note(
                f"{name} sells a symbol by giving it NaN, but a row that is all NaN trades nothing. "
                "To sell them all too, give 0, as in .where(condition, 0)."
            )
    return Orders(days, _within_equity(targets, dates[days], universe.symbols))


def _until(frame: pd.DataFrame, last: np.datetime64) -> pd.DataFrame:
    """A schedule of fixed dates is no leak, so its later rows are no fault of a universe that was cut off."""
    return frame[frame.index.tz_localize(None) <= last] if isinstance(frame.index, pd.DatetimeIndex) else frame


def _within_equity(targets: np.ndarray, dates: np.ndarray, symbols: list[str]) -> np.ndarray:
    sizes = np.abs(targets).sum(axis=1)
    if np.isinf(sizes).any():
        row, column = np.argwhere(np.isinf(targets))[0]
        raise ValueError(f"has an infinite target for {symbols[column]} on {dates[row]}, as after a division by zero.")
    if (sizes > 1 + ROUNDING).any():
        row = (sizes > 1 + ROUNDING).argmax()
        raise ValueError(
            f"has targets whose sizes sum to {sizes[row]:.10g} on {dates[row]}. They are shares of the equity, "
            "and may sum to 1 at most. A short counts by its size, and a tie may have picked several symbols."
        )
    return targets / np.where(sizes > LARGEST, sizes, 1)[:, np.newaxis]


def _days_of(index: pd.Index, dates: np.ndarray) -> np.ndarray:
    """The universe's row for each date of `index`."""
    if not len(index):
        return np.empty(0, int)
    if not isinstance(index, pd.DatetimeIndex):
        raise TypeError(f"returned a frame whose index holds no dates, but {index[0]!r}. Use index=universe.index.")
    stamps = index.tz_localize(None).to_numpy()
    days = np.minimum(np.searchsorted(dates, stamps.astype(dates.dtype)), len(dates) - 1)
    strays = index[dates[days] != stamps]
    if len(strays):
        raise ValueError(
            f"has a row for {str(strays[0]).removesuffix(' 00:00:00')}, which is not a date of the universe. "
            "Take dates from universe.index. For the ends of months use [universe.month_ends], and not resample."
        )
    if index.has_duplicates:
        raise ValueError(f"has two rows for {index[index.duplicated()][0].date()}. Keep one.")
    return days


def _numbers_of(frame: pd.DataFrame) -> np.ndarray:
    """True and False count as 1 and 0."""
    try:
        return frame.to_numpy(dtype=float, na_value=np.nan)
    except TypeError, ValueError:
        raise TypeError("returned cells that are not numbers. Return shares of the equity, like 0.6.") from None


def _places_of(columns: pd.Index, values: np.ndarray, dates: np.ndarray, universe: Universe) -> list[int]:
    """The universe's column for each of `columns`."""
    names = columns.tolist()
    if names == universe.symbols:
        return list(range(len(names)))
    places: list[int] = []
    for name, targets in zip(names, values.T, strict=True):
        when = f" on {dates[(targets != 0).argmax()]}" if len(dates) else ""
        try:
            places.append(universe.place_of(name))
        except UnknownSymbol as error:
            raise ValueError(f"has a target{when} for a symbol that is not in the run. {error}") from error
        if places[-1] in places[:-1]:
            raise ValueError(f"has two columns for {name}{when}. Keep one.")
    return places
