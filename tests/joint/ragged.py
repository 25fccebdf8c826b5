"""Made-up universes with all that real ones have, and a slow, obvious ledger for them."""

import numpy as np
import pandas as pd

import rwma_backtest as rb
from tests.helpers import walk


def ragged(seed, days=300, volatility=0.02, comes_back=False):
    """A whole history, a late listing, a delisting, a halt with other holidays, closes alone, a seven-day market.

    If the delisted symbol `comes_back`, it has the last six days.
    """
    generator = np.random.default_rng(seed)
    whole, late, gone, halted, closes = (walk(days, seed * 10 + at, volatility) for at in range(5))
    halt = slice(days // 2, days // 2 + 4)
    halted.iloc[halt, :4], halted.iloc[halt, 4] = halted.close.iloc[halt.start - 1], 0
    weekly = walk(days * 7 // 5 - 4, seed * 10 + 5, volatility)
    first_day, last_day = generator.integers(20, days // 2), generator.integers(days // 2, days - 20)
    back = gone[last_day + 3 : last_day + 9].set_axis(gone.index[-6:])  # not so far off as to look like a split
    return {
        "whole": whole,
        "late": late[first_day:],
        "gone": pd.concat([gone[:last_day], back]) if comes_back else gone[:last_day],
        "halted": halted[generator.random(days) > 0.04],
        "closes": closes[["close"]],
        "weekly": weekly.set_axis(pd.date_range(whole.index[0], periods=len(weekly), name="date")),
    }


def calendar_of(universe):
    return pd.DatetimeIndex(sorted({day for prices in universe.values() for day in prices.index}))


def random_rows(universe, seed, chance=0.2, shorts=True):
    """Targets on some of the dates, which often use all of the equity."""
    generator, dates = np.random.default_rng(seed), calendar_of(universe)
    shape = len(dates), len(universe)
    sizes = generator.random(shape) * (generator.random(shape) < 0.6)
    sizes /= np.maximum(sizes.sum(axis=1, keepdims=True), 0.5)
    signs = np.where(generator.random(shape) < 0.3 * shorts, -1, 1)
    has_row = generator.random(len(dates)) < chance
    has_row[0] = True
    return pd.DataFrame(sizes * signs, dates, list(universe))[has_row]


def told(rows, name="told"):
    """The allocation that gives these rows."""
    return rb.allocation(lambda universe: rows[: universe.index[-1]], name=name)


class Longhand:
    """One account, a dict entry per symbol. Trades are sized by iteration, not algebra."""

    def __init__(self, universe, rows, cost=0.0, fee=0.0, short_fee=0.0, interest=0.0, band=0.0, fill="auto"):
        self.cost, self.fee = cost, fee
        self.cash, self.units, self.price = 1.0, dict.fromkeys(universe, 0.0), dict.fromkeys(universe, 0.0)
        self.targets, self.orders, self.trades = dict.fromkeys(universe, 0.0), set(), []
        bars = {name: prices.to_dict("index") for name, prices in universe.items()}
        equity, held, idle, before = {}, {}, dict.fromkeys(universe, None), None
        sold = {}  # the units and the price of each symbol that has left
        for day in calendar_of(universe):
            self.day = day
            today = {name: bars[name][day] for name in universe if day in bars[name]}
            trading = {name: bar for name, bar in today.items() if idle[name] is not None and bar.get("volume", 1)}
            years = (day - before).days / 365 if before else 0
            if fill == "close":
                yesterday = {name: bars[name][before] for name in universe if before in bars[name]}
                self.fill({name: bar["close"] for name, bar in yesterday.items() if bar.get("volume", 1)})
            self.cash += interest * years * max(min(self.cash, self.equity), 0)
            if fill != "close":
                self.price |= {name: bar["open"] for name, bar in today.items() if "open" in bar}
                self.fill({name: bar["open"] for name, bar in trading.items() if "open" in bar})
            for name in universe:
                idle[name] = 0 if name in today else None if idle[name] is None else idle[name] + (day.weekday() < 5)
                if idle[name] == 10 and name not in sold:
                    sold[name] = self.units[name], self.price[name]
                    self.trade(name, 0.0)
            self.price |= {name: bar["close"] for name, bar in today.items()}
            if fill != "close":
                self.fill({name: bar["close"] for name, bar in trading.items() if "open" not in bar})
            self.cash += short_fee * years * sum(min(self.value(name), 0) for name in universe)
            for name in sold.keys() & today.keys():
                units, price = sold.pop(name)
                first_price = today[name]["open" if fill != "close" and "open" in today[name] else "close"]
                if units * (first_price - price) < 0:
                    self.cash += units * (first_price - price)
                    self.orders = set(universe)

            equity[day], held[day] = self.equity, {name: self.value(name) / self.equity for name in universe}
            if day in rows.index:
                self.targets, self.orders = rows.loc[day].to_dict(), set(universe)
            if band:
                self.orders = {name for name in universe if abs(held[day][name] - self.targets[name]) > band}
            before = day
        self.curve, self.positions = pd.Series(equity), pd.DataFrame.from_dict(held, orient="index")

    def value(self, name):
        return self.units[name] * self.price[name]

    @property
    def equity(self):
        return self.cash + sum(map(self.value, self.units))

    def trade(self, name, value):
        change = value - self.value(name)
        if abs(change) > 1e-12:
            self.cash -= change + self.cost * abs(change) + self.fee
            self.units[name] = value / self.price[name]
            self.trades.append((self.day, name, change / self.price[name]))

    def fill(self, prices):
        self.orders = {name for name in self.orders if self.targets[name] or self.units[name]}
        now, equity = [name for name in prices if name in self.orders], self.equity
        waiting = self.orders - set(now)
        self.orders = waiting
        if all(abs(self.targets[name] * equity - self.value(name)) < 1e-12 for name in now):
            return
        after = means = equity - self.fee * len(now)
        for _ in range(60):
            after = means - self.cost * sum(abs(self.targets[name] * after - self.value(name)) for name in now)
        goals = {name: self.targets[name] * after for name in now}
        tied_up = sum(abs(self.value(name)) for name in self.units if name not in now)
        if tied_up + sum(map(abs, goals.values())) > after * (1 + 1e-8):
            goals = self.within_means({name: self.targets[name] * means for name in now}, means - tied_up)
            if any(abs(self.value(name)) > abs(self.targets[name] * equity) for name in waiting):
                self.orders = waiting | set(now)
        for name, value in goals.items():
            self.trade(name, value)

    def within_means(self, goals, room):
        """The largest common step from what is kept towards the goals that the money pays for, by bisection."""
        kept = {name: sorted([0, self.value(name), goal])[1] for name, goal in goals.items()}
        low, high = 0.0, 1.0
        for _ in range(60):
            step = (low + high) / 2
            values = {name: kept[name] + step * (goal - kept[name]) for name, goal in goals.items()}
            needs = sum(abs(value) + self.cost * abs(value - self.value(name)) for name, value in values.items())
            low, high = (step, high) if needs <= room else (low, step)
        return {name: kept[name] + low * (goal - kept[name]) for name, goal in goals.items()}
