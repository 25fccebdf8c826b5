"""A portfolio's summary, from the sums over its symbols."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.analysis.benchmark import hold_benchmark
from rwma_backtest.analysis.figures import band_of, figures_at, lead_of_a_win
from rwma_backtest.market.other_series import OtherSeries
from rwma_backtest.market.prices import hash_of_all
from rwma_backtest.notices import Notice
from rwma_backtest.portfolio.shares import Shares
from rwma_backtest.portfolio.warnings import failure_notices, of_many_symbols
from rwma_backtest.results.summary import Assumptions, Evaluation, Figures, Summary
from rwma_backtest.settings import Settings
from rwma_backtest.settings.repeat import repeat_command
from rwma_backtest.trading.fills import interest_since_last
from rwma_backtest.trading.metrics import measure_curve

LISTED = "are listed by symbol, in the report and in --json"


@dataclass(frozen=True)
class BestAcrossAll:
    """The one expert with the highest net return over all symbols."""

    name: str
    equity: np.ndarray  # summed as in `Sums`
    mistakes: float
    trades: int


@dataclass(frozen=True)
class Sums:
    """Over the symbols that ran, each times its weight."""

    summaries: Mapping[str, Summary]
    weights: Mapping[str, float]
    failed: Mapping[str, str]
    failed_weight: float  # which stays in cash, so that a failure cannot add to the others' returns
    dates: np.ndarray
    curves: Mapping[str, np.ndarray]
    over_seeds: np.ndarray
    best: BestAcrossAll

    @property
    def whole_weight(self) -> float:
        return float(self.best.equity[0]) + self.failed_weight

    def per_unit(self, summed: np.ndarray) -> np.ndarray:
        """Summed equity as that of the whole portfolio, for starting cash of 1."""
        return (summed + self.failed_weight) / self.whole_weight


def evaluate_portfolio(
    sums: Sums, notices: list[Notice], sources: Sequence[str | None], series: OtherSeries, settings: Settings
) -> Evaluation:
    members = sums.summaries
    summaries = list(members.values())
    scored_days = sum(each.scored_days for each in summaries)
    interest = interest_since_last(series.rates, sums.dates)
    curves = {
        "learner": sums.per_unit(sums.curves["learner"]),
        "buy_and_hold": sums.per_unit(sums.curves["buy_and_hold"]),
        "best_across_all": sums.per_unit(sums.best.equity),
        "own_best": sums.per_unit(sums.curves["best_by_return"]),
    }

    def row(key: str, name: str, mistakes: float, trades: int) -> Figures:
        money = measure_curve(curves[key], sums.dates, interest, trades)
        return figures_at(name, mistakes, scored_days, money, column=0)

    def pooled(key: str, name: str, key_in_members: str) -> Figures:
        own = [each.rows[key_in_members] for each in summaries]
        figures = row(key, name, sum(each.mistakes for each in own), sum(each.trades for each in own))
        if summaries[0].only_strategy:
            return replace(figures, hit_rate_when_voting=_hit_rate_when_voting(own, summaries))
        return figures

    rows = {
        "learner": pooled("learner", summaries[0].learner.name, "learner"),
        "buy_and_hold": pooled("buy_and_hold", summaries[0].buy_and_hold.name, "buy_and_hold"),
        "best_across_all": row("best_across_all", sums.best.name, sums.best.mistakes, sums.best.trades),
        "own_best": pooled("own_best", "each symbol's best by net return", "best_by_return"),
    }
    benchmark = hold_benchmark(series, sums.dates, settings)
    if benchmark:
        rows["benchmark"], curves["benchmark"] = benchmark.figures, benchmark.equity
        notices = [*notices, *benchmark.notices]
    over_seeds = sums.per_unit(sums.over_seeds)
    end = sums.dates[-1].item()
    weights = Shares(settings).as_used(sums.weights, sums.failed)
    by_symbol = {name: member.notices for name, member in members.items()}
    summary = Summary(
        symbol=f"Portfolio of {len(members) + len(sums.failed):,}",
        start=sums.dates[0].item(),
        end=end,
        bars=len(sums.dates),
        scored_days=scored_days,
        experts=max(each.experts for each in summaries),
        plugins=tuple(dict.fromkeys(name for each in summaries for name in each.plugins)),
        rows=rows,
        band=band_of(over_seeds, rows["buy_and_hold"]),
        growth_lead=lead_of_a_win(curves, sums.dates),
        assumptions=_assumptions(summaries, settings),
        notices=(*failure_notices(sums.failed), *notices, *of_many_symbols(by_symbol, LISTED)),
        data_hash=hash_of_all(each.data_hash for each in summaries),
        command=repeat_command(sources, replace(settings, end=end, weights=weights)),
        members=members,
        weights={name: weight / sums.whole_weight for name, weight in sums.weights.items()},
        failed=sums.failed,
    )
    return Evaluation(summary, sums.dates, curves, over_seeds)


def _hit_rate_when_voting(rows: list[Figures], summaries: list[Summary]) -> float:
    """Over every symbol's days with a vote."""
    voting_rates = np.array([each.voting_rate for each in rows], float)
    days_voted = voting_rates * [each.scored_days for each in summaries]
    hits = np.array([each.hit_rate_when_voting for each in rows], float) * days_voted
    return float(np.nansum(hits) / np.nansum(days_voted)) if np.nansum(days_voted) else np.nan


def _assumptions(summaries: list[Summary], settings: Settings) -> Assumptions:
    fills: Counter[str] = Counter()
    for each in summaries:
        fills.update(each.assumptions.fills)
    dividends_known = all(each.assumptions.dividends_known for each in summaries)
    return replace(summaries[0].assumptions, fills=fills, cash=settings.cash, dividends_known=dividends_known)
