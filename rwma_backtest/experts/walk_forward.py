"""The one routine behind every trained expert: refit on the past, forecast the next stretch, repeat."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
lazy import joblib
lazy from sklearn.base import BaseEstimator, clone, is_classifier

from rwma_backtest import progress
from rwma_backtest.errors import RwmaError, counted
from rwma_backtest.experts.bars import Bars, FittedModels
from rwma_backtest.jit import in_threads
from rwma_backtest.settings import number, whole
from rwma_backtest.trading.fills import outcomes_of

LEAST_ROWS = 30  # to train on
FITS_AT_ONCE = 4
FREQUENT_REFITS = 20  # bars apart, or fewer

type Model = BaseEstimator  # named in a dataclass, the class itself would load scikit-learn at once

# From a fitted model, scaled features and those rows' outcomes, to one number per row. A row may use
# the outcomes of earlier rows only.
type Forecast = Callable[[Model, np.ndarray, np.ndarray], np.ndarray]


def standard_features(bars: Bars) -> np.ndarray:
    """Bars x features, from closes alone and free of the price's scale."""
    ta = bars.ta
    daily = pd.Series(ta.rocp(1))
    volatility = daily.rolling(63).std().to_numpy() + 1e-9
    lags = [daily.shift(lag).to_numpy() / volatility for lag in range(5)]
    trends = [ta.rocp(days) / (volatility * days**0.5) for days in (5, 21, 63)]
    distances = [(ta.close / ta.sma(days) - 1) / volatility for days in (10, 50)]
    return np.column_stack([*lags, *trends, *distances, ta.rsi(14), daily.rolling(10).std() / volatility])


def plain_forecast(model: Model, features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """A classifier predicts +1 or -1, and a regressor the return."""
    return np.ravel(model.predict(features))


def walk_forward(
    bars: Bars,
    model: Model,
    features: ArrayLike | None = None,
    *,
    first: int = 504,
    refit: int = 252,
    window: int = 1260,
    keep: int = 1,
    decay: float = 1.0,
    forecast: Forecast = plain_forecast,
) -> np.ndarray:
    """Votes from a scikit-learn classifier or regressor that never sees an outcome before it is known.

    Parameters
    ----------
    bars : Bars
        As the strategy got them.
    model : scikit-learn estimator
        A classifier learns the direction of the next day's move, and a regressor its return. Only copies are
        fitted, and one without a `random_state` is given 0.
    features : DataFrame or array, optional
        A row per bar, known at that bar's close. Each fit scales them by its own training rows. By default they
        are recent returns, trends, RSI and volatility.
    first : int, default 504
        The bar of the first fit.
    refit : int, default 252
        Bars from one fit to the next.
    window : int, default 1260
        How many of the latest bars each fit learns from. With 0, all so far.
    keep : int, default 1
        How many of the newest fits are averaged.
    decay : float, default 1
        What each of them weighs, as a share of the next newer one.
    forecast : callable, optional
        Takes a fitted model, the scaled features of the bars that it serves and their outcomes, and gives a
        number for each. A row may use the outcomes of earlier rows only. By default it is the model's `predict`.

    Returns
    -------
    numpy.ndarray
        A number per bar for the strategy to return: NaN before `first`, and 0 where there is no forecast.

    Examples
    --------
    Prices that rise and fall in turn are soon learnt:

    >>> import pandas as pd
    >>> import rwma_backtest as rb
    >>> from sklearn.linear_model import LogisticRegression
    >>> @rb.strategy
    ... def learnt(bars):
    ...     return rb.walk_forward(bars, LogisticRegression(), bars.close.diff(), first=40)
    >>> prices = pd.Series([100.0, 101.0] * 22, pd.bdate_range("2024-01-01", periods=44))
    >>> rb.backtest(prices, strategies=learnt).votes["learnt"].tail(4).tolist()
    [1, -1, 1, -1]
    """
    first = whole("first", first, LEAST_ROWS)
    refit = whole("refit", refit, 1)
    keep = whole("keep", keep, 1)
    if whole("window", window) != 0:
        whole("window", window, LEAST_ROWS)
    decay = number("decay", decay, lambda x: 0 < x <= 1, "above 0 and at most 1")
    trainer = _Trainer.of(bars, model, _feature_table(bars, features), forecast)

    def fit_on(day: int) -> _Forecasts | None:
        oldest = max(day - window, 0) if window else 0
        return trainer.fit_and_forecast(oldest, day, until=day + refit * keep)

    fit_days = range(first, len(bars), refit)
    # Frequent fits are tiny and spend their time in Python, where threads only get in each other's way.
    together = FITS_AT_ONCE if refit > FREQUENT_REFITS else 1
    batches = [fit_days[at : at + together] for at in range(0, len(fit_days), together)]
    weighted_sum = np.zeros(len(bars))
    total_weight = np.zeros(len(bars))
    skipped = 0
    for batch in progress.track(batches, f"Fitting {type(model).__name__}", len(batches)):
        for day, forecasts in zip(batch, in_threads(fit_on, batch), strict=True):
            if forecasts is None:
                skipped += 1
                continue
            newer_fits = (forecasts.rows - day) // refit
            weights = decay**newer_fits
            weighted_sum[forecasts.rows] += weights * forecasts.values
            total_weight[forecasts.rows] += weights
    if not fit_days:
        bars.note(f"A trained expert abstains: it needs more than {first:,} bars of history to train on.")
    if skipped:
        bars.note(
            f"A trained expert abstains after {counted(skipped, 'refit')} whose training window held "
            "only one outcome, or too few rows."
        )
    votes = np.divide(weighted_sum, total_weight, out=np.zeros(len(bars)), where=total_weight > 0)
    votes[:first] = np.nan
    return votes


class _Forecasts(NamedTuple):
    """What one fit says of the bars that it serves."""

    rows: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class _Trainer:
    """A model, and all the rows that it may learn from or forecast. Each array has a row per bar."""

    model: Model
    forecast: Forecast
    features: np.ndarray
    outcomes: np.ndarray  # the direction of the next move
    targets: np.ndarray  # what the model learns: that direction, or the return
    complete: np.ndarray  # every feature is known
    learnable: np.ndarray  # and the price then moved
    fitted: FittedModels | None  # only in a look-ahead check
    model_hash: str

    @classmethod
    def of(cls, bars: Bars, model: Model, features: np.ndarray, forecast: Forecast) -> _Trainer:
        close = bars.ta.close
        outcomes = outcomes_of(close)
        returns = np.diff(close, append=np.nan) / np.where(close > 0, close, np.nan)
        complete = np.asarray(np.isfinite(features).all(axis=1))
        model = _seeded(model)
        return cls(
            model=model,
            forecast=forecast,
            features=features,
            outcomes=outcomes,
            targets=outcomes if is_classifier(model) else returns,
            complete=complete,
            learnable=complete & np.isfinite(returns) & (outcomes != 0),
            fitted=bars.fitted,
            model_hash="" if bars.fitted is None else joblib.hash(model),
        )

    def fit_and_forecast(self, oldest: int, day: int, until: int) -> _Forecasts | None:
        """Fit at the close of `day`, and forecast from it to the bar before `until`. None if there is too little."""
        # Row t learns from close t + 1, so at the close of `day` the last known row is day - 1.
        training = oldest + np.flatnonzero(self.learnable[oldest:day])
        if len(training) < LEAST_ROWS or np.ptp(self.outcomes[training]) == 0:
            return None
        known = self.features[training]
        centre = known.mean(axis=0)
        spread = known.std(axis=0)
        spread[spread < 1e-12] = 1  # a constant feature
        model = self._fit((known - centre) / spread, self.targets[training])
        rows = day + np.flatnonzero(self.complete[day:until])
        if not len(rows):
            return _Forecasts(rows, np.empty(0))
        scaled = (self.features[rows] - centre) / spread
        return _Forecasts(rows, self.forecast(model, scaled, self.outcomes[rows]))

    def _fit(self, features: np.ndarray, targets: np.ndarray) -> Model:
        """Fit a copy. The look-ahead check reuses one only for the very same rows, so that hides no leak."""
        if self.fitted is None:
            return clone(self.model).fit(features, targets)
        key = self.model_hash, hashlib.sha256(features.tobytes() + targets.tobytes()).digest()
        if key not in self.fitted:
            self.fitted[key] = clone(self.model).fit(features, targets)
        return self.fitted[key]


def _seeded(model: Model) -> Model:
    """A copy that gives the same fit each time, in its inner models too."""
    model = clone(model)
    unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, 0))
    return model


def _feature_table(bars: Bars, features: ArrayLike | None) -> np.ndarray:
    """Bars x features."""
    if features is None:
        return standard_features(bars)
    if isinstance(features, pd.DataFrame | pd.Series) and not bars.has_dates(features.index):
        raise RwmaError("features must have the bars' dates as their index. Keep the NaN of the warm-up.")
    table = np.asarray(features, dtype=float)
    if table.ndim not in (1, 2) or len(table) != len(bars):
        raise RwmaError(f"features must have a row for each of the {len(bars):,} bars, not the shape {table.shape}.")
    return table.reshape(len(bars), -1)
