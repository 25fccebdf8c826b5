"""The sentences that go with a call, in the terminal and in JSON alike. The gravest come first."""

from rwma_backtest.daily.signal import Signal
from rwma_backtest.errors import counted, some


def notes_on(signal: Signal) -> list[str]:
    notes = [_age(signal), _fate(signal), _missing_bars(signal), _new_record(signal)]
    if signal.entry.revision:
        notes.append(signal.entry.revision.text)
    return [note for note in notes if note]


def _age(signal: Signal) -> str | None:
    freshness, as_of = signal.freshness, signal.decision.as_of
    if freshness.cut_short:
        return f"NOT TODAY'S CALL: the option end cuts the prices off after {as_of}."
    if not freshness.old:
        return None
    note = (
        f"OLD DATA: the last bar is {as_of}, {counted(freshness.age_days, 'day')} ago, and there is none for "
        f"{some(freshness.days_missed)}. This is not today's call: bring the prices up to date."
    )
    if freshness.has_calendar:
        return note
    return f"{note} If the market was shut for a holiday, name its exchange with --calendar, like XNYS."


def _fate(signal: Signal) -> str | None:
    """What the journal did with the call, unless it simply holds it."""
    entry, action = signal.entry, signal.decision.action
    if entry.replaced:
        earlier = f"{entry.replaced.decision.action} at {entry.replaced.recorded_at:%Y-%m-%d %H:%M}"
        return f"The data has changed, so this call replaces the earlier one for the same day ({earlier})."
    if entry.standing is None:
        return f"Not recorded: the journal already has a call for {entry.newest_day}, and fills in no day."
    if signal.recorded_action != action:
        return (
            f"Not recorded: revised data gives {action}, but the outcome can be known by now, "
            f"so the recorded call, {signal.recorded_action}, stands."
        )
    return None


def _missing_bars(signal: Signal) -> str | None:
    days = signal.freshness.missing_days
    if not days:
        return None
    return f"MISSING: the market traded on {some(days)}, but the prices have no bar. No call is scored across the gap."


def _new_record(signal: Signal) -> str | None:
    if not signal.why_new_record:
        return None
    return f"This call begins a new record beside the old one: {'; '.join(signal.why_new_record)}."
