"""Warnings that only the finished backtest can give."""

import math

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.window import Window
from rwma_backtest.errors import some
from rwma_backtest.formats import share
from rwma_backtest.notices import Kind, Notice
from rwma_backtest.trading.fills import AT_NEXT_CLOSE
from rwma_backtest.trading.metrics import count_hits, measure_curve, years_of

BELIEVABLE_HIT_RATE = 0.55
BELIEVABLE_SHARPE = 0.5


def notices_on(backtest: Backtest) -> list[Notice]:
    """All that a reader must know to trust the result."""
    window = backtest.window
    found = [_too_many_hits(window) or _too_much_money(window), _unearned_hits(window)]
    found += [_never_changes(window), _band_too_wide(backtest), _ruin(backtest)]
    return [*window.notices, *(notice for notice in found if notice)]


def _best_of_many(experts: int) -> float:
    """In standard errors: more than the best of so many reaches by chance."""
    return math.sqrt(2 * math.log(experts) + 4)


def _days_voted(window: Window) -> np.ndarray:
    return np.nan_to_num(window.expert_hits.voting_rate) * window.scored_days


def _hits_by_chance(window: Window) -> np.ndarray:
    """For each expert, the most that luck adds to the hit rate of its votes."""
    return _best_of_many(len(window.experts)) * 0.5 / np.sqrt(np.maximum(_days_voted(window), 1))


def _best_constant_rate(window: Window) -> float:
    """The hit rate of always saying up or always saying down, whichever is higher."""
    rises = int(np.count_nonzero(window.outcomes > 0)) / max(int(np.count_nonzero(window.outcomes)), 1)
    return max(rises, 1 - rises)


def _too_many_hits(window: Window) -> Notice | None:
    """Each expert is judged on the days that it voted."""
    rates = np.nan_to_num(window.expert_hits.hit_rate_when_voting)
    suspects = np.flatnonzero(rates - _hits_by_chance(window) > max(BELIEVABLE_HIT_RATE, _best_constant_rate(window)))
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
    sharpes = np.nan_to_num(window.expert_money.sharpe)
    best = int(sharpes.argmax())
    beyond_chance = sharpes[best] - _best_of_many(len(window.experts)) / math.sqrt(years_of(window.dates))
    if beyond_chance <= BELIEVABLE_SHARPE:
        return None
    close = window.holding_equity if window.market.is_joint else window.market.close
    holding = measure_curve(close / close[0], window.dates, window.market.interest, trades=1)
    if beyond_chance <= abs(holding.sharpe[0]):
        return None
    return Notice(
        Kind.TOO_GOOD,
        f"A return too good to be true: {window.experts.names[best]} has a Sharpe ratio of {sharpes[best]:.2f}. "
        "That usually means a look-ahead leak, or quotes that could not be traded.",
    )


def _unearned_hits(window: Window) -> Notice | None:
    """A rule that reads a market which closes later knows the opening gap, but no order can be filled before it."""
    market, rates = window.market, np.nan_to_num(window.expert_hits.hit_rate_when_voting)
    beats_chance = rates - _hits_by_chance(window) >= _best_constant_rate(window)
    suspects = np.flatnonzero((_days_voted(window) >= LEAST_DAYS) & beats_chance)
    if not len(suspects):
        return None
    # A trade that is delayed to the close has its first move on the day after.
    close_after = np.concatenate([market.close[1:], market.close[-1:]])
    next_close = np.where(market.fill_kind == AT_NEXT_CLOSE, close_after, market.close)
    after_fill = np.zeros_like(window.outcomes)
    after_fill[:-1] = np.sign(np.nan_to_num(next_close - market.fill))[1:]
    earned_rates = count_hits(window.votes[:, suspects], after_fill, window.full).hit_rate_when_voting
    loses_its_lead = earned_rates - 0.5 < (rates[suspects] - 0.5) / 2
    if not loses_its_lead.any():
        return None
    worst = np.where(loses_its_lead, rates[suspects], 0).argmax()
    name, rate, earned = window.experts.names[suspects[worst]], rates[suspects[worst]], earned_rates[worst]
    hint = " If it reads a market that closes later than this one, use lag=1." if 0 in window.lags.values() else ""
    return Notice(
        Kind.TOO_GOOD,
        f"Hits that no trade could earn: {name} is right on {share(rate)} of its votes from "
        f"close to close, but on {share(earned)} from its fill to the close. The move is over by then.{hint}",
    )


def _never_changes(window: Window) -> Notice | None:
    """An indicator that is returned as it is, such as RSI, is never below zero."""
    if not window.plugins or window.market.is_joint or len(window) < LEAST_DAYS:
        return None
    changes = (window.expert_money.trades > 1) | window.expert_money.ruined
    changing = {window.experts.strategies[column].name for column in np.flatnonzero(changes)}
    sized = {each.name for each in set(window.experts.strategies) if each.sized}
    constant = [name for name in window.plugins if name not in changing | sized]
    if not constant:
        return None
    return Notice(
        Kind.POOL,
        f"The position of {some(constant)} never changes. Only the sign of its value counts, unless it has sized=True.",
    )


def _band_too_wide(backtest: Backtest) -> Notice | None:
    """A band that suits one symbol can be wider than any one's share of a joint account."""
    window, band = backtest.window, backtest.settings.band
    if not (band and window.market.is_joint):
        return None
    largest = float(window.holding_targets[-1].max())
    if band < largest:
        return None
    return Notice(
        Kind.POOL,
        f"The band of {band:g} is a share of the whole account, and no symbol has more than {share(largest)} of that. "
        f"So the learner buys none to follow a strategy. Try --band {band * largest:.1g}.",
    )


def _ruin(backtest: Backtest) -> Notice | None:
    ruined = backtest.window.dates[backtest.account.equity == 0]
    if not len(ruined):
        return None
    return Notice(Kind.RUIN, f"The learner's account was ruined on {ruined[0]}: it lost everything, and stays at zero.")
