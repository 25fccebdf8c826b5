"""Opens, highs and lows that cannot be true. Each test uses the bar itself and earlier ones alone."""

import math

import numpy as np

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import MONTH, QUARTER, latest, log_prices, mostly, previous, trailing_sum

ROUNDING = 0.001  # by which an open may lie outside its bar
SETTLEMENT = 0.02  # by which a close may: a future's settlement price is not a trade
LONGEST_WICK = 4  # times the closes, or as small a part of them, that a high or low may be


def false_ranges(prices: Prices) -> np.ndarray:
    """The bars whose high and low contradict each other or the close, or lie absurdly far from it."""
    if not prices.has_range:
        return np.zeros(len(prices), bool)
    high, low, close = prices.columns["high"], prices.columns["low"], prices.close
    crossed = high < low * (1 - ROUNDING)
    without_close = (close > high * (1 + SETTLEMENT)) | (close < low * (1 - SETTLEMENT))
    absurd = (_beyond_closes(high, close) > LONGEST_WICK) | (_beyond_closes(low, close) > LONGEST_WICK)
    return (crossed | without_close | absurd) & (close > 0)


def ranges_after_the_close(prices: Prices) -> np.ndarray:
    """The bars whose high and low cover the hours after their close, and so tell the next day's move.

    Yahoo's currency bars do this: their close is taken just after the open. Such a range tends to hold the
    next close, where a true one tends to hold the previous close.
    """
    if not prices.has_range:
        return np.zeros(len(prices), bool)
    if "open" not in prices.columns:
        # With no open to bear it out, the evidence must be longer and plainer. It stands until it is reversed.
        foretold, held = _closes_in_ranges(prices, QUARTER)
        looks_ahead = (foretold >= 0.65) & (foretold > held + 0.2) & (np.arange(len(prices)) >= MONTH)
        return latest(looks_ahead) > latest(foretold < held)
    spread = prices.columns["high"] - prices.columns["low"]
    closes_at_the_open = mostly(np.abs(prices.close - prices.columns["open"]) < 0.1 * spread)
    if not closes_at_the_open.any():
        return closes_at_the_open
    foretold, held = _closes_in_ranges(prices, MONTH)
    looks_ahead = (foretold >= 0.7) & (foretold > held)
    # Once shown, the fault is taken to last for as long as the closes stay at the opens.
    return latest(looks_ahead & closes_at_the_open) > latest(~closes_at_the_open)


def _closes_in_ranges(prices: Prices, bars: int) -> tuple[np.ndarray, np.ndarray]:
    """The shares of the last `bars` ranges that held the next close, and that held the previous close."""
    high, low, close = prices.columns["high"], prices.columns["low"], prices.close
    in_last_range = (previous(low) <= close) & (close <= previous(high))
    holds_last_close = (low <= previous(close)) & (previous(close) <= high)
    seen = np.clip(np.arange(len(prices)), 1, bars)
    return trailing_sum(in_last_range, bars) / seen, trailing_sum(holds_last_close, bars) / seen


def false_opens(prices: Prices, typical: np.ndarray) -> np.ndarray:
    """The opens outside their bar, and those far from both the close before and the close after.

    `typical` is the usual move before each bar. A high and low vouch for an open that lies between them.
    """
    if "open" not in prices.columns:
        return np.zeros(len(prices), bool)
    opens = prices.columns["open"]
    stray = log_prices(_beyond_closes(opens, prices.close))
    unvouched = stray > np.maximum(8 * typical, 0.03)
    if not prices.has_range:
        return unvouched
    outside = (opens > prices.columns["high"] * (1 + ROUNDING)) | (opens < prices.columns["low"] * (1 - ROUNDING))
    # Some vendors stretch the range to hold a wrong open, so a range vouches only for so much.
    absurd = stray > np.maximum(20 * typical, math.log(1.2))
    has_range = ~np.isnan(prices.columns["high"] + prices.columns["low"])
    return np.where(has_range, outside | absurd, unvouched) & (prices.close > 0)


def _beyond_closes(values: np.ndarray, close: np.ndarray) -> np.ndarray:
    """How far each price lies outside the span from the previous close to its own day's, as a ratio."""
    before = previous(close)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.maximum(values / np.fmax(before, close), np.fmin(before, close) / values)
