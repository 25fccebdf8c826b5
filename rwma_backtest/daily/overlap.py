"""Two copies of one symbol's prices, compared on the days that they share.

A dividend or a split rescales every earlier price. So copies are compared by their moves, not by their closes.
"""

from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.market.prices import Prices

NOISE = 2e-5  # as a share of the price; Yahoo's adjusted prices vary a little between identical requests
SEAM = 10  # the first shared bars, on which a rescaling is measured


@dataclass(frozen=True)
class Scale:
    """The factors that bring older prices and volumes into today's units."""

    price: float = 1.0
    volume: float = 1.0

    def apply(self, prices: Prices) -> Prices:
        columns = {}
        for name, values in prices.columns.items():
            columns[name] = values * (self.volume if name == "volume" else self.price)
        return replace(prices, columns=columns)

    def then(self, other: Scale) -> Scale:
        return Scale(self.price * other.price, self.volume * other.volume)


def shared_days(old: Prices, new: Prices) -> tuple[Prices, Prices]:
    """Both copies, cut down to the days that both have."""
    _, old_rows, new_rows = np.intersect1d(old.dates, new.dates, assume_unique=True, return_indices=True)
    return old[old_rows], new[new_rows]


def scale_between(old: Prices, new: Prices) -> Scale:
    """How `new` was rescaled against `old`, where they begin to overlap."""
    old, new = shared_days(old, new)
    price = _usual_ratio(old.close[:SEAM], new.close[:SEAM])
    if "volume" not in old.columns or "volume" not in new.columns:
        return Scale(price)
    return Scale(price, _usual_ratio(old.columns["volume"][:SEAM], new.columns["volume"][:SEAM]))


def days_that_moved_otherwise(old: Prices, new: Prices, tolerance: float) -> np.ndarray:
    """The shared days whose move from the shared day before differs by more than `tolerance`."""
    old, new = shared_days(old, new)
    with np.errstate(all="ignore"):
        gaps = np.abs(np.diff(np.log(np.abs(new.close / old.close))))
        if scale_between(old, new).price != 1:  # rescaled closes are rounded afresh
            rounding = _rounding(old.close) + _rounding(new.close)
            gaps -= rounding[1:] + rounding[:-1]
    return new.dates[1:][gaps > tolerance]


def revised_days(old: Prices, new: Prices) -> np.ndarray:
    """The days whose move differs, or whose bar came or went. Bars past the end of either copy do not count."""
    came_or_went = np.setxor1d(old.dates[old.dates <= new.dates[-1]], new.dates[new.dates <= old.dates[-1]])
    return np.union1d(days_that_moved_otherwise(old, new, NOISE), came_or_went)


def _usual_ratio(old: np.ndarray, new: np.ndarray) -> float:
    known = (old > 0) & (new > 0)
    if not known.any():
        return 1.0
    ratio = float(np.median(new[known] / old[known]))
    return 1.0 if abs(ratio - 1) < NOISE else ratio


def _rounding(close: np.ndarray) -> np.ndarray:
    """The most that rounding to the source's decimals can have changed each close, as a share of it."""
    recent = close[-SEAM:]
    for decimals in (2, 3, 4):
        is_round = np.isclose(recent, recent.round(decimals), rtol=1e-12, atol=0)
        if is_round.mean() > 0.5:  # not all, since bars that the journal has rescaled are not round
            return 0.5 * 10.0**-decimals / np.abs(close)
    return np.zeros(len(close))
