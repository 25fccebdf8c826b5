"""Large pools through the Python API: from prices to every expert's figures and the learner's equity."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import rwma_backtest as rb
from benchmarks import inputs, peer
from benchmarks.measure import alone, faster, in_turn, once, python, seconds, slower
from rwma_backtest.engine.backtest import prepare, run_backtest
from rwma_backtest.market.sources import load_one
from rwma_backtest.settings import make_settings


def figures(prices: Any, strategies: Any, **options: Any) -> Any:
    result = rb.backtest(prices, strategies=strategies, **options)
    return result.experts, result.daily


@rb.strategy(grid={"fast": range(2, 102), "slow": range(102, 202)})
def plugin_cross(bars: rb.Bars, fast: int, slow: int) -> np.ndarray:
    return bars.ta.sma(fast) - bars.ta.sma(slow)


def rows() -> Iterator[str]:
    sp500, nasdaq = rb.load_prices("sample:sp500"), rb.load_prices("sample:nasdaq")
    result = rb.backtest(sp500, strategies="sma_cross:fast=5..50..5:slow=60..200..20", fill="open")
    theirs = peer.result("vectorbt_jobs:total_returns", sp500, result.votes)
    gap = np.abs(theirs - result.experts.total_return).max()
    assert gap < 1e-8, gap
    yield f"| Largest difference from vectorbt's returns, 80 rules | {gap:.0e} | | |"

    for name, prices, average in (
        ("S&P 500", sp500, "SMA"),
        ("Nasdaq", nasdaq, "EMA"),
        ("one year", nasdaq[-453:], "SMA"),
    ):
        ours = partial(figures, prices, inputs.CROSSOVERS.format(f"{average.lower()}_cross"))
        with peer.job("raptorbt_jobs:crossovers", prices, average, range(2, 102), range(102, 202)) as raptorbt:
            times = in_turn(ours, raptorbt)
        yield faster(f"10,000 {average} crossovers, {name}", "raptorbt", times)
    ours = partial(figures, sp500, inputs.SIXTY_CROSSOVERS)
    with peer.job("raptorbt_jobs:crossovers", sp500, "SMA", range(5, 35, 5), range(110, 210, 10)) as raptorbt:
        times = in_turn(ours, raptorbt, 11, 9)
    yield faster("60 crossovers", "raptorbt", times)
    yield alone("The default pool, with its summary", seconds(lambda: rb.backtest(sp500).summary()))

    def unchecked(strategy: Any) -> Any:
        settings = make_settings(strategies=strategy)
        return rb.Result(run_backtest(sample, prepare(settings), settings, cuts=0)).experts

    sample, spec = load_one("sample:sp500", make_settings()), inputs.CROSSOVERS.format("sma_cross")
    times = in_turn(partial(unchecked, plugin_cross), partial(unchecked, spec), 15, 1)
    yield slower("10,000 crossovers as a plugin, unchecked", "built in", times)
    simple = rb.strategy(lambda bars: bars.close - bars.close.rolling(20).mean(), name="simple")
    yield alone("A pandas plugin with its look-ahead check", seconds(partial(figures, sp500, simple)))

    small, large = (partial(figures, nasdaq, specs) for specs in inputs.MIXED.values())
    yield slower("100,000 experts of four families", "10,000", in_turn(large, small, 7, 1))
    for count, specs in (("10,000", [spec]), ("100,000", inputs.MIXED[100_000])):
        took, memory = once(
            python("-c", f"import rwma_backtest as rb; rb.backtest('sample:sp500', strategies={specs}).experts")
        )
        yield alone(f"{count} experts in a new process", took, memory)
