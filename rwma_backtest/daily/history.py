"""The track record: each recorded call with its result, and each record's hit rate."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rwma_backtest.daily.entries import Call, Outcome, Record, Revision
from rwma_backtest.daily.journal import Journal, reading
from rwma_backtest.trading.metrics import result_of

SIGNS = {"BUY": 1, "CASH": 0, "SELL": -1}
CREDIT = {"hit": 1.0, "cash": 0.5, "miss": 0.0}  # calls with any other result are not scored


@dataclass(frozen=True)
class ScoredCall:
    call: Call
    result: str  # hit, miss, cash, flat, pending, replaced or misdated
    outcome: Outcome | None = None
    late: bool = False


@dataclass(frozen=True)
class TrackRecord:
    record: Record
    calls: tuple[ScoredCall, ...]  # in the order in which they were made
    revisions: tuple[Revision, ...]

    @property
    def credits(self) -> list[float]:
        """What each scored call counts for. Late calls are left out."""
        return [CREDIT[each.result] for each in self.calls if each.result in CREDIT and not each.late]

    @property
    def scored(self) -> int:
        return len(self.credits)

    @property
    def hit_rate(self) -> float | None:
        return sum(self.credits) / self.scored if self.scored else None

    @property
    def late(self) -> int:
        return sum(each.late for each in self.calls)


@dataclass(frozen=True)
class History:
    tracks: tuple[TrackRecord, ...]
    sources: tuple[str, ...]  # of all the journal's records, wanted or not
    journal: Path


def read_history(path: Path, wanted: Collection[str] = ()) -> History:
    """Every record, or only those whose symbol or source is `wanted`."""
    names = {name.casefold() for name in wanted}
    with reading(path) as journal:
        records = journal.records()
        tracks = [_track(journal, record) for record in records if not names or _goes_by(record, names)]
    return History(tuple(tracks), tuple(record.subject.source for record in records), path)


def _goes_by(record: Record, names: set[str]) -> bool:
    return record.subject.symbol.casefold() in names or record.subject.source.casefold() in names


def _track(journal: Journal, record: Record) -> TrackRecord:
    calls, outcomes = journal.calls(record), journal.outcomes(record)
    last_of_day = {call.as_of: call for call in calls}
    scored = []
    for call in calls:
        if call.misdated:
            scored.append(ScoredCall(call, "misdated"))
        elif call is not last_of_day[call.as_of]:
            scored.append(ScoredCall(call, "replaced"))
        else:
            scored.append(_with_outcome(call, outcomes.get(call.as_of)))
    return TrackRecord(record, tuple(scored), tuple(journal.revisions(record)))


def _with_outcome(call: Call, outcome: Outcome | None) -> ScoredCall:
    if outcome is None:
        return ScoredCall(call, "pending", late=call.had_later_bars)
    return ScoredCall(call, result_of(SIGNS[call.decision.action], outcome.direction), outcome, outcome.late)
