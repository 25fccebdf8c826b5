"""Portfolios that spread the equity over the whole universe."""

import numpy as np
import pandas as pd

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.experts.allocation import allocation
from rwma_backtest.experts.universe import Universe
from rwma_backtest.market.calendars import DAY
from rwma_backtest.settings import whole

MONTHS = {"month": 1, "quarter": 3, "year": 12}
PERIODS = ("day", *MONTHS)


@allocation(grid={"every": list(PERIODS)})
def fixed_mix(universe: Universe, every: str = "month") -> pd.DataFrame:
    """The symbols' shares, equal or by weight, restored every day, month, quarter or year.

    They are also restored on the first day, and when a symbol joins or leaves the universe.
    """
    if every not in PERIODS:
        raise RwmaError(unknown("period", every, PERIODS))
    shares = universe.table("shares")
    is_due = np.append(True, (shares[1:] != shares[:-1]).any(axis=1))
    is_due |= True if every == "day" else _period_ends(universe, MONTHS[every])
    return _rows(universe, np.flatnonzero(is_due), shares[is_due])


@allocation(grid={"days": [63, 126, 252], "top": [1, 3]})
def rotation(universe: Universe, days: int = 126, top: int = 1) -> pd.DataFrame:
    """Each month, equal parts of the `top` symbols that rose most over `days`. One that fell is replaced by cash.

    If fewer than `top` symbols have that much history, the equity is split among those.
    """
    close = universe.table("close")
    rows = _month_ends_after(universe, whole("days", days, least=1))
    gain = close[rows] / close[rows - days] - 1
    parts = np.minimum(np.isfinite(gain).sum(axis=1, keepdims=True), whole("top", top, least=1))
    gain[~np.isfinite(gain)] = -1
    best = np.argsort(-gain, axis=1, kind="stable")[:, :top]  # a tie goes to the symbol that is named first
    is_chosen = np.zeros(gain.shape, bool)
    np.put_along_axis(is_chosen, best, True, axis=1)
    return _rows(universe, rows, (is_chosen & (gain > 0)) / np.maximum(parts, 1))


@allocation(grid={"days": [63, 252]})
def inverse_volatility(universe: Universe, days: int = 63) -> pd.DataFrame:
    """Each month, more of the calmer symbols: each in proportion to 1 / the deviation of its last `days` returns."""
    close = universe.table("close")
    rows = _month_ends_after(universe, whole("days", days, least=2))
    returns = close[1:] / close[:-1] - 1
    deviations = np.empty((len(rows), close.shape[1]))
    for at, row in enumerate(rows):
        deviations[at] = returns[row - days : row].std(axis=0)
    calm = np.where((deviations > 1e-12) & (close[rows] > 0), 1 / deviations, 0)  # a price that never moves is stale
    return _rows(universe, rows, np.nan_to_num(calm / calm.sum(axis=1, keepdims=True)))


def _period_ends(universe: Universe, months: int) -> np.ndarray:
    """True at the ends of every so many months. One that fell on a holiday is seen early in the next month."""
    ended = (universe.prices.dates - 15 * DAY).astype("datetime64[M]").astype(int)
    return universe.month_ends.to_numpy() & ((ended + 1) % months == 0)


def _month_ends_after(universe: Universe, days: int) -> np.ndarray:
    """The rows of those month ends that have `days` earlier rows."""
    rows = np.flatnonzero(universe.month_ends)
    return rows[rows >= days]


def _rows(universe: Universe, rows: np.ndarray, targets: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(targets, universe.index[rows], universe.symbols, copy=False)
