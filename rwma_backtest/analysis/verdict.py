"""The result in plain sentences, as frank about a loss as about a win."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS, mean_interval
from rwma_backtest.analysis.metrics import daily_returns, years_of
from rwma_backtest.formats import change, share

BAND = {"p5": 0.05, "median": 0.5, "p95": 0.95}
TIE = 1e-12

Row = Mapping[str, Any]
Lead = Callable[[], dict[str, float] | None]  # costly, and needed only to qualify a win


def band_of(equities: np.ndarray, hold: Row) -> dict[str, float]:
    """Quantiles of the net return, from each seed's final equity: one seed says little."""
    returns = equities - 1
    quantiles = dict(zip(BAND, np.quantile(returns, list(BAND.values())).tolist(), strict=True))
    beaten = np.mean(returns > hold["total_return"] + TIE)
    return {"seeds": len(returns), **quantiles, "beat_buy_and_hold": float(beaten)}


def growth_lead(own: np.ndarray, hold: np.ndarray, dates: np.ndarray) -> dict[str, float] | None:
    """One equity curve's yearly log growth less another's, with its interval. None if ruined or too short."""
    if len(own) <= LEAST_DAYS or own[-1] == 0 or hold[-1] == 0:
        return None
    daily = np.log1p(daily_returns(own)) - np.log1p(daily_returns(hold))
    return mean_interval(daily * len(daily) / years_of(dates))


def verdict(rows: Mapping[str, Row], lead: Lead) -> str:
    learner, best, hold = rows["learner"], rows["best_by_hit_rate"], rows["buy_and_hold"]
    return (
        f"{against_holding(learner, hold, 'buy-and-hold', lead)}. It called {share(learner['hit_rate'])} of days "
        f"right, against {share(best['hit_rate'])} for the best strategy in hindsight and "
        f"{share(hold['hit_rate'])} for always buying."
    )


def against_holding(learner: Row, hold: Row, holding: str, lead: Lead) -> str:
    own, held, band = learner["total_return"], hold["total_return"], learner["band"]
    result = "was ruined (-100%)" if learner["ruined"] else f"returned {change(own)} after costs"
    relation = "matched" if abs(own - held) <= TIE else "beat" if own > held else "lost to"
    text, winners = f"The learner {result} and {relation} {holding} ({change(held)})", band["beat_buy_and_hold"]
    if relation != "beat":
        return text + (f"; {share(winners, 0)} of {band['seeds']} seeds beat holding" if band["seeds"] > 1 else "")
    if winners < 0.5:
        return f"{text}, but on a lucky draw: only {share(winners, 0)} of seeds did"
    if (interval := lead()) and interval["low"] > 0:
        return f"{text}, by more than luck usually gives"
    return f"{text}, though luck alone could explain that"
