"""The one routine behind every trained expert: refit on the past, forecast the next stretch, repeat."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rwma_backtest import progress
from rwma_backtest.errors import RwmaError, counted
from rwma_backtest.experts.bars import Bars
from rwma_backtest.jit import in_threads
from rwma_backtest.settings import number, whole
from rwma_backtest.trading.fills import outcomes_of

LEAST_ROWS = 30
FITS_AT_ONCE = 4

# From a fitted model, scaled features and those rows' outcomes, to one number per row. A row may use
# the outcomes of earlier rows only.
Forecast = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]


def require_sklearn() -> None:
    try:
        import sklearn  # noqa: F401
    except ImportError as error:
        raise RwmaError('it needs scikit-learn, from the extra ml: pip install ".[ml]" in the checkout.') from error


def standard_features(bars: Bars) -> np.ndarray:
    """Bars x features, from closes alone and free of the price's scale."""
    ta = bars.ta
    daily = pd.Series(ta.rocp(1))
    volatility = daily.rolling(63).std().to_numpy() + 1e-9
    lags = [daily.shift(lag).to_numpy() / volatility for lag in range(5)]
    trends = [ta.rocp(days) / (volatility * days**0.5) for days in (5, 21, 63)]
    distances = [(ta.close / ta.sma(days) - 1) / volatility for days in (10, 50)]
    return np.column_stack([*lags, *trends, *distances, ta.rsi(14), daily.rolling(10).std() / volatility])


def plain_forecast(model: Any, features: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """A classifier predicts +1 or -1, and a regressor the return."""
    return np.ravel(model.predict(features))


def walk_forward(
    bars: Bars,
    model: Any,
    features: Any = None,
    *,
    first: int = 504,
    refit: int = 252,
    window: int = 1260,
    keep: int = 1,
    decay: float = 1.0,
    forecast: Forecast = plain_forecast,
) -> np.ndarray:
    """Votes from a scikit-learn classifier or regressor that never sees an outcome before it is known.

    `features` has a row per bar, known at that bar's close. Copies of `model` are fitted on bar `first`
    and every `refit` bars after it, on the last `window` rows (0: all so far). The newest `keep` of them
    are averaged, each weighing `decay` times the next newer.
    """
    require_sklearn()
    import joblib
    from sklearn.base import clone, is_classifier

    first, refit, keep = whole("first", first, LEAST_ROWS), whole("refit", refit, 1), whole("keep", keep, 1)
    if whole("window", window):
        whole("window", window, LEAST_ROWS)
    decay = number("decay", decay, lambda x: 0 < x <= 1, "above 0 and at most 1")
    table = _feature_table(bars, features)
    usable = np.isfinite(table).all(axis=1)
    close = bars.ta.close
    outcomes = outcomes_of(close)
    returns = np.diff(close, append=np.nan) / np.where(close > 0, close, np.nan)
    targets = outcomes if is_classifier(model) else returns
    learnable = usable & np.isfinite(returns) & (outcomes != 0)
    model = clone(model)
    unseeded = [key for key, value in model.get_params().items() if key.endswith("random_state") and value is None]
    model.set_params(**dict.fromkeys(unseeded, 0))
    identity = joblib.hash(model) if bars.fitted is not None else ""

    def fit_and_forecast(day: int) -> tuple[np.ndarray, np.ndarray] | None:
        # Row t learns from close t + 1, so at the close of `day` the last known row is day - 1.
        oldest = max(day - window, 0) if window else 0
        train = oldest + np.flatnonzero(learnable[oldest:day])
        if len(train) < LEAST_ROWS or np.ptp(outcomes[train]) == 0:
            return None
        known = table[train]
        centre, spread = known.mean(axis=0), known.std(axis=0)
        spread[spread < 1e-12] = 1
        fitted = _fit(model, (known - centre) / spread, targets[train], identity, bars.fitted)
        rows = day + np.flatnonzero(usable[day : day + refit * keep])
        if not len(rows):
            return rows, np.empty(0)
        return rows, forecast(fitted, (table[rows] - centre) / spread, outcomes[rows])

    total, weight = np.zeros(len(bars)), np.zeros(len(bars))
    days = range(first, len(bars), refit)
    # Daily fits are tiny and spend their time in Python, where threads only get in each other's way.
    together = FITS_AT_ONCE if refit > 20 else 1
    batches = [days[at : at + together] for at in range(0, len(days), together)]
    skipped = 0
    for batch in progress.track(batches, f"Fitting {type(model).__name__}", len(batches)):
        for day, made in zip(batch, in_threads(fit_and_forecast, batch), strict=True):
            if made is None:
                skipped += 1
                continue
            rows, values = made
            aged = decay ** ((rows - day) // refit)
            total[rows] += aged * values
            weight[rows] += aged
    if not days:
        bars.note(f"A trained expert abstains: it needs more than {first:,} bars of history to train on.")
    if skipped:
        bars.note(
            f"A trained expert abstains after {counted(skipped, 'refit')} whose training window held "
            "only one outcome, or too few rows."
        )
    votes = np.divide(total, weight, out=np.zeros(len(bars)), where=weight > 0)
    votes[:first] = np.nan
    return votes


def _feature_table(bars: Bars, features: Any) -> np.ndarray:
    if features is None:
        return standard_features(bars)
    if isinstance(features, pd.DataFrame | pd.Series) and not bars.has_dates(features.index):
        raise RwmaError("features must have the bars' dates as their index. Keep the NaN of the warm-up.")
    table = np.asarray(features, dtype=float)
    if table.ndim not in (1, 2) or len(table) != len(bars):
        raise RwmaError(f"features must have a row for each of the {len(bars):,} bars, not the shape {table.shape}.")
    return table.reshape(len(bars), -1)


def _fit(model: Any, features: np.ndarray, targets: np.ndarray, identity: str, fitted: dict[Any, Any] | None) -> Any:
    """Fit a copy. The look-ahead check reuses one only for the very same rows, so that hides no leak."""
    from sklearn.base import clone

    if fitted is None:
        return clone(model).fit(features, targets)
    key = identity, hashlib.sha256(features.tobytes() + targets.tobytes()).digest()
    if key not in fitted:
        fitted[key] = clone(model).fit(features, targets)
    return fitted[key]
