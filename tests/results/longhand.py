"""One account kept by hand, a day at a time, with its round trips."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pytest import approx

import rwma_backtest as rb

FREE = {"cost_bps": 0, "fill": "close", "cash": 1000}


def sized(targets, name="sized"):
    return rb.strategy(lambda bars: np.array(targets, float)[: len(bars)], name=name, sized=True)


def trade(targets, prices, **options):
    """The backtest of one sized expert that does as told, by default free of cost and filled at the close."""
    return rb.backtest(prices, strategies=sized(targets), **FREE | options)


@dataclass
class Trip:
    entry: int
    side: str
    before: float
    exit: int | None = None
    after: float = 0.0


@dataclass
class Book:
    equity: list = field(default_factory=list)
    invested: list = field(default_factory=list)
    rates: list = field(default_factory=list)
    trips: list = field(default_factory=list)
    costs: list = field(default_factory=list)


def keep(targets, prices, fill="close", cash=1000, cost_bps=0, fee=0, short_bps=0, interest_pct=0, band=0):
    """The book of an account that is never ruined. `interest_pct` may be the rate known at each close."""
    closes, cost = prices.close.tolist(), cost_bps / 10_000
    known = np.broadcast_to(interest_pct, len(closes))
    book, units, in_force = Book([cash]), 0.0, 0
    for day in range(1, len(closes)):
        years = (prices.index[day] - prices.index[day - 1]).days / 365
        rate, target = known[day - 1] / 100 * years, targets[day - 1]
        has_order = abs(units * closes[day - 1] / book.equity[-1] - target) > band if band else target != in_force
        if fill == "close":
            price = closes[day - 1]
        else:
            price = prices.get("open", prices.close).iloc[day]
            cash += rate * max(min(cash, book.equity[-1]), 0)
        if has_order:
            worth = cash + units * price
            after = worth
            for _ in range(50):
                after = worth - fee - cost * abs(target * after - units * price)
            if np.sign(target) != np.sign(units):
                if units:
                    worth -= fee + cost * abs(units) * price
                    book.trips[-1].exit, book.trips[-1].after = day, worth
                if target:
                    book.trips.append(Trip(day, "long" if target > 0 else "short", worth))
            book.costs.append(cash + units * price - after)
            units, cash, in_force = target * after / price, (1 - target) * after, target
        if fill == "close":
            cash += rate * max(min(cash, cash + units * price), 0)
        cash -= short_bps / 10_000 * years * max(-units, 0) * closes[day]
        book.equity.append(cash + units * closes[day])
        book.invested.append(units != 0)
        book.rates.append(rate)
    if units:
        book.trips[-1].after = book.equity[-1]
    return book


def trip_figures(profits):
    won, lost = [each for each in profits if each > 0], [each for each in profits if each < 0]
    return {
        "round_trips": len(profits),
        "win_rate": len(won) / len(profits) if profits else math.nan,
        "profit_factor": sum(won) / -sum(lost) if lost else math.nan,
    }


def ratios(equity, rates, dates):
    """Sharpe and Sortino, in excess of each day's interest."""
    excess = np.diff(equity) / equity[:-1] - rates
    root = math.sqrt(len(excess) / ((dates[-1] - dates[0]).days / 365.25))
    downside = math.sqrt(np.mean(np.minimum(excess, 0) ** 2))
    return {"sharpe": excess.mean() / excess.std(ddof=1) * root, "sortino": excess.mean() / downside * root}


def assert_tables(trading, book):
    dates, trips = trading.daily.index, trading.round_trips
    assert trading.daily.equity.tolist() == approx(book.equity)
    assert trading.trades.cost.tolist() == approx(book.costs, abs=1e-8)
    assert trips.entry.tolist() == [dates[trip.entry] for trip in book.trips]
    assert trips.exit.tolist() == [dates[trip.exit] if trip.exit else pd.NaT for trip in book.trips]
    assert trips.side.tolist() == [trip.side for trip in book.trips]
    assert trips.days.tolist() == [(trip.exit or len(dates) - 1) - trip.entry for trip in book.trips]
    assert trips["return"].tolist() == approx([trip.after / trip.before - 1 for trip in book.trips])
    assert trips.profit.tolist() == approx([trip.after - trip.before for trip in book.trips])


def assert_figures(result, closed, expert=None):
    """The learner's figures, or an expert's, are those of the closed trips: pairs of a side and a profit."""
    learner = result.summary()["learner"]
    for side in ("", "long", "short"):
        expected = trip_figures([profit for own, profit in closed if side in ("", own)])
        if expert:
            found = {key: result.experts.loc[expert, f"{side}_{key}".lstrip("_")] for key in expected}
        else:
            row = learner.get(side, learner)
            found = {key: math.nan if row[key] is None else row[key] for key in expected}
        assert found == approx(expected, nan_ok=True), side


def closed_in(book):
    return [(trip.side, trip.after - trip.before) for trip in book.trips if trip.exit]
