"""Entering one day's call in a record, with the prices that it rests on."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from rwma_backtest.daily.batches import Batch, Seal, next_batch
from rwma_backtest.daily.entries import BacktestDay, Call, Decision, Record, Revision
from rwma_backtest.daily.journal import Journal
from rwma_backtest.daily.overlap import NOISE, Scale, revised_days
from rwma_backtest.daily.timing import Timing
from rwma_backtest.errors import counted, some
from rwma_backtest.market.prices import Prices

RECENT = timedelta(days=7)  # the previous call is nearly always among these


@dataclass(frozen=True)
class News:
    """What today's prices hold that a record has not seen."""

    seen: Seal | None  # of the record's prices, when they were compared
    batch: Batch | None  # that brings those up to date
    seal: Seal  # of today's
    revised: list[date]
    since: date  # nothing before this day can have changed


@dataclass(frozen=True)
class Entry:
    """What became of a call in the journal."""

    standing: Call | None  # the call that now counts for its day: this one, an earlier one, or none
    replaced: Call | None  # the call for the same day that it took the place of
    previous: Call | None  # the last call for an earlier day
    newest_day: date  # that the record has a call for
    revision: Revision | None


def news_for(journal: Journal, record: Record, prices: Prices, timing: Timing) -> News:
    """On most days the prices have only grown, and the record's copy need not be read."""
    seen = journal.seal(record)
    if seen and seen.fits(prices):
        new_bars = prices[prices.dates > np.datetime64(seen.last_bar)]
        batch = Batch(new_bars, Scale()) if len(new_bars) else None
        return News(seen, batch, Seal.of(prices), [], since=seen.last_bar)

    kept = journal.prices(record)
    revised: list[date] = []
    batch = next_batch(kept, prices)
    if kept is not None:
        # A copy from format 1 may end in a mistyped date. The bars up to it are new, not revised.
        kept = kept[kept.dates <= np.datetime64(timing.latest_possible_day)]
        revised = revised_days(kept, prices).tolist() if len(kept) else []
    return News(seen, batch, Seal.of(prices), revised, since=date.min)


def first_news(prices: Prices) -> News:
    """For a new record."""
    return News(None, Batch(prices, None), Seal.of(prices), [], since=date.min)


def enter_call(journal: Journal, record: Record, call: Call, news: News, timing: Timing) -> Entry:
    """Record `call` if it is for a new day, or if it corrects the newest call before the outcome is known."""
    if news.batch:
        journal.add_batch(record, news.batch, news.seal)
    revised = news.revised
    calls = journal.standing_calls(record, since=call.as_of - RECENT)
    if not any(day < call.as_of for day in calls):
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


def enter_backtest(journal: Journal, record: Record, days: list[BacktestDay]) -> None:
    """Keep those of the backtest's days that are new, or on which revised prices now give another position."""
    known = journal.backtest_days(record, since=days[0].as_of)
    for day in days:
        earlier = known.get(day.as_of)
        if earlier is None or earlier.has_order != day.has_order or abs(earlier.position - day.position) > NOISE:
            journal.add_backtest_day(record, day)


def _same(old: Decision, new: Decision) -> bool:
    return (
        old.action == new.action
        and old.has_order in (None, new.has_order)
        and math.isclose(old.p_up, new.p_up, abs_tol=NOISE)
        and math.isclose(old.position, new.position, abs_tol=NOISE)
    )


def _may_replace(journal: Journal, record: Record, call: Call, timing: Timing) -> bool:
    """Only while nobody can know the outcome, or a miss could be turned into a hit."""
    outcome_seen = call.had_later_bars or call.as_of in journal.outcomes(record, since=call.as_of)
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
