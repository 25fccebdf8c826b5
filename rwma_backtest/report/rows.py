"""The table that sets the learner beside its rivals, as text."""

from dataclasses import dataclass, replace

from rwma_backtest.formats import change, figure, share
from rwma_backtest.results.summary import Figures, Summary, TripSummary

LABELS = {
    "learner": "Learner",
    "best_by_hit_rate": "Best by hit rate",
    "best_by_return": "Best by net return",
    "buy_and_hold": "Buy-and-hold",
    "equal_vote": "Equal vote",
    "wealth_mixture": "Wealth mixture",
    "best_across_all": "Best across all",
    "own_best": "Each one's best",
    "benchmark": "Benchmark",
}
NAMED = ("learner", "best_by_hit_rate", "best_by_return", "best_across_all", "benchmark")  # the label hides who
PRECEDENCE = {"learner": 0, "buy_and_hold": 1, "best_by_return": 2}  # among the titles of one strategy


@dataclass(frozen=True)
class Line:
    key: str
    label: str
    name: str  # empty where the label says it all
    cells: dict[str, str]  # by the column's title


def comparison_lines(summary: Summary, wide: bool = False) -> list[Line]:
    """If `wide`, with intervals and gross returns where there are any."""
    lines = []
    for key, row in shown_rows(summary).items():
        written = cells(row)
        if wide and summary.learner.hit_rate_interval:
            written = {"Hit rate": written["Hit rate"], **_wide_cells(row), **written}
        if not summary.only_strategy:
            lines.append(Line(key, LABELS[key], row.name if key in NAMED else "", written))
            continue
        if row.hit_rate_when_voting is not None:  # half a mistake for each day in cash would hide a rule's record
            written["Hit rate"] = share(row.hit_rate_when_voting)
        written.pop("95% interval", None)
        label = summary.only_strategy.partition(":")[0] if key == "learner" else LABELS[key]
        lines.append(Line(key, label, row.name if key == "benchmark" else "", written))
    return lines


def distinct_lines(summary: Summary) -> list[Line]:
    """The wide lines. Those that are the same strategy are one, with all their titles."""
    lines = {line.key: line for line in comparison_lines(summary, wide=True)}
    merged = []
    for key, same in distinct_rows(summary).items():
        label = ", ".join([lines[key].label, *(lines[other].label.lower() for other in same[1:])])
        merged.append(replace(lines[key], label=label.replace("return, best by hit rate", "return and hit rate")))
    return merged


def shown_rows(summary: Summary) -> dict[str, Figures]:
    """With one strategy, the learner and all the best are that same one."""
    if summary.only_strategy:
        return {key: row for key, row in summary.rows.items() if key in ("learner", "buy_and_hold", "benchmark")}
    return dict(summary.rows)


def distinct_rows(summary: Summary) -> dict[str, list[str]]:
    """The keys of the shown rows, with those that are the same strategy together under the first of them."""
    rows = shown_rows(summary)
    same: dict[tuple[str, int, float], list[str]] = {}
    for key in sorted(rows, key=lambda key: PRECEDENCE.get(key, len(PRECEDENCE))):
        row = rows[key]
        same.setdefault((row.name, row.trades, round(row.total_return, 9)), []).append(key)
    groups = {keys[0]: keys for keys in same.values()}
    return {key: groups[key] for key in rows if key in groups}


def trip_lines(summary: Summary) -> list[Line]:
    """The learner's closed round trips: all of them, and each side apart if it has had both."""
    trips = summary.round_trips
    has_both_sides = bool(trips) and trips["long"].round_trips > 0 and trips["short"].round_trips > 0
    labels = {"all": "All trips", "long": "Long", "short": "Short"} if has_both_sides else {"all": "All trips"}
    return [Line(key, label, "", _trip_cells(trips[key])) for key, label in labels.items() if key in trips]


def _trip_cells(trips: TripSummary) -> dict[str, str]:
    return {
        "Round trips": f"{trips.round_trips:,}",
        "Won": share(trips.win_rate),
        "Profit factor": figure(trips.profit_factor),
        "Mean return": change(trips.mean_return, digits=2),
        "Mean days": figure(trips.mean_days, 1),
    }


def _wide_cells(row: Figures) -> dict[str, str]:
    if row.hit_rate_interval is None:
        return {"95% interval": "", "Gross return": ""}
    low, high = row.hit_rate_interval
    return {"95% interval": f"{share(low).rstrip('%')} to {share(high)}", "Gross return": change(row.gross_return)}


def cells(row: Figures) -> dict[str, str]:
    return {
        "Hit rate": share(row.hit_rate),
        "Net return": "ruined" if row.ruined else change(row.total_return),
        "CAGR": change(row.cagr),
        "Sharpe": figure(row.sharpe),
        "Drawdown": change(row.max_drawdown).lstrip("+"),
        "Trades": f"{row.trades:,}",
    }
