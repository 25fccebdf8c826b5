"""Hit rates from calls, and returns and risk from the ledger's tally."""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.books import Tally
from rwma_backtest.trading.ledger import tally_of
from rwma_backtest.trading.targets import Targets

STRETCH = 256  # days, over which votes of up to 100 each stay below 32,768
Z_95 = 1.96  # standard errors on either side, for a 95% interval


@dataclass(frozen=True)
class Hits:
    """How often each of several callers was right. Flat days are not counted."""

    hit_rate: np.ndarray
    mistakes: np.ndarray  # an abstention is half of one
    voting_rate: np.ndarray  # the share of days without an abstention
    hit_rate_when_voting: np.ndarray  # on those days alone, by the side that it took


@dataclass(frozen=True)
class Money:
    """What each of several accounts made, and at what risk. Returns and rates are fractions."""

    total_return: np.ndarray
    cagr: np.ndarray
    sharpe: np.ndarray
    max_drawdown: np.ndarray
    trades: np.ndarray
    volatility: np.ndarray
    ruined: np.ndarray
    sortino: np.ndarray


def count_hits(calls: np.ndarray | Targets, outcomes: np.ndarray, full: int = 1) -> Hits:
    """`calls` is days x callers, with `full` for wholly up. `outcomes` is the sign of each day's next move."""
    if isinstance(calls, Targets):
        return _count_joint_hits(calls, outcomes)
    lead, cast = _lead_and_cast(calls, outcomes)
    lead_by_side = lead if full == 1 else _lead_and_cast(np.sign(calls), outcomes)[0]
    days = np.float64(np.count_nonzero(outcomes))
    mistakes = (days - lead / full) / 2
    with np.errstate(invalid="ignore"):
        return Hits(1 - mistakes / days, mistakes, cast / days, hit_rate_when_voting=(1 + lead_by_side / cast) / 2)


def _count_joint_hits(calls: Targets, outcomes: np.ndarray) -> Hits:
    """Each symbol counts by the size of its target. A day counts if any symbol moved."""
    lead = calls.times(outcomes).sum(axis=0)
    staked = calls.times(np.abs(outcomes), by_size=True)
    days = np.float64(np.count_nonzero(outcomes.any(axis=1)))
    mistakes = (days - lead) / 2
    with np.errstate(invalid="ignore"):
        voting_rate = np.count_nonzero(staked, axis=0) / days
        return Hits(1 - mistakes / days, mistakes, voting_rate, (1 + lead / staked.sum(axis=0)) / 2)


def _lead_and_cast(calls: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each caller's hits less its misses, and the number of days on which it did not abstain."""
    lead, cast = np.zeros((2, calls.shape[1]), np.int32)
    _count(np.ascontiguousarray(calls), outcomes, lead, cast)
    return lead, cast


@kernel
def _count(calls: np.ndarray, outcomes: np.ndarray, lead: np.ndarray, cast: np.ndarray) -> None:
    """Sums over a stretch of days fit in 16 bits, which are added twice as fast as 32."""
    recent_lead, recent_cast = np.empty(len(lead), np.int16), np.empty(len(lead), np.int16)
    for first in range(0, len(calls), STRETCH):
        recent_lead[:] = 0
        recent_cast[:] = 0
        for day in range(first, min(first + STRETCH, len(calls))):
            outcome, row = outcomes[day], calls[day]
            if outcome:
                for i in range(len(row)):
                    recent_lead[i] += row[i] * outcome
                    recent_cast[i] += row[i] != 0
        for i in range(len(lead)):
            lead[i] += recent_lead[i]
            cast[i] += recent_cast[i]


def result_of(call: int, outcome: int) -> str:
    """One call's result, in a word."""
    if outcome == 0:
        return "flat"
    if call == 0:
        return "cash"
    return "hit" if call == outcome else "miss"


def measure_money(tally: Tally, dates: np.ndarray, interest: np.ndarray) -> Money:
    """The ratios are of returns in excess of `interest`. A ruined account has none: up to its ruin it may look good."""
    bars_a_year = (len(dates) - 1) / years_of(dates)
    rates, ruined = interest[1:], tally.equity == 0
    excess_sum = tally.return_sum - rates.sum()
    excess_squares = tally.return_squares - 2 * tally.return_by_rate + rates @ rates
    # Returns that never vary leave only rounding, which must not pass for a tiny risk.
    rounding = 1e-12 * tally.return_squares + 1e-28

    def yearly_risk(spread: np.ndarray, count: np.ndarray) -> np.ndarray:
        return np.sqrt(np.where(spread > rounding, spread, 0) / count * bars_a_year)

    def ratio(risk: np.ndarray) -> np.ndarray:
        return np.where((risk > 0) & ~ruined, excess_sum / tally.returns * bars_a_year / risk, np.nan)

    with np.errstate(all="ignore"):
        return Money(
            total_return=tally.equity - 1,
            cagr=yearly_growth(tally.equity, dates),
            sharpe=ratio(yearly_risk(excess_squares - excess_sum**2 / tally.returns, tally.returns - 1)),
            max_drawdown=tally.lowest - 1,
            trades=tally.trades.astype(np.int64),
            volatility=yearly_risk(tally.return_squares - tally.return_sum**2 / tally.returns, tally.returns - 1),
            ruined=ruined,
            sortino=ratio(yearly_risk(tally.downside_squares, tally.returns)),
        )


def measure_curve(equity: np.ndarray, dates: np.ndarray, interest: np.ndarray, trades: int) -> Money:
    """The figures of an equity curve that starts at 1."""
    return measure_money(tally_of(equity, dates, interest, trades), dates, interest)


def years_of(dates: np.ndarray) -> float:
    """The calendar time from the first date to the last."""
    return float((dates[-1] - dates[0]).astype(int)) / 365.25


def yearly_growth(equity: np.ndarray | float, dates: np.ndarray) -> np.ndarray:
    """The rate a year at which 1 grows to `equity` over `dates`."""
    with np.errstate(over="ignore"):
        return np.power(equity, 1 / years_of(dates)) - 1


def daily_returns(equity: np.ndarray) -> np.ndarray:
    """One row fewer than `equity`; zero after ruin."""
    return np.diff(equity, axis=0) / np.maximum(equity[:-1], 1e-300)


def drawdowns(equity: np.ndarray) -> np.ndarray:
    """Each day's fall from the highest equity so far: zero or negative."""
    return equity / np.maximum.accumulate(equity) - 1


def wilson_interval(rate: float, days: int) -> tuple[float, float]:
    """The 95% interval of a hit rate, after Wilson (1927)."""
    if not days:
        return math.nan, math.nan
    pull = Z_95**2 / days  # towards one half
    centre = rate + pull / 2
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)
