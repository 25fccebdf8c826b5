"""Clean prices, with where they came from and how they were read."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from rwma_backtest.errors import DataError

ORIGIN = "rwma"  # the key in DataFrame.attrs that carries a frame's origin into its backtest

Holds = Literal["prices", "rates", "any values"]  # only prices are checked as prices


@dataclass(frozen=True)
class Origin:
    source: str | None = None  # as the user typed it; None for a frame made in Python
    symbol: str = "prices"
    holds: Holds = "prices"
    aliases: tuple[str, ...] = ()  # what else a user may call it: its source, and its file's name
    one_of_several: bool = False  # its source holds other symbols too
    path: Path | None = None
    warnings: tuple[str, ...] = ()
    reading: dict[str, str] = field(default_factory=dict)  # what `rwma inspect` shows
    session: tuple[str, int] | None = None  # the market's time zone, and its close in seconds after midnight
    calendar: str | None = None  # the exchange's holidays, by their name in exchange_calendars
    missing_days: tuple[date, ...] = ()  # on which the market traded, though the source has no bar
    outdated: bool = False  # the download failed or lacks the last finished bar, so these are not the latest
    adjusted: bool = False  # splits and dividends were put in from an adjusted close
    real_jumps: bool = False  # the user has said that no jump is a split
    settled_days: tuple[date, ...] = ()  # whose jump the user has explained
    bad_adjustments: tuple[date, ...] = ()  # on which the adjusted close jumps and the raw one does not
    # The days and closes as the source quotes them, if adjusting may have changed those.
    quotes: tuple[np.ndarray, np.ndarray] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Prices:
    """One row per trading day, oldest first. Closes are never missing; other columns may have holes."""

    dates: np.ndarray  # datetime64[D]
    columns: dict[str, np.ndarray]  # close, and open, high, low and volume where known
    origin: Origin

    def __len__(self) -> int:
        return len(self.dates)

    def __getitem__(self, rows: slice | np.ndarray) -> Prices:
        return Prices(self.dates[rows], {name: values[rows] for name, values in self.columns.items()}, self.origin)

    @property
    def close(self) -> np.ndarray:
        return self.columns["close"]

    @property
    def last_quote(self) -> float:
        """The last close before any adjustment: what a share cost then."""
        if self.origin.quotes:
            days, closes = self.origin.quotes
            for close in closes[days == self.dates[-1]]:
                if close > 0:
                    return float(close)
        return float(self.close[-1])

    @property
    def names(self) -> tuple[str, ...]:
        return *self.origin.aliases, self.origin.symbol

    @property
    def has_range(self) -> bool:
        return "high" in self.columns and "low" in self.columns

    def until(self, end: date | None) -> Prices:
        kept = self if end is None else self[: np.searchsorted(self.dates, np.datetime64(end), side="right")]
        if not len(kept):
            raise DataError(f"The window is empty: the prices begin on {self.dates[0]}, after the end {end}.")
        return kept

    def since(self, day: date) -> Prices:
        """The bars from the last one on or before `day`."""
        return self[max(int(np.searchsorted(self.dates, np.datetime64(day), side="right")) - 1, 0) :]

    def has_bar(self, day: date) -> bool:
        return bool(np.datetime64(day) in self.dates)

    def noting(self, *warnings: str, **origin: object) -> Prices:
        """These prices with more warnings, and with other values for some fields of their origin."""
        noted = replace(self.origin, warnings=(*self.origin.warnings, *warnings), **origin)  # type: ignore[arg-type]
        return replace(self, origin=noted)

    def digest(self) -> str:
        """A hash of the numbers, the same however the file spelled them."""
        digest = hashlib.sha256(self.dates.astype("<i8").data)
        for name, values in self.columns.items():
            digest.update(name.encode())
            digest.update(np.ascontiguousarray(values, "<f8").data)
        return digest.hexdigest()[:16]

    def frame(self) -> pd.DataFrame:
        """The prices as a frame that remembers its origin, in plain values that pandas can copy and save."""
        frame = pd.DataFrame(self.columns, index=date_index(self.dates))
        origin = self.origin
        frame.attrs[ORIGIN] = {
            "source": origin.source,
            "symbol": origin.symbol,
            "path": origin.path and str(origin.path),
            "warnings": list(origin.warnings),
            "digest": self.digest(),
            "adjusted": origin.adjusted,
            "real_jumps": origin.real_jumps,
            "settled_days": [str(day) for day in origin.settled_days],
            "bad_adjustments": [str(day) for day in origin.bad_adjustments],
        }
        if origin.quotes:
            frame.attrs[ORIGIN]["last_quote"] = [str(self.dates[-1]), self.last_quote]
        return frame


def origin_of(frame: pd.DataFrame | pd.Series) -> Origin:
    """What a frame from `load_prices` remembers. It has no source, since the user may have changed it."""
    known = frame.attrs.get(ORIGIN, {})
    quotes = None
    if "last_quote" in known:
        day, close = known["last_quote"]
        quotes = np.array([day], "datetime64[D]"), np.array([close])
    return Origin(
        symbol=known.get("symbol", "prices"),
        path=Path(known["path"]) if known.get("path") else None,
        warnings=tuple(known.get("warnings", ())),
        adjusted=known.get("adjusted", False),
        real_jumps=known.get("real_jumps", False),
        settled_days=tuple(map(date.fromisoformat, known.get("settled_days", ()))),
        bad_adjustments=tuple(map(date.fromisoformat, known.get("bad_adjustments", ()))),
        quotes=quotes,
    )


def hash_of_all(hashes: Iterable[str]) -> str:
    """One hash for several symbols' own."""
    return hashlib.sha256("".join(hashes).encode()).hexdigest()[:16]


def date_index(dates: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(dates.astype("datetime64[us]"), name="date")
