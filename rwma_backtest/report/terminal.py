"""Results on standard output, made to read well at 80 columns."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rwma_backtest.errors import counted
from rwma_backtest.formats import change, figure, share
from rwma_backtest.output import printable
from rwma_backtest.report import wording
from rwma_backtest.report.wording import Summary

MOST_SYMBOLS = 30


def say(*lines: str, style: str = "", indent: int = 0) -> None:
    """Print lines as text, never as markup."""
    console = Console()
    for line in lines:
        # Specs and paths stay whole, so that they can be copied.
        margin, width = " " * indent, min(console.width, 100)
        wrapped = textwrap.fill(
            printable(line),
            width,
            initial_indent=margin,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        )
        console.print(Text(wrapped, style), soft_wrap=True)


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
    say("", wording.band(whole["learner"]), "")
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
    say(
        "",
        f"Vote: {share(told['p_up'])} of the weight of {told['learner']} says up (an abstention counts half).",
    )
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


def show_comparison(summary: Summary) -> None:
    say(f"{summary['symbol']}: {wording.heading(summary)}", "", style="bold")

    def own(row: Summary) -> list[str]:
        cells = dict(zip(wording.COLUMNS, wording.cells(row), strict=True))
        return [cells[column] for column in ("CAGR", "Drawdown", "Trades")]

    rows = [
        [
            row["learner"],
            row["objective"],
            row["draw"],
            share(row["expected_hit_rate"]),
            change(row["cagr_band"][1]),
            *own(row),
        ]
        for row in summary["rows"]
    ]
    for key, label in (("buy_and_hold", "holding"), ("best_by_return", "best expert")):
        rows.append([label, "", "", share(summary[key]["hit_rate"]), change(summary[key]["cagr"]), *own(summary[key])])
    header = [
        "Learner",
        "From",
        "Draw",
        "Expected\nhit rate",
        "Median\nCAGR",
        "Seed's\nCAGR",
        "Seed's\ndrawdown",
        "Seed's\ntrades",
    ]
    table(header, rows, left=3)
    say("")
    say(f"Assumptions: {' '.join(summary['assumptions'])}", "", summary["reminder"])


def show_guarantees(found: Summary) -> None:
    rounds = f" in {found['rounds']:,} rounds" if found["rounds"] else ""
    say(
        f"{found['experts']:,} experts, of which the best makes {found['mistakes']:,.10g} mistakes{rounds}",
        "",
        style="bold",
    )
    labels = {
        "wma": "WMA",
        "rwma": "RWMA",
        "rwma_best_beta": "RWMA, best beta",
        "rwma_anytime": "RWMA, anytime",
    }
    rows = [
        [
            labels[key],
            *(figure(value, 6) for value in (rule["beta"], rule["beta"] and 1 - rule["beta"])),
            figure(rule["mistake_bound"], 4),
        ]
        + ([share(rule["rate"], 3)] if rounds else [])
        for key, rule in found["rules"].items()
    ]
    table(["", "Beta", "1 - beta", "Mistakes at most", *(["Rate"] if rounds else [])], rows)
    say(
        "",
        "RWMA's bounds are on expected mistakes. The best beta depends on the best expert's, so it is hindsight.",
    )


def show_strategies(found: Summary) -> None:
    for group, members in groupby(found["strategies"], itemgetter("group")):
        say(group.capitalize(), style="bold")
        for each in members:
            spec = ":".join([each["name"], *(f"{key}={value or '?'}" for key, value in each["parameters"].items())])
            pooled = f"{len(each['experts']):,} in the default pool" if each["in_default_pool"] else "only when named"
            say_whole(f"  {spec}  ({pooled})")
            say(*filter(None, [each["description"]]), indent=6)
    say(
        "",
        "Pick with -s NAME or -s NAME:PARAMETER=1,2,10..50..5. The groups `default` and `ensembles` are specs too.",
    )


def show_fetched(found: Summary) -> None:
    for each in found["symbols"]:
        say_whole(f"{each['symbol']}: {_span(each)}, in {each['path']}")


def show_readings(found: Summary) -> None:
    for each in found["symbols"]:
        say(f"{each['symbol']}: {_span(each)}", style="bold")
        say(*(f"{role}: {value}" for role, value in each["reading"].items()), indent=2)
        say(f"closes: {each['first_close']:,.8g} first, {each['last_close']:,.8g} last", indent=2)
        say(
            *(f"Finding: {warning}" for warning in each["warnings"]),
            *([] if each["warnings"] else ["No findings."]),
            indent=2,
        )


def _span(source: Summary) -> str:
    return f"{counted(source['bars'], 'bar')} from {source['first_date']} to {source['last_date']}"
