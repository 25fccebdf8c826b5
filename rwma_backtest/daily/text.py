"""The daily calls and their history, on standard output."""

from rwma_backtest.daily.history import History, ScoredCall, TrackRecord
from rwma_backtest.daily.notes import notes_on
from rwma_backtest.daily.signal import Morning, Signal
from rwma_backtest.errors import counted
from rwma_backtest.formats import BLANK, share
from rwma_backtest.report import calls
from rwma_backtest.report.terminal.printing import say, say_whole, table
from rwma_backtest.specs import spell

SHOWN_CALLS = 30
UNCOUNTED = {
    "replaced": "A replaced call gave way to a later one for the same day, made before the outcome was known.",
    "misdated": "A misdated call rests on a bar dated after the day on which it was made, and is never scored.",
}


def show_morning(morning: Morning, with_command: bool) -> None:
    for signal in morning.signals:
        call = signal.call
        say(f"{signal.record.subject.symbol}: {calls.next_action(call, with_vote=signal.experts > 1)}", style="bold")
        alarms = [f"ALARM: {notice.text}" for notice in signal.notices if notice.grave]
        say(*notes_on(signal), *alarms, _change(signal), indent=2)
        if signal.experts > 1:
            say(f"Leading: {calls.leaders(call)}", indent=2)
        if with_command:
            _show_command(signal)
    say(*(f"{name}: NO CALL" for name in morning.failed), style="bold")


def show_history(history: History) -> None:
    if not history.tracks:
        say("The journal holds no such calls. rwma signal records them.")
    for track in history.tracks:
        _show_heading(track)
        _show_calls(track)
        say(*map(str, track.revisions), "")
    say_whole(f"Journal: {history.journal}")


def _change(signal: Signal) -> str:
    previous = signal.entry.previous
    if previous is None:
        to_begin = " To begin following it, take its position now." if signal.call.position and signal.is_sound else ""
        return f"This record has no call for an earlier day.{to_begin}"
    last = f"the last recorded call ({previous.decision.action} on {previous.as_of})"
    if signal.changed and not signal.call.order:
        return f"The call, {signal.call.action}, has CHANGED from {last}. If you missed a day, check your position."
    return f"CHANGED from {last}." if signal.changed else f"Unchanged from {last}."


def _show_command(signal: Signal) -> None:
    if signal.command:
        say_whole(f"  {signal.command}")
    elif signal.kept_bars:
        bars = counted(signal.kept_bars, "early bar")
        say(f"No command repeats this call: it rests on {bars} that only the journal still has.", indent=2)
    else:
        say("No command repeats this call.", indent=2)


def _show_heading(track: TrackRecord) -> None:
    record, setup = track.record, track.record.setup
    options = ", ".join(f"{name}={spell(value)}" for name, value in setup.options.items() if value not in (None, {}))
    pool = f"{counted(len(setup.experts), 'expert')}, code {setup.code[:8]}"
    say(f"{record.subject.symbol}, record {record.number}, begun on {record.recorded_at.date()}", style="bold")
    say(f"{record.subject.source} from {record.start}; {pool}; {options}")


def _show_calls(track: TrackRecord) -> None:
    shown = track.calls[-SHOWN_CALLS:]
    table(["As of", "Call", "Recorded", "Result", "Vote up", "Move"], map(_cells, shown), left=4)
    earlier = len(track.calls) - len(shown)
    if earlier:
        say(f"and {counted(earlier, 'earlier call')}, in --csv and --json")
    say(f"Hit rate so far: {share(track.hit_rate)} of {counted(track.scored, 'scored call')}.")
    if track.late:
        say(f"Left out: {counted(track.late, 'late call')}, recorded after the outcome was known.")
    results = {each.result for each in shown}
    say(*(meaning for result, meaning in UNCOUNTED.items() if result in results))


def _cells(scored: ScoredCall) -> list[str]:
    call = scored.call
    return [
        str(call.as_of),
        call.decision.action,
        f"{call.recorded_at:%Y-%m-%d %H:%M}",
        f"{scored.result} (late)" if scored.late else scored.result,
        share(call.decision.p_up),
        f"{scored.outcome.move:+.2%}" if scored.outcome else BLANK,
    ]
