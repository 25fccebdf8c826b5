"""All that a report shows of one backtest. Each costly part is computed once, and only when it is asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rwma_backtest.analysis.costs import cost_sensitivity, gap_to_best
from rwma_backtest.analysis.evaluate import evaluate
from rwma_backtest.analysis.grids import Grid, grids_of
from rwma_backtest.analysis.hindsight import hindsight_beta, leaderboard
from rwma_backtest.analysis.luck import tests_of_luck
from rwma_backtest.analysis.tables import daily_table, parts_table, positions_table, round_trips_table, trades_table
from rwma_backtest.analysis.timeline import Timeline, equity_band, make_timeline
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.results.analysis import Analysis, Costs
from rwma_backtest.results.summary import Evaluation, Summary

LISTED_TRADES = 25_000  # a century of daily trades in one symbol. A large joint run has millions


@dataclass(frozen=True)
class Findings:
    backtest: Backtest
    brief: bool = False  # only the terminal will show it

    @cached_property
    def evaluation(self) -> Evaluation:
        return evaluate(self.backtest, with_gross=not self.brief)

    @property
    def summary(self) -> Summary:
        return self.evaluation.summary

    @cached_property
    def timeline(self) -> Timeline:
        return make_timeline(self.backtest)

    @cached_property
    def equity_band(self) -> np.ndarray:
        return equity_band(self.backtest)

    @cached_property
    def days(self) -> pd.DataFrame:
        return daily_table(self.backtest)

    @cached_property
    def parts(self) -> pd.DataFrame:
        """Of a joint run: a row per symbol."""
        return parts_table(self.backtest)

    @cached_property
    def positions(self) -> pd.DataFrame:
        return positions_table(self.backtest, copy=False)

    @cached_property
    def trade_count(self) -> int:
        """The rows that a table of all trades would have."""
        return int(np.count_nonzero(self.backtest.account.bought))

    @cached_property
    def latest_trades(self) -> pd.DataFrame:
        return trades_table(self.backtest, latest=LISTED_TRADES)

    @cached_property
    def round_trips(self) -> pd.DataFrame:
        return round_trips_table(self.backtest)

    @cached_property
    def costs(self) -> Costs:
        return cost_sensitivity(self.backtest)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return leaderboard(self.backtest)

    @cached_property
    def grids(self) -> list[Grid]:
        return grids_of(self.backtest.window, self.backtest.settings.grid_figure)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(
            gap_to_best=gap_to_best(self.backtest, self.summary),
            costs=self.costs,
            luck=tests_of_luck(self.backtest, self.evaluation),
            hindsight_beta=hindsight_beta(self.backtest),
        )
