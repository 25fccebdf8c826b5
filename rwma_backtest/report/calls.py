"""The daily calls and their history, on standard output."""

from rwma_backtest.errors import counted
from rwma_backtest.formats import BLANK, share
from rwma_backtest.report import wording
from rwma_backtest.report.terminal import say, say_whole, table
from rwma_backtest.report.wording import Summary
from rwma_backtest.specs import spell

SHOWN_CALLS = 30


def show_signals(found: Summary, with_command: bool) -> None:
    for call in found["signals"]:
        say(f"{call['symbol']}: {wording.next_action(call)}", style="bold")
        say(*call["notes"], _change(call), f"Leading: {wording.leaders(call)}", indent=2)
        if not call["refreshed"]:
            say("NOT REFRESHED: the download failed, so this rests on the cached copy.", indent=2)
        if with_command:
            say_whole(f"  {call['command']}")
    say(*(f"{name}: NO CALL" for name in found["failed"]), style="bold")


def _change(call: Summary) -> str:
    if call["previous"] is None:
        return "This record has no call for an earlier day."
    last = f"the last recorded call ({call['previous']['action']} on {call['previous']['as_of']})"
    return f"CHANGED from {last}." if call["changed"] else f"Unchanged from {last}."


def show_history(found: Summary) -> None:
    if not found["records"]:
        say("The journal holds no such calls. rwma signal records them.")
    for record in found["records"]:
        settings = ", ".join(f"{key}={spell(value)}" for key, value in record["settings"].items() if value is not None)
        say(f"{record['symbol']}, record {record['record']}, begun on {record['recorded_at'][:10]}", style="bold")
        pool = f"{counted(record['experts'], 'expert')}, code {record['code'][:8]}"
        say(f"{record['source']} from {record['start']}; {pool}; {settings}")
        rows = [
            [
                call["as_of"],
                call["action"],
                call["recorded_at"][:16].replace("T", " "),
                call["result"] + (" (late)" if call["late"] else ""),
                share(call["p_up"]),
                BLANK if call["move"] is None else f"{call['move']:+.2%}",
            ]
            for call in record["calls"][-SHOWN_CALLS:]
        ]
        table(["As of", "Call", "Recorded", "Result", "Vote up", "Move"], rows, left=4)
        if earlier := len(record["calls"]) - len(rows):
            say(f"and {counted(earlier, 'earlier call')}, in --csv and --json")
        say(f"Hit rate so far: {share(record['hit_rate'])} of {counted(record['scored'], 'scored call')}.")
        if record["late"]:
            say(f"Left out: {counted(record['late'], 'late call')}, recorded after the outcome was known.")
        say(*record["revisions"], "")
    say_whole(f"Journal: {found['journal']}")
