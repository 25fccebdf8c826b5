"""Every expert's targets in a universe: a strategy's from its votes on each symbol, and an allocation's as it says."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from rwma_backtest import progress
from rwma_backtest.engine.listings import Listing
from rwma_backtest.experts.allocation import orders_of
from rwma_backtest.experts.allocation_cuts import check_allocations
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.experts.table import write_columns
from rwma_backtest.experts.universe import Universe
from rwma_backtest.jit import blocks
from rwma_backtest.market.universe import latest_bars
from rwma_backtest.trading.targets import CASH, Rows, Targets, store_rows

SYMBOLS = 64  # whose votes become columns together


@dataclass(frozen=True)
class PoolTargets:
    experts: Experts  # in the pool's order, without the strategies that no symbol has the columns for
    targets: Targets  # the universe's dates x experts
    ready: np.ndarray  # each expert's first day with a value in any symbol; the number of days if it has none
    shares: np.ndarray  # dates x symbols: the targets of holding all


def collect_targets(
    universe: Universe, listings: Sequence[Listing | None], own_votes: Iterable[np.ndarray], pool: Pool
) -> PoolTargets:
    """Each symbol that has bars has one of the `listings`, and the next of `own_votes`."""
    days, voters = len(universe), len(pool.voters)
    allocations = pool.allocations
    if len(listings) == 1:  # as in a single run
        allocations = pool.named_allocations

    # The strategies come first, and the allocations after them.
    row = np.full((days, voters + len(allocations)), CASH, np.int32)
    renewed = np.zeros(row.shape, bool)
    row[:, :voters] = -1 - np.arange(days * voters).reshape(days, voters)
    present = [each for each in listings if each]
    full = max(each.full for each in present)
    with ThreadPoolExecutor(1) as side_thread:
        by_day = side_thread.submit(_votes_by_day, listings, iter(own_votes), universe.prices.dates, voters, full)
        stated = store_rows(_rows_of(allocations, universe, row[:, voters:], renewed[:, voters:]), len(listings))
        check_allocations(allocations, universe, pool.series.others)
    votes = by_day.result()
    shares = universe.table("shares") * universe.prices.invested
    per_vote = shares if full == 1 else shares / full
    targets = Targets(row, renewed, lambda: Rows(stated(), votes, per_vote))

    first_rows = np.where(renewed.any(axis=0), renewed.argmax(axis=0), days)[voters:]
    ready = np.append(np.min([_ready_days(each, universe.prices.dates) for each in present], axis=0), first_rows)
    has_voted = np.append(np.any([each.has_voted for each in present], axis=0), np.ones(len(allocations), bool))
    column_of = {name: at for at, name in enumerate([*pool.voters.names, *allocations.names]) if has_voted[at]}
    experts = pool.experts.take([at for at, name in enumerate(pool.experts.names) if name in column_of])
    columns = [column_of[name] for name in experts.names]
    if columns != list(range(targets.shape[1])):
        targets = targets[:, columns]
    return PoolTargets(experts, targets, ready[columns], shares)


def _rows_of(allocations: Experts, universe: Universe, row: np.ndarray, renewed: np.ndarray) -> Iterator[np.ndarray]:
    """Each allocation's rows to store, without repeats. Its column of `row` and of `renewed` is written meanwhile."""
    stored = 1  # the row of cash
    for column, expert in enumerate(progress.track(allocations, "Allocating", len(allocations))):
        orders = orders_of(expert, universe)
        differs = np.ones(len(orders.days), bool)
        differs[1:] = (orders.targets[1:] != orders.targets[:-1]).any(axis=1)
        row[orders.days, column] = stored - 1 + np.cumsum(differs)
        row[:, column] = np.maximum.accumulate(row[:, column])  # a row stands until the next
        renewed[orders.days, column] = True
        stored += int(differs.sum())
        yield orders.targets[differs] * universe.prices.invested


def _votes_by_day(
    listings: Sequence[Listing | None], own_votes: Iterator[np.ndarray], dates: np.ndarray, voters: int, full: int
) -> np.ndarray:
    """As `Rows.votes`. A symbol keeps its vote over days without a bar. Outside the universe its share is zero."""
    table = np.empty((len(dates) * voters, len(listings)), np.int8)
    for block in blocks(len(listings), SYMBOLS):
        by_symbol = np.zeros((block.stop - block.start, len(dates), voters), np.int8)
        for own, listing in zip(by_symbol, listings[block], strict=True):
            if listing:
                next(own_votes).take(latest_bars(listing.prices.dates, dates), axis=0, out=own, mode="clip")
                own *= full // listing.full
        write_columns(by_symbol.reshape(len(by_symbol), -1), table, block.start)
    return table


def _ready_days(listing: Listing, dates: np.ndarray) -> np.ndarray:
    """When each strategy is ready in one symbol, as rows of the universe."""
    return np.append(np.searchsorted(dates, listing.prices.dates), len(dates))[listing.ready]
