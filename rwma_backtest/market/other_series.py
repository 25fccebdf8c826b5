"""The series that a run reads beside each symbol's prices: those of --with, interest rates and the benchmark."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.prices import Holds, Prices
from rwma_backtest.market.quality.doubts import doubts
from rwma_backtest.market.quality.recent import YEAR, Moves
from rwma_backtest.market.quality.rows import drop_padding
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.market.sources import find_sources, load, only, pick, read_frame
from rwma_backtest.settings import Settings
from rwma_backtest.settings.checks import MOST_INTEREST

OLD_RATE_DAYS = 62  # a monthly table is published late

Rates = float | Prices  # percent a year: always the same, or as the closes of a dated table


@dataclass(frozen=True)
class OtherSeries:
    others: Mapping[str, Prices] = field(default_factory=dict)  # what `bars.other` gives
    rates: Rates = 0.0
    benchmark: Prices | None = None

    @property
    def all(self) -> list[Prices]:
        return [each for each in (*self.others.values(), self.rates, self.benchmark) if isinstance(each, Prices)]

    @property
    def inputs(self) -> list[Path]:
        return [each.origin.path for each in self.all if each.origin.path]

    def warnings(self, end: date) -> list[str]:
        """What a run that ends on `end` should say of these series."""
        said = [f"{each.origin.symbol}: {each.origin.warnings[-1]}" for each in self.all if each.origin.outdated]
        if isinstance(self.rates, Prices) and (end - self.rates.dates[-1].item()).days > OLD_RATE_DAYS:
            last = f"{self.rates.close[-1]:g}%"
            said.append(f"The interest rates end on {self.rates.dates[-1]}. The last, {last}, is used from then on.")
        return said

    def digest(self, of_prices: str, end: np.datetime64) -> str:
        """A hash of a run's own prices, which have the hash `of_prices`, and of these series up to their `end`."""
        if not self.all:
            return of_prices
        named = {f"other {name}": each for name, each in self.others.items()}
        digest = hashlib.sha256(of_prices.encode())
        for name, each in sorted({**named, "rates": self.rates, "benchmark": self.benchmark}.items()):
            if isinstance(each, Prices):
                known = each[: np.searchsorted(each.dates, end, side="right")]
                digest.update(f"{name}={known.digest()}".encode())
        return digest.hexdigest()[:16]


def load_other_series(settings: Settings) -> OtherSeries:
    rates = settings.interest_pct
    return OtherSeries(
        others={name: _load_other(name, source, settings) for name, source in settings.others.items()},
        rates=rates if isinstance(rates, float) else _load_rates(rates, settings),
        benchmark=None if settings.benchmark is None else _load(settings.benchmark, "--benchmark", "prices", settings),
    )


def rates_known(rates: Rates, dates: np.ndarray) -> np.ndarray:
    """The yearly rate, as a fraction, that was known at each close. NaN before a table's first."""
    if not isinstance(rates, Prices):
        return np.full(len(dates), rates / 100)
    return np.append(np.nan, rates.close / 100)[np.searchsorted(rates.dates, dates, side="right")]


def refuse_late_rates(rates: Rates, start: date, option: str) -> None:
    """`option` is the flag that set `start`."""
    if isinstance(rates, Prices) and rates.dates[0].item() > start:
        raise DataError(
            f"The interest rates in {rates.origin.source or 'the frame'} begin on {rates.dates[0]}, after the "
            f"window's start, {start}. Give a longer table, or use {option} {rates.dates[0]}."
        )


def _load_other(name: str, source: object, settings: Settings) -> Prices:
    """Bars with a high and low are checked as prices. One column may hold anything, such as flags of 0 and 1."""
    series = _load(source, f"--with {name}", "any values", settings, name)
    if not series.has_range:
        return drop_padding(series)[0]
    screened = screen(series)
    used = screened.quoted.until(settings.end)
    first = np.searchsorted(used.dates, np.datetime64(settings.learn_from or settings.start or date.min)) - YEAR
    if found := doubts(used, Moves.of(used.close), int(first)):
        raise DataError(
            f"--with {name}: {found[0].text} For this series, write that in rwma.toml under [symbols.{name}], "
            "like splits = { 2020-08-31 = 4 } or raw_close = true."
        )
    return screened.prices


def _load_rates(source: object, settings: Settings) -> Prices:
    rates = _load(source, "--interest-pct", "rates", settings)
    highest = int(np.abs(rates.close).argmax())
    if abs(rates.close[highest]) > MOST_INTEREST:
        raise DataError(
            f"--interest-pct: {rates.close[highest]:,.6g} on {rates.dates[highest]} is no rate in percent a year."
        )
    return rates


def _load(source: object, option: str, holds: Holds, settings: Settings, name: str | None = None) -> Prices:
    """Options that describe the run's own symbol do not apply. From a source of several symbols, `name` picks one."""
    settings = replace(settings, symbol=None, columns={}, splits={}, raw_close=False, calendar=None).for_symbol(name)
    try:
        if isinstance(source, str | Path):
            file, *more = find_sources(source)
            if more:
                raise DataError(f"{source} is a folder. Name one of its files.")
            loaded = load(file, settings, holds)
        else:
            loaded = read_frame(source, settings, holds)
        return only(pick(loaded, name) if len(loaded) > 1 else loaded)
    except DataError as error:
        raise DataError(f"{option}: {error}") from error
