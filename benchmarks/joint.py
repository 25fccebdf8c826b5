"""One account over many symbols, beside vectorbt's orders for a target percent of shared cash."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import rwma_backtest as rb
from benchmarks import inputs, peer
from benchmarks.measure import alone, faster, in_turn, once, rwma, slower

DAYS, TOPS = range(21, 253, 12), range(2, 12, 2)
ROTATIONS = "rotation:days=21..252..12:top=2..10..2"

Universe = dict[str, pd.DataFrame]


def table(universe: Universe, column: str) -> pd.DataFrame:
    return pd.DataFrame({name: prices[column] for name, prices in universe.items()})


def rotation_orders(close: pd.DataFrame, days: int, top: int) -> pd.DataFrame:
    """Targets on the day of their fill, and NaN on all others."""
    month_ends = close.index.month != (close.index + pd.offsets.BDay()).month
    gain = close.pct_change(days)[month_ends]
    is_chosen = (gain.rank(axis=1, ascending=False, method="first") <= top) & (gain > 0)
    return (is_chosen / top)[gain.notna().any(axis=1)].reindex(close.index).shift()


def rows() -> Iterator[str]:
    universe = {f"S{seed}": rb.load_prices(inputs.made_up(5040, seed)) for seed in range(100)}
    close, opens = table(universe, "close"), table(universe, "open")
    orders = [rotation_orders(close, days, top) for days, top in product(DAYS, TOPS)]  # the peer gets these for nothing
    run = partial(rb.backtest, universe, strategies=ROTATIONS, start=close.index[0])

    free = run(cost_bps=0, cash=100)
    theirs = peer.result("vectorbt_jobs:equity_without_costs", close, opens, orders[::11])
    ours = np.column_stack([free.expert(name).daily.equity for name in free.experts.index[::11]])
    gap = np.abs(ours / theirs - 1).max()
    assert gap < 1e-8, gap
    yield f"| Largest difference from vectorbt's daily equity, 10 rotations over 100 symbols | {gap:.0e} | | |"

    with peer.job("vectorbt_jobs:rotations", close, opens, orders) as vectorbt:
        times = in_turn(lambda: run().experts, vectorbt, 3, 1)
    yield faster("100 monthly rotations over 100 symbols", "vectorbt", times)

    inputs.folder_of(500, "few")
    joint, separate = rwma("run", "few", "--joint", "--no-report"), rwma("run", "few", "--no-report")
    yield slower("500 symbols, `--joint`", "separate", in_turn(joint, separate, 3, 1))
    yield alone("The same, for its memory", *once(joint))
    yield alone("The same with its report", *once(rwma("run", "few", "--joint")))
