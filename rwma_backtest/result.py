"""What a backtest returns."""

import html
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rwma_backtest.analysis import history
from rwma_backtest.analysis.details import Details
from rwma_backtest.analysis.study import Study
from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.output import plain
from rwma_backtest.settings import as_path, parse_day

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rwma_backtest.report.files import Report


class Result:
    """A finished backtest. Its tables are the caller's own: changing one changes no other figure."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.details = Details(study)

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A row per bar: close, p_up, action, position, equity. The last row is tomorrow's call."""
        return self.study.daily()

    @cached_property
    def votes(self) -> pd.DataFrame:
        """The same rows, and a column per expert: +1 up, -1 down, 0 abstain."""
        return self.study.votes()

    @cached_property
    def experts(self) -> pd.DataFrame:
        """A row per expert, by name."""
        return self.study.experts()

    @cached_property
    def trades(self) -> pd.DataFrame:
        """A row per trade of the learner."""
        return history.trades(self.study)

    def summary(self) -> dict[str, Any]:
        """The dict that `rwma run --json` prints."""
        return self.study.summary()

    def analysis(self) -> dict[str, Any]:
        """The gap to the best strategy, the effect of costs, the luck tests and the best beta in hindsight."""
        return dict(plain(self.details.analysis))

    def explain(self, date: Any) -> dict[str, Any]:
        """The votes, weights, draw, trade and outcome of the decision taken after one day's close."""
        day, dates = np.datetime64(parse_day("date", date)), self.study.contest.market.dates
        row = min(int(np.searchsorted(dates, day)), len(dates) - 1)
        if dates[row] != day:
            raise RwmaError(f"{day} is not a trading day of the window, {dates[0]} to {dates[-1]}. Try {dates[row]}.")
        return dict(plain(history.explain(self.study, row)))

    def report(self, folder: str | os.PathLike[str] = "reports", charts: bool = False) -> "Report":
        """Write the page, its picture and its tables. With `charts`, each chart is also a PNG of its own."""
        from rwma_backtest.report.files import run_contents, write_report

        return write_report(as_path("folder", folder), *run_contents(self.details, charts), self.study.contest.inputs)

    def chart(self, name: str = "equity") -> "Figure":
        """One of the report's charts as a matplotlib figure."""
        from rwma_backtest.report import canvas
        from rwma_backtest.report.charts import run_charts

        charts = run_charts(self.details)
        if name not in charts:
            raise RwmaError(unknown("chart", name, charts))
        with canvas.styled():
            return canvas.alone(charts[name], 8, 4.5)

    def __repr__(self) -> str:
        return f"<Result: {self.summary()['verdict']}>"

    def _repr_html_(self) -> str:
        from rwma_backtest.report.files import run_contents

        return in_frame(str(run_contents(self.details, False)[1][".html"]))


def in_frame(page: str) -> str:
    """A page for a notebook, whose own styles it must not touch."""
    style = "width:100%;height:900px;border:0"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
