"""What a portfolio's backtest returns."""

import copy
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import date_index
from rwma_backtest.output import check_writable
from rwma_backtest.portfolio import tasks
from rwma_backtest.portfolio.watchlist import Entry
from rwma_backtest.portfolio.workers import Workers
from rwma_backtest.result import in_frame
from rwma_backtest.settings import Settings, as_path

if TYPE_CHECKING:
    from rwma_backtest.report.files import Contents, Report

SHORT_LIST = 5  # symbols, each of which gets its own page unasked


@dataclass(frozen=True, repr=False, eq=False)
class Portfolio:
    """A finished backtest of several symbols."""

    _summary: dict[str, Any]
    _dates: np.ndarray
    _curves: dict[str, np.ndarray]  # for starting cash of 1
    _groups: list[tuple[Entry, list[tasks.Member]]]
    _inputs: list[Path]
    _pool: Pool
    _settings: Settings

    def summary(self) -> dict[str, Any]:
        """The dict that `rwma run --json` prints: `portfolio`, `symbols` and `failed`."""
        return copy.deepcopy(self._summary)

    @property
    def failed(self) -> dict[str, str]:
        """The symbols that were left out, with the reason."""
        return dict(self._summary["failed"])

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A row per day on which any symbol traded: the learner's `equity`, and that of its three rivals."""
        return self._daily()

    @cached_property
    def symbols(self) -> pd.DataFrame:
        """A row per symbol."""
        return self._symbols()

    def report(
        self, folder: str | os.PathLike[str] = "reports", charts: bool = False, pages: bool | None = None
    ) -> "Report":
        """Write the overview, and a page per symbol if `pages` is true or the list is short."""
        from rwma_backtest.report.files import write_report

        folder, links = as_path("folder", folder), {}
        check_writable(folder)
        if pages or (pages is None and len(self._summary["symbols"]) <= SHORT_LIST):
            with Workers(self._pool, self._settings) as workers:
                drawn = workers.map(tasks.draw_pages, self._groups, "Drawing pages")
                for (_, members), reports in zip(self._groups, drawn, strict=True):
                    for member, (stem, contents) in zip(members, reports, strict=True):
                        page = write_report(folder, stem, contents, self._inputs, latest=False).html
                        links[member.name] = page.name
        return write_report(folder, *self._contents(links, charts), self._inputs)

    def __repr__(self) -> str:
        return f"<Portfolio: {self._summary['portfolio']['verdict']}>"

    def _repr_html_(self) -> str:
        return in_frame(str(self._contents({}, False)[1][".html"]))

    def _daily(self) -> pd.DataFrame:
        frame = pd.DataFrame(self._curves, index=date_index(self._dates)) * self._settings.cash
        return frame.rename(columns={"learner": "equity"})

    def _symbols(self) -> pd.DataFrame:
        rows = {
            name: {
                "weight": self._summary["portfolio"]["weights"][name],
                **{key: each["learner"][key] for key in ("hit_rate", "total_return", "sharpe", "max_drawdown")},
                "buy_and_hold_return": each["buy_and_hold"]["total_return"],
                "best_return": each["best_by_return"]["total_return"],
                "action": each["next"]["action"],
                "start": each["start"],
                "as_of": each["next"]["as_of"],
            }
            for name, each in self._summary["symbols"].items()
        }
        frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis("symbol")
        return frame.astype({"hit_rate": float, "sharpe": float})

    def _contents(self, links: dict[str, str], each_chart: bool) -> tuple[str, "Contents"]:
        from rwma_backtest.report.charts import portfolio_charts
        from rwma_backtest.report.files import portfolio_contents

        charts = portfolio_charts(self._dates, self._curves, self._settings.cash)
        return portfolio_contents(self._summary, self._daily(), self._symbols(), charts, links, each_chart)
