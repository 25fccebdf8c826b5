"""`hold`: from entries, exits and limits to a position that is kept from day to day."""

import numbers

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.running import NUMBERS, type_of
from rwma_backtest.jit import kernel
from rwma_backtest.settings import whole

ROUNDING = 1e-12  # of the price: 110 reaches a target of 0.1 from 100, though the last digits say otherwise
NO_LIMIT = np.empty(0)
ALL_WELL = -1  # from the kernel, in place of the bar with a bad limit
BOOL = np.dtype(bool)


def hold(
    bars: Bars,
    enter: ArrayLike,
    leave: ArrayLike | None = None,
    *,
    short: bool = False,
    stop: ArrayLike | None = None,
    trail: ArrayLike | None = None,
    target: ArrayLike | None = None,
    days: int | None = None,
) -> np.ndarray:
    """Hold a position from a close on which `enter` is true, until `leave` is true or a limit is reached.

    Limits are tested on closes, and an exit is filled like any vote: no order rests inside a day. `leave` wins over
    `enter`, and the bar of an exit enters nothing.

    Parameters
    ----------
    bars : Bars
        As the strategy got them.
    enter, leave : Series or array
        True or false for each bar. A missing value, as after `shift()`, is false.
    short : bool, default False
        Vote down in place of up. The limits are then mirrored.
    stop : float, Series or array, optional
        Leave at this loss from the entry's close, as a share of that price: 0.05 is 5%. With a value per bar, that of
        the entry's bar counts, and nothing is entered while it is NaN.
    trail : float, Series or array, optional
        The same, measured from the best close since the entry.
    target : float, Series or array, optional
        The same, for a gain from the entry's close.
    days : int, optional
        Leave after this many votes.

    Returns
    -------
    numpy.ndarray
        +1 (or -1 if `short`) for each bar after which the position is held, and 0 for the others.

    Examples
    --------
    Buy after a rise of over 1, and leave 5% below the best close since:

    >>> import pandas as pd
    >>> import rwma_backtest as rb
    >>> @rb.strategy
    ... def jump(bars):
    ...     return rb.hold(bars, bars.close.diff() > 1, trail=0.05)
    >>> prices = pd.Series([100.0, 104, 110, 107, 104, 105], pd.bdate_range("2024-03-04", periods=6))
    >>> rb.backtest(prices, strategies=jump).votes["jump"].tolist()
    [0, 1, 1, 1, 0, 0]
    """
    close = bars.ta.close
    if not isinstance(short, bool | np.bool_):
        raise RwmaError("short must be True or False. For both sides, add two holds.")
    entries = _condition("enter", enter, bars)
    exits = np.zeros(len(close), bool) if leave is None else _condition("leave", leave, bars)
    stops = _shares("stop", stop, bars)
    trails = _shares("trail", trail, bars)
    targets = _shares("target", target, bars)
    most_votes = len(close) if days is None else whole("days", days, 1)
    side = -1.0 if short else 1.0

    votes = np.zeros(len(close))
    bad_day = _write_positions(votes, close, entries, exits, side, stops, trails, targets, most_votes)
    if bad_day != ALL_WELL:
        for name, shares in {"stop": stops, "trail": trails, "target": targets}.items():
            share = _share_on(shares, bad_day)
            if not _is_allowed(shares, bad_day):
                raise _not_a_share(name, f"{share:g} (at the entry on {bars.prices.dates[bad_day]})")
    return votes


def _condition(name: str, values: object, bars: Bars) -> np.ndarray:
    """True or false for each bar. It is always a copy, so that the kernel meets one kind of array."""
    if type(values) is np.ndarray and values.dtype is BOOL and values.shape == (len(bars),):
        return values.copy()
    series = _per_bar(name, values, bars)
    if series.dtype == BOOL:
        return series.to_numpy(copy=True)
    known = series.dropna()
    strays = known[~known.isin([0, 1])]  # to Python, True and False are 1 and 0
    if len(strays):
        advice = "Compare it with something, as in a > b."
        if series.dtype == object:  # there ~True is -2
            advice = "Before a ~, shift with fill_value=False."
        raise RwmaError(f"{name} must be true or false on each bar, not {strays.tolist()[0]!r}. {advice}")
    return series.to_numpy(dtype=bool, na_value=False, copy=True)


def _shares(name: str, limit: object, bars: Bars) -> np.ndarray:
    """A limit for the kernel: an array that is empty, has one share for all bars, or has a share for each."""
    if limit is None:
        return NO_LIMIT
    if isinstance(limit, float | numbers.Real):
        share = float(limit)
        if not 0 < share < 1:
            raise _not_a_share(name, str(limit))
        return np.array([share])
    if np.ndim(np.asarray(limit)) == 0:
        raise _not_a_share(name, repr(limit))
    if type(limit) is np.ndarray and limit.dtype == float and limit.shape == (len(bars),):
        return limit.copy()
    series = _per_bar(name, limit, bars)
    kind = pd.api.types.infer_dtype(series, skipna=True)
    if kind not in NUMBERS:
        raise _not_a_share(name, f"{kind} values")
    return series.to_numpy(dtype=float, na_value=np.nan, copy=True)


def _not_a_share(name: str, given: str) -> RwmaError:
    return RwmaError(f"{name} must be a share of the price between 0 and 1, like 0.05 for 5%, not {given}.")


def _per_bar(name: str, values: object, bars: Bars) -> pd.Series:
    """The values as a Series, if there is one for each bar."""
    if not pd.api.types.is_list_like(values) or np.ndim(np.asarray(values)) != 1:
        raise RwmaError(f"{name} must be a Series or an array with a value per bar, not the type {type_of(values)}.")
    series = pd.Series(values)
    if len(series) != len(bars):
        raise RwmaError(
            f"{name} has the wrong length: {len(series):,} values for {len(bars):,} bars. Keep the rows of the warm-up."
        )
    if isinstance(values, pd.Series) and not bars.has_dates(values.index):
        raise RwmaError(f"{name} is a Series whose index is not the bars' dates. Use index=bars.index.")
    return series


@kernel
def _share_on(shares: np.ndarray, day: int) -> float:
    """The limit for an entry on `day`. Without one it is infinite, and so never reached."""
    if len(shares) == 0:
        return np.inf
    if len(shares) == 1:
        return shares[0]
    return shares[day]


@kernel
def _is_allowed(shares: np.ndarray, day: int) -> bool:
    return len(shares) == 0 or 0 < _share_on(shares, day) < 1


@kernel
def _write_positions(
    votes: np.ndarray,
    close: np.ndarray,
    entries: np.ndarray,
    exits: np.ndarray,
    side: float,
    stops: np.ndarray,
    trails: np.ndarray,
    targets: np.ndarray,
    most_votes: int,
) -> int:
    """Write `side` into `votes` wherever a position is held. Returns the first entry with a bad limit, if any."""
    day = int(np.intp(0))  # for a literal 0, numba would compile each callee a second time
    while day < len(close):
        if entries[day] and not exits[day]:
            stop = _share_on(stops, day)
            trail = _share_on(trails, day)
            target = _share_on(targets, day)
            if not np.isnan(close[day] + stop + trail + target):
                if not (_is_allowed(stops, day) and _is_allowed(trails, day) and _is_allowed(targets, day)):
                    return day
                out_of_time = day + min(most_votes, len(close) - day)
                exit_day = _exit_day(close, exits, side, day, out_of_time, stop, trail, target)
                votes[day:exit_day] = side
                day = exit_day
        day += 1
    return ALL_WELL


@kernel
def _exit_day(
    close: np.ndarray,
    exits: np.ndarray,
    side: float,
    entry_day: int,
    out_of_time: int,
    stop: float,
    trail: float,
    target: float,
) -> int:
    """The first bar after an entry on which the position is left, and at the latest `out_of_time`."""
    # A short position's prices are negated, so that higher is better for both sides.
    entry = side * close[entry_day]
    stop_level = entry - (stop - ROUNDING) * abs(entry)
    target_level = entry + (target - ROUNDING) * abs(entry)
    best = entry
    for day in range(entry_day + 1, out_of_time):
        price = side * close[day]
        best = max(best, price)
        trail_level = best - (trail - ROUNDING) * abs(best)
        if exits[day] or price <= stop_level or price <= trail_level or price >= target_level:
            return day
    return out_of_time
