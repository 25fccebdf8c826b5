"""Prices to time on."""

from pathlib import Path

import numpy as np
import pandas as pd

REAL = Path(__file__).parents[2] / "shared" / "data" / "prices"
CROSSOVERS = "{}:fast=2..101:slow=102..201"
SIXTY_CROSSOVERS = "sma_cross:fast=5..30..5:slow=110..200..10"
MIXED = {
    10_000: ["sma_cross:fast=2..51:slow=52..151", "rsi_reversion:days=2..31:low=1..40", "momentum:days=1..250"],
    100_000: ["sma_cross:fast=2..251:slow=2..201", "ema_cross:fast=2..181:slow=2..201", "momentum:days=1..250"],
}
MIXED[10_000] += ["ema_cross:fast=2..51:slow=52..122"]
MIXED[100_000] += ["rsi_reversion:days=2..111:low=1..25:high=60..80..5"]


def made_up(days: int, seed: int = 0) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    close = 100 * np.exp(np.cumsum(generator.normal(0, 0.01 * min(1, (25_000 / days) ** 0.5), days)))
    opens = np.append(100, close[:-1]) * (1 + generator.normal(0, 0.002, days))
    columns = {
        "Open": opens,
        "High": np.fmax(opens, close) * 1.004,
        "Low": np.fmin(opens, close) / 1.004,
        "Close": close,
    }
    dates = np.busday_offset("2024-12-31", np.arange(1 - days, 1)).astype("datetime64[s]")
    frame = pd.DataFrame(columns, pd.DatetimeIndex(dates, name="Date")).round(4)
    return frame.assign(Volume=generator.integers(10**5, 10**7, days))


def saved(frame: pd.DataFrame, name: str) -> Path:
    frame.to_csv(name)
    return Path(name)


def folder_of(symbols: int, name: str) -> list[Path]:
    """Files of 20 years each."""
    Path(name).mkdir()
    return [saved(made_up(5040, seed), f"{name}/S{seed}.csv") for seed in range(symbols)]


def century() -> Path:
    """The S&P 500 since 1927 where that file is present, else as many made-up bars."""
    return REAL / "SPX.csv" if REAL.is_dir() else saved(made_up(24_700), "century.csv")


def flags(specs: list[str]) -> list[str]:
    return [word for spec in specs for word in ("-s", spec)]
