"""A portfolio's backtest: every symbol's own run, added up on the calendar of all."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from rwma_backtest import pipeline
from rwma_backtest.analysis import cautions
from rwma_backtest.analysis.command import command
from rwma_backtest.analysis.metrics import curve_accounts, money_figures
from rwma_backtest.analysis.verdict import TIE, against_holding, band_of, growth_lead
from rwma_backtest.errors import DataError, RwmaError, counted, some
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.output import plain
from rwma_backtest.portfolio import tasks
from rwma_backtest.portfolio.result import Portfolio
from rwma_backtest.portfolio.tasks import Measured, Member
from rwma_backtest.portfolio.watchlist import Entry, Watchlist, unused
from rwma_backtest.portfolio.workers import Workers
from rwma_backtest.report.wording import failures
from rwma_backtest.result import Result
from rwma_backtest.settings import Settings, parse_day

MOST_WARNINGS = 8
KEPT_BARS = 2_000_000  # about 100 MB of prices, which the second pass need not read again


@dataclass
class Total:
    """A running sum of equity curves. Outside its own dates a share sits in cash."""

    dates: np.ndarray = field(default_factory=lambda: np.empty(0, "datetime64[D]"))
    equity: Any = 0.0

    def add(self, dates: np.ndarray, equity: np.ndarray) -> None:
        if len(self.dates) and not np.array_equal(self.dates, dates):
            union = np.union1d(self.dates, dates)
            self.equity, equity = _carried(self.equity, self.dates, union), _carried(equity, dates, union)
            dates = union
        self.dates, self.equity = dates, self.equity + equity


def _carried(equity: np.ndarray, dates: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    return equity[np.maximum(np.searchsorted(dates, calendar, side="right") - 1, 0)]


def run_watchlist(watchlist: Watchlist, pool: Pool, settings: Settings) -> Result | Portfolio:
    if not watchlist.is_portfolio:
        (prices,) = watchlist.entries
        assert isinstance(prices, Prices)
        return pipeline.run(prices, pool, settings)

    failed = dict(watchlist.failed)
    members: dict[str, Member] = {}
    groups: list[tuple[Entry, list[Member]]] = []
    total, best, returns = Total(), Total(), np.zeros(len(pool.experts))
    weights = {name.casefold(): weight for name, weight in settings.weights.items()}
    unweighted, over_seeds, bars = [], np.zeros(1), 0
    with Workers(pool, settings) as workers:
        jobs = [(entry, cuts_for(at)) for at, entry in enumerate(watchlist.entries)]
        for (entry, _), outcomes in zip(jobs, workers.map(tasks.measure, jobs, "Backtesting"), strict=True):
            group = []
            for symbol, outcome in outcomes.items():
                if not isinstance(outcome, Measured):
                    failed[unused(symbol, failed)] = outcome
                    continue
                name = unused(symbol, members)
                weight = weights.get(name.casefold(), weights.get(str(outcome.prices.origin.source).casefold()))
                if weight is None:
                    unweighted.append(name)
                members[name] = member = Member(name, symbol, weight or 1.0, outcome.summary)
                group.append(member)
                total.add(outcome.dates, member.weight * outcome.curves)
                over_seeds = over_seeds + member.weight * outcome.over_seeds
                returns += member.weight * outcome.returns
                bars += len(outcome.prices)
                if len(outcomes) == 1 and bars <= KEPT_BARS:
                    entry = outcome.prices
            groups += [(entry, group)] if group else []
        if not members:
            raise DataError(f"No symbol could be run. {' '.join(failures(failed)[:5]) or 'The list is empty.'}")
        if 0 < len(unweighted) < len(members):
            raise RwmaError(f"weights has no entry for {some(unweighted, 8)}. Give every symbol a weight, or none.")

        column = int(returns.argmax())
        second = [(entry, (group, column)) for entry, group in groups]
        counts: Counter[str] = Counter()
        for (_, group), curves in zip(groups, workers.map(tasks.follow, second, "Best across all"), strict=True):
            for member, each in zip(group, curves, strict=True):
                best.add(each.dates, member.weight * each.equity)
                counts.update(mistakes=each.mistakes, trades=each.trades)

    whole = best.equity[0]  # the sum of the weights
    learner, holding, own_best = (total.equity / whole).T
    curves = {
        "learner": learner,
        "buy_and_hold": holding,
        "best_across_all": best.equity / whole,
        "own_best": own_best,
    }
    symbols = {name: member.summary for name, member in members.items()}
    overview = _overview(
        symbols, total.dates, curves, over_seeds / whole, {"name": pool.experts[column].name, **counts}
    )
    overview |= {
        "weights": {name: member.weight / whole for name, member in members.items()},
        "assumptions": _assumptions(symbols, settings, weighted=not unweighted),
        "warnings": _warnings(symbols, failed, ignored_weights=bool(weights and unweighted)),
        "command": command(watchlist.labels, settings, settings.start, parse_day("end", overview["end"])),
    }
    summary = plain({"portfolio": overview, "failed": failed}) | {"symbols": symbols}
    return Portfolio(summary, total.dates, curves, groups, [*watchlist.inputs, *pool.inputs], pool, settings)


def _overview(
    symbols: dict[str, Any],
    dates: np.ndarray,
    curves: dict[str, np.ndarray],
    over_seeds: np.ndarray,
    best: dict[str, Any],
) -> dict[str, Any]:
    summaries = list(symbols.values())
    scored = sum(each["scored_days"] for each in summaries)

    def pooled(key: str, name: str) -> dict[str, Any]:
        return {"name": name} | {count: sum(each[key][count] for each in summaries) for count in ("mistakes", "trades")}

    rows = {
        "learner": pooled("learner", summaries[0]["learner"]["name"]),
        "buy_and_hold": pooled("buy_and_hold", "always_up"),
        "best_across_all": best,
        "own_best": pooled("best_by_return", "each symbol's best by net return"),
    }
    for key, row in rows.items():
        figures = money_figures(curve_accounts(curves[key], dates, row["trades"]), dates)
        row |= {name: values[0].item() for name, values in figures.items()}
        row["hit_rate"] = 1 - row["mistakes"] / scored if scored else None
    rows["learner"]["band"] = band_of(over_seeds, rows["buy_and_hold"])
    lead = partial(growth_lead, curves["learner"], curves["buy_and_hold"], dates)
    won = sum(each["learner"]["total_return"] > each["buy_and_hold"]["total_return"] + TIE for each in summaries)
    hashes = "".join(each["data_hash"] for each in summaries)
    return {
        "symbol": f"Portfolio of {len(symbols):,}",
        "start": str(dates[0]),
        "end": str(dates[-1]),
        "bars": len(dates),
        "experts": max(each["experts"] for each in summaries),
        "plugins": list(dict.fromkeys(name for each in summaries for name in each["plugins"])),
        "verdict": f"{against_holding(rows['learner'], rows['buy_and_hold'], 'holding all', lead)}. "
        f"With this seed it beat holding on {won:,} of {counted(len(symbols), 'symbol')}.",
        **rows,
        "data_hash": hashlib.sha256(hashes.encode()).hexdigest()[:16],
    }


def _assumptions(symbols: dict[str, Any], settings: Settings, weighted: bool) -> list[str]:
    fills: Counter[str] = Counter()
    for each in symbols.values():
        fills.update(each["fills"])
    draw = next(iter(symbols.values()))["learner"]["draw"]
    return [
        f"Each symbol has its own learner and {'its weight in' if weighted else 'an equal share of'} the cash, "
        "which is never rebalanced and sits idle outside its dates. Currencies are not converted.",
        *cautions.assumptions(settings, fills, draw),
    ]


def _warnings(symbols: dict[str, Any], failed: dict[str, str], ignored_weights: bool) -> list[str]:
    warnings = [*failures(failed)]
    if ignored_weights:
        warnings.append("weights names none of these symbols, so all have an equal share.")
    whose: dict[str, list[str]] = {}
    for name, each in symbols.items():
        for warning in each["warnings"]:
            whose.setdefault(warning, []).append(name)
    warnings += [f"{some(names)}: {warning}" for warning, names in list(whose.items())[:MOST_WARNINGS]]
    if len(whose) > MOST_WARNINGS:
        warnings.append(f"{len(whose) - MOST_WARNINGS:,} more are listed by symbol, in the report and in --json.")
    return warnings
