"""Trained ensembles. scikit-learn is imported only when one of them runs."""

from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.strategy import strategy
from rwma_backtest.experts.walk_forward import require_sklearn, walk_forward
from rwma_backtest.learners.online import combine


def _models() -> ModuleType:
    require_sklearn()
    from rwma_backtest.experts.builtin import models

    return models


@strategy
def bagging(bars: Bars, trees: int = 50, depth: int = 4, window: int = 1260, refit: int = 252) -> np.ndarray:
    """The majority of trees, each fitted on a bootstrap sample."""
    model = _models().forest(trees, depth, features=None)
    return walk_forward(bars, model, window=window, refit=refit, forecast=_majority)


@strategy
def random_forest(bars: Bars, trees: int = 100, depth: int = 4, window: int = 1260, refit: int = 252) -> np.ndarray:
    """Bagging that also samples the features at each split."""
    return walk_forward(bars, _models().forest(trees, depth), window=window, refit=refit, forecast=_majority)


@strategy
def stacking(bars: Bars, holdout: float = 0.25, window: int = 1260, refit: int = 252) -> np.ndarray:
    """A line, a tree and nearest neighbours, weighted by their fit to the last part of the window."""
    return walk_forward(bars, _models().Stack(holdout), window=window, refit=refit)


@strategy
def adaboost(bars: Bars, trees: int = 50, window: int = 1260, refit: int = 252) -> np.ndarray:
    """Stumps fitted in turn, each with more weight on the rows that the last got wrong."""
    return walk_forward(bars, _models().adaboost(trees), window=window, refit=refit)


@strategy
def gradient_boosting(
    bars: Bars, trees: int = 50, depth: int = 2, rate: float = 0.1, window: int = 1260, refit: int = 252
) -> np.ndarray:
    """Trees fitted in turn, each to the gradient of the loss so far."""
    return walk_forward(bars, _models().gradient_boosting(trees, depth, rate), window=window, refit=refit)


@strategy
def sliding_window(bars: Bars, models: int = 7, decay: float = 0.8, window: int = 252, refit: int = 1) -> np.ndarray:
    """A ridge regression fitted every day; the last `models` are averaged, weighing less with age."""
    return walk_forward(bars, _models().ridge(), window=window, refit=refit, keep=models, decay=decay)


@strategy
def rwma_forest(
    bars: Bars, trees: int = 100, depth: int = 4, beta: float = 0.9, window: int = 1260, refit: int = 252
) -> np.ndarray:
    """A random forest whose trees are the experts of an RWMA, begun afresh at each refit."""
    forecast = partial(_weighted_majority, beta=beta)
    return walk_forward(bars, _models().forest(trees, depth), window=window, refit=refit, forecast=forecast)


def _tree_votes(forest: Any, features: np.ndarray) -> np.ndarray:
    """Rows x trees. A forest's trees predict the index of a class."""
    rows = features.astype(np.float32)
    picks = [tree.predict(rows, check_input=False) for tree in forest.estimators_]
    return forest.classes_[np.column_stack(picks).astype(int)]


def _majority(forest: Any, features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    return _tree_votes(forest, features).mean(axis=1)


def _weighted_majority(forest: Any, features: np.ndarray, outcomes: np.ndarray, beta: float) -> np.ndarray:
    return combine(_tree_votes(forest, features), outcomes, beta=beta).p_up - 0.5
