"""The morning's calls, on standard output."""

from rwma_backtest.daily.morning import Morning, Signal
from rwma_backtest.daily.notes import alarms_on, instruction, notes_on, notes_on_all
from rwma_backtest.daily.rows import show_rows
from rwma_backtest.errors import counted
from rwma_backtest.formats import share
from rwma_backtest.report import calls
from rwma_backtest.report.terminal.printing import say, say_whole


def show_morning(morning: Morning, details: bool, with_command: bool) -> None:
    """A row for each symbol, changes first. With `details`, a paragraph for each follows."""
    signals = sorted(morning.signals, key=_place)
    if signals:
        as_of = max(signal.symbol.call.as_of for signal in signals)
        say(f"After the close of {as_of}. Held and Target are shares of the whole account.", style="bold")
        show_rows(["Symbol", "Today", "Held", "Target", "Vote up", "Note"], map(_cells, signals), figures=(2, 3, 4))
    say(*(f"{name}: NO CALL" for name in morning.failed), style="bold")
    if morning.is_joint and morning.failed:
        say("A joint account has no call without all of its symbols.")
    if morning.joint and morning.joint.call.following:
        say(f"The learner follows {morning.joint.call.following}.")
    say(*alarms_on(morning))
    if details:
        _show_details(signals, morning)
    else:
        say(*notes_on_all(morning))
    if any(_is_to_be_taken(signal) for signal in signals):
        say("Held is the backtest's account. rwma orders brings yours to it.")
    if with_command:
        for signal in signals[:1] if morning.joint else signals:
            _show_command(signal)


def _place(signal: Signal) -> tuple[bool, bool, bool]:
    """Sales, purchases, calls that changed on a day that was missed, and then the rest."""
    return signal.order != "SELL", signal.order != "BUY", not signal.changed


def _cells(signal: Signal) -> list[str]:
    shares = signal.held, signal.to_hold, signal.symbol.call.p_up
    return [signal.name, signal.order or "hold", *map(share, shares), _mark(signal)]


def _mark(signal: Signal) -> str:
    """The gravest thing to say of a call, in a few words."""
    call, previous = signal.symbol.call, signal.entry.previous
    if signal.is_delisted:
        return "delisted"
    if signal.freshness.old:
        return f"OLD DATA: {signal.symbol.last_bar}"
    if not signal.is_sound:
        return "NOT TODAY'S CALL" if signal.freshness.cut_short else "not recorded"
    if call.ruined:
        return "ruined"
    if previous and signal.changed and not signal.order:
        return f"CHANGED since {previous.as_of}"
    side = "in cash" if not call.held else "long" if call.held > 0 else "short"
    if signal.order:
        return f"was {side} since {call.since}"
    if abs(signal.target - signal.held) < 0.01:
        return f"{side} since {call.since}"
    return f"{side} since {call.since}; the learner says {share(signal.target, 0)}"


def _is_to_be_taken(signal: Signal) -> bool:
    """Whether the user cannot have followed the backtest to where it is."""
    is_news = signal.entry.previous is None or (signal.changed and not signal.order)
    return bool(is_news and signal.is_sound and (signal.held or signal.changed))


def _show_details(signals: list[Signal], morning: Morning) -> None:
    for signal in signals:
        call, has_a_vote = signal.symbol.call, signal.account.experts > 1
        say("", f"{signal.name}: {instruction(signal)}.", style="bold")
        if has_a_vote:
            draw = "" if morning.joint else calls.minority(call)
            say(f"After the close of {call.as_of}, {calls.vote(call)}.{draw}", indent=2)
        say(*notes_on(signal), _change(signal), indent=2)
        if has_a_vote and not morning.joint:
            say(f"Leading: {calls.leaders(call)}", indent=2)
    if morning.joint and morning.joint.experts > 1:
        say("", f"Leading: {calls.leaders(morning.joint.call)}")
    if any(signal.account.experts > 1 for signal in signals):
        say("", "Those are shares of the vote, not chances of a rise.")


def _change(signal: Signal) -> str:
    previous, call = signal.entry.previous, signal.symbol.call
    if previous is None:
        return "This record has no call for an earlier day."
    last = f"the last recorded call ({previous.decision.action} on {previous.as_of})"
    if signal.changed and not signal.order:
        return f"The call, {call.action}, has CHANGED from {last}. If you missed a day, check your position."
    return f"CHANGED from {last}." if signal.changed else f"Unchanged from {last}."


def _show_command(signal: Signal) -> None:
    if signal.command:
        say_whole(signal.command)
    elif signal.kept_bars:
        bars = counted(signal.kept_bars, "early bar")
        say(f"No command repeats the call of {signal.name}: it rests on {bars} that only the journal still has.")
    else:
        say(f"No command repeats the call of {signal.name}.")
