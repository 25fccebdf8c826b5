"""A backtest over time: its weights, regret, years, months and recent hit rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rwma_backtest.analysis.figures import BAND_QUANTILES
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.window import Window
from rwma_backtest.market.prices import date_index
from rwma_backtest.results.summary import Evaluation

SNAPSHOTS = 240
NAMED_LEADERS = 5
YEAR = 252  # bars


@dataclass(frozen=True)
class Timeline:
    """The learner on evenly spaced days."""

    dates: np.ndarray
    regret: np.ndarray
    bound: np.ndarray  # NaN where there is none
    weights: dict[str, np.ndarray]  # the leaders by name, then the rest in groups


@dataclass(frozen=True)
class RollingHitRates:
    """From the second bar on, and NaN until `span` bars have passed."""

    span: int
    rates: dict[str, np.ndarray]  # of the learner and of buy-and-hold


def make_timeline(backtest: Backtest) -> Timeline:
    window = backtest.window
    rows = np.unique(np.linspace(0, len(window) - 1, SNAPSHOTS).astype(int))
    weights = np.empty((len(rows), len(window.experts)), np.float32)
    regret, bound = np.empty(len(rows)), np.empty(len(rows))
    for place, snapshot in enumerate(backtest.learner.replay(rows.tolist())):
        weights[place] = snapshot.weights
        regret[place] = snapshot.regret
        bound[place] = np.nan if snapshot.bound is None else snapshot.bound
    return Timeline(window.dates[rows], regret, bound, _grouped(weights, window.experts.names))


def equity_band(backtest: Backtest) -> np.ndarray:
    """Three rows: the 5%, median and 95% of each day's equity over seeds, for starting cash of 1."""
    over_seeds = backtest.learner.equity_over_seeds(backtest.learner.terms, every_day=True)
    return np.quantile(np.sort(over_seeds), BAND_QUANTILES, axis=1, overwrite_input=True)  # sorting first is quicker


def _grouped(weights: np.ndarray, names: list[str]) -> dict[str, np.ndarray]:
    """The heaviest experts over time by name, and then the top 1%, 10%, half and the rest."""
    ranked = np.argsort(-weights.mean(axis=0), kind="stable")
    groups = {names[column]: weights[:, column] for column in ranked[:NAMED_LEADERS]}
    done, count = NAMED_LEADERS, len(ranked)
    for last in (count // 100, count // 10, count // 2, count):
        is_worth_a_group = last > 2 * done or (last == count and last > done)
        if is_worth_a_group:
            groups[f"ranks {done + 1:,} to {last:,}"] = weights[:, ranked[done:last]].sum(axis=1)
            done = last
    return groups


def yearly_returns(backtest: Backtest | None, evaluation: Evaluation) -> pd.DataFrame:
    """A row per year: the return of each of the summary's rows, and the learner's hit rate.

    Separate accounts have no one `backtest`, and no hit rate here.
    """
    table = pd.DataFrame({key: _returns_by(curve, evaluation.dates, "Y") for key, curve in evaluation.curves.items()})
    table = table.set_axis(table.index.rename("year"))
    if backtest is None:
        return table
    hits = _daily_hits(backtest.window, backtest.calls / backtest.window.full)
    return table.assign(hit_rate=hits.groupby(hits.index.year).mean().to_numpy())


def monthly_returns(evaluation: Evaluation) -> pd.DataFrame:
    """Years x months of the learner's returns."""
    returns = _returns_by(evaluation.curves["learner"], evaluation.dates, "M")
    years_and_months = [tuple(map(int, month.split("-"))) for month in returns.index]
    return returns.set_axis(pd.MultiIndex.from_tuples(years_and_months)).unstack().reindex(columns=range(1, 13))


def rolling_hit_rates(backtest: Backtest) -> RollingHitRates:
    span = min(YEAR, max(len(backtest.window) // 4, 1))
    rates = {}
    for key, targets in (
        ("learner", backtest.calls / backtest.window.full),
        ("buy_and_hold", backtest.window.holding_targets),
    ):
        rates[key] = _daily_hits(backtest.window, targets).rolling(span, min_periods=1).mean().to_numpy(copy=True)
        rates[key][: span - 1] = np.nan
    return RollingHitRates(span, rates)


def _returns_by(equity: np.ndarray, dates: np.ndarray, unit: str) -> pd.Series:
    """The return of each calendar year ("Y") or month ("M"); NaN after ruin."""
    periods = dates[1:].astype(f"datetime64[{unit}]")
    is_last_day = np.append(periods[1:] != periods[:-1], True)
    closing = equity[1:][is_last_day]
    opening = np.append(equity[0], closing[:-1])
    return pd.Series(closing / np.where(opening > 0, opening, np.nan) - 1, index=periods[is_last_day].astype(str))


def _daily_hits(window: Window, targets: np.ndarray) -> pd.Series:
    """1 for a hit, 0 for a miss and 1/2 for cash, on the day of the outcome; NaN on a flat day."""
    hits = np.where(window.scored, (1 + window.leads(targets)) / 2, np.nan)
    return pd.Series(hits[:-1], index=date_index(window.dates[1:]))
