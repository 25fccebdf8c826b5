"""What `rwma run` prints."""

from rwma_backtest.formats import change, share
from rwma_backtest.report import calls, sentences
from rwma_backtest.report.rows import Line, comparison_lines, trip_lines
from rwma_backtest.report.terminal.printing import say, table
from rwma_backtest.results.summary import Summary

MOST_SYMBOLS = 30


def show_run(summary: Summary) -> None:
    """One symbol or a portfolio."""
    say(f"{summary.symbol}: {sentences.heading(summary)}", style="bold")
    say("", sentences.verdict(summary))
    say(*(f"ALARM: {alarm}" for alarm in summary.alarms), style="bold")
    say("")
    _show_comparison(summary)
    say("")
    if summary.only_strategy and summary.round_trips:
        _show_lines(trip_lines(summary))
    if summary.only_strategy and summary.round_trips and not summary.universe:
        say("", f"It was in the market on {share(summary.learner.exposure, 0)} of days.")
    if summary.only_strategy:
        say("Hit rates are of days voted.")
    say(*sentences.learning(summary), "")
    if summary.members:
        _show_symbols(summary)
    if summary.universe:
        _show_universe(summary)
    say(f"Assumptions: {' '.join(sentences.assumptions(summary))}")
    call_lines = sentences.call_lines(summary)
    if call_lines:
        say("", call_lines[0], style="bold")
        say(*call_lines[1:])


def _show_comparison(summary: Summary) -> None:
    lines = comparison_lines(summary)
    _show_lines(lines)
    names = [f"{line.label}: {line.name}" for line in lines if line.name]
    if names:
        say("", *names)


def _show_lines(lines: list[Line]) -> None:
    table(["", *lines[0].cells], ([line.label, *line.cells.values()] for line in lines))


def _show_symbols(portfolio: Summary) -> None:
    returns = {"learner": "Learner", "buy_and_hold": "Holding", "best_by_return": "Its best"}
    if portfolio.only_strategy:
        returns = {"learner": "Strategy", "buy_and_hold": "Holding"}
    rows = []
    for name, member in list(portfolio.members.items())[:MOST_SYMBOLS]:
        assert member.next_call
        hit_rate = portfolio.shown_hit_rate(member.learner)
        figures = [share(hit_rate), *(change(member.rows[key].total_return) for key in returns)]
        rows.append([name, *figures, calls.brief_instruction(member.next_call), str(member.end)])
    table(["Symbol", "Hit rate", *returns.values(), "Next", "As of"], rows)
    _say_the_rest(len(portfolio.members))


def _show_universe(joint: Summary) -> None:
    """The symbols that matter most: those with the largest targets, and then with the largest parts."""
    assert joint.next_call
    next_calls = joint.next_call.by_symbol
    names = sorted(joint.universe, key=lambda name: (-abs(next_calls[name].position), -abs(joint.parts[name])))
    rows = []
    for name in names[:MOST_SYMBOLS]:
        call = next_calls[name]
        target = call.position if call.order else call.held
        rows.append([name, change(joint.parts[name]), share(call.held), share(target), call.order or "none"])
    table(["Symbol", "Part of the return", "Held", "Target", "Order"], rows)
    _say_the_rest(len(names))


def _say_the_rest(symbols: int) -> None:
    if symbols > MOST_SYMBOLS:
        say(f"and {symbols - MOST_SYMBOLS:,} more, in the report and in --json")
    say("")
