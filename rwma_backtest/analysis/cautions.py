"""Warnings that only the finished backtest can give."""

import math

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.window import Window
from rwma_backtest.errors import some
from rwma_backtest.formats import share
from rwma_backtest.notices import Kind, Notice
from rwma_backtest.trading.ledger import tally_of
from rwma_backtest.trading.metrics import measure_money, years_of

BELIEVABLE_HIT_RATE = 0.55
BELIEVABLE_SHARPE = 0.5


def notices_on(backtest: Backtest) -> list[Notice]:
    """All that a reader must know to trust the result."""
    window = backtest.window
    found = [_too_many_hits(window) or _too_much_money(window), _never_changes(window), _ruin(backtest)]
    return [*window.notices, *(notice for notice in found if notice)]


def _best_of_many(experts: int) -> float:
    """In standard errors: more than the best of so many reaches by chance."""
    return math.sqrt(2 * math.log(experts) + 4)


def _too_many_hits(window: Window) -> Notice | None:
    """Each expert is judged on the days that it voted."""
    hits, days = window.expert_hits, window.scored_days
    voted = np.maximum(np.nan_to_num(hits.voting_rate) * days, 1)
    rates = 0.5 + (days / 2 - hits.mistakes) / voted
    chance = _best_of_many(len(rates)) * 0.5 / np.sqrt(voted)
    rises = np.count_nonzero(window.outcomes > 0) / max(days, 1)
    suspects = np.flatnonzero(rates - chance > max(BELIEVABLE_HIT_RATE, rises, 1 - rises))
    if not len(suspects):
        return None
    best_first = sorted(suspects.tolist(), key=lambda column: -rates[column])
    named = [f"{window.experts.names[column]} ({share(rates[column])} of its votes)" for column in best_first]
    return Notice(
        Kind.TOO_GOOD,
        f"A hit rate too good to be true: {some(named)}. On liquid prices more than about 56% usually means "
        "a look-ahead leak, or quotes that could not be traded.",
    )


def _too_much_money(window: Window) -> Notice | None:
    """A leak that knows the trend, but not each day, leaves the hit rate ordinary."""
    if len(window) < LEAST_DAYS:
        return None
    close, money = window.market.close, window.expert_money
    holding = measure_money(tally_of(close / close[0], window.dates, trades=1), window.dates)
    believable = np.fmax(abs(holding.sharpe[0]), BELIEVABLE_SHARPE)
    chance = _best_of_many(len(window.experts)) / math.sqrt(years_of(window.dates))
    sharpes = np.nan_to_num(np.where(money.ruined, 0, money.sharpe))
    best = int(sharpes.argmax())
    if sharpes[best] - chance <= believable:
        return None
    return Notice(
        Kind.TOO_GOOD,
        f"A return too good to be true: {window.experts.names[best]} has a Sharpe ratio of {sharpes[best]:.2f}. "
        "That usually means a look-ahead leak, or quotes that could not be traded.",
    )


def _never_changes(window: Window) -> Notice | None:
    """An indicator that is returned as it is, such as RSI, is never below zero."""
    if not window.plugins or len(window) < LEAST_DAYS:
        return None
    changes = (window.expert_money.trades > 1) | window.expert_money.ruined
    changing = {window.experts.strategies[column].name for column in np.flatnonzero(changes)}
    constant = [name for name in window.plugins if name not in changing]
    if not constant:
        return None
    return Notice(Kind.POOL, f"The position of {some(constant)} never changes. Only the sign of its value counts.")


def _ruin(backtest: Backtest) -> Notice | None:
    ruined = backtest.window.dates[backtest.account.equity == 0]
    if not len(ruined):
        return None
    return Notice(Kind.RUIN, f"The learner's account was ruined on {ruined[0]}: it lost everything, and stays at zero.")
