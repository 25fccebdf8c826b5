"""Hit rates from calls, and returns and risk from the ledger's tally."""

import math
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.ledger import Tally

Z_95 = 1.96  # standard errors on either side, for a 95% interval


@dataclass(frozen=True)
class Hits:
    """How often each of several callers was right. Flat days are not counted."""

    hit_rate: np.ndarray
    mistakes: np.ndarray  # an abstention is half of one
    voting_rate: np.ndarray  # the share of days without an abstention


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


def count_hits(calls: np.ndarray, outcomes: np.ndarray) -> Hits:
    """`calls` is days x callers of +1, -1 and 0, and `outcomes` is the sign of each day's next move."""
    lead = np.zeros(calls.shape[1], np.int32)  # hits less misses
    cast = np.zeros(calls.shape[1], np.int32)
    _count(np.ascontiguousarray(calls), outcomes, lead, cast)
    days = np.float64(np.count_nonzero(outcomes))
    mistakes = (days - lead) / 2
    with np.errstate(invalid="ignore"):
        return Hits(hit_rate=1 - mistakes / days, mistakes=mistakes, voting_rate=cast / days)


@kernel
def _count(calls: np.ndarray, outcomes: np.ndarray, lead: np.ndarray, cast: np.ndarray) -> None:
    for day in range(len(calls)):
        outcome, row = outcomes[day], calls[day]
        if outcome:
            for i in range(len(row)):
                lead[i] += row[i] * outcome
                cast[i] += row[i] != 0


def result_of(call: int, outcome: int) -> str:
    """One call's result, in a word."""
    if outcome == 0:
        return "flat"
    if call == 0:
        return "cash"
    return "hit" if call == outcome else "miss"


def measure_money(tally: Tally, dates: np.ndarray) -> Money:
    bars_a_year = (len(dates) - 1) / years_of(dates)
    with np.errstate(all="ignore"):
        mean = tally.return_sum / tally.returns
        spread = tally.return_squares - tally.return_sum * mean
        # Returns that never vary leave only rounding, which must not pass for a tiny risk.
        spread = np.where(spread > 1e-12 * tally.return_squares + 1e-28, spread, 0)
        volatility = np.sqrt(spread / (tally.returns - 1) * bars_a_year)
        sharpe = np.where(volatility > 0, mean * bars_a_year / volatility, np.nan)
    return Money(
        total_return=tally.equity - 1,
        cagr=yearly_growth(tally.equity, dates),
        sharpe=sharpe,
        max_drawdown=tally.lowest - 1,
        trades=tally.trades.astype(np.int64),
        volatility=volatility,
        ruined=tally.equity == 0,
    )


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
