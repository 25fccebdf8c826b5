"""The manual's definitions as plain loops. Nothing here imports the package.

Accounts start with cash of 1. None of them may be ruined: the tests of ruin use hand arithmetic.
"""

import math
from dataclasses import dataclass

import empyrical
import numpy as np
import pandas as pd

CALLS = {"BUY": 1, "CASH": 0, "SELL": -1}


@dataclass(frozen=True)
class Terms:
    cost_bps: float = 0
    short_bps: float = 0
    long_only: bool = False


@dataclass(frozen=True)
class Account:
    """A row per day."""

    equity: pd.Series  # at the close
    units: np.ndarray  # held at the close
    position: np.ndarray  # the share of equity to hold after that close
    trades: int

    @property
    def net_return(self):
        return self.equity.iloc[-1] - 1


# Calls


def outcomes(close):
    """The sign of the move from each close to the next. The last day has none yet."""
    return np.append(np.sign(np.diff(close)), 0)


def mistakes(calls, moves):
    """Each day's mistakes."""
    made = []
    for call, move in zip(calls, moves, strict=True):
        if move == 0 or call == move:
            made.append(0.0)
        elif call == 0:
            made.append(0.5)
        else:
            made.append(1.0)
    return np.array(made)


def hit_rate(calls, moves):
    return 1 - mistakes(calls, moves).sum() / np.count_nonzero(moves)


def best_switching(votes, moves, switches):
    """The best hit rate of any sequence of experts that switches at most so many times."""
    daily = np.column_stack([mistakes(column, moves) for column in votes.T])
    fewest = np.zeros((switches + 1, votes.shape[1]))  # by switches allowed, and by the expert now followed
    for today in daily:
        fewest[1:] = np.minimum(fewest[1:], fewest[:-1].min(axis=1, keepdims=True))
        fewest += today
    return 1 - fewest.min() / np.count_nonzero(moves)


# The learner


def weights(losses, scored, beta=None):
    """Days x experts: RWMA's weights from an equal prior, each day's from earlier days alone."""
    experts = losses.shape[1]
    totals, rounds, rows = np.zeros(experts), 0, []
    for loss, counts in zip(losses, scored, strict=True):
        factor = beta or math.exp(-2 * math.sqrt(math.log(experts) / (rounds + 1)))
        row = factor ** (totals - totals.min())
        rows.append(row / row.sum())
        if counts:
            totals += loss
            rounds += 1
    return np.array(rows)


def p_up(shares, votes):
    """The weight that says up, with half of that which abstains."""
    return (shares * (votes == 1)).sum(axis=1) + (shares * (votes == 0)).sum(axis=1) / 2


def random_number(seed, date):
    """SplitMix64 of the seed, then of that plus the days since 1970."""

    def scramble(bits):
        bits = (bits + 1) * 0x9E3779B97F4A7C15 % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    days = date.toordinal() - 719_163
    return (scramble(scramble(seed) + days) >> 11) / 2**53


def draw(shares, votes, dates, kind, seed, long_only):
    """Each day's call and position. Some expert must vote on every day."""
    chances = p_up(shares, votes).round(14)
    if kind == "fractional":
        return np.where(chances >= 0.5, 1, -1), chances if long_only else 2 * chances - 1
    calls = []
    for day, date in enumerate(dates):
        number, now, before = random_number(seed, date), chances[day], chances[day - 1]
        if kind == "independent" or day == 0:
            calls.append(1 if number < now else -1)
        elif calls[-1] == 1:
            calls.append(-1 if number < (before - now) / before else 1)
        else:
            calls.append(1 if number < (now - before) / (1 - before) else -1)
    return np.array(calls), targets(calls, long_only)


def pnl_returns(votes, window, terms):
    """Days x experts: what the objective pnl credits to each day's vote. The last day has nothing yet."""
    close, fill, nights = window.close.to_numpy(), window.fill.to_numpy(), _nights(window)
    returns, before = np.zeros(votes.shape), np.zeros(votes.shape[1])
    for day in range(len(votes) - 1):
        now = targets(votes[day], terms.long_only)
        overnight = before * (fill[day + 1] - close[day]) / close[day]
        daytime = now * (close[day + 1] - fill[day + 1]) / close[day]
        cost = abs(now - before) * terms.cost_bps / 1e4
        fee = (now < 0) * terms.short_bps / 1e4 * nights[day + 1] / 365
        returns[day], before = overnight + daytime - cost - fee, now
    return returns


# Money. A window is a frame with each day's `close`, and the `fill` of the previous day's decision.


def targets(calls, long_only):
    return np.clip(np.array(calls, float), 0 if long_only else -1, 1)


def _nights(window):
    """The calendar days since the previous close."""
    return [0, *np.diff(window.index.to_numpy("datetime64[D]")).astype(int).tolist()]


def account(wanted, window, terms):
    """Trade whenever the target changes. Each trade's size is found by iteration, not algebra."""
    position = targets(wanted, terms.long_only)
    cash, units, held, trades = 1.0, 0.0, 0.0, 0
    equity, holdings = [1.0], [0.0]
    days = zip(
        position.tolist(), window.fill.tolist()[1:], window.close.tolist()[1:], _nights(window)[1:], strict=False
    )
    for target, fill, close, nights in days:
        if target != held:
            before = after = cash + units * fill
            for _ in range(14):
                after = before - abs(target * after - units * fill) * terms.cost_bps / 1e4
            units = target * after / fill
            cash, held, trades = after - units * fill, target, trades + 1
        if units < 0:
            cash -= abs(units) * close * terms.short_bps / 1e4 * nights / 365
        equity.append(cash + units * close)
        holdings.append(units)
    assert min(equity) > 0
    return Account(pd.Series(equity, window.index), np.array(holdings), position, trades)


def wealth_shares(names):
    """The wealth mixture's split of the starting cash: half to always_up, the rest equally."""
    return np.array([0.5 if name == "always_up" else 0.5 / (len(names) - 1) for name in names])


def mixture(votes, shares, window, terms):
    """Hold the sum of the experts' units, and pay only for the net change and the net short."""
    experts = [account(column, window, terms) for column in votes.T]
    units = sum(share * expert.units for share, expert in zip(shares, experts, strict=True))
    close, fill, nights = window.close.to_numpy(), window.fill.to_numpy(), _nights(window)
    cash, equity = 1.0, [1.0]
    for day in range(1, len(window)):
        bought = units[day] - units[day - 1]
        cash -= bought * fill[day] + abs(bought) * fill[day] * terms.cost_bps / 1e4
        if units[day] < 0:
            cash -= abs(units[day]) * close[day] * terms.short_bps / 1e4 * nights[day] / 365
        equity.append(cash + units[day] * close[day])
    to_hold = np.zeros(len(window))
    for share, expert in zip(shares, experts, strict=True):
        will_trade = np.diff(expert.position, prepend=0) != 0
        to_hold += share * np.where(will_trade, expert.position * expert.equity, expert.units * close)
    return Account(pd.Series(equity, window.index), units, to_hold / equity, np.count_nonzero(np.diff(units)))


def years(dates):
    return (dates[-1] - dates[0]).days / 365.25


def cagr(net_return, dates):
    return (1 + net_return) ** (1 / years(dates)) - 1


def money_figures(equity):
    """The metrics of an equity curve, from empyrical."""
    returns = equity.pct_change().dropna().to_numpy()
    a_year = len(returns) / years(equity.index)
    return {
        "total_return": empyrical.cum_returns_final(returns),
        "cagr": empyrical.annual_return(returns, annualization=a_year),
        "sharpe": empyrical.sharpe_ratio(returns, annualization=a_year),
        "volatility": empyrical.annual_volatility(returns, annualization=a_year),
        "max_drawdown": empyrical.max_drawdown(returns),
        "ruined": False,
    }


def band(returns, holding):
    low, median, high = np.percentile(returns, [5, 50, 95])
    beaten = np.mean(np.array(returns) > holding)
    return {"seeds": len(returns), "p5": low, "median": median, "p95": high, "beat_buy_and_hold": beaten}


def period_returns(equity, frequency):
    """The return of each calendar year ("Y") or month ("M")."""
    growth = (equity / equity.shift()).dropna()
    return growth.groupby(growth.index.to_period(frequency)).prod() - 1
