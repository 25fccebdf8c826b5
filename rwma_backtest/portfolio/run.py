"""A portfolio's backtest: every symbol's own run, added up on the calendar of all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from rwma_backtest.engine.learner_run import band_seeds
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.watchlist import Entry, Watchlist, none_could_run, unused
from rwma_backtest.parallel.remote import Task
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio import tasks
from rwma_backtest.portfolio.equity_sum import EquitySum
from rwma_backtest.portfolio.shares import Shares, starting_cash
from rwma_backtest.portfolio.summary import BestAcrossAll, Sums, evaluate_portfolio
from rwma_backtest.portfolio.tasks import Measured, Member, Wanted
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.settings import Settings
from rwma_backtest.shelf import Shelf


@dataclass(frozen=True)
class Members:
    """The symbols that ran, and their prices in the same order."""

    members: list[Member] = field(default_factory=list)
    shelf: Shelf[Prices] = field(default_factory=Shelf)

    def map[Argument, Done](
        self, workers: Workers, task: Task[Prices, tuple[Member, Argument], Done], argument: Argument, label: str
    ) -> Iterator[tuple[Member, Done]]:
        """Each member, with the task's result for it."""
        jobs = ((prices, (member, argument)) for prices, member in zip(self.shelf, self.members, strict=True))
        return zip(self.members, workers.map(task, jobs, label, len(self.members)), strict=True)


@dataclass(frozen=True)
class PortfolioRun:
    evaluation: Evaluation
    members: Members


@dataclass
class _FirstPass:
    """What is kept of the symbols' runs as they come in. It does not grow with their length."""

    shares: Shares
    failed: dict[str, str] = field(default_factory=dict)
    failed_weight: float = 0.0
    ran: Members = field(default_factory=Members)
    summaries: dict[str, Summary] = field(default_factory=dict)
    curves: EquitySum = field(default_factory=EquitySum)  # a column for each of tasks.SUMMED_ROWS
    over_seeds: np.ndarray = field(default_factory=lambda: np.zeros(1))
    expert_returns: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def add_entry(self, entry: Entry, outcomes: dict[str, Measured | str]) -> None:
        for symbol, outcome in outcomes.items():
            if isinstance(outcome, str):
                self.add_failure(symbol, outcome, entry.names)
            else:
                self._add_member(symbol, outcome)

    def add_failure(self, symbol: str, reason: str, other_names: Iterable[str] = ()) -> None:
        name = unused(symbol, self.failed)
        self.failed[name] = reason
        self.failed_weight += self.shares.weight_of(name, other_names)

    def _add_member(self, symbol: str, measured: Measured) -> None:
        evaluation, summary = measured.evaluation, measured.evaluation.summary
        name = unused(symbol, self.summaries)
        weight = self.shares.weight_of(name, measured.prices.names)
        self.summaries[name] = summary
        self.ran.members.append(Member(name, weight, summary.start, summary.assumptions.cash))
        self.ran.shelf.put(measured.prices)
        self.curves.add(evaluation.dates, weight * np.column_stack(list(evaluation.curves.values())))
        self.over_seeds = self.over_seeds + weight * evaluation.over_seeds
        self.expert_returns = self.expert_returns + weight * measured.expert_returns


def run_portfolio(watchlist: Watchlist, pool: Pool, settings: Settings, brief: bool = False) -> PortfolioRun:
    """It takes two passes, since which strategy was best across all symbols is known only after the first.

    If `brief`, each symbol's own summary has only what the portfolio's table shows.
    """
    first = _FirstPass(Shares(settings))
    for name, reason in watchlist.failed.items():
        first.add_failure(name, reason)
    with Workers(pool, settings) as workers:
        cash, seeds = starting_cash(watchlist, settings), band_seeds(len(watchlist.entries))
        jobs = [(entry, Wanted(cuts_for(at), cash[at], seeds, brief)) for at, entry in enumerate(watchlist.entries)]
        for entry, outcomes in zip(watchlist.entries, workers.map(tasks.measure, jobs, "Backtesting"), strict=True):
            first.add_entry(entry, outcomes)
        if not first.summaries:
            raise none_could_run(first.failed)
        notices = first.shares.check(first.failed)
        best = _best_across_all(first, pool, workers)

    sums = Sums(
        summaries=first.summaries,
        weights={member.name: member.weight for member in first.ran.members},
        failed=first.failed,
        failed_weight=first.failed_weight,
        dates=first.curves.dates,
        curves=dict(zip(tasks.SUMMED_ROWS, first.curves.equity.T, strict=True)),
        over_seeds=first.over_seeds,
        best=best,
    )
    return PortfolioRun(evaluate_portfolio(sums, notices, watchlist.labels, pool.series, settings), first.ran)


def _best_across_all(first: _FirstPass, pool: Pool, workers: Workers) -> BestAcrossAll:
    column = int(first.expert_returns.argmax())
    total, mistakes, trades = EquitySum(), 0.0, 0
    for member, followed in first.ran.map(workers, tasks.follow, column, "Best across all"):
        total.add(followed.dates, member.weight * followed.equity)
        mistakes += followed.mistakes
        trades += followed.trades
    return BestAcrossAll(pool.experts.names[column], total.equity, mistakes, trades)
