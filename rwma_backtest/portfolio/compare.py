"""Every choice of learner on a watchlist. Each one's figures are those of its portfolio."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from rwma_backtest.analysis import compare
from rwma_backtest.analysis.compare import Trial, Trials
from rwma_backtest.analysis.figures import figures_at
from rwma_backtest.engine.learner_run import band_seeds
from rwma_backtest.engine.symbol_window import make_window
from rwma_backtest.experts.pool import Pool
from rwma_backtest.jit import using_threads
from rwma_backtest.market.other_series import Rates
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.watchlist import Watchlist
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio import tasks
from rwma_backtest.portfolio.equity_sum import EquitySum
from rwma_backtest.portfolio.run import run_portfolio
from rwma_backtest.portfolio.tasks import Member
from rwma_backtest.results.comparison import BEFORE, WHOLE, Choice, Comparison, Score, Scores
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import interest_since_last
from rwma_backtest.trading.metrics import measure_curve


@dataclass(frozen=True)
class _Tried:
    """One symbol."""

    choices: dict[Choice, Trials]
    holding: Trials
    expert_returns: np.ndarray  # in the period by which the best expert is picked


@dataclass
class _TrialSum:
    """The trials of one choice in one period, over the symbols that have bars in it."""

    name: str = ""
    share: float = 0.0  # of the portfolio. The rest is in cash
    curve: EquitySum = field(default_factory=EquitySum)
    over_seeds: np.ndarray = field(default_factory=lambda: np.zeros(1))
    scored_days: int = 0
    mistakes: float = 0.0
    expected_mistakes: float = 0.0
    trades: int = 0

    def add(self, share: float, trial: Trial) -> None:
        self.name = trial.figures.name
        self.share += share
        self.curve.add(trial.dates, share * trial.equity)
        self.over_seeds = self.over_seeds + share * trial.over_seeds
        self.scored_days += trial.scored_days
        self.mistakes += trial.figures.mistakes
        self.expected_mistakes += trial.expected_mistakes
        self.trades += trial.figures.trades

    def score(self, rates: Rates) -> Score:
        in_cash, dates = 1 - self.share, self.curve.dates
        equity = self.curve.equity + in_cash
        money = measure_curve(equity, dates, interest_since_last(rates, dates), self.trades)
        figures = figures_at(self.name, self.mistakes, self.scored_days, money, column=0)
        return Trial(
            figures, self.scored_days, self.expected_mistakes, dates, equity, self.over_seeds + in_cash
        ).score()


class _Sums(defaultdict[str, _TrialSum]):
    """By period."""

    def __init__(self) -> None:
        super().__init__(_TrialSum)

    def add(self, share: float, trials: Trials) -> None:
        for period, trial in trials.items():
            self[period].add(share, trial)

    def scores(self, rates: Rates) -> Scores:
        return {period: total.score(rates) for period, total in self.items()}


def compare_on_watchlist(watchlist: Watchlist, pool: Pool, settings: Settings, test_from: date | None) -> Comparison:
    run = run_portfolio(watchlist, pool, settings, brief=True)  # which finds the symbols that can be run
    summary = run.evaluation.summary
    compare.refuse_test_outside(summary, test_from)
    seeds = band_seeds(len(watchlist.entries))

    choices: dict[Choice, _Sums] = defaultdict(_Sums)
    holding, best_expert = _Sums(), _Sums()
    expert_returns = np.zeros(len(pool.experts))
    with Workers(pool, settings) as workers:
        for member, tried in run.members.map(workers, _try_all, (test_from, seeds), "Comparing"):
            share = summary.weights[member.name]
            for choice, trials in tried.choices.items():
                choices[choice].add(share, trials)
            holding.add(share, tried.holding)
            expert_returns += share * tried.expert_returns

        compare.refuse_empty_test(holding, test_from)
        best = int(expert_returns.argmax())
        for member, trials in run.members.map(workers, _try_expert, (test_from, best), "Best expert"):
            best_expert.add(summary.weights[member.name], trials)

    rates = pool.series.rates
    for total in best_expert.values():
        total.name = pool.experts.names[best]  # the last symbol may have lacked its columns
    return Comparison(
        summary=compare.shared_summary(summary),
        own=compare.own_choice(settings),
        choices={choice: sums.scores(rates) for choice, sums in choices.items()},
        holding=holding.scores(rates),
        best_expert=best_expert.scores(rates),
        test_from=test_from,
    )


def _try_all(prices: Prices, wanted: tuple[Member, tuple[date | None, int]], pool: Pool, settings: Settings) -> _Tried:
    member, (test_from, seeds) = wanted
    own = member.settings_of(prices, settings)
    with using_threads(settings.jobs):
        periods = compare.periods_of(make_window(prices, pool, own, cuts=0), test_from)
        choices = compare.try_choices(periods, own, seeds)
    picked_on = periods.get(BEFORE if test_from else WHOLE)
    returns = tasks.expert_returns(picked_on, pool) if picked_on else np.zeros(len(pool.experts))
    return _Tried(choices, compare.try_expert(periods, None), returns)


def _try_expert(
    prices: Prices, wanted: tuple[Member, tuple[date | None, int]], pool: Pool, settings: Settings
) -> Trials:
    member, (test_from, column) = wanted
    window = tasks.window_of_one(prices, member, column, pool, settings)
    return compare.try_expert(compare.periods_of(window, test_from), 0)
