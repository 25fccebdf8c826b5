"""The scikit-learn models behind the trained ensembles."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from rwma_backtest.settings import fraction, whole

LEAF = 20  # rows; smaller leaves learn single days by heart


def _trees(count: int) -> int:
    return whole("trees", count, 1, 10_000)


def forest(trees: int, depth: int, features: str | None = "sqrt") -> Any:
    """With `features=None` every split sees all of them, which is plain bagging."""
    return RandomForestClassifier(
        _trees(trees), max_depth=whole("depth", depth, 1), min_samples_leaf=LEAF, max_features=features
    )


def adaboost(trees: int) -> Any:
    return AdaBoostClassifier(n_estimators=_trees(trees))


def gradient_boosting(trees: int, depth: int, rate: float) -> Any:
    return GradientBoostingClassifier(
        n_estimators=_trees(trees),
        max_depth=whole("depth", depth, 1),
        learning_rate=fraction("rate", rate),
        min_samples_leaf=LEAF,
    )


def ridge() -> Any:
    return Ridge(alpha=10.0)


class Stack(RegressorMixin, BaseEstimator):
    """Stacking in time order. scikit-learn's own folds would train on rows later than those they score."""

    def __init__(self, holdout: float = 0.25) -> None:
        self.holdout = holdout

    def fit(self, features: np.ndarray, returns: np.ndarray) -> "Stack":
        held_out = round(len(returns) * fraction("holdout", self.holdout))
        split = min(max(len(returns) - held_out, 5), len(returns) - 5)
        self.models_ = [
            ridge(),
            DecisionTreeRegressor(max_depth=3, min_samples_leaf=LEAF, random_state=0),
            KNeighborsRegressor(min(50, split), algorithm="kd_tree"),
        ]
        trials = [model.fit(features[:split], returns[:split]).predict(features[split:]) for model in self.models_]
        weights = (
            LinearRegression(positive=True, fit_intercept=False).fit(np.column_stack(trials), returns[split:]).coef_
        )
        self.weights_ = weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
        for model in self.models_:
            model.fit(features, returns)
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        return np.column_stack([model.predict(features) for model in self.models_]) @ self.weights_
