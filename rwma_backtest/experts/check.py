"""The thorough check of a strategy, for `rwma check` and users' own tests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest import progress
from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.lookahead import check_cuts, check_repeats, choose_cuts
from rwma_backtest.experts.strategy import Expert, Experts, Strategy
from rwma_backtest.experts.voting import collect_votes, place
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.sources import SAMPLES, load_one
from rwma_backtest.settings import Settings

TRAINED_CUTS = 30
REFITS = 4
SAMPLE_BARS = 2_000
VARIANTS = 20  # of one strategy; a larger grid is sampled evenly


@dataclass(frozen=True)
class Checked:
    strategy: str
    variants: int  # that were checked
    grid: int
    cuts: int
    error: StrategyError | None


def check_experts(experts: Experts, prices: Prices | None = None) -> Iterator[Checked]:
    """Check each strategy among `experts`, by default on the S&P 500 sample."""
    history = load_one(SAMPLES[0], Settings()) if prices is None else prices
    families: dict[Strategy, list[Expert]] = {}
    for expert in experts:
        families.setdefault(expert.strategy, []).append(expert)
    for family, grid in families.items():
        picked = [grid[at] for at in np.unique(np.linspace(0, len(grid) - 1, VARIANTS).round().astype(int))]
        cuts, error = 0, None
        try:
            for expert in picked:
                # Part of the sample is enough, unless the expert would pass by never voting in it.
                short = prices is None and _votes(expert, history[:SAMPLE_BARS]).any()
                cuts += check_expert(expert, history[:SAMPLE_BARS] if short else history)
        except StrategyError as failure:
            error = failure
        yield Checked(family.name, len(picked), len(grid), cuts, error)


def check_expert(expert: Expert, prices: Prices) -> int:
    """Raise `StrategyError` at the first rule that `expert` breaks. Returns how many cuts were tried."""
    bars = Bars(prices)
    before = {name: getattr(bars.ta, name).copy() for name in prices.columns}
    ballots = collect_votes(Experts.of(expert), bars)
    votes = ballots.table[:, 0]
    for name, values in before.items():
        if not np.array_equal(values, getattr(bars.ta, name)):
            raise StrategyError(
                f"The strategy {expert.name}{place(expert.strategy)} changes bars.ta.{name}. Work on a copy."
            )
    check_repeats(expert, prices, votes, _votes(expert, prices))

    flat = replace(prices, columns={name: np.full(len(prices), 100.0) for name in prices.columns})
    awkward = {"flat prices": flat} | {f"a short series of {size}": prices[:size] for size in (1, 2, 5, 30)}
    for description, series in awkward.items():
        try:
            _votes(expert, series)
        except StrategyError as error:
            raise StrategyError(f"{error} (on {description}; return NaN until there are enough bars)") from error

    cuts = list(range(len(prices) - 1))
    refit = dict(zip(expert.strategy.defaults, expert.arguments, strict=True)).get("refit")
    if isinstance(refit, int):  # a trained model is too slow for every cut; its leaks show where it is refitted
        refits = range(int(ballots.ready[0]), len(prices), max(refit, 1))[:REFITS]
        around = {day + step for day in refits for step in (-1, 0, 1)}
        cuts = sorted(around.union(choose_cuts(votes, prices.close, TRAINED_CUTS)).intersection(cuts))
    check_cuts(expert, prices, progress.track(cuts, expert.name, len(cuts)))
    return len(cuts)


def _votes(expert: Expert, prices: Prices) -> np.ndarray:
    return collect_votes(Experts.of(expert), Bars(prices)).table[:, 0]
