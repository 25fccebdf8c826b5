"""What `rwma run` prints."""

from rwma_backtest.formats import change, share
from rwma_backtest.report import sentences
from rwma_backtest.report.rows import comparison_lines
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
    if summary.learner.guarantee:
        say(sentences.regret(summary))
    say(sentences.band(summary), "")
    if summary.members:
        _show_symbols(summary)
    say(f"Assumptions: {' '.join(sentences.assumptions(summary))}")
    if summary.next_call:
        say("", f"Next: {sentences.next_action(summary.next_call)}", style="bold")
        say(f"Leading: {sentences.leaders(summary.next_call)}")


def _show_comparison(summary: Summary) -> None:
    lines = comparison_lines(summary)
    table(["", *lines[0].cells], ([line.label, *line.cells.values()] for line in lines))
    say("", *(f"{line.label}: {line.name}" for line in lines if line.name))


def _show_symbols(portfolio: Summary) -> None:
    rows = []
    for name, member in list(portfolio.members.items())[:MOST_SYMBOLS]:
        assert member.next_call
        returns = [change(member.rows[key].total_return) for key in ("learner", "buy_and_hold", "best_by_return")]
        rows.append([name, share(member.learner.hit_rate), *returns, member.next_call.action, str(member.end)])
    table(["Symbol", "Hit rate", "Learner", "Holding", "Its best", "Next", "As of"], rows)
    if len(portfolio.members) > MOST_SYMBOLS:
        say(f"and {len(portfolio.members) - MOST_SYMBOLS:,} more, in the report and in --json")
    say("")
