"""A few backtests that the tests share, each beside what the longhand says it should give."""

import math
from functools import cache, cached_property

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

import rwma_backtest as rb
from tests.figures import longhand
from tests.helpers import walk

ROWS = ("learner", "best_by_hit_rate", "best_by_return", "buy_and_hold", "equal_vote", "wealth_mixture")
POOL = ["always_up", "momentum:days=1,5,20", "reversal:days=1,2", "rsi_reversion:days=2:low=10:high=90"]
COMMON = {"strategies": POOL, "prior": "equal", "start": "2015-03-02", "cash": 5000, "cost_bps": 10, "short_bps": 400}
OPTIONS = {
    "lazy": {"seed": 3},
    "independent": {"draw": "independent", "beta": 0.8, "long_only": True, "fill": "close"},
    "fractional": {"draw": "fractional"},
    "wealth": {"learner": "wealth"},
    "holding": {"prior": "holding", "beta": 0.9, "draw": "fractional", "band": 0.1},
}


def made_up_prices(days=340, seed=41):
    """Prices that tend to turn back, with two flat days."""
    prices = walk(days, seed, volatility=0.015, lag=-0.2)
    for day in (100, 150):
        prices.iloc[day, prices.columns.get_loc("close")] = prices.close.iloc[day - 1]
    return prices[["open", "close"]]


@cache
def case(name):
    return Case(made_up_prices(), **OPTIONS[name])


class Case:
    """One backtest. The longhand takes from it only the votes and, for a rule, the calls and positions."""

    def __init__(self, prices, **options):
        self.prices, self.options = prices, COMMON | options
        self.result = rb.backtest(prices, **self.options)
        self.cash, self.seed = self.options["cash"], self.options.get("seed", 0)
        self.is_mixture = self.options.get("learner") == "wealth"
        self.draw = "fractional" if self.is_mixture else self.options.get("draw", "lazy")
        long_only = self.options.get("long_only", False)
        self.terms = longhand.Terms(self.options["cost_bps"], self.options["short_bps"], long_only)
        self.free = longhand.Terms(long_only=long_only)

        fill = prices.close.shift() if self.options.get("fill") == "close" else prices.open
        self.window = prices.assign(fill=fill)[self.options["start"] :]
        self.dates = self.window.index
        self.days = list(self.dates.strftime("%Y-%m-%d"))
        self.moves = longhand.outcomes(self.window.close)
        self.scored_days = np.count_nonzero(self.moves)
        self.names, self.votes = list(self.result.votes), self.result.votes.to_numpy(int)
        self.prior = longhand.starting_weights(self.names, self.options["prior"])
        self.calls = self.result.daily.action.map(longhand.CALLS).to_numpy(int)

    @cached_property
    def summary(self):
        return self.result.summary()

    @cached_property
    def analysis(self):
        return self.result.analysis()

    def flags(self):
        """The same run on the command line, from a file that this writes in the current folder."""
        self.prices.to_csv("prices.csv")
        return ["prices.csv", *flags(self.options)]

    # The experts

    @cached_property
    def mistakes(self):
        return np.column_stack([longhand.mistakes(column, self.moves) for column in self.votes.T])

    @cached_property
    def accounts(self):
        return [longhand.account(column, self.window, self.terms) for column in self.votes.T]

    @cached_property
    def experts(self):
        rows = []
        for name, column, account in zip(self.names, self.votes.T, self.accounts, strict=True):
            trips = longhand.round_trips(account)
            row = self._figures(column, account) | longhand.trip_figures(trips)
            for side, own in longhand.sides(trips).items():
                row |= {f"{side}_{key}": value for key, value in longhand.trip_figures(own).items()}
            strategy, *parameters = name.split(":")
            row |= {key: float(value) for key, value in (each.split("=") for each in parameters)}
            rows.append(row | {"strategy": strategy})
        return pd.DataFrame(rows, self.names).assign(weight=self.weights[-1])

    # The wealth mixture

    def mixture(self, terms, votes=None):
        votes = self.votes if votes is None else votes
        return longhand.mixture(votes, self.prior, self.window, terms)

    @cached_property
    def wealth(self):
        return np.column_stack([account.equity for account in self.accounts])

    @cached_property
    def wealth_weights(self):
        held = self.prior * self.wealth
        return held / held.sum(axis=1, keepdims=True)

    @cached_property
    def wealth_regret(self):
        """Each day's regret, and its bound."""
        richest = self.wealth.max(axis=1)
        largest_share = (self.prior * self.wealth).max(axis=1)
        return np.log(richest / self.mixture(self.terms).equity.to_numpy()), np.log(richest / largest_share)

    # The learner

    @cached_property
    def weights(self):
        if self.is_mixture:
            return self.wealth_weights
        return longhand.weights(self.mistakes, self.moves != 0, self.options.get("beta"), self.prior)

    @cached_property
    def p_up(self):
        return longhand.p_up(self.weights, self.votes)

    @cached_property
    def p_down(self):
        return longhand.p_down(self.weights, self.votes)

    @cached_property
    def regret(self):
        """Each day's regret, and its bound, from the outcomes known at its close."""
        if self.is_mixture:
            return self.wealth_regret
        own = np.append(0, (self.weights * self.mistakes).sum(axis=1).cumsum()[:-1])
        best = np.append(0, self.mistakes.cumsum(axis=0).min(axis=1)[:-1])
        rounds = np.append(0, np.cumsum(self.moves != 0)[:-1])
        log_n, beta = math.log(len(self.names)), self.options.get("beta")
        if beta is None:
            return own - best, np.sqrt(rounds * log_n)
        # Each expert gives a limit to the learner's mistakes, and the least of them holds.
        rate, log_odds = math.log(1 / beta), -np.log(self.prior)
        made = np.vstack([np.zeros(len(self.names)), self.mistakes.cumsum(axis=0)[:-1]])
        limits = np.minimum((rate * made + log_odds) / (1 - beta), made + log_odds / rate + rate * rounds[:, None] / 8)
        return own - best, limits.min(axis=1) - best

    def learner(self, terms, late=False):
        """The learner's account on some terms."""
        if self.is_mixture:
            return self.mixture(terms, self.result.votes.shift(int(late), fill_value=0).to_numpy(int))
        positions = self.result.daily.position.shift(int(late), fill_value=0)
        return longhand.account(positions, self.window, terms, self.options.get("band", 0))

    @cached_property
    def line(self):
        return longhand.stretches(self.weights, self.votes)

    def drawn(self, seed):
        """Each day's call and position."""
        if self.draw == "fractional":
            return longhand.mean_vote(self.weights, self.votes, self.terms.long_only)
        calls, _ = longhand.draw(self.line, self.dates, self.draw, seed)
        return calls, longhand.targets(calls, self.terms.long_only)

    @cached_property
    def _positions_by_seed(self):
        return [self.drawn(seed)[1] for seed in range(300)]

    def over_seeds(self, terms):
        """Days x seeds of equity."""
        if self.draw == "fractional":
            return self.learner(terms).equity.to_numpy()[:, None]
        return np.column_stack([longhand.account(each, self.window, terms).equity for each in self._positions_by_seed])

    @cached_property
    def seeds(self):
        return self.over_seeds(self.terms)

    @cached_property
    def trades(self):
        account, rows = self.learner(self.terms), {}
        for day in np.flatnonzero(np.diff(account.units)) + 1:
            units, price = (account.units[day] - account.units[day - 1]) * self.cash, self.window.fill.iloc[day]
            rows[self.dates[day]] = {
                "signal_date": self.days[day - 1],
                "action": "BUY" if units > 0 else "SELL",
                "position": account.position[day - 1],
                "filled_at": "signal close" if self.options.get("fill") == "close" else "next open",
                "price": price,
                "units": units,
                "cost": abs(units) * price * self.terms.cost_bps / 1e4,
                "equity": account.equity.iloc[day] * self.cash,
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    def leaders(self, day):
        """Every expert on one day, heaviest first."""
        experts = zip(self.names, self.weights[day], self.votes[day], self.wealth[day], strict=True)
        listed = [
            {"name": name, "weight": weight, "vote": vote, "total_return": wealth - 1}
            for name, weight, vote, wealth in experts
        ]
        return sorted(listed, key=lambda expert: -expert["weight"])

    def call(self, day):
        """What there is to say after one day's close, other than the leaders and the words."""
        account, day = self.learner(self.terms), range(len(self.dates))[day]
        held = account.units * self.window.close.to_numpy() / account.equity.to_numpy()
        position, since = account.position[day], day
        while since and np.sign(held[since - 1]) == np.sign(held[day]):
            since -= 1
        if self.is_mixture:
            has_order = abs(position - held[day]) > 1e-12
        elif "band" in self.options:
            has_order = abs(position - held[day]) > self.options["band"]
        else:
            has_order = np.diff(account.position, prepend=0)[day] != 0
        side = "BUY" if position > held[day] else "SELL"
        return {
            "action": ("CASH", "BUY", "SELL")[int(self.drawn(self.seed)[0][day])],
            "p_up": self.p_up[day],
            "p_down": self.p_down[day],
            "draw": self.draw,
            "position": position,
            "held": held[day],
            "since": self.days[since],
            "order": side if has_order else None,
            "ruined": False,
        }

    # The six rows

    @cached_property
    def _fixed(self):
        """The name and votes of each row that only follows votes."""
        by_hits, by_return = self.experts.hit_rate.idxmax(), self.experts.total_return.idxmax()
        return {
            "best_by_hit_rate": (by_hits, self.result.votes[by_hits].to_numpy(int)),
            "best_by_return": (by_return, self.result.votes[by_return].to_numpy(int)),
            "buy_and_hold": ("always_up", np.ones(len(self.votes))),
            "equal_vote": ("equal_vote", np.sign(self.votes.sum(axis=1))),
        }

    @cached_property
    def curves(self):
        curves = {
            key: longhand.account(votes, self.window, self.terms).equity for key, (_, votes) in self._fixed.items()
        }
        return curves | {"learner": self.learner(self.terms).equity, "wealth_mixture": self.mixture(self.terms).equity}

    @cached_property
    def rows(self):
        rows = {}
        for key, (name, votes) in self._fixed.items():
            net, gross = (longhand.account(votes, self.window, terms) for terms in (self.terms, self.free))
            rows[key] = self._row(name, votes, net, gross)

        calls, _ = longhand.mean_vote(self.wealth_weights, self.votes, self.terms.long_only)
        mixture = self._row("wealth", calls, self.mixture(self.terms), self.mixture(self.free))
        mixture |= self._guarantee(self.wealth_weights, *self.wealth_regret, "log wealth") | {"shortfall": 0}

        learner = mixture
        if not self.is_mixture:
            name = f"rwma:beta={self.options['beta']}" if "beta" in self.options else "rwma"
            learner = self._row(name, self.calls, self.learner(self.terms), self.learner(self.free))
            learner |= self._guarantee(self.weights, *self.regret, "mistakes")
        band = longhand.band(self.seeds[-1] - 1, rows["buy_and_hold"]["total_return"])
        learner = learner | {"draw": self.draw, "sleeping": False, "band": band}
        trips = longhand.round_trips(self.learner(self.terms))
        learner |= longhand.trip_summary(trips)
        learner |= {side: longhand.trip_summary(own) for side, own in longhand.sides(trips).items()}
        return rows | {"learner": learner, "wealth_mixture": mixture}

    def _figures(self, calls, account):
        return longhand.money_figures(account.equity) | {
            "trades": account.trades,
            "hit_rate": longhand.hit_rate(calls, self.moves),
            "mistakes": longhand.mistakes(calls, self.moves).sum(),
            "voting_rate": np.mean(calls[self.moves != 0] != 0),
            "hit_rate_when_voting": longhand.hit_rate_when_voting(calls, self.moves),
            "exposure": np.mean(account.units[1:] != 0),
        }

    def _row(self, name, calls, net, gross):
        row = self._figures(calls, net)
        interval = proportion_confint(self.scored_days - row["mistakes"], self.scored_days, method="wilson")
        return row | {"name": name, "gross_return": gross.net_return, "hit_rate_interval": list(interval)}

    def _guarantee(self, weights, regret, bound, unit):
        expected = (weights * self.mistakes).sum()
        return {
            "expected_mistakes": expected,
            "expected_hit_rate": 1 - expected / self.scored_days,
            "regret": regret[-1],
            "regret_bound": bound[-1],
            "regret_unit": unit,
        }


def flags(options):
    words = []
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if key == "strategies":
            words += [word for spec in value for word in ("-s", spec)]
        elif value is True:
            words.append(flag)
        else:
            words += [flag, value]
    return words
