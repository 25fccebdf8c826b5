"""Entering one day's call in a record, with the prices that it rests on."""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np

from rwma_backtest.daily.batches import next_batch
from rwma_backtest.daily.entries import Call, Decision, Record, Revision
from rwma_backtest.daily.journal import Journal
from rwma_backtest.daily.overlap import NOISE, revised_days
from rwma_backtest.daily.timing import Timing
from rwma_backtest.errors import counted, some
from rwma_backtest.market.prices import Prices


@dataclass(frozen=True)
class Entry:
    """What became of a call in the journal."""

    standing: Call | None  # the call that now counts for its day: this one, an earlier one, or none
    replaced: Call | None  # the call for the same day that it took the place of
    previous: Call | None  # the last call for an earlier day
    newest_day: date  # that the record has a call for
    revision: Revision | None


def enter_call(journal: Journal, record: Record, call: Call, prices: Prices, timing: Timing) -> Entry:
    """Record `call` if it is for a new day, or if it corrects the newest call before the outcome is known."""
    revised = _keep_prices(journal, record, prices, timing)
    calls = journal.standing_calls(record)
    earlier_days = [day for day in calls if day < call.as_of]
    newest_day = max([call.as_of, *calls])
    standing = calls.get(call.as_of)
    replaced = None

    if standing is None and call.as_of == newest_day:
        journal.add_call(record, call)
        standing = call
    elif standing is not None and call.as_of == newest_day:
        is_news = call.as_of in revised or not _same(standing.decision, call.decision)
        if is_news and _may_replace(journal, record, call, timing):
            journal.add_call(record, call)
            replaced, standing = standing, call
            revised = [day for day in revised if day != call.as_of]  # the replacement tells of that day

    return Entry(
        standing=standing,
        replaced=replaced,
        previous=calls[max(earlier_days)] if earlier_days else None,
        newest_day=newest_day,
        revision=_note_revision(journal, record, revised, timing),
    )


def _keep_prices(journal: Journal, record: Record, prices: Prices, timing: Timing) -> list[date]:
    """Bring the record's copy of the prices up to date, and return the days that were revised."""
    kept = journal.prices(record)
    batch = next_batch(kept, prices)
    if batch:
        journal.add_batch(record, batch)
    if kept is None:
        return []
    # A copy from format 1 may end in a mistyped date. The bars up to it are new, not revised.
    kept = kept[kept.dates <= np.datetime64(timing.latest_possible_day)]
    return list(revised_days(kept, prices).tolist()) if len(kept) else []


def _same(old: Decision, new: Decision) -> bool:
    return (
        old.action == new.action
        and math.isclose(old.p_up, new.p_up, abs_tol=NOISE)
        and math.isclose(old.position, new.position, abs_tol=NOISE)
    )


def _may_replace(journal: Journal, record: Record, call: Call, timing: Timing) -> bool:
    """Only while nobody can know the outcome, or a miss could be turned into a hit."""
    outcome_seen = call.had_later_bars or call.as_of in journal.outcomes(record)
    return not outcome_seen and timing.is_in_time(call.as_of)


def _note_revision(journal: Journal, record: Record, days: list[date], timing: Timing) -> Revision | None:
    if not days:
        return None
    text = (
        f"Prices were revised: the move differs, or the bar came or went, on {counted(len(days), 'day')} "
        f"({some(days)}). The calls for earlier days stand."
    )
    revision = Revision(text, timing.now)
    journal.add_revision(record, revision)
    return revision
