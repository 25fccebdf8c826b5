"""Whole commands, each in a new process."""

import os
from collections.abc import Iterator
from pathlib import Path

import rwma_backtest as rb
from benchmarks import inputs, peer
from benchmarks.measure import alone, faster, in_turn, once, rwma, seconds


def rows() -> Iterator[str]:
    prices = rb.load_prices("sample:sp500")
    file, year = inputs.saved(prices, "sp500.csv"), inputs.saved(prices[-252:], "year.csv")
    yield alone("`rwma --help`", seconds(rwma("--help")))
    uncompiled = os.environ | {"NUMBA_CACHE_DIR": str(Path("kernels").resolve())}
    yield alone("The first `rwma run`, which compiles", once(rwma("run", env=uncompiled))[0])
    times = in_turn(rwma("run", file, "--no-report"), peer.script("vectorbt_crossovers.py", file), 5, 1)
    yield faster("`run --no-report`", "vectorbt script", times)
    times = in_turn(rwma("run", file), peer.script("quantstats_report.py", file), 5, 1)
    yield faster("`run` with its report", "quantstats script", times)
    yield alone("`run`, one year", seconds(rwma("run", year), 3))
    yield alone("`run`, 98 years", seconds(rwma("run", inputs.century()), 3))
    took, memory = once(rwma("run", file, *inputs.flags(inputs.MIXED[10_000])))
    yield alone("`run`, 10,000 experts", took, memory)
    took, memory = once(rwma("run", file, "--no-report", *inputs.flags(inputs.MIXED[100_000])))
    yield alone("`run --no-report`, 100,000 experts", took, memory)
    for words in (
        ["signal", file],
        ["explain", file],
        ["compare", file],
        ["inspect", file],
        ["check", "momentum:days=5"],
    ):
        yield alone(f"`{words[0]}`", seconds(rwma(*words, "--workspace", "."), 3))
