"""How far each prior stays behind the best expert in hindsight, and how much it trades.

`python -m benchmarks.priors [FOLDER]` prints the table. The folder holds stocks/, etfs/ and prices/.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import rwma_backtest as rb
from benchmarks import inputs
from benchmarks.measure import alone, once, rwma

SETUPS = {
    "`equal`": {"prior": "equal"},
    "`holding`": {"prior": "holding"},
    "`holding`, `net`": {"prior": "holding", "objective": "net"},
}
DRAWS = {"The lazy draw (the default)": {}, "Fractional, with a band of 0.1": {"draw": "fractional", "band": 0.1}}
# Currencies, commodities and indices with no steady rise. Oil ends before its price went below zero.
WITHOUT_DRIFT = {
    "EURUSD": {},
    "USDJPY": {},
    "HENRYHUB": {},
    "WTI": {"end": "2020-04-17"},
    "VIX": {},
    "N225": {"start": "1990-01-01"},
}
HEADING = (
    "| Series | Prior | Hit rate gap | Won, lost | Worst loss | CAGR gap | Won, lost | Worst loss | Turnover a year |\n"
    "|---|---|--:|--:|--:|--:|--:|--:|--:|"
)
LEGEND = (
    "A gap is the mean of the points behind the best expert in hindsight, with the default pool and costs. The hit "
    "rate is the expected one, so the draw does not change it, and the CAGR is the median seed's. Won and lost count "
    "the series on which the gap was smaller or larger than with `equal`, and the worst loss is the most points by "
    "which it was larger. Turnover is the value traded, in multiples of the equity."
)


def rows() -> Iterator[str]:
    yield alone("Compare every learner, 20 years", once(rwma("compare", "sample:nasdaq"))[0], 30)


def groups(folder: Path) -> dict[str, list[pd.DataFrame]]:
    def all_of(name: str) -> list[pd.DataFrame]:
        return [rb.load_prices(file) for file in sorted((folder / name).glob("*.csv*"))]

    others = [rb.load_prices(folder / "prices" / f"{name}.csv", **dates) for name, dates in WITHOUT_DRIFT.items()]
    return {"stocks": all_of("stocks"), "funds": all_of("etfs"), "without drift": others}


def measure(prices: pd.DataFrame, seed: int, options: dict[str, object]) -> dict[str, float]:
    """The two gaps in points, and the turnover a year with this seed."""
    result = rb.backtest(prices, seed=seed, **options)
    summary, trades, equity = result.summary(), result.trades, result.daily.equity
    learner = summary["learner"]
    years = (equity.index[-1] - equity.index[0]).days / 365.25
    median_cagr = (1 + learner["band"]["median"]) ** (1 / years) - 1
    equity_before = equity.shift()[trades.index]
    return {
        "hit_rate": 100 * (summary["best_by_hit_rate"]["hit_rate"] - learner["expected_hit_rate"]),
        "cagr": 100 * (summary["best_by_return"]["cagr"] - median_cagr),
        "turnover": (trades.units.abs() * trades.price / equity_before).sum() / years,
    }


def gap_cells(gaps: pd.Series, with_equal: pd.Series, digits: int) -> list[str]:
    """The mean gap, the series won and lost against equal weights, and the worst loss."""
    mean, behind = f"{gaps.mean():.{digits}f}", gaps - with_equal
    if not behind.any():
        return [mean, "", ""]
    worst = f"{behind.max():.{digits}f}" if behind.max() > 0 else "none"
    return [mean, f"{(behind < 0).sum()}, {(behind > 0).sum()}", worst]


def group_rows(label: str, group: list[pd.DataFrame], draw: dict[str, object]) -> Iterator[str]:
    """Each series has a seed of its own, so that one seed's luck is not in every turnover."""
    tables = {
        name: pd.DataFrame([measure(prices, seed, draw | setup) for seed, prices in enumerate(group)])
        for name, setup in SETUPS.items()
    }
    equal = tables["`equal`"]
    for name, table in tables.items():
        gaps = [*gap_cells(table.hit_rate, equal.hit_rate, 2), *gap_cells(table.cagr, equal.cagr, 1)]
        yield f"| {len(group)} {label} | {name} | {' | '.join(gaps)} | {table.turnover.mean():.0f} |"


def results(folder: Path) -> Iterator[str]:
    loaded = groups(folder)
    for title, draw in DRAWS.items():
        yield f"{title}:\n\n{HEADING}"
        for label, group in loaded.items():
            yield from group_rows(label, group, draw)
        yield ""
    yield LEGEND
    yield f"Without drift: {', '.join(WITHOUT_DRIFT)} (oil to April 2020, and the Nikkei from 1990)."


if __name__ == "__main__":
    print(*results(Path(sys.argv[1]) if sys.argv[1:] else inputs.REAL.parent), sep="\n")
