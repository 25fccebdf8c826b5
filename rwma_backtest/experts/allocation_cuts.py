"""The look-ahead check of an allocation: its rows on a cut-off universe must equal its rows on the whole."""

from collections.abc import Iterable
from itertools import chain, zip_longest

import numpy as np

from rwma_backtest.errors import LookAheadError, StrategyError
from rwma_backtest.experts.allocation import Orders, orders_of
from rwma_backtest.experts.bars import Others
from rwma_backtest.experts.lookahead import CUTS, GOLDEN_RATIO, SHORT_HISTORY, VARIANTS
from rwma_backtest.experts.running import place
from rwma_backtest.experts.strategy import Expert, Experts
from rwma_backtest.experts.universe import Universe

ROUNDING = 1e-9  # of equity
FULL_CELLS = 250_000  # dates x symbols. A larger universe gets fewer cuts, since each costs a whole run
FEWEST_CUTS = 12


def check_allocations(allocations: Experts, universe: Universe, others: Others) -> None:
    """Check every allocation that is not built in."""
    cells = len(universe) * len(universe.prices.symbols)
    cuts = min(CUTS, max(CUTS * FULL_CELLS // cells, FEWEST_CUTS))
    for strategy in dict.fromkeys(allocations.strategies):
        if strategy.built_in:
            continue
        moves = next_moves(universe)
        suspects = _suspects([each for each in allocations if each.strategy is strategy], universe, moves)
        for expert in suspects:
            orders = orders_of(expert, universe)
            # The variants run the same code, so they share the cuts.
            last_days = choose_cuts(orders, universe, moves, max(cuts // len(suspects), FEWEST_CUTS))
            check_cuts(expert, orders, universe, last_days, others)


def _suspects(grid: list[Expert], universe: Universe, moves: np.ndarray) -> list[Expert]:
    """The ends and middle of a grid, and the variants whose changes gain and lose most on the next day."""
    if len(grid) <= VARIANTS:
        return grid
    gains = np.array([gains_of_changes(orders_of(each, universe), moves).sum() for each in grid])
    picked = [0, len(grid) // 2, len(grid) - 1, int(gains.argmax()), int(gains.argmin())]
    return [grid[at] for at in dict.fromkeys(picked)]


def next_moves(universe: Universe) -> np.ndarray:
    """Dates x symbols: the return from each close to the next, which is what a leak would know."""
    close = universe.table("close")
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.diff(close, axis=0, append=close[-1:]) / close, posinf=0)


def gains_of_changes(orders: Orders, moves: np.ndarray) -> np.ndarray:
    """For each row, what its change from the row before gained on the next day."""
    return (np.diff(orders.targets, axis=0, prepend=0) * moves[orders.days]).sum(axis=1)


def choose_cuts(orders: Orders, universe: Universe, moves: np.ndarray, count: int) -> list[int]:
    """The last days of `count` histories, taken in turn from the places where a leak would show."""
    steps = np.arange(count) * GOLDEN_RATIO % 1  # which cover any list evenly, however few are taken

    def spread(days: np.ndarray) -> np.ndarray:
        return days[(steps * len(days)).astype(int)] if len(days) else days

    is_listed = ~np.isnan(universe.table("close"))
    joins_or_leaves = np.flatnonzero((is_listed[1:] != is_listed[:-1]).any(axis=1))
    changes = orders.days[np.diff(orders.targets, axis=0, prepend=0).any(axis=1)]
    places = [
        orders.days[np.argsort(-gains_of_changes(orders, moves), kind="stable")[:count]],
        spread(changes),
        spread(np.arange(len(universe))),  # a row that is there only because the history ends
        np.argsort(-np.abs(moves).max(axis=1), kind="stable")[:count],
        spread(orders.days),
        spread(joins_or_leaves),
    ]
    last = len(universe) - 1  # a cut there would cut nothing off
    in_turn = chain.from_iterable(zip_longest(*places, fillvalue=last))
    return [int(day) for day in dict.fromkeys(in_turn) if day < last][:count]


def check_cuts(expert: Expert, whole: Orders, universe: Universe, cuts: Iterable[int], others: Others) -> None:
    """Raise `LookAheadError` if the universe that ends at any of `cuts` gives another row on any day."""
    dates = universe.prices.dates
    for cut in cuts:
        early_universe = Universe(universe.prices[: cut + 1], others, whole=universe)
        kept = np.searchsorted(whole.days, cut, side="right")
        try:
            early = orders_of(expert, early_universe)
        except StrategyError as error:
            if early_universe.fewest_bars <= SHORT_HISTORY or not kept:
                continue
            raise StrategyError(f"{error} (in the look-ahead check, on bars up to {dates[cut]})") from error
        day = first_difference(Orders(whole.days[:kept], whole.targets[:kept]), early)
        if day is None:
            continue
        check_repeats(expert, whole, universe, others)
        raise LookAheadError(
            f"Look-ahead in the allocation {expert.name}{place(expert.strategy)}: on {dates[day]} it has "
            f"{_in_words(whole, early, day, universe)} with the whole history, but "
            f"{_in_words(early, whole, day, universe)} with only the bars up to {dates[cut]}. A target may use no "
            "later bar. Usual causes: shift(-1), a centred window, bfill, dropping the symbols that have gaps, or a "
            "mean, maximum, rank or fit over all dates. For the last day of a month or week, use "
            "universe.month_ends or universe.week_ends."
        )


def check_repeats(expert: Expert, first: Orders, universe: Universe, others: Others) -> None:
    """Raise `StrategyError` unless another run on the same universe gives the same rows."""
    day = first_difference(first, orders_of(expert, Universe(universe.prices, others, whole=universe)))
    if day is not None:
        raise StrategyError(
            f"The allocation {expert.name}{place(expert.strategy)} is not repeatable: two runs on the same prices "
            f"differ on {universe.prices.dates[day]}. Seed its random numbers, and keep no state between calls."
        )


def first_difference(one: Orders, other: Orders) -> int | None:
    """The first day on which only one has a row, or the two rows differ."""
    shared, in_one, in_other = np.intersect1d(one.days, other.days, assume_unique=True, return_indices=True)
    differs = (np.abs(one.targets[in_one] - other.targets[in_other]) > ROUNDING).any(axis=1)
    days = np.append(np.setxor1d(one.days, other.days), shared[differs])
    return int(days.min()) if len(days) else None


def _in_words(orders: Orders, other: Orders, day: int, universe: Universe) -> str:
    """What `orders` has on a day, where it differs most from `other`."""
    if day not in orders.days:
        return "no row"
    if day not in other.days:
        return "a row"
    own, others = (each.targets[np.searchsorted(each.days, day)] for each in (orders, other))
    symbol = np.abs(own - others).argmax()
    return f"{100 * own[symbol]:z.6g}% in {universe.symbols[symbol]}"
