"""The scikit-learn models behind the trained ensembles."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from rwma_backtest.settings import fraction, whole

LEAF = 20  # rows; smaller leaves learn single days by heart


def _trees(count: int) -> int:
    """A number of trees, checked."""
    return whole("trees", count, 1, 10_000)


def forest(trees: int, depth: int, features: str | None = "sqrt") -> RandomForestClassifier:
    """A random forest. With `features=None` every split sees all of them, which is plain bagging."""
    return RandomForestClassifier(
        _trees(trees), max_depth=whole("depth", depth, 1), min_samples_leaf=LEAF, max_features=features
    )


def adaboost(trees: int) -> AdaBoostClassifier:
    return AdaBoostClassifier(n_estimators=_trees(trees))


def gradient_boosting(trees: int, depth: int, rate: float) -> GradientBoostingClassifier:
    return GradientBoostingClassifier(
        n_estimators=_trees(trees),
        max_depth=whole("depth", depth, 1),
        learning_rate=fraction("rate", rate),
        min_samples_leaf=LEAF,
    )


def ridge() -> Ridge:
    """A linear regression whose slopes are pulled toward zero."""
    return Ridge(alpha=10.0)


class Stack(RegressorMixin, BaseEstimator):
    """Stacking in time order. scikit-learn's own folds would train on rows later than those they score."""

    def __init__(self, holdout: float = 0.25) -> None:
        self.holdout = holdout

    def fit(self, features: np.ndarray, returns: np.ndarray) -> Stack:
        """Weigh three models by how they forecast the last rows from the earlier ones, then fit each on all rows."""
        held_out = round(len(returns) * fraction("holdout", self.holdout))
        split = min(max(len(returns) - held_out, 5), len(returns) - 5)  # at least five rows on each side
        self.models_ = [
            ridge(),
            DecisionTreeRegressor(max_depth=3, min_samples_leaf=LEAF, random_state=0),
            KNeighborsRegressor(min(50, split), algorithm="kd_tree"),
        ]
        for model in self.models_:
            model.fit(features[:split], returns[:split])
        blend = LinearRegression(positive=True, fit_intercept=False)
        weights = blend.fit(self._forecasts(features[split:]), returns[split:]).coef_
        if not weights.any():  # no model helped, so all count alike
            weights = np.ones(len(weights))
        self.weights_ = weights / weights.sum()
        for model in self.models_:
            model.fit(features, returns)
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The weighted mean of the models' forecasts of the next return."""
        return self._forecasts(features) @ self.weights_

    def _forecasts(self, features: np.ndarray) -> np.ndarray:
        """Rows x models."""
        return np.column_stack([model.predict(features) for model in self.models_])
