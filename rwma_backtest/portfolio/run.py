"""A portfolio's backtest: every symbol's own run, added up on the calendar of all."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.watchlist import Entry, Watchlist, unused
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio import tasks
from rwma_backtest.portfolio.equity_sum import EquitySum
from rwma_backtest.portfolio.shares import Shares, starting_cash
from rwma_backtest.portfolio.summary import BestAcrossAll, Sums, evaluate_portfolio
from rwma_backtest.portfolio.tasks import Measured, Member
from rwma_backtest.results.summary import Evaluation
from rwma_backtest.settings import Settings

KEPT_BARS = 2_000_000  # about 100 MB of prices, which the second pass need not read again

Group = tuple[Entry, list[Member]]  # a source, and those of its symbols that ran


@dataclass(frozen=True)
class PortfolioRun:
    evaluation: Evaluation
    groups: list[Group]


@dataclass
class _FirstPass:
    """What is kept of the symbols' runs as they come in. It does not grow with their length."""

    shares: Shares
    failed: dict[str, str] = field(default_factory=dict)
    failed_weight: float = 0.0
    members: dict[str, Member] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    curves: EquitySum = field(default_factory=EquitySum)  # a column for each of tasks.SUMMED_ROWS
    over_seeds: np.ndarray = field(default_factory=lambda: np.zeros(1))
    expert_returns: np.ndarray = field(default_factory=lambda: np.zeros(1))
    bars: int = 0

    def add_entry(self, entry: Entry, outcomes: dict[str, Measured | str]) -> None:
        group = []
        for symbol, outcome in outcomes.items():
            if isinstance(outcome, str):
                self.add_failure(symbol, outcome, entry.names)
                continue
            group.append(self._add_member(symbol, outcome))
            if len(outcomes) == 1 and self.bars <= KEPT_BARS:
                entry = outcome.prices
        if group:
            self.groups.append((entry, group))

    def add_failure(self, symbol: str, reason: str, other_names: Iterable[str] = ()) -> None:
        name = unused(symbol, self.failed)
        self.failed[name] = reason
        self.failed_weight += self.shares.weight_of(name, other_names)

    def _add_member(self, symbol: str, measured: Measured) -> Member:
        evaluation = measured.evaluation
        name = unused(symbol, self.members)
        weight = self.shares.weight_of(name, measured.prices.names)
        self.members[name] = Member(name, symbol, weight, evaluation.summary, measured.prices.digest())
        self.curves.add(evaluation.dates, weight * np.column_stack(list(evaluation.curves.values())))
        self.over_seeds = self.over_seeds + weight * evaluation.over_seeds
        self.expert_returns = self.expert_returns + weight * measured.expert_returns
        self.bars += len(measured.prices)
        return self.members[name]


def run_portfolio(watchlist: Watchlist, pool: Pool, settings: Settings) -> PortfolioRun:
    """It takes two passes, since which strategy was best across all symbols is known only after the first."""
    first = _FirstPass(Shares(settings))
    for name, reason in watchlist.failed.items():
        first.add_failure(name, reason)
    with Workers(pool, settings) as workers:
        cash = starting_cash(watchlist, settings)
        jobs = [(entry, (cuts_for(place), cash[place])) for place, entry in enumerate(watchlist.entries)]
        for entry, outcomes in zip(watchlist.entries, workers.map(tasks.measure, jobs, "Backtesting"), strict=True):
            first.add_entry(entry, outcomes)
        if not first.members:
            reasons = " ".join(list(first.failed.values())[:5])
            raise DataError(f"No symbol could be run. {reasons or 'The list is empty.'}")
        notices = first.shares.check(first.failed)
        best = _best_across_all(first, pool, workers)

    sums = Sums(
        members=first.members,
        failed=first.failed,
        failed_weight=first.failed_weight,
        dates=first.curves.dates,
        curves=dict(zip(tasks.SUMMED_ROWS, first.curves.equity.T, strict=True)),
        over_seeds=first.over_seeds,
        best=best,
    )
    return PortfolioRun(evaluate_portfolio(sums, notices, watchlist.labels, pool.series, settings), first.groups)


def _best_across_all(first: _FirstPass, pool: Pool, workers: Workers) -> BestAcrossAll:
    column = int(first.expert_returns.argmax())
    jobs = [(entry, (members, column)) for entry, members in first.groups]
    total, mistakes, trades = EquitySum(), 0.0, 0
    for (_, members), results in zip(first.groups, workers.map(tasks.follow, jobs, "Best across all"), strict=True):
        for member, followed in zip(members, results, strict=True):
            total.add(followed.dates, member.weight * followed.equity)
            mistakes += followed.mistakes
            trades += followed.trades
    return BestAcrossAll(pool.experts.names[column], total.equity, mistakes, trades)
