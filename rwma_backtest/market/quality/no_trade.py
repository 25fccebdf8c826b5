"""Bars on which an order could not trade. Each test uses the bar itself and earlier ones alone."""

import numpy as np

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import YEAR, latest, mostly, repeats, trailing_sum
from rwma_backtest.market.quality.rows import copied_bars

NARROWEST_LIMIT = 0.028  # exchanges' daily limits begin at 3%, and are rounded to a tick


def halts(prices: Prices) -> np.ndarray:
    """The bars that only repeat the last price, because nothing traded."""
    still = repeats(prices.close)
    if not still.any():
        return still
    if prices.has_range:
        still &= ~(prices.columns["high"] > prices.columns["low"])  # some vendors leave the range blank
    if "volume" in prices.columns:
        traded = prices.columns["volume"] > 0
        halted = _against_habit(still & ~traded, habit=traded)
    elif prices.has_range:
        halted = _against_habit(still, habit=~_one_price(prices))
    else:
        halted = np.zeros(len(prices), bool)  # a flat day looks just the same
    return halted | copied_bars(prices)


def locks(prices: Prices, moves: np.ndarray, halted: np.ndarray) -> np.ndarray:
    """The bars that jumped and stayed at that one price all day, as when an exchange's limit holds them."""
    if not prices.has_range:
        return np.zeros(len(prices), bool)
    one_price = _one_price(prices) & ~halted
    if not one_price.any():
        return one_price
    jumped = np.abs(moves) > NARROWEST_LIMIT
    locked = _against_habit((one_price & jumped) | halted, habit=~_one_price(prices)) & ~halted
    # A thinly traded share has days of a single trade too, but there they come with moves of any size.
    thin_days = trailing_sum(one_price & (np.abs(moves) <= NARROWEST_LIMIT), YEAR)
    percent = 100 * np.expm1(moves)
    is_usual_limit = np.abs(percent - np.round(percent, -1)) < 0.2  # 10%, 20% or 30%
    return locked & ((thin_days == 0) | ((thin_days == 1) & is_usual_limit))


def _one_price(prices: Prices) -> np.ndarray:
    return prices.columns["high"] == prices.columns["low"]


def _against_habit(odd: np.ndarray, habit: np.ndarray) -> np.ndarray:
    """The `odd` bars whose unbroken run began after a month in which `habit` mostly held.

    A fund never has a range and an index may have no volume, so for them such a bar is nothing odd.
    """
    if not odd.any():
        return odd
    return odd & mostly(habit)[latest(~odd)]
