"""Where the money went: the gap to the best strategy, and how the result moves with costs and delay."""

from dataclasses import replace

import numpy as np

from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.results.analysis import Costs, Gap
from rwma_backtest.results.summary import Figures, Summary
from rwma_backtest.trading.metrics import yearly_growth
from rwma_backtest.trading.money import BASIS_POINTS

MOST_BPS = 1000.0  # up to which a break-even cost is sought


def gap_to_best(backtest: Backtest, summary: Summary) -> Gap:
    window = backtest.window

    def gross_cagr(row: Figures) -> float:
        assert row.gross_return is not None
        return float(yearly_growth(1 + row.gross_return, window.dates))

    best, own = summary.rows["best_by_return"], summary.learner
    median_equity = np.median(backtest.learner.equity_over_seeds(backtest.learner.terms.free()))
    median_seed = float(yearly_growth(median_equity, window.dates))
    return Gap(
        learning=gross_cagr(best) - median_seed,
        draw=median_seed - gross_cagr(own),
        costs=(gross_cagr(own) - own.cagr) - (gross_cagr(best) - best.cagr),
        total=best.cagr - own.cagr,
    )


def cost_sensitivity(backtest: Backtest) -> Costs:
    break_even = _break_even(backtest)
    widest = max(20, 2 * backtest.settings.cost_bps, 1.25 * (break_even or 0))
    costs = np.linspace(0, widest, 21).tolist()
    return Costs(
        cost_bps=costs,
        net_return=[_net_return(backtest, bps) for bps in costs],
        break_even_bps=break_even,
        return_a_day_late=_net_return(backtest, backtest.settings.cost_bps, late=True),
    )


def _net_return(backtest: Backtest, cost_bps: float, late: bool = False) -> float:
    terms = replace(backtest.learner.terms, cost=cost_bps / BASIS_POINTS)
    return backtest.learner.final_equity(backtest.settings.seed, terms, late) - 1


def _break_even(backtest: Backtest) -> float | None:
    """The cost at which the calls make nothing, by bisection. None if they lose or win at every cost."""
    low, high = 0.0, MOST_BPS
    if _net_return(backtest, low) <= 0 or _net_return(backtest, high) > 0:
        return None
    while high - low > 0.01:
        middle = (low + high) / 2
        if _net_return(backtest, middle) > 0:
            low = middle
        else:
            high = middle
    return (low + high) / 2
