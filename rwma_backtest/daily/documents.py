"""The calls and their history, as the JSON and the CSV that the manual describes."""

from dataclasses import asdict

from rwma_backtest.daily.entries import Call
from rwma_backtest.daily.history import History, ScoredCall, TrackRecord
from rwma_backtest.daily.notes import notes_on
from rwma_backtest.daily.signal import Morning, Signal
from rwma_backtest.output import csv_text
from rwma_backtest.report.documents import call_document

Document = dict[str, object]

CALL_COLUMNS = (
    "as_of",
    "action",
    "p_up",
    "position",
    "close",
    "recorded_at",
    "outcome_date",
    "move",
    "result",
    "late",
    "p_down",
)


def morning_document(morning: Morning) -> Document:
    return {
        "signals": [signal_document(signal) for signal in morning.signals],
        "failed": morning.failed,
        "journal": str(morning.journal),
    }


def signal_document(signal: Signal) -> Document:
    return {
        **asdict(signal.record.subject),
        **call_document(signal.call),
        "changed": signal.changed,
        "previous": _previous(signal.entry.previous),
        "record": signal.record.number,
        "recorded_action": signal.recorded_action,
        "age_days": signal.freshness.age_days,
        "old": signal.freshness.old,
        "refreshed": True,  # a ticker that could not be refreshed has no signal, and is under "failed"
        "start": str(signal.record.start),
        "command": signal.command,
        "notes": notes_on(signal),
        "warnings": list(signal.warnings),
    }


def history_document(history: History) -> Document:
    return {"records": [_track_document(track) for track in history.tracks], "journal": str(history.journal)}


def history_csv(history: History) -> str:
    rows = []
    for track in history.tracks:
        for call in map(_call_document, track.calls):
            rows.append([track.record.number, track.record.subject.symbol, *(call[key] for key in CALL_COLUMNS)])
    return csv_text(["record", "symbol", *CALL_COLUMNS], rows)


def _previous(call: Call | None) -> Document | None:
    return None if call is None else {"as_of": str(call.as_of), "action": call.decision.action}


def _track_document(track: TrackRecord) -> Document:
    record = track.record
    return {
        "record": record.number,
        **asdict(record.subject),
        "start": str(record.start),
        "settings": record.setup.options,
        "experts": len(record.setup.experts),
        "code": record.setup.code,
        "recorded_at": record.recorded_at.isoformat(),
        "scored": track.scored,
        "hit_rate": track.hit_rate,
        "late": track.late,
        "calls": [_call_document(each) for each in track.calls],
        "revisions": [str(revision) for revision in track.revisions],
    }


def _call_document(scored: ScoredCall) -> Document:
    call, outcome = scored.call, scored.outcome
    return {
        "as_of": str(call.as_of),
        "action": call.decision.action,
        "p_up": call.decision.p_up,
        "p_down": call.decision.p_down,
        "position": call.decision.position,
        "close": call.close,
        "recorded_at": call.recorded_at.isoformat(),
        "outcome_date": str(outcome.next_day) if outcome else None,
        "move": outcome.move if outcome else None,
        "result": scored.result,
        "late": scored.late,
    }
