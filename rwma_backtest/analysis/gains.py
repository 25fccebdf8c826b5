"""Losses for the objective pnl: each expert's daily return after its own costs, negated."""

import numpy as np
import pandas as pd

from rwma_backtest.analysis.contest import Contest
from rwma_backtest.jit import kernel
from rwma_backtest.learners.rounds import Rounds

HALF_LIFE = 20  # days


def gain_rounds(contest: Contest, unbounded: bool, sleeping: bool) -> Rounds:
    """Raw for a rule that takes any losses; else clipped into [0, 1] by a scale known beforehand."""
    market, terms, votes = contest.market, contest.terms, contest.votes

    def ahead(values: np.ndarray) -> np.ndarray:
        return np.append(values, 0.0)  # the last call has no outcome yet

    days = np.column_stack(
        [
            ahead((market.fill[1:] - market.close[:-1]) / market.close[:-1]),  # earned by the previous vote
            ahead((market.close[1:] - market.fill[1:]) / market.close[:-1]),
            ahead(terms.short_fee * market.years_held[1:]),
            np.zeros(len(votes)) if unbounded else _scale(contest),
        ]
    )

    def write(rows: slice, out: np.ndarray) -> None:
        _write_losses(votes, rows.start, 0.0 if terms.long_only else -1.0, terms.cost, days, out)

    scored = np.arange(len(votes)) < len(votes) - 1
    return Rounds(
        write,
        scored,
        votes,
        votes if sleeping else None,
        unit="summed return" if unbounded else "scaled loss",
    )


def _scale(contest: Contest) -> np.ndarray:
    close = contest.prices.close
    returns = np.diff(close, prepend=np.nan) / np.roll(np.where(close > 0, close, np.nan), 1)
    typical = np.sqrt(pd.Series(returns**2).ewm(halflife=HALF_LIFE).mean().fillna(0).to_numpy())
    return np.maximum(3 * typical[-len(contest.votes) :] + 2 * contest.terms.cost, 1e-6)


@kernel
def _write_losses(votes: np.ndarray, first: int, floor: float, cost: float, days: np.ndarray, out: np.ndarray) -> None:
    for t in range(first, first + len(out)):
        overnight, daytime, fee, scale = days[t]
        today, previous, losses = votes[t], votes[max(t - 1, 0)], out[t - first]
        invested = 1.0 if t else 0.0  # everyone starts in cash
        for i in range(len(losses)):
            now, before = max(today[i], floor), invested * max(previous[i], floor)
            losses[i] = cost * abs(now - before) - fee * min(now, 0.0) - before * overnight - now * daytime
        if scale:
            for i in range(len(losses)):
                losses[i] = (1 + min(max(losses[i] * (1 / scale), -1.0), 1.0)) / 2
