"""The experts' votes over one window: what every learner is measured against."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rwma_backtest.analysis.metrics import Figures, hit_figures, money_figures
from rwma_backtest.errors import DataError
from rwma_backtest.market.prices import Prices
from rwma_backtest.notices import Notice
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.ledger import Terms, keep_books


@dataclass(frozen=True)
class Contest:
    prices: Prices  # up to the end, the warm-up included
    market: Market  # the window alone
    terms: Terms
    names: list[str]
    votes: np.ndarray  # window x experts
    prior: np.ndarray
    warnings: list[Notice]
    plugins: list[str]  # the strategies in the pool that are not built in
    inputs: list[Path]  # no output may replace these

    @cached_property
    def outcomes(self) -> np.ndarray:
        return self.market.outcomes

    @property
    def scored_days(self) -> int:
        return int(np.count_nonzero(self.outcomes))

    @cached_property
    def idle(self) -> np.ndarray:
        """The days on which every expert abstains."""
        idle = np.logical_not(self.votes[:, :16].any(axis=1))  # most days are settled by the first few
        idle[idle] = ~self.votes[idle].any(axis=1)
        return idle

    @cached_property
    def figures(self) -> Figures:
        return score(self.votes, self.market, self.terms)

    @property
    def best_by_hit_rate(self) -> int:
        return int(self.figures["mistakes"].argmin())

    @property
    def best_by_return(self) -> int:
        return int(self.figures["total_return"].argmax())


def score(votes: np.ndarray, market: Market, terms: Terms) -> Figures:
    hits = hit_figures(votes, market.outcomes)
    voting_rate = hits.pop("voting_rate")
    return hits | money_figures(keep_books(votes, market, terms).accounts, market.dates) | {"voting_rate": voting_rate}


def first_bar(dates: np.ndarray, ready: np.ndarray, settings: Settings) -> int:
    """The window's first bar: the one asked for, else the first on which all but the late experts are ready."""
    if settings.start is None:
        first = int(ready[2 * ready <= len(dates)].max(initial=0))
    else:
        first = int(np.searchsorted(dates, np.datetime64(settings.start)))
    if len(dates) - first < 2:
        raise DataError(
            f"The window is empty: it needs two bars from {settings.start or dates[min(first, len(dates) - 1)]} on, "
            f"and the prices run from {dates[0]} to {dates[-1]}. Choose an earlier --start or a longer history."
        )
    return first
