"""The morning's commands on 500 files of 20 years with the default pool, each beside a backtest of the same files."""

import shutil
import statistics
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import pandas as pd

from benchmarks import inputs
from benchmarks.measure import rwma, seconds, slower

SYMBOLS = 500
BARS = 5040
ROUNDS = 3
BACKTEST = "`run --no-report`"


def two_mornings(frames: dict[str, pd.DataFrame], flags: list[str]) -> dict[str, float]:
    """The seconds of each command, from an empty journal to the morning after the last bar."""

    def timed(*command: str) -> float:
        return seconds(rwma(*command, *flags), repeats=1, warm_up=False)

    for name, frame in frames.items():
        frame[:-1].to_csv(name)
    for command in (["run", "--no-report"], ["orders"]):  # so that no kernel is compiled on the clock
        rwma(*command, *list(frames)[:2], *flags)()
    shutil.rmtree("journal")

    took = {BACKTEST: timed("run", "--no-report")}
    took["`signal`, the first morning"] = timed("signal")
    for name, frame in frames.items():
        frame[-1:].to_csv(name, mode="a", header=False)
    took["`orders`, the next morning"] = timed("orders", "--csv", "orders.csv")
    assert len(pd.read_csv("orders.csv")), "a refusal is not the work that was to be timed"
    took["`signal` again"] = timed("signal")
    shutil.rmtree("journal")
    return took


def rows() -> Iterator[str]:
    Path("prices").mkdir()
    Path("rwma.toml").write_text('sources = ["prices"]\nholdings = "holdings.csv"\n')
    Path("holdings.csv").write_text("Symbol,Quantity\nCASH,5000000\n")
    dates = pd.bdate_range(end=date.today(), periods=BARS, name="Date")
    frames = {f"prices/S{seed}.csv": inputs.made_up(BARS, seed).set_axis(dates) for seed in range(SYMBOLS)}

    for kind, flags in (("separate", []), ("joint", ["--joint"])):
        rounds = [two_mornings(frames, flags) for _ in range(ROUNDS)]
        medians = {job: statistics.median(took[job] for took in rounds) for job in rounds[0]}
        backtest = medians.pop(BACKTEST)
        for job, median in medians.items():
            yield slower(f"{job}, {SYMBOLS} {kind}", BACKTEST, (median, backtest))
