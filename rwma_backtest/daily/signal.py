"""The daily signal: the last row of a backtest from a pinned start, recorded once."""

import hashlib
import json
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np

from rwma_backtest import clock, pipeline, progress
from rwma_backtest.analysis.plays import choose_rule
from rwma_backtest.analysis.study import Study
from rwma_backtest.daily.journal import Journal, Row, journal_path, open_journal
from rwma_backtest.daily.scoring import note_outcomes, note_revisions
from rwma_backtest.errors import DataError, counted
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.learners.registry import WEALTH, rule_spec
from rwma_backtest.market.calendars import open_weekdays
from rwma_backtest.market.prices import Prices
from rwma_backtest.portfolio.watchlist import Watchlist, alone, per_symbol, unused
from rwma_backtest.settings import Settings
from rwma_backtest.version import __version__

# A change in one of these begins a new record.
RECORDED = (
    "objective",
    "sleeping",
    "prior",
    "seed",
    "draw",
    "cost_bps",
    "short_bps",
    "fill",
    "long_only",
    "start",
)


def daily_signals(watchlist: Watchlist, pool: Pool, settings: Settings, anew: bool) -> dict[str, Any]:
    """Each symbol's call, and the reason for each that has none."""
    signals: list[Row] = []
    failed, setup = dict(watchlist.failed), _setup(pool, settings)

    def add_signal(prices: Prices) -> None:
        signals.append(_signal(prices, pool, alone(prices, settings), setup, anew, cuts_for(len(signals))))

    for entry in progress.track(watchlist.entries, "Signals", len(watchlist.entries)):
        for symbol, reason in per_symbol(entry, settings, add_signal).items():
            if reason is not None:
                failed[unused(symbol, failed)] = reason
    return {"signals": signals, "failed": failed, "journal": str(journal_path(settings.workspace))}


def source_key(path: Path | None, label: str, workspace: Path | None) -> str:
    """A source's name in the journal. It stays the same from any folder, and if the workspace moves."""
    if path is None:
        return label
    path = path.parent.resolve() / path.name
    inside = workspace is not None and path.is_relative_to(workspace.resolve())
    return path.relative_to(workspace.resolve()).as_posix() if workspace and inside else path.as_posix()


def _setup(pool: Pool, settings: Settings) -> dict[str, str]:
    rule = choose_rule(settings)
    chosen = {"learner": rule_spec(rule) if rule else WEALTH} | {key: getattr(settings, key) for key in RECORDED}
    return {
        "settings": json.dumps(chosen, default=str, sort_keys=True),
        "pool": json.dumps(sorted(pool.experts.names)),
        "code": pool.code_digest(),
    }


def _signal(prices: Prices, pool: Pool, settings: Settings, setup: dict[str, str], anew: bool, cuts: int) -> Row:
    origin, path = prices.origin, journal_path(settings.workspace)
    is_file = origin.session is None and not str(origin.source).startswith("sample:")
    source = source_key(origin.path if is_file else None, str(origin.source), settings.workspace)
    whose = {"symbol": origin.symbol, "source": source}
    # The columns decide which experts can vote.
    fingerprint = hashlib.sha256(json.dumps([setup, list(prices.columns)]).encode()).hexdigest()[:16]

    with open_journal(path, writing=False) as journal:
        records = journal.find("records", **whose, fingerprint=fingerprint)
    if records and not anew:
        _refuse_lost_history(prices, records[-1])
    pinned = replace(settings, start=date.fromisoformat(records[-1]["start"])) if records and not anew else settings
    study = pipeline.run(prices, pool, pinned, cuts).study
    pins = {"first_bar": str(prices.dates[0]), "start": str(study.contest.market.dates[0])}
    cut_short = len(prices.until(settings.end)) < len(prices)
    now = clock.now().astimezone()
    stamp = now.isoformat(timespec="seconds")

    with open_journal(path) as journal:
        if journal.find("records", **whose, fingerprint=fingerprint) == records:
            notes = note_revisions(journal, whose, prices, stamp)
            if not records or (anew and any(records[-1][key] != pins[key] for key in pins)):
                if journal.find("records", **whose):
                    why = "as --anew asks" if records else "since the settings, the pool or plugin code changed"
                    notes.append(f"This call begins a new record beside the old one, {why}.")
                record = journal.add("records", **whose, fingerprint=fingerprint, **setup, **pins, recorded_at=stamp)
            else:
                record = records[-1]["id"]
            call = _record_call(journal, record, study, cut_short, stamp, notes)
            note_outcomes(journal, whose, study.contest.prices, stamp)
            age = _age(study.contest.prices, now)
            return {
                **whose,
                **call,
                **age,
                "refreshed": not origin.outdated,
                "start": pins["start"],
                "command": study.command,
                "notes": [*_old_note(age, call, cut_short), *notes],
                "warnings": study.warnings,
            }
    return _signal(prices, pool, settings, setup, anew, cuts)  # another run has just pinned the start


def _refuse_lost_history(prices: Prices, record: Row) -> None:
    first = str(prices.dates[0])
    if first > record["first_bar"] or np.datetime64(record["start"]) not in prices.dates:
        raise DataError(
            f"The source has lost its pinned history: the journal's record starts on {record['start']}, on bars "
            f"from {record['first_bar']}, but the prices now run from {first} to {prices.dates[-1]}. Restore "
            "them, or begin a new record beside the old one with: rwma signal --anew"
        )


def _record_call(
    journal: Journal, record: int, study: Study, had_later_bars: bool, stamp: str, notes: list[str]
) -> Row:
    call, calls = study.next_call, journal.calls(record)
    previous = next((each for each in reversed(calls) if each["as_of"] < call["as_of"]), None)
    standing = next((each for each in calls if each["as_of"] == call["as_of"]), None)
    is_newest = not calls or calls[-1]["as_of"] < call["as_of"]
    if is_newest:
        journal.add(
            "calls",
            record=record,
            **{key: call[key] for key in ("as_of", "action", "p_up", "position")},
            close=float(study.contest.market.close[-1]),
            data_hash=study.contest.prices.digest(),
            had_later_bars=had_later_bars,
            version=__version__,
            recorded_at=stamp,
        )
    elif standing is None:
        notes.append(f"Not recorded: the journal already has a call for {calls[-1]['as_of']}, and fills in no day.")
    elif standing["action"] != call["action"]:
        notes.append(f"Revised data gives {call['action']}, but the recorded call, {standing['action']}, stands.")
    return call | {
        "changed": previous and previous["action"] != call["action"],
        "previous": previous and {key: previous[key] for key in ("as_of", "action")},
        "record": record,
        "recorded_action": call["action"] if is_newest else standing and standing["action"],
    }


def _age(prices: Prices, now: datetime) -> Row:
    """Data is old once a whole day on which this market usually trades has passed without a bar."""
    last, today = prices.dates[-1], np.datetime64(now.date())
    open_days = open_weekdays(prices.dates)
    missed = np.busday_count(last + np.timedelta64(1, "D"), today, weekmask=[day in open_days for day in range(7)])
    return {"age_days": int((today - last).astype(int)), "old": bool(missed > 0)}


def _old_note(age: Row, call: Row, cut_short: bool) -> list[str]:
    if cut_short:
        return [f"NOT TODAY'S CALL: the option end cuts the prices off after {call['as_of']}."]
    if not age["old"]:
        return []
    return [
        f"OLD DATA: the last bar is {call['as_of']}, {counted(age['age_days'], 'day')} ago. "
        "Unless the market has been shut since, this is not today's call."
    ]
