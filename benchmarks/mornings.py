"""The morning's commands on 500 files of 20 years with the default pool, each beside a backtest of the same files."""

import shutil
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import pandas as pd

from benchmarks import inputs
from benchmarks.measure import once, rwma, slower

SYMBOLS = 500
BARS = 5040


def rows() -> Iterator[str]:
    Path("prices").mkdir()
    Path("rwma.toml").write_text('sources = ["prices"]\nholdings = "holdings.csv"\n')
    Path("holdings.csv").write_text("Symbol,Quantity\nCASH,5000000\n")
    dates = pd.bdate_range(end=date.today(), periods=BARS, name="Date")
    frames = {f"prices/S{seed}.csv": inputs.made_up(BARS, seed).set_axis(dates) for seed in range(SYMBOLS)}

    for kind, flags in (("separate", []), ("joint", ["--joint"])):
        for name, frame in frames.items():
            frame[:-1].to_csv(name)
        for command in (["run", "--no-report"], ["orders"]):  # so that no kernel is compiled on the clock
            rwma(*command, *list(frames)[:2], *flags)()
        shutil.rmtree("journal")
        backtest = once(rwma("run", "--no-report", *flags))[0]
        took = {"`signal`, the first morning": once(rwma("signal", *flags))[0]}
        for name, frame in frames.items():
            frame[-1:].to_csv(name, mode="a", header=False)
        took["`orders`, the next morning"] = once(rwma("orders", "--csv", "orders.csv", *flags))[0]
        assert len(pd.read_csv("orders.csv")), "a refusal is not the work that was to be timed"
        took["`signal` again"] = once(rwma("signal", *flags))[0]
        for job, seconds in took.items():
            yield slower(f"{job}, {SYMBOLS} {kind}", "`run --no-report`", (seconds, backtest))
