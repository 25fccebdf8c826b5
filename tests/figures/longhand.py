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
    cash: list  # at the close
    window: pd.DataFrame
    terms: Terms

    @property
    def net_return(self):
        return self.equity.iloc[-1] - 1


# Calls


def outcomes(close):
    """The sign of the move from each close to the next. One under a millionth is flat. The last day has none yet."""
    move = np.diff(close) / np.array(close)[:-1]
    return np.append(np.where(abs(move) < 1e-6, 0, np.sign(move)), 0)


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


def hit_rate_when_voting(calls, moves):
    voted = (calls != 0) & (moves != 0)
    return np.mean(np.sign(calls[voted]) == moves[voted])


def best_switching(votes, moves, switches):
    """The best hit rate of any sequence of experts that switches at most so many times."""
    daily = np.column_stack([mistakes(column, moves) for column in votes.T])
    fewest = np.zeros((switches + 1, votes.shape[1]))  # by switches allowed, and by the expert now followed
    for today in daily:
        fewest[1:] = np.minimum(fewest[1:], fewest[:-1].min(axis=1, keepdims=True))
        fewest += today
    return 1 - fewest.min() / np.count_nonzero(moves)


# The learner


def weights(losses, scored, beta=None, prior=1):
    """Days x experts: RWMA's weights, each day's from earlier days alone."""
    experts = losses.shape[1]
    totals, rounds, rows = np.zeros(experts), 0, []
    for loss, counts in zip(losses, scored, strict=True):
        factor = beta or math.exp(-2 * math.sqrt(math.log(experts) / (rounds + 1)))
        row = prior * factor ** (totals - totals.min())
        rows.append(row / row.sum())
        if counts:
            totals += loss
            rounds += 1
    return np.array(rows)


def starting_weights(names, prior):
    """Under "holding", half goes to always_up and the rest equally."""
    if prior == "equal":
        return np.full(len(names), 1 / len(names))
    return np.array([0.5 if name == "always_up" else 0.5 / (len(names) - 1) for name in names])


def p_up(shares, votes):
    return (shares * (votes > 0)).sum(axis=1)


def p_down(shares, votes):
    return (shares * (votes < 0)).sum(axis=1)


def random_number(seed, date):
    """SplitMix64 of the seed, then of that plus the days since 1970."""

    def scramble(bits):
        bits = (bits + 1) * 0x9E3779B97F4A7C15 % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    days = date.toordinal() - 719_163
    return (scramble(scramble(seed) + days) >> 11) / 2**53


def stretches(shares, votes):
    """For each day, where each target lies on the line from 0 to 1: highest first, and as long as its weight."""
    days = []
    for weight, vote in zip(shares, votes, strict=True):
        targets = sorted(set(vote.tolist()), reverse=True)
        days.append({each: (weight[vote > each].sum(), weight[vote >= each].sum()) for each in targets})
    return days


def draw(line, dates, kind, seed):
    """Each day's drawn target, and the point on the `line` of stretches that picked it."""
    drawn, points = [], []
    for day, date in enumerate(dates):
        point = random_number(seed, date)
        if kind == "lazy" and day:
            low, high = line[day - 1][drawn[-1]]
            point = low + point * (high - low)
        drawn.append(next(target for target, (low, high) in line[day].items() if low <= point < high))
        points.append(point)
    return np.array(drawn), np.array(points)


def mean_vote(shares, votes, long_only):
    """The fractional learner's calls and positions."""
    calls = np.sign((shares * votes).sum(axis=1).round(12))
    return calls, (shares * targets(votes, long_only)).sum(axis=1).round(14)


def pnl_returns(votes, window, terms):
    """Days x experts: what the objective pnl credits to each day's vote. The last day has nothing yet."""
    close, fill, nights = window.close.to_numpy(), window.fill.to_numpy(), _nights(window)
    returns, before = np.zeros(votes.shape), np.zeros(votes.shape[1])
    for day in range(len(votes) - 1):
        now = targets(votes[day], terms.long_only)
        overnight = before * (fill[day + 1] - close[day]) / close[day]
        daytime = now * (close[day + 1] - fill[day + 1]) / close[day]
        cost = abs(now - before) * terms.cost_bps / 1e4
        fee = np.maximum(-now, 0) * terms.short_bps / 1e4 * nights[day + 1] / 365
        returns[day], before = overnight + daytime - cost - fee, now
    return returns


# Money. A window is a frame with each day's `close`, and the `fill` of the previous day's decision.


def targets(calls, long_only):
    return np.clip(np.array(calls, float), 0 if long_only else -1, 1)


def _nights(window):
    """The calendar days since the previous close."""
    return [0, *np.diff(window.index.to_numpy("datetime64[D]")).astype(int).tolist()]


def account(wanted, window, terms, band=0):
    """Trade whenever the target changes or, with a band, whenever the share held is further than that from it.

    Each trade's size is found by iteration, not algebra.
    """
    position = targets(wanted, terms.long_only)
    cash, units, held, trades = 1.0, 0.0, 0.0, 0
    equity, holdings, balances, last_close = [1.0], [0.0], [1.0], 0.0
    days = zip(
        position.tolist(), window.fill.tolist()[1:], window.close.tolist()[1:], _nights(window)[1:], strict=False
    )
    for target, fill, close, nights in days:
        is_astray = abs(units * last_close / equity[-1] - target) > band if band else target != held
        if is_astray:
            before = after = cash + units * fill
            for _ in range(14):
                after = before - abs(target * after - units * fill) * terms.cost_bps / 1e4
            units = target * after / fill
            cash, held, trades = after - units * fill, target, trades + 1
        if units < 0:
            cash -= abs(units) * close * terms.short_bps / 1e4 * nights / 365
        equity.append(cash + units * close)
        holdings.append(units)
        balances.append(cash)
        last_close = close
    assert min(equity) > 0
    return Account(pd.Series(equity, window.index), np.array(holdings), position, trades, balances, window, terms)


def round_trips(account):
    """A row per closed round trip. It begins and ends with what selling everything at that day's fill would leave."""
    rows, units, fills = [], account.units, account.window.fill.to_numpy()
    entry = at_entry = None
    for day in np.flatnonzero(np.diff(np.sign(units))) + 1:
        value = units[day - 1] * fills[day]
        flat = account.cash[day - 1] + value - abs(value) * account.terms.cost_bps / 1e4
        if units[day - 1]:
            rows.append([np.sign(units[day - 1]), day - entry, flat / at_entry - 1, flat - at_entry])
        entry, at_entry = day, flat
    return pd.DataFrame(rows, columns=["side", "days", "gain", "profit"], dtype=float)


def trip_figures(trips):
    won, lost = trips.profit[trips.profit > 0], trips.profit[trips.profit < 0]
    return {
        "round_trips": len(trips),
        "win_rate": (trips.profit > 0).mean(),
        "profit_factor": won.sum() / -lost.sum() if len(lost) else np.nan,
    }


def trip_summary(trips):
    return trip_figures(trips) | {"mean_return": trips.gain.mean(), "mean_days": trips.days.mean()}


def sides(trips):
    return {"long": trips[trips.side > 0], "short": trips[trips.side < 0]}


def mixture(votes, shares, window, terms):
    """Hold the sum of the experts' units, and pay only for the net change and the net short."""
    experts = [account(column, window, terms) for column in votes.T]
    units = sum(share * expert.units for share, expert in zip(shares, experts, strict=True))
    close, fill, nights = window.close.to_numpy(), window.fill.to_numpy(), _nights(window)
    cash, equity, balances = 1.0, [1.0], [1.0]
    for day in range(1, len(window)):
        bought = units[day] - units[day - 1]
        cash -= bought * fill[day] + abs(bought) * fill[day] * terms.cost_bps / 1e4
        if units[day] < 0:
            cash -= abs(units[day]) * close[day] * terms.short_bps / 1e4 * nights[day] / 365
        equity.append(cash + units[day] * close[day])
        balances.append(cash)
    to_hold = np.zeros(len(window))
    for share, expert in zip(shares, experts, strict=True):
        will_trade = np.diff(expert.position, prepend=0) != 0
        to_hold += share * np.where(will_trade, expert.position * expert.equity, expert.units * close)
    trades = np.count_nonzero(np.diff(units))
    return Account(pd.Series(equity, window.index), units, to_hold / equity, trades, balances, window, terms)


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
        "sortino": empyrical.sortino_ratio(returns, annualization=a_year),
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
