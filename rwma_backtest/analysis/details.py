"""The costly figures of a report, each computed once and only when something shows it."""

from functools import cached_property
from typing import Any

import pandas as pd

from rwma_backtest.analysis import costs, hindsight, history, luck
from rwma_backtest.analysis.study import Study
from rwma_backtest.output import plain


class Details:
    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def course(self) -> history.Course:
        return history.course(self.study)

    @cached_property
    def costs(self) -> dict[str, Any]:
        return costs.cost_sensitivity(self.study)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return hindsight.leaderboard(self.study)

    @cached_property
    def analysis(self) -> dict[str, Any]:
        found = {
            "gap_to_best": costs.gap_to_best(self.study),
            "costs": self.costs,
            "luck": luck.luck(self.study),
            "hindsight_beta": hindsight.hindsight_beta(self.study.contest),
        }
        return dict(plain(found))
