"""What the commands that run no backtest print: bound, strategies, fetch and inspect."""

from collections.abc import Iterable
from itertools import groupby

from rwma_backtest.errors import counted
from rwma_backtest.formats import figure, share
from rwma_backtest.learners.bounds import Guarantees
from rwma_backtest.report.sentences import UNKNOWN_DIVIDENDS
from rwma_backtest.report.terminal.printing import say, say_whole, table
lazy from rwma_backtest.analysis.inspection import Inspection
lazy from rwma_backtest.experts.listing import Listed

RULE_LABELS = {"wma": "WMA", "rwma": "RWMA", "rwma_best_beta": "RWMA, best beta", "rwma_anytime": "RWMA, anytime"}


def show_guarantees(found: Guarantees) -> None:
    heading = f"{found['experts']:,} experts, of which the best makes {found['mistakes']:,.10g} mistakes"
    header = ["", "Beta", "1 - beta", "Mistakes at most"]
    if found["rounds"]:
        heading += f" in {found['rounds']:,} rounds"
        header.append("Rate")
    rows = []
    for key, rule in found["rules"].items():
        beta = rule["beta"]
        rest = None if beta is None else 1 - beta
        row = [RULE_LABELS[key], figure(beta, 6), figure(rest, 6), figure(rule["mistake_bound"], 4)]
        rows.append([*row, share(rule["rate"], 3)] if found["rounds"] else row)
    say(heading, "", style="bold")
    table(header, rows)
    say("", "RWMA's bounds are on expected mistakes. The best beta depends on the best expert's, so it is hindsight.")


def show_strategies(listed: Iterable[Listed]) -> None:
    for group, members in groupby(listed, lambda each: each.group):
        say(group.capitalize(), style="bold")
        for each in members:
            spec = ":".join([each.name, *(f"{key}={value or '?'}" for key, value in each.parameters.items())])
            pool = "the default pool of a joint run" if each.group == "allocations" else "the default pool"
            pooled = f"{len(each.experts):,} in {pool}" if each.in_default_pool else "only when named"
            if each.kind == "allocation" and each.group != "allocations":
                pooled = f"an allocation, {pooled}"
            say_whole(f"  {spec}  ({pooled})")
            if each.description:
                say(each.description, indent=6)
    say("", "Pick with -s NAME or -s NAME:PARAMETER=1,2,10..50..5.")
    say("The groups `default`, `ensembles` and `allocations` are specs too.")


def show_fetched(sources: Iterable[Inspection]) -> None:
    for each in sources:
        say_whole(f"{each.symbol}: {_span(each)}, in {each.path}")


def show_readings(sources: Iterable[Inspection]) -> None:
    for each in sources:
        say(f"{each.symbol}: {_span(each)}", style="bold")
        say(*(f"{role}: {value}" for role, value in each.reading.items()), indent=2)
        say(f"closes: {each.first_close:,.8g} first, {each.last_close:,.8g} last", indent=2)
        findings = [f"Finding: {warning}" for warning in each.warnings]
        if not each.adjusted:
            findings.append(f"Note: {UNKNOWN_DIVIDENDS}")
        say(*(findings or ["No findings."]), indent=2)


def _span(source: Inspection) -> str:
    return f"{counted(source.bars, 'bar')} from {source.first_date} to {source.last_date}"
