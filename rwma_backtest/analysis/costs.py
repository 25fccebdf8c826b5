"""Where the money went: the gap to the best strategy, and how the result moves with costs and delay."""

from dataclasses import replace
from typing import Any

import numpy as np

from rwma_backtest.analysis.metrics import yearly_growth
from rwma_backtest.analysis.plays import trade
from rwma_backtest.analysis.study import Study

MOST_BPS = 1000.0


def gap_to_best(study: Study) -> dict[str, float]:
    """The best net CAGR less the learner's, in three parts that add up to it."""
    best, own = study.rows["best_by_return"].figures, study.learner.figures
    typical_gross = np.median(study.over_seeds(study.free_terms))
    best_gross, own_gross, typical = yearly_growth(
        np.array([1 + best["gross_return"], 1 + own["gross_return"], typical_gross]),
        study.contest.market.dates,
    ).tolist()
    return {
        "learning": best_gross - typical,
        "draw": typical - own_gross,
        "costs": (own_gross - own["cagr"]) - (best_gross - best["cagr"]),
        "total": best["cagr"] - own["cagr"],
    }


def cost_sensitivity(study: Study) -> dict[str, Any]:
    """The same calls at other costs, and a day late."""
    contest = study.contest

    def net_return(bps: float, late: bool = False) -> float:
        terms = replace(contest.terms, cost=bps / 1e4)
        return float(trade(contest, study.played, study.calls, terms, late).equity[-1] - 1)

    break_even = None
    if net_return(0) > 0 >= net_return(MOST_BPS):
        low, high = 0.0, MOST_BPS
        while high - low > 0.01:
            middle = (low + high) / 2
            low, high = (middle, high) if net_return(middle) > 0 else (low, middle)
        break_even = (low + high) / 2
    costs = np.linspace(0, max(20, 2 * study.settings.cost_bps, 1.25 * (break_even or 0)), 21).tolist()
    return {
        "cost_bps": costs,
        "net_return": [net_return(bps) for bps in costs],
        "break_even_bps": break_even,
        "return_a_day_late": net_return(study.settings.cost_bps, late=True),
    }
