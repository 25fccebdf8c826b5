"""Giving recorded calls their outcomes, once the next bar has come."""

from datetime import date

import numpy as np

from rwma_backtest.daily.entries import Call, Outcome, Record
from rwma_backtest.daily.journal import Journal
from rwma_backtest.daily.overlap import NOISE
from rwma_backtest.daily.timing import Timing
from rwma_backtest.market.prices import Prices
from rwma_backtest.trading.fills import outcomes_of


def score_calls(journal: Journal, current: Record, prices: Prices, timing: Timing, since: date) -> None:
    """Score the calls on this subject from `since` on, in its other records too, and again where prices were revised.

    A call is not scored across a day that the prices lack. It waits for that bar.
    """
    for record in journal.records(current.subject):
        calls, known = journal.standing_calls(record, since), journal.outcomes(record, since)
        missing = timing.missing_days(since=min(calls)) if calls else []
        # Raw and adjusted closes move differently on the day of a dividend, and neither revises the other.
        same_closes = record.setup.option("raw_close") == current.setup.option("raw_close")
        for call in calls.values():
            outcome = _outcome(call, prices, timing, is_joint=record.setup.universe is not None)
            if outcome is None or any(outcome.as_of <= day < outcome.next_day for day in missing):
                continue
            earlier = known.get(outcome.as_of)
            if earlier is None or (same_closes and _corrects(outcome, earlier)):
                journal.add_outcome(record, outcome)


def _outcome(call: Call, prices: Prices, timing: Timing, is_joint: bool) -> Outcome | None:
    """None until the call's own bar and a later one are in `prices`.

    A joint account also calls on days when this symbol's market is shut. The next move is that of the call before.
    """
    after = int(np.searchsorted(prices.dates, np.datetime64(call.as_of), side="right"))
    if not 0 < after < len(prices) or prices.close[after - 1] <= 0:
        return None
    has_bar = prices.dates[after - 1].item() == call.as_of
    if not (has_bar or is_joint):
        return None
    closes = prices.close[after - 1 : after + 1] if has_bar else np.ones(2)
    next_day = prices.dates[after].item()
    return Outcome(
        as_of=call.as_of,
        next_day=next_day,
        move=float(closes[1] / closes[0] - 1),
        direction=int(outcomes_of(closes)[0]),
        late=call.had_later_bars or call.recorded_at >= timing.outcome_known_at(next_day, call.recorded_at),
        recorded_at=timing.now,
    )


def _corrects(new: Outcome, old: Outcome) -> bool:
    if new.next_day > old.next_day:  # the source has lost the bar that the call was scored on
        return False
    return old.next_day != new.next_day or old.direction != new.direction or abs(old.move - new.move) > NOISE
