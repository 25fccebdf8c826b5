"""What a rule learns from: each expert's loss on each day, under the objective that the user chose.

A fee per order is in none of them. What it weighs depends on the size of the account, and a call must not.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rwma_backtest.engine.symbol_window import SymbolWindow
from rwma_backtest.jit import kernel
from rwma_backtest.learners.rounds import Rounds, WriteLosses, mistakes
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.ledger import held_targets
from rwma_backtest.trading.money import interest_earned, short_charge, trading_cost

PNL_HALF_LIFE = 20  # days
NET_HALF_LIFE = 60
CALMEST_MOVE = 0.002  # a day. A reversal's charge is capped at what it would be in a market this calm


class _Moves(NamedTuple):
    """What follows each day's close, as shares of that close."""

    overnight: np.ndarray  # up to the fill, so the previous vote earns it
    daytime: np.ndarray
    short_fee: np.ndarray
    interest: np.ndarray
    scale: np.ndarray  # the loss that counts as 1; zero to leave losses as they are


def make_rounds(window: SymbolWindow, rule: Rule, settings: Settings) -> Rounds:
    if settings.objective == "pnl":
        return _returns(window, rule, settings.sleeping)
    if settings.objective == "net" and window.terms.cost:
        return _mistakes_and_charges(window, settings.sleeping)
    return mistakes(window.votes, window.outcomes, settings.sleeping, window.full)


def _mistakes_and_charges(window: SymbolWindow, sleeping: bool) -> Rounds:
    """The objective net: each expert's mistakes, plus what its trades cost, counted in mistakes."""
    cost, full = window.terms.cost, window.full
    cap, charges = most_charged(cost), trading_charges(window.prices.close, cost)[-len(window) :]
    floor = float(window.terms.floor * full)

    def write_losses(rows: slice, losses: np.ndarray) -> None:
        _write_charged(window.votes, rows.start, floor, float(full), window.outcomes, charges, cap, losses)

    return _every_day(window, write_losses, sleeping, "mistakes and charges", scale=1 + cap)


def _returns(window: SymbolWindow, rule: Rule, sleeping: bool) -> Rounds:
    """The objective pnl: each expert's daily return after its own costs, negated.

    A rule that needs losses from 0 to 1 gets them clipped by a scale that is known beforehand.
    """
    market, terms = window.market, window.terms
    scale = clipping_scale(past_returns(window.prices.close) ** 2, terms.cost)
    # The last call has no outcome yet, so it gets zeros.
    moves = _Moves(
        overnight=np.append((market.fill[1:] - market.close[:-1]) / market.close[:-1], 0.0),
        daytime=np.append((market.close[1:] - market.fill[1:]) / market.close[:-1], 0.0),
        short_fee=np.append(terms.short_fees(market.dates)[1:], 0.0),
        interest=np.append(market.interest[1:], 0.0),
        scale=np.zeros(len(window)) if rule.any_losses else scale[-len(window) :],
    )
    held = held_targets(window.votes, market)

    def write_losses(rows: slice, losses: np.ndarray) -> None:
        _write_returns(held, rows.start, float(terms.floor), 1 / window.full, terms.cost, moves, losses)

    return _every_day(window, write_losses, sleeping, "summed return" if rule.any_losses else "scaled loss")


def _every_day(
    window: SymbolWindow, write_losses: WriteLosses, sleeping: bool, unit: str, scale: float = 1.0
) -> Rounds:
    """Rounds in which a flat day counts too, since trading on it costs money."""
    return Rounds(
        write_losses,
        scored=np.arange(len(window)) < len(window) - 1,
        votes=window.votes,
        full=window.full,
        awake=window.votes if sleeping else None,
        unit=unit,
        scale=scale,
    )


def trading_charges(close: np.ndarray, cost: float) -> np.ndarray:
    """What trading the whole equity once costs after each close, in mistakes.

    A wrong call loses the day's move where a right one would gain it, so a mistake is worth twice the typical move.
    """
    typical = past_returns(close).abs().ewm(halflife=NET_HALF_LIFE).mean().fillna(0).to_numpy()
    return cost / (2 * np.maximum(typical, 1e-12))


def most_charged(cost: float) -> float:
    """The cap on a day's charge, which gives the losses a known range."""
    return min(cost / CALMEST_MOVE, 1.0)


def clipping_scale(squared_returns: pd.Series, cost: float) -> np.ndarray:
    """Three times the recent typical move, plus the cost of a reversal."""
    typical = np.sqrt(squared_returns.ewm(halflife=PNL_HALF_LIFE).mean().fillna(0).to_numpy())
    return np.maximum(3 * typical + 2 * cost, 1e-6)


def past_returns(close: np.ndarray) -> pd.Series:
    """The return up to each close."""
    before = np.roll(np.where(close > 0, close, np.nan), 1)
    return pd.Series(np.diff(close, prepend=np.nan) / before)


@kernel
def _write_charged(
    votes: np.ndarray,
    first: int,
    floor: float,
    full: float,
    outcomes: np.ndarray,
    charges: np.ndarray,
    cap: float,
    out: np.ndarray,
) -> None:
    """Write the losses of the days from row `first` on, scaled to lie from 0 to 1."""
    for day in range(first, first + len(out)):
        half, charge = 0.5 * outcomes[day], charges[day] / full
        today, yesterday, losses = votes[day], votes[max(day - 1, 0)], out[day - first]
        for i in range(len(losses)):
            before = max(yesterday[i], floor) if day else 0.0  # everyone starts in cash
            traded = abs(max(today[i], floor) - before)
            mistake = abs(half) - half / full * today[i]
            losses[i] = (mistake + min(charge * traded, cap)) * (1 / (1 + cap))


@kernel
def _write_returns(
    votes: np.ndarray, first: int, floor: float, unit: float, cost: float, moves: _Moves, out: np.ndarray
) -> None:
    """Write the losses of the days from row `first` on. A vote times `unit` is a share of equity."""
    overnights, daytimes, short_fees, rates, scales = moves
    for day in range(first, first + len(out)):
        overnight, daytime, fee, rate, scale = overnights[day], daytimes[day], short_fees[day], rates[day], scales[day]
        today, yesterday, losses = votes[day], votes[max(day - 1, 0)], out[day - first]
        for i in range(len(losses)):
            now = max(today[i] * unit, floor)
            before = max(yesterday[i] * unit, floor) if day else 0.0  # everyone starts in cash
            charges = trading_cost(now - before, 1.0, cost) + short_charge(now, fee)
            losses[i] = charges - interest_earned(1 - now, 1.0, rate) - before * overnight - now * daytime
        if scale:
            for i in range(len(losses)):
                losses[i] = (1 + min(max(losses[i] * (1 / scale), -1.0), 1.0)) / 2
