"""The sentences that go with the calls, in the terminal and in JSON alike. The gravest come first."""

from rwma_backtest.daily.morning import Morning, Signal
from rwma_backtest.errors import counted, some
from rwma_backtest.formats import share
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.portfolio.warnings import of_many_symbols
from rwma_backtest.report import calls

THE_REST = "are shown by rwma signal --details"


def instruction(signal: Signal) -> str:
    """What someone who follows the backtest does now, in shares of the whole account."""
    call = signal.symbol.call
    if call.ruined or (signal.share == 1 and not signal.record.setup.universe):
        return calls.instruction(call)
    if signal.order:
        return f"{signal.order}, to go from {share(signal.held)} of the account to {share(signal.to_hold)}"
    return f"no trade: keep {share(signal.held)} of the account" if call.held else "no trade: hold none"


def doubts_on(signal: Signal) -> list[str]:
    """Those of the notes that may keep a call from being sound."""
    return [note for note in (_age(signal), _fate(signal)) if note]


def notes_on(signal: Signal) -> list[str]:
    revision = signal.entry.revision
    notes = [
        *doubts_on(signal),
        _lateness(signal),
        _missing_bars(signal),
        _new_record(signal),
        revision and revision.text,
    ]
    return [note for note in notes if note]


def notes_on_all(morning: Morning) -> list[str]:
    """Each note once, with its symbols."""
    by_symbol = {signal.name: notices_of(Kind.SOURCE, notes_on(signal)) for signal in morning.signals}
    return [notice.text for notice in of_many_symbols(by_symbol, THE_REST)]


def alarms_on(morning: Morning) -> list[str]:
    return [f"ALARM: {notice.text}" for notice in _notices(morning) if notice.grave]


def warnings_on(morning: Morning, in_full: bool = False) -> list[str]:
    """The backtests' warnings. Unless they are wanted `in_full`, a long list gets only the first few."""
    if in_full and not morning.joint:
        warnings = [f"{signal.name}: {notice.text}" for signal in morning.signals for notice in signal.account.notices]
    else:
        warnings = [notice.text for notice in _notices(morning)]
    if morning.weights_fault:
        warnings.append(f"{morning.weights_fault} Until then, the shares that are shown take all weights as equal.")
    return warnings


def _notices(morning: Morning) -> list[Notice]:
    if morning.joint:
        return list(morning.joint.notices)
    return of_many_symbols({signal.name: signal.account.notices for signal in morning.signals}, THE_REST)


def _age(signal: Signal) -> str | None:
    freshness, as_of = signal.freshness, signal.symbol.last_bar
    if signal.is_delisted:
        return f"Taken to be delisted: its last bar is {as_of}."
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
    entry, action = signal.entry, signal.symbol.call.action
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


def _lateness(signal: Signal) -> str | None:
    timing, standing = signal.timing, signal.entry.standing
    is_new = standing is not None and standing.recorded_at == timing.now
    if not (is_new and signal.is_sound) or signal.is_delisted or timing.is_in_time(signal.symbol.call.as_of):
        return None
    note = "This call is recorded late, and will not count in the track record."
    return note if timing.zone else f"{note} That goes by your clock, unless you name the exchange with --calendar."


def _missing_bars(signal: Signal) -> str | None:
    days = signal.freshness.missing_days
    if not days:
        return None
    return f"MISSING: the market traded on {some(days)}, but the prices have no bar. No call is scored across the gap."


def _new_record(signal: Signal) -> str | None:
    if not signal.why_new_record:
        return None
    return f"This call begins a new record beside the old one: {'; '.join(signal.why_new_record)}."
