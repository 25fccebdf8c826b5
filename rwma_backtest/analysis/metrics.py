"""Hit rates from calls, and returns and risk from the ledger's running figures."""

import math

import numpy as np

from rwma_backtest.jit import kernel
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.ledger import Accounts, Terms, keep_books

Figures = dict[str, np.ndarray]  # one value per account
FREE = Terms(0.0, 0.0, False)


def years_of(dates: np.ndarray) -> float:
    return float((dates[-1] - dates[0]).astype(int)) / 365.25


def yearly_growth(equity: np.ndarray | float, dates: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.power(equity, 1 / years_of(dates)) - 1


def hit_figures(calls: np.ndarray, outcomes: np.ndarray) -> Figures:
    """`calls` is days x callers. An abstention is half a mistake, and a flat day is not counted."""
    lead, cast = np.zeros((2, calls.shape[1]), np.int32)
    _tally(np.ascontiguousarray(calls), outcomes, lead, cast)
    days = np.count_nonzero(outcomes)
    mistakes = (days - lead) / 2
    with np.errstate(invalid="ignore"):
        return {"hit_rate": 1 - mistakes / days, "mistakes": mistakes, "voting_rate": cast / np.float64(days)}


@kernel
def _tally(calls: np.ndarray, outcomes: np.ndarray, lead: np.ndarray, cast: np.ndarray) -> None:
    for t in range(len(calls)):
        outcome, row = outcomes[t], calls[t]
        if outcome:
            for i in range(len(row)):
                lead[i] += row[i] * outcome
                cast[i] += row[i] != 0


def money_figures(accounts: Accounts, dates: np.ndarray) -> Figures:
    bars_a_year = (len(dates) - 1) / years_of(dates)
    with np.errstate(all="ignore"):
        mean = accounts.return_sum / accounts.returns
        spread = accounts.return_squares - accounts.return_sum * mean
        # Returns that never vary leave only rounding, which must not pass for a tiny risk.
        spread = np.where(spread > 1e-12 * accounts.return_squares + 1e-28, spread, 0)
        volatility = np.sqrt(spread / (accounts.returns - 1) * bars_a_year)
        sharpe = np.where(volatility > 0, mean * bars_a_year / volatility, np.nan)
    return {
        "total_return": accounts.equity - 1,
        "cagr": yearly_growth(accounts.equity, dates),
        "sharpe": sharpe,
        "max_drawdown": accounts.lowest - 1,
        "trades": accounts.trades.astype(np.int64),
        "volatility": volatility,
        "ruined": accounts.equity == 0,
    }


def curve_accounts(equity: np.ndarray, dates: np.ndarray, trades: int) -> Accounts:
    """The running figures of an equity curve that starts at 1: those of holding it, free of cost."""
    held = Market(dates, equity.copy(), np.ones(len(dates)), np.zeros(len(dates), int), *np.ones((2, len(dates)), bool))
    accounts = keep_books(np.ones((len(dates), 1), np.int8), held, FREE).accounts
    return accounts._replace(trades=np.array([trades]))


def daily_returns(equity: np.ndarray) -> np.ndarray:
    """One row fewer than `equity`; zero after ruin."""
    return np.diff(equity, axis=0) / np.maximum(equity[:-1], 1e-300)


def wilson_interval(rate: float, days: int) -> list[float]:
    """The 95% interval of a hit rate."""
    if not days:
        return [math.nan, math.nan]
    pull = 1.96**2 / days
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return [(rate + pull / 2 + side * half) / (1 + pull) for side in (-1, 1)]
