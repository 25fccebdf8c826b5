"""Separate accounts on 500 files of 20 years each, through the command line."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs, peer
from benchmarks.measure import alone, faster, in_turn, once, rwma, slower


def rows() -> Iterator[str]:
    files = inputs.folder_of(500, "few")
    crossovers = ["-s", inputs.SIXTY_CROSSOVERS, "--no-report"]
    times = in_turn(rwma("run", "few", *crossovers), peer.script("raptorbt_symbols.py", "few"), 3, 1)
    yield faster("500 symbols x 60 crossovers", "pandas and raptorbt", times)
    yield alone("500 symbols x the default pool", *once(rwma("run", "few", "--no-report")))
    yield alone("The same with its report", *once(rwma("run", "few")))

    Path("many").mkdir()
    for number in range(5000):
        shutil.copy(files[number % 500], f"many/S{number}.csv")
    (few, few_memory), (many, many_memory) = (once(rwma("run", folder, *crossovers)) for folder in ("few", "many"))
    yield slower(
        f"5,000 symbols x 60 crossovers, in {many_memory:,.0f} MB", f"500 in {few_memory:,.0f} MB", (many, few)
    )
