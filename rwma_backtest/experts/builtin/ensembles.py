"""Trained ensembles. scikit-learn is imported only when one of them runs.

Each is fitted afresh every `refit` bars, on the last `window` bars. `trees` is how many it grows, and `depth` the
most splits from a tree's root to a leaf.
"""

from functools import partial

import numpy as np
lazy from sklearn.ensemble import RandomForestClassifier

from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.strategy import strategy
from rwma_backtest.experts.walk_forward import walk_forward
from rwma_backtest.learners.online import combine
lazy from rwma_backtest.experts.builtin import models as untrained


@strategy
def bagging(bars: Bars, trees: int = 50, depth: int = 4, window: int = 1260, refit: int = 252) -> np.ndarray:
    """The majority of trees, each fitted on a bootstrap sample.

    Breiman, "Bagging Predictors" (1996).
    """
    model = untrained.forest(trees, depth, features=None)
    return walk_forward(bars, model, window=window, refit=refit, forecast=_majority)


@strategy
def random_forest(bars: Bars, trees: int = 100, depth: int = 4, window: int = 1260, refit: int = 252) -> np.ndarray:
    """Bagging that also samples the features at each split.

    Breiman, "Random Forests" (2001).
    """
    return walk_forward(bars, untrained.forest(trees, depth), window=window, refit=refit, forecast=_majority)


@strategy
def stacking(bars: Bars, holdout: float = 0.25, window: int = 1260, refit: int = 252) -> np.ndarray:
    """A line, a tree and nearest neighbours, weighted by their fit to the last part of the window.

    `holdout` is that part's share of the window. Wolpert, "Stacked Generalization" (1992).
    """
    return walk_forward(bars, untrained.Stack(holdout), window=window, refit=refit)


@strategy
def adaboost(bars: Bars, trees: int = 50, window: int = 1260, refit: int = 252) -> np.ndarray:
    """Stumps fitted in turn, each with more weight on the rows that the last got wrong.

    A stump is a tree with one split. Freund and Schapire, "A Decision-Theoretic Generalization of On-Line Learning
    and an Application to Boosting" (1997).
    """
    return walk_forward(bars, untrained.adaboost(trees), window=window, refit=refit)


@strategy
def gradient_boosting(
    bars: Bars, trees: int = 50, depth: int = 2, rate: float = 0.1, window: int = 1260, refit: int = 252
) -> np.ndarray:
    """Trees fitted in turn, each to the gradient of the loss so far.

    `rate` shrinks each tree's step. Friedman, "Greedy Function Approximation" (2001).
    """
    return walk_forward(bars, untrained.gradient_boosting(trees, depth, rate), window=window, refit=refit)


@strategy
def sliding_window(bars: Bars, models: int = 7, decay: float = 0.8, window: int = 252, refit: int = 1) -> np.ndarray:
    """A ridge regression fitted every day; the last `models` are averaged, weighing less with age.

    Each weighs `decay` times as much as the next newer one.
    """
    return walk_forward(bars, untrained.ridge(), window=window, refit=refit, keep=models, decay=decay)


@strategy
def rwma_forest(
    bars: Bars, trees: int = 100, depth: int = 4, beta: float = 0.9, window: int = 1260, refit: int = 252
) -> np.ndarray:
    """A random forest whose trees are the experts of an RWMA, begun afresh at each refit.

    A wrong vote multiplies a tree's weight by `beta`.
    """
    forecast = partial(_weighted_majority, beta=beta)
    return walk_forward(bars, untrained.forest(trees, depth), window=window, refit=refit, forecast=forecast)


def _tree_votes(forest: RandomForestClassifier, features: np.ndarray) -> np.ndarray:
    """Rows x trees of votes. A forest's trees predict the index of a class, not the class."""
    rows = features.astype(np.float32)
    picks = [tree.predict(rows, check_input=False) for tree in forest.estimators_]
    return forest.classes_[np.column_stack(picks).astype(int)]


def _majority(forest: RandomForestClassifier, features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Each row's mean vote over the trees. It takes `outcomes` only because every forecast does."""
    return _tree_votes(forest, features).mean(axis=1)


def _weighted_majority(
    forest: RandomForestClassifier, features: np.ndarray, outcomes: np.ndarray, beta: float
) -> np.ndarray:
    """Each row's lean to up, with the trees weighted by their mistakes on the rows before it."""
    return combine(_tree_votes(forest, features), outcomes, beta=beta).p_up - 0.5
