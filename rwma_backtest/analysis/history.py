"""The run over time: its trades, years, months, drawdowns, weights and regret."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rwma_backtest.analysis.study import Study
from rwma_backtest.analysis.verdict import BAND
from rwma_backtest.market.prices import date_index
from rwma_backtest.trading.draws import ACTIONS, uniforms
from rwma_backtest.trading.fills import FILL_NAMES

SNAPSHOTS = 240
NAMED_LEADERS = 5


@dataclass(frozen=True)
class Course:
    """The learner on evenly spaced days."""

    dates: np.ndarray
    regret: np.ndarray
    bound: np.ndarray  # NaN where there is none
    weights: dict[str, np.ndarray]  # the leaders by name, then the rest in groups
    band: np.ndarray  # 5%, median and 95% of the equity over seeds, for starting cash of 1


def course(study: Study) -> Course:
    contest = study.contest
    rows = np.unique(np.linspace(0, len(contest.votes) - 1, SNAPSHOTS).astype(int))
    weights = np.empty((len(rows), len(contest.names)), np.float32)
    regret, bound = np.empty((2, len(rows)))
    for at, standing in enumerate(study.played.replay(rows.tolist())):
        weights[at], regret[at] = standing.weights, standing.regret
        bound[at] = np.nan if standing.bound is None else standing.bound
    ranked = np.argsort(-weights.mean(axis=0), kind="stable")
    groups = {contest.names[column]: weights[:, column] for column in ranked[:NAMED_LEADERS]}
    done = NAMED_LEADERS
    for last in (len(ranked) // 100, len(ranked) // 10, len(ranked) // 2, len(ranked)):
        if last > 2 * done or last == len(ranked) > done:
            groups[f"ranks {done + 1:,} to {last:,}"] = weights[:, ranked[done:last]].sum(axis=1)
            done = last
    band = np.quantile(study.over_seeds(contest.terms, curves=True)[rows], list(BAND.values()), axis=1)
    return Course(contest.market.dates[rows], regret, bound, groups, band)


def trades(study: Study) -> pd.DataFrame:
    """A row per trade of the learner, on the day that it was booked."""
    market, traded, cash = study.contest.market, study.traded, study.settings.cash
    rows = np.flatnonzero(traded.bought)
    units = traded.bought[rows] * cash
    columns = {
        "signal_date": market.dates[rows - 1].astype(str),
        "action": ACTIONS[study.calls[rows - 1]],
        "position": traded.position[rows - 1],
        "filled_at": np.array(FILL_NAMES)[market.fill_kind[rows]],
        "price": market.fill[rows],
        "units": units,
        "cost": np.abs(units) * market.fill[rows] * study.contest.terms.cost,
        "equity": traded.equity[rows] * cash,
    }
    return pd.DataFrame(columns, index=date_index(market.dates[rows]))


def period_returns(equity: np.ndarray, dates: np.ndarray, unit: str) -> pd.Series:
    """The return of each calendar year ("Y") or month ("M"); NaN after ruin."""
    periods = dates[1:].astype(f"datetime64[{unit}]")
    ends = np.flatnonzero(np.append(periods[1:] != periods[:-1], True))
    closing = equity[1:][ends]
    opening = np.append(equity[0], closing[:-1])
    return pd.Series(closing / np.where(opening > 0, opening, np.nan) - 1, index=periods[ends].astype(str))


def _hits(study: Study, calls: np.ndarray | int) -> pd.Series:
    """1 for a hit, 0 for a miss and 1/2 for cash, on the day of the outcome; NaN on a flat day."""
    outcomes = study.contest.outcomes
    hits = np.where(outcomes == 0, np.nan, (1 + calls * outcomes) / 2)
    return pd.Series(hits[:-1], index=date_index(study.contest.market.dates[1:]))


def yearly(study: Study) -> pd.DataFrame:
    dates = study.contest.market.dates
    table = pd.DataFrame({key: period_returns(row.equity, dates, "Y") for key, row in study.rows.items()})
    hits = _hits(study, study.calls)
    return table.assign(hit_rate=hits.groupby(hits.index.year).mean().to_numpy())


def monthly(study: Study) -> pd.DataFrame:
    """Years x months of the learner's returns."""
    returns = period_returns(study.traded.equity, study.contest.market.dates, "M")
    returns.index = pd.MultiIndex.from_tuples([(int(month[:-3]), int(month[-2:])) for month in returns.index])
    return returns.unstack().reindex(columns=range(1, 13))


def rolling_hit_rates(study: Study) -> tuple[int, dict[str, np.ndarray]]:
    """The span in bars, and the rates over it from the second bar on."""
    span = min(252, max(len(study.calls) // 4, 1))
    rates = {}
    for key, calls in (("learner", study.calls), ("buy_and_hold", 1)):
        rates[key] = _hits(study, calls).rolling(span, min_periods=1).mean().to_numpy(copy=True)
        rates[key][: span - 1] = np.nan
    return span, rates


def drawdowns(equity: np.ndarray) -> np.ndarray:
    return equity / np.maximum.accumulate(equity) - 1


def explain(study: Study, row: int) -> dict[str, Any]:
    """One day's votes and weights, its draw, its trade and what happened next."""
    market, traded = study.contest.market, study.traded
    (standing,) = study.played.replay([row])
    chance = float(uniforms(np.array([study.settings.seed]), market.dates[row : row + 1])[0, 0])
    before = {"action": str(ACTIONS[study.calls[row - 1]]), "p_up": study.played.p_up[row - 1]} if row else None
    told = {
        "symbol": study.contest.prices.origin.symbol,
        "date": str(market.dates[row]),
        "close": market.close[row],
        "learner": study.played.name,
        "experts": study.leaders(standing.weights, row, most=None),
        "p_up": study.played.p_up[row],
        "previous": before,
        "draw": study.played.draw,
        "random_number": None if study.played.draw == "fractional" else chance,
        "action": str(ACTIONS[study.calls[row]]),
        "position": traded.position[row],
        "equity": traded.equity[row] * study.settings.cash,
        "trade": None,
        "outcome": None,
        "warnings": study.warnings,
    }
    if row + 1 < len(market.dates):
        made = trades(study)
        told["trade"] = next(iter(made[made["signal_date"] == told["date"]].to_dict("records")), None)
        outcome, call = study.contest.outcomes[row], study.calls[row]
        told["outcome"] = {
            "date": str(market.dates[row + 1]),
            "close": market.close[row + 1],
            "move": market.close[row + 1] / market.close[row] - 1,
            "result": result_of(int(call), int(outcome)),
            "equity": traded.equity[row + 1] * study.settings.cash,
        }
    return told


def result_of(call: int, outcome: int) -> str:
    return "flat" if not outcome else "cash" if not call else "hit" if call == outcome else "miss"
