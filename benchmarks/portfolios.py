"""Portfolios of 20-year files with the default pool, through the command line."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import rwma_backtest as rb
from benchmarks import inputs, peers
from benchmarks.measure import alone, faster, once, rwma, seconds, slower

SUBSET = 10


def rows() -> Iterator[str]:
    for folder in ("few", "many"):
        Path(folder).mkdir()
    files = [inputs.saved(inputs.made_up(5040, seed), f"few/S{seed}.csv") for seed in range(500)]
    votes = {file: rb.backtest(file).votes for file in files[:SUBSET]}  # the peer gets these for nothing

    def with_vectorbt() -> None:
        for file, table in votes.items():
            books = peers.vectorbt_books(
                pd.read_csv(file, index_col=0, parse_dates=True).rename(columns=str.lower), table
            )
            books.total_return(), books.sharpe_ratio(), books.max_drawdown()

    rwma("run", *files[:2], "--no-report")()
    took, memory = once(rwma("run", "few"))
    yield alone("500 symbols, with the report", took, memory)
    took = once(rwma("run", "few", "--no-report"))[0]
    peer = seconds(with_vectorbt, 3) * 500 / SUBSET
    yield faster("500 symbols", f"vectorbt, from {SUBSET} symbols", (took, peer))
    for number in range(5000):
        shutil.copy(files[number % 500], f"many/S{number}.csv")
    yield slower("5,000 symbols", "500", (once(rwma("run", "many", "--no-report"))[0], took))
