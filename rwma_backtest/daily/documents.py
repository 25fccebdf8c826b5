"""The calls and their history, as the JSON and the CSV that the manual describes."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from rwma_backtest.daily.entries import Call
from rwma_backtest.daily.history import History, Portfolio, ScoredCall, TrackRecord
from rwma_backtest.daily.money import Money
from rwma_backtest.daily.morning import Morning, Signal
from rwma_backtest.daily.notes import instruction, notes_on
from rwma_backtest.output import csv_text
from rwma_backtest.report.documents import Document, call_document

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
        "targets": {signal.name: signal.target for signal in morning.signals},
        "joint": morning.joint and call_document(morning.joint.call),
        "sound": morning.is_sound,
        "failed": morning.failed,
        "journal": str(morning.journal),
    }


def signal_document(signal: Signal) -> Document:
    return {
        **asdict(signal.record.subject),
        **call_document(signal.symbol.call),
        "instruction": instruction(signal),
        "targets": {signal.name: signal.target},
        "share": signal.share,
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
        "warnings": [notice.text for notice in signal.account.notices],
    }


def history_document(history: History, charts: Mapping[int, Path]) -> Document:
    """`charts` has each portfolio's picture, by the number of its first record."""
    return {
        "records": [_track_document(track) for track in history.tracks],
        "portfolios": [_portfolio_document(each, history.cash, charts) for each in history.portfolios],
        "journal": str(history.journal),
    }


def history_csv(history: History) -> str:
    rows = []
    for track in history.tracks:
        for call in map(_call_document, track.calls):
            rows.append([track.record.number, track.record.subject.symbol, *(call[key] for key in CALL_COLUMNS)])
    return csv_text(["record", "symbol", *CALL_COLUMNS], rows)


def _previous(call: Call | None) -> Document | None:
    return None if call is None else {"as_of": str(call.as_of), "action": call.decision.action}


def _portfolio_document(portfolio: Portfolio, cash: float, charts: Mapping[int, Path]) -> Document:
    records = [track.record for track in portfolio.tracks]
    chart = charts.get(records[0].number)
    return {
        "records": [record.number for record in records],
        "symbols": [record.subject.symbol for record in records],
        "joint": portfolio.is_joint,
        "scored": len(portfolio.credits),
        "hit_rate": portfolio.hit_rate,
        "cash": cash,
        "money": portfolio.money and _money_document(portfolio.money),
        "chart": chart and str(chart),
    }


def _money_document(money: Money) -> Document:
    return {
        "start": str(money.dates[0]),
        "end": str(money.dates[-1]),
        "missed_days": money.missed_days,
        "backtest": None,
        **{name: money.total_return(name) for name in money.curves},
    }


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
        "universe": record.setup.universe,
        "money": track.money and _money_document(track.money),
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
