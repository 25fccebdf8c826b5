"""The parts of a summary that one symbol and a portfolio make in the same way."""

from collections.abc import Mapping

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS, mean_interval
from rwma_backtest.results.summary import TIE, Band, Figures, Interval
from rwma_backtest.trading.metrics import Money, daily_returns, years_of

BAND_QUANTILES = (0.05, 0.5, 0.95)


def figures_at(name: str, mistakes: float, scored_days: int, money: Money, column: int) -> Figures:
    """The row of one of the accounts in `money`."""
    return Figures(
        name=name,
        hit_rate=1 - mistakes / scored_days if scored_days else np.nan,
        mistakes=mistakes,
        **{figure: values[column].item() for figure, values in vars(money).items()},
    )


def carried(equity: np.ndarray, dates: np.ndarray, calendar: np.ndarray) -> np.ndarray:
    """The equity on each day of `calendar`: that of the latest of `dates`, or the first."""
    return equity[np.maximum(np.searchsorted(dates, calendar, side="right") - 1, 0)]


def band_of(final_equities: np.ndarray, holding: Figures) -> Band:
    """`final_equities` has one for each seed."""
    returns = final_equities - 1
    low, median, high = np.quantile(returns, BAND_QUANTILES).tolist()
    return Band(len(returns), low, median, high, float(np.mean(returns > holding.total_return + TIE)))


def growth_lead(curves: Mapping[str, np.ndarray], dates: np.ndarray) -> Interval | None:
    """The learner's yearly log growth less buy-and-hold's. None if either is ruined, or the window is short."""
    own, holding = curves["learner"], curves["buy_and_hold"]
    if len(own) <= LEAST_DAYS or own[-1] == 0 or holding[-1] == 0:
        return None
    daily = np.log1p(daily_returns(own)) - np.log1p(daily_returns(holding))
    return mean_interval(daily * len(daily) / years_of(dates))


def lead_of_a_win(curves: Mapping[str, np.ndarray], dates: np.ndarray) -> Interval | None:
    """`growth_lead`, where the learner won and the verdict must say whether luck explains it."""
    won = curves["learner"][-1] > curves["buy_and_hold"][-1] + TIE
    return growth_lead(curves, dates) if won else None
