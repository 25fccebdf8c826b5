"""The whole history for a source that sends only recent years: the journal's early bars, then the source's."""

from typing import NoReturn

import numpy as np

from rwma_backtest.daily.batches import concatenate
from rwma_backtest.daily.entries import Record
from rwma_backtest.daily.overlap import SEAM, days_that_moved_otherwise, scale_between, shared_days
from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.market.prices import Prices

LEAST_OVERLAP = 3  # bars; on fewer, a rescaling cannot be told from a wrong price
DISAGREEMENT = 0.001  # in one day's move
MOST_REVISED = 0.05  # of the shared days; with more, these are other prices and not corrected ones


def join(record: Record, kept: Prices | None, recent: Prices) -> Prices:
    """`recent`, after the kept bars that it lacks. Those are rescaled for any dividend or split since."""
    if kept is None or kept.dates[0] > np.datetime64(record.first_bar) or kept.columns.keys() != recent.columns.keys():
        _refuse(record, recent, "the journal has no full copy of the earlier bars")
    shared, _ = shared_days(kept, recent)
    if len(shared) < LEAST_OVERLAP:
        overlap = counted(len(shared), "bar")
        _refuse(record, recent, f"they share {overlap} with the journal's copy, which ends on {kept.dates[-1]}")
    skipped = kept.dates[(kept.dates > recent.dates[0]) & (kept.dates < shared.dates[0])]
    if len(skipped):  # a mistyped year has put a row far before the others
        _refuse(record, recent, f"they then skip {counted(len(skipped), 'bar')}, so that date may be mistyped")

    differing = days_that_moved_otherwise(kept, recent, DISAGREEMENT)
    if len(shared) > LEAST_OVERLAP:
        differing = differing[differing < kept.dates[-1]]  # the last kept bar may be from the middle of its day
    at_the_seam = np.isin(differing, shared.dates[:SEAM]).any()
    if at_the_seam or len(differing) > MOST_REVISED * len(shared):
        days = f"{counted(len(differing), 'day')} ({some(differing)})"
        _refuse(record, recent, f"their moves disagree with the journal's copy on {days}")

    early = kept[kept.dates < recent.dates[0]]
    return concatenate([scale_between(kept, recent).apply(early), recent])


def _refuse(record: Record, recent: Prices, reason: str) -> NoReturn:
    raise DataError(
        f"The record rests on bars from {record.first_bar}, but the prices now begin on {recent.dates[0]}, and "
        f"{reason}. Check the source. If it is right, run once on prices that reach back to "
        f"{record.first_bar}, or begin a new record beside the old one with: rwma signal --anew"
    )
