"""The thorough check of a strategy, for `rwma check` and users' own tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest import progress
from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.allocation_check import check_allocation
from rwma_backtest.experts.bars import NO_OTHERS, Bars, Others
from rwma_backtest.experts.lookahead import check_cuts, check_repeats, choose_cuts
from rwma_backtest.experts.running import place
from rwma_backtest.experts.strategy import Expert, Experts, Strategy
from rwma_backtest.experts.voting import Votes, collect_votes
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.sources import SAMPLES, load_one
from rwma_backtest.settings import Settings

TRAINED_CUTS = 30  # for a trained model, besides those around its refits
REFITS = 4
SHORT_SERIES = (1, 2, 5, 30)  # bars
SAMPLE_BARS = 2_000
VARIANTS = 20  # of one strategy; a larger grid is sampled evenly


@dataclass(frozen=True)
class Checked:
    """How the check of one strategy went."""

    strategy: str
    variants: int  # that were checked
    grid: int  # the variants that it has
    cuts: int
    error: StrategyError | None


def check_experts(experts: Experts, symbols: Sequence[Prices] = (), others: Others = NO_OTHERS) -> Iterator[Checked]:
    """Check each strategy among `experts` on the first of `symbols`, and each allocation on them all.

    By default those are the samples.
    """
    on_sample = not symbols
    prices = load_one(SAMPLES[0], Settings()) if on_sample else symbols[0]
    grids: dict[Strategy, list[Expert]] = {}
    for expert in experts:
        grids.setdefault(expert.strategy, []).append(expert)
    for strategy, grid in grids.items():
        variants = _evenly(grid)
        cuts = 0
        error = None
        try:
            for expert in variants:
                if strategy.allocates:
                    cuts += check_allocation(expert, symbols, others)
                    continue
                history = prices
                # Part of the sample is enough, unless the expert would pass by never voting in it.
                if on_sample and _votes(expert, Bars(prices[:SAMPLE_BARS], others)).table.any():
                    history = prices[:SAMPLE_BARS]
                cuts += check_expert(expert, history, others)
        except StrategyError as failure:
            error = failure
        yield Checked(strategy.name, len(variants), len(grid), cuts, error)


def check_expert(expert: Expert, prices: Prices, others: Others = NO_OTHERS) -> int:
    """Raise `StrategyError` at the first rule that `expert` breaks. Returns how many cuts were tried."""
    bars = Bars(prices, others)
    votes = _votes(expert, bars)
    _check_untouched(expert, bars)
    again = _votes(expert, Bars(prices, others))
    check_repeats(expert, prices, votes.table[:, 0], again.table[:, 0])
    _check_awkward_series(expert, prices, others)
    cuts = _cuts(expert, votes, prices)
    check_cuts(expert, prices, progress.track(cuts, expert.name, len(cuts)), others)
    return len(cuts)


def _evenly(grid: list[Expert]) -> list[Expert]:
    """At most `VARIANTS` of a grid, from its first to its last."""
    places = np.linspace(0, len(grid) - 1, VARIANTS).round().astype(int)
    return [grid[at] for at in np.unique(places)]


def _votes(expert: Expert, bars: Bars) -> Votes:
    return collect_votes(Experts.of(expert), bars)


def _check_untouched(expert: Expert, used: Bars) -> None:
    """The shared arrays must be as they were before the expert had them."""
    fresh = Bars(used.prices)
    for name in used.prices.columns:
        if not np.array_equal(getattr(fresh.ta, name), getattr(used.ta, name)):
            raise StrategyError(
                f"The strategy {expert.name}{place(expert.strategy)} changes bars.ta.{name}. Work on a copy."
            )


def _check_awkward_series(expert: Expert, prices: Prices, others: Others) -> None:
    """The expert must not fail on prices that never move, or on very few."""
    flat = replace(prices, columns={name: np.full(len(prices), 100.0) for name in prices.columns})
    awkward = {"flat prices": flat}
    for size in SHORT_SERIES:
        awkward[f"a short series of {size}"] = prices[:size]
    for description, series in awkward.items():
        try:
            _votes(expert, Bars(series, others))
        except StrategyError as error:
            raise StrategyError(f"{error} (on {description}; return NaN until there are enough bars)") from error


def _cuts(expert: Expert, votes: Votes, prices: Prices) -> list[int]:
    """Every bar but the last. A trained model is too slow for that, and its leaks show where it is refitted."""
    every_bar = range(len(prices) - 1)
    parameters = dict(zip(expert.strategy.defaults, expert.arguments, strict=True))
    refit = parameters.get("refit")
    if not isinstance(refit, int):
        return list(every_bar)
    cuts = set(choose_cuts(votes.table[:, 0], prices.close, TRAINED_CUTS))
    refit_days = range(int(votes.ready[0]), len(prices), max(refit, 1))
    for day in refit_days[:REFITS]:
        cuts.update((day - 1, day, day + 1))
    return sorted(cuts.intersection(every_bar))
