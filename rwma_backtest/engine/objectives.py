"""What a rule learns from: each expert's loss on each day, under the objective that the user chose."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rwma_backtest.engine.window import Window
from rwma_backtest.jit import kernel
from rwma_backtest.learners.rounds import Rounds, mistakes
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.ledger import held_targets
from rwma_backtest.trading.money import short_charge, trading_cost

PNL_HALF_LIFE = 20  # days


class _Moves(NamedTuple):
    """What follows each day's close, as shares of that close."""

    overnight: np.ndarray  # up to the fill, so the previous vote earns it
    daytime: np.ndarray
    short_fee: np.ndarray
    scale: np.ndarray  # the loss that counts as 1; zero to leave losses as they are


def make_rounds(window: Window, rule: Rule, settings: Settings) -> Rounds:
    if settings.objective == "hits":
        return mistakes(window.votes, window.outcomes, settings.sleeping)
    return _returns(window, rule, settings)


def _returns(window: Window, rule: Rule, settings: Settings) -> Rounds:
    """The objective pnl: each expert's daily return after its own costs, negated.

    A rule that needs losses from 0 to 1 gets them clipped by a scale that is known beforehand.
    """
    market, terms = window.market, window.terms
    # The last call has no outcome yet, so it gets zeros.
    moves = _Moves(
        overnight=np.append((market.fill[1:] - market.close[:-1]) / market.close[:-1], 0.0),
        daytime=np.append((market.close[1:] - market.fill[1:]) / market.close[:-1], 0.0),
        short_fee=np.append(terms.short_fees(market.dates)[1:], 0.0),
        scale=np.zeros(len(window)) if rule.any_losses else _clipping_scale(window),
    )
    held = held_targets(window.votes, market)

    def write_losses(rows: slice, losses: np.ndarray) -> None:
        _write_returns(held, rows.start, float(terms.floor), terms.cost, moves, losses)

    return Rounds(
        write_losses,
        scored=np.arange(len(window)) < len(window) - 1,
        votes=window.votes,
        awake=window.votes if settings.sleeping else None,
        unit="summed return" if rule.any_losses else "scaled loss",
    )


def _clipping_scale(window: Window) -> np.ndarray:
    """Three times the recent typical move, plus the cost of a reversal."""
    squares = _past_returns(window) ** 2
    typical = np.sqrt(squares.ewm(halflife=PNL_HALF_LIFE).mean().fillna(0).to_numpy())
    return np.maximum(3 * typical[-len(window) :] + 2 * window.terms.cost, 1e-6)


def _past_returns(window: Window) -> pd.Series:
    """The return up to each close, the warm-up included."""
    close = window.prices.close
    before = np.roll(np.where(close > 0, close, np.nan), 1)
    return pd.Series(np.diff(close, prepend=np.nan) / before)


@kernel
def _write_returns(votes: np.ndarray, first: int, floor: float, cost: float, moves: _Moves, out: np.ndarray) -> None:
    """Write the losses of the days from row `first` on."""
    for day in range(first, first + len(out)):
        overnight, daytime, fee, scale = (
            moves.overnight[day],
            moves.daytime[day],
            moves.short_fee[day],
            moves.scale[day],
        )
        today, yesterday, losses = votes[day], votes[max(day - 1, 0)], out[day - first]
        for i in range(len(losses)):
            now = max(today[i], floor)
            before = max(yesterday[i], floor) if day else 0.0  # everyone starts in cash
            charges = trading_cost(now - before, 1.0, cost) + short_charge(now, fee)
            losses[i] = charges - before * overnight - now * daytime
        if scale:
            for i in range(len(losses)):
                losses[i] = (1 + min(max(losses[i] * (1 / scale), -1.0), 1.0)) / 2
