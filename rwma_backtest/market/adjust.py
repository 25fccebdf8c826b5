"""From prices as a source quotes them to prices whose moves are returns."""

from dataclasses import replace

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.prices import Prices
from rwma_backtest.settings import Settings


def adjust(quoted: Prices, settings: Settings) -> Prices:
    columns = _adjusted(quoted.columns)
    _refuse_other_scale(columns)
    calendar = settings.calendar or quoted.origin.calendar
    return replace(quoted, columns=columns).noting(calendar=calendar)


def _refuse_other_scale(columns: dict[str, np.ndarray]) -> None:
    """Trades at a raw open, marked to an adjusted close, would make or lose money out of nothing."""
    close = columns["close"]
    if {"high", "low"} <= columns.keys():
        apart = (close > 1.02 * columns["high"]) | (close < 0.98 * columns["low"])
        if np.count_nonzero(apart & (close > 0)) > max(len(close) / 10, 2):
            raise DataError(
                f"the close lies outside the day's range on {np.count_nonzero(apart):,} of {len(close):,} days, as "
                "when it is adjusted and the other prices are not. Add the raw close, or remove open, high and low."
            )


def _adjusted(values: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Scale every price by adjusted / raw, so that splits and dividends are in the returns."""
    close = values.get("adj_close", values.get("close"))
    raw = values.get("close", close)
    assert close is not None and raw is not None
    with np.errstate(all="ignore"):
        factor = np.where(raw == close, 1.0, close / raw)
        # Vendors write 0 for a price that they do not know.
        columns: dict[str, np.ndarray] = {
            role: np.where((values[role] == 0) | ~np.isfinite(factor), np.nan, values[role] * factor)
            for role in ("open", "high", "low")
            if role in values
        }
    for role, column in columns.items():  # scaling must not part a price from a close that it equals
        column[values[role] == raw] = close[values[role] == raw]
        column[np.isnan(column)] = np.nan  # one bit pattern, for the hash
    columns["close"] = np.where(raw <= 0, raw, close)
    return columns | ({"volume": values["volume"]} if "volume" in values else {})
