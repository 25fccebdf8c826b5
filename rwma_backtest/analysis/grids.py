"""A strategy's results over its parameters, in each half of the window, to show whether the best region lasted."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from rwma_backtest.engine.priors import HOLDER
from rwma_backtest.engine.window import Window
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.specs import spell
from rwma_backtest.trading.round_trips import measure_trips

LARGE_GRID = 7  # variants. The default pool's grids are smaller, and say little
SMALL_GRID = 2  # is enough where the pool is about one strategy
MOST_GRIDS = 3


@dataclass(frozen=True)
class Grid:
    strategy: str
    figure: str
    parameters: list[str]  # the one or two with most values
    others: list[str]  # that vary too. Each cell is the median over them
    halves: dict[str, pd.Series]  # the figure by the parameters' values, under each half's dates


def grids_of(window: Window, figure: str) -> list[Grid]:
    """The pool's largest grids."""
    sizes = pd.Series([each.name for each in window.experts.strategies]).value_counts()
    least = SMALL_GRID if len(sizes.drop(HOLDER, errors="ignore")) == 1 else LARGE_GRID
    names = sizes.index[sizes >= least][:MOST_GRIDS] if len(window) > 2 else []
    return [_grid(window, name, figure) for name in names]


def _grid(window: Window, strategy: str, figure: str) -> Grid:
    columns = [column for column, each in enumerate(window.experts.strategies) if each.name == strategy]
    values = _parameter_values(window.experts.take(columns))
    varied = [name for name in values if values[name].nunique() > 1]
    widest = sorted(varied, key=lambda name: -values[name].nunique())[:2]
    parameters = [name for name in varied if name in widest]
    halves = {}
    for half in window.halves:
        figures = _figure(half, figure)
        # Ruin leaves no Sharpe ratio. To pass such a variant over would flatter its cell, so it counts as the worst.
        figures = np.where(half.expert_money.ruined & np.isnan(figures), -np.inf, figures)
        cells = pd.Series(figures[columns]).groupby([values[name] for name in parameters], observed=True).median()
        halves[f"{half.dates[0]} to {half.dates[-1]}"] = cells.replace(-np.inf, np.nan)
    return Grid(strategy, figure, parameters, [name for name in varied if name not in widest], halves)


def _parameter_values(experts: Experts) -> pd.DataFrame:
    """A column per parameter. One that is not all numbers becomes text, in the order of the grid."""
    columns: dict[str, object] = {}
    for name, values in experts.parameters().items():
        is_numeric = all(isinstance(value, Real) and not isinstance(value, bool) for value in values)
        if is_numeric:
            columns[name] = values
        else:
            texts = [spell(value) for value in values]
            columns[name] = pd.Categorical(texts, categories=list(dict.fromkeys(texts)))
    return pd.DataFrame(columns)


def _figure(window: Window, figure: str) -> np.ndarray:
    trips = measure_trips(window.expert_books.longs, window.expert_books.shorts)
    return (vars(window.expert_hits) | vars(window.expert_money) | vars(trips))[figure]
