"""Giving recorded calls their outcomes, once the next bar has come."""

from collections.abc import Collection, Iterator
from datetime import date

from rwma_backtest.daily.entries import Call, Outcome, Record
from rwma_backtest.daily.journal import Journal
from rwma_backtest.daily.overlap import NOISE
from rwma_backtest.daily.timing import Timing
from rwma_backtest.market.prices import Prices
from rwma_backtest.trading.fills import outcomes_of


def score_calls(journal: Journal, current: Record, prices: Prices, timing: Timing, missing: Collection[date]) -> None:
    """Score the calls on this subject, in its other records too, and again where the prices were revised.

    A call is not scored across one of the `missing` days. It waits for that bar.
    """
    for record in journal.records(current.subject):
        known = journal.outcomes(record)
        # Raw and adjusted closes move differently on the day of a dividend, and neither revises the other.
        same_closes = record.setup.option("raw_close") == current.setup.option("raw_close")
        for outcome in _outcomes(journal.standing_calls(record).values(), prices, timing):
            if any(outcome.as_of < day < outcome.next_day for day in missing):
                continue
            earlier = known.get(outcome.as_of)
            if earlier is None or (same_closes and _corrects(outcome, earlier)):
                journal.add_outcome(record, outcome)


def _outcomes(calls: Collection[Call], prices: Prices, timing: Timing) -> Iterator[Outcome]:
    """The outcome of each call whose own bar and a later one are in `prices`."""
    rows = {day: row for row, day in enumerate(prices.dates[:-1].tolist())}
    directions = outcomes_of(prices.close)
    for call in calls:
        row = rows.get(call.as_of)
        if row is None or prices.close[row] <= 0:
            continue
        next_day = prices.dates[row + 1].item()
        yield Outcome(
            as_of=call.as_of,
            next_day=next_day,
            move=float(prices.close[row + 1] / prices.close[row] - 1),
            direction=int(directions[row]),
            late=call.had_later_bars or call.recorded_at >= timing.outcome_known_at(next_day, call.recorded_at),
            recorded_at=timing.now,
        )


def _corrects(new: Outcome, old: Outcome) -> bool:
    if new.next_day > old.next_day:  # the source has lost the bar that the call was scored on
        return False
    return old.next_day != new.next_day or old.direction != new.direction or abs(old.move - new.move) > NOISE
