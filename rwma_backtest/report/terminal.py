"""Results on standard output, made to read well at 80 columns."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rwma_backtest.formats import change, share
from rwma_backtest.output import printable
from rwma_backtest.report import wording
from rwma_backtest.report.wording import Summary

MOST_SYMBOLS = 30


def say(*lines: str, style: str = "") -> None:
    """Print lines as text, never as markup."""
    console = Console()
    for line in lines:
        wrapped = Text(printable(line), style).wrap(console, min(console.width, 100), overflow="ignore" if " " not in line else "fold")
        for part in wrapped:
            part.rstrip()
            console.print(part, soft_wrap=True)


def say_whole(line: str) -> None:
    """Print a path or a command on one line, so that it can be copied."""
    Console().print(Text(printable(line)), soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns hold text, and the others figures."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, title in enumerate(header):
        grid.add_column(Text(title), justify="left" if at < left else "right", overflow="fold", no_wrap=at >= left)
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(grid)


def _comparison(summary: Summary) -> None:
    keys = [key for key in wording.LABELS if key in summary]
    table(["", *wording.COLUMNS], ([wording.LABELS[key], *wording.cells(summary[key])] for key in keys))
    say("", *(f"{wording.LABELS[key]}: {summary[key]['name']}" for key in keys if key in wording.NAMED))


def show_run(summary: Summary) -> None:
    say(f"{summary['symbol']}: {wording.heading(summary)}", style="bold")
    say("", summary["verdict"], "")
    _comparison(summary)
    say("", wording.regret(summary["learner"]), wording.band(summary["learner"]))
    say("", f"Assumptions: {' '.join(summary['assumptions'])}", "")
    say(f"Next: {wording.next_action(summary['next'])}", style="bold")
    say(f"Leading: {wording.leaders(summary['next'])}")


def show_portfolio(summary: Summary) -> None:
    whole, symbols = summary["portfolio"], summary["symbols"]
    say(f"{whole['symbol']}: {wording.heading(whole)}", style="bold")
    say("", whole["verdict"], "")
    _comparison(whole)
    say("")
    rows = [
        [
            name,
            share(each["learner"]["hit_rate"]),
            *(change(each[key]["total_return"]) for key in ("learner", "buy_and_hold", "best_by_return")),
            each["next"]["action"],
            each["next"]["as_of"],
        ]
        for name, each in list(symbols.items())[:MOST_SYMBOLS]
    ]
    table(["Symbol", "Hit rate", "Learner", "Holding", "Its best", "Next", "As of"], rows)
    if len(symbols) > MOST_SYMBOLS:
        say(f"and {len(symbols) - MOST_SYMBOLS:,} more, in the report and in --json")
    say("", f"Assumptions: {' '.join(whole['assumptions'])}", *wording.failures(summary["failed"]))


def show_explanation(told: Summary, most: int | None) -> None:
    say(f"{told['symbol']} after the close of {told['date']} at {told['close']:,.6g}", "", style="bold")
    experts, rest = told["experts"][:most], told["experts"][most:] if most else []
    rows = [[each["name"], wording.VOTES[each["vote"]], wording.weight(each["weight"])] for each in experts]
    table(["Expert", "Vote", "Weight"], rows)
    if rest:
        say(f"and {len(rest):,} lighter experts; --all lists them")
    say("", f"Vote: {share(told['p_up'])} of the weight of {told['learner']} says up (an abstention counts half).")
    say(f"Draw: {_draw(told)} The call is {told['action']}.")
    trade, outcome = told["trade"], told["outcome"]
    if outcome is None:
        say("Trade: this is the last bar, so the call is not yet traded or scored.")
        return
    if trade is None:
        say(f"Trade: none; the position stays at {share(told['position'], 0)} of equity.")
    else:
        say(
            f"Trade: {trade['units']:+,.4f} units at {trade['price']:,.6g} (the {trade['filled_at']}) for a cost of "
            f"{trade['cost']:,.2f}, to hold {share(told['position'], 0)} of equity."
        )
    say(
        f"Next: the close of {outcome['date']} was {outcome['close']:,.6g} ({outcome['move']:+.2%}), scored as "
        f"{outcome['result']}. Equity went from {told['equity']:,.2f} to {outcome['equity']:,.2f}."
    )


def _draw(told: Summary) -> str:
    if not any(each["vote"] for each in told["experts"]):
        return "none, since every expert abstains."
    if told["random_number"] is None:
        return "none, since the position is fractional."
    number, before = f"The day's random number is {told['random_number']:.4f}", told["previous"]
    if told["draw"] == "independent" or before is None or before["action"] == "CASH":
        return f"{told['draw']}. {number}; below {told['p_up']:.4f} buys."
    return (
        f"lazy. The last call was {before['action']} with {share(before['p_up'])} for up. {number}; the call flips "
        "only if that is below the share of its support that it has lost."
    )
