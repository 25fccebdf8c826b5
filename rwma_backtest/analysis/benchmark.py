"""Holding another source over the same days, as one more row of the comparison."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.analysis.figures import carried, figures_at
from rwma_backtest.errors import DataError
from rwma_backtest.market.other_series import OtherSeries
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.notices import Kind, Notice
from rwma_backtest.results.summary import Figures
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import follow_targets
from rwma_backtest.trading.fills import interest_since_last, make_market
from rwma_backtest.trading.metrics import count_hits, measure_curve
from rwma_backtest.trading.money import Terms

HOLIDAY = np.timedelta64(7, "D")  # by which the benchmark's first and last bars may lie inside the window


@dataclass(frozen=True)
class Benchmark:
    figures: Figures
    equity: np.ndarray  # on the run's dates
    notices: list[Notice]


def hold_benchmark(series: OtherSeries, dates: np.ndarray, settings: Settings) -> Benchmark | None:
    """It is bought like buy-and-hold, on its own calendar. Between its bars it keeps its last value."""
    if series.benchmark is None:
        return None
    name, own_dates = series.benchmark.origin.symbol, series.benchmark.dates
    inside = np.count_nonzero((own_dates >= dates[0]) & (own_dates <= dates[-1]))
    if own_dates[0] > dates[0] + HOLIDAY or inside < 2:
        raise DataError(
            f"The benchmark {name} runs from {own_dates[0]} to {own_dates[-1]}, and the window from {dates[0]} to "
            f"{dates[-1]}. Choose a longer one, or a later --start."
        )
    screened = screen(series.benchmark.until(dates[-1].item()))
    first = max(int(np.searchsorted(screened.prices.dates, dates[0], side="right")) - 1, 0)
    if screened.prices.dates[first] < dates[0] - HOLIDAY:  # a gap, whose return is from before the window
        first += 1
    screened.refuse_doubts(first)
    market = make_market(screened, settings.fill, series.rates)[first:]
    always_up = np.ones((len(market.dates), 1), np.int8)
    equity = carried(follow_targets(always_up[:, 0], market, Terms.of(settings)).equity, market.dates, dates)

    mistakes = float(count_hits(always_up, market.outcomes).mistakes[0])
    money = measure_curve(equity, dates, interest_since_last(series.rates, dates), trades=1)
    notices = []
    if market.dates[0] > dates[0] + HOLIDAY:
        notices.append(Notice(Kind.PRICES, f"The benchmark {name} has a gap, and is flat until {market.dates[0]}."))
    if market.dates[-1] < dates[-1] - HOLIDAY:
        notices.append(Notice(Kind.PRICES, f"The benchmark {name} ends on {market.dates[-1]}, and is flat after it."))
    return Benchmark(figures_at(name, mistakes, int(np.count_nonzero(market.outcomes)), money, 0), equity, notices)
