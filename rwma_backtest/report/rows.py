"""The table that sets the learner beside its rivals, as text."""

from dataclasses import dataclass

from rwma_backtest.formats import change, figure, share
from rwma_backtest.results.summary import Figures, Summary

LABELS = {
    "learner": "Learner",
    "best_by_hit_rate": "Best by hit rate",
    "best_by_return": "Best by net return",
    "buy_and_hold": "Buy-and-hold",
    "equal_vote": "Equal vote",
    "wealth_mixture": "Wealth mixture",
    "best_across_all": "Best across all",
    "own_best": "Each one's best",
}
NAMED = ("learner", "best_by_hit_rate", "best_by_return", "best_across_all")  # the label alone does not say who


@dataclass(frozen=True)
class Line:
    key: str
    label: str
    name: str  # empty where the label says it all
    cells: dict[str, str]  # by the column's title


def comparison_lines(summary: Summary, wide: bool = False) -> list[Line]:
    """If `wide`, with intervals and gross returns where there are any."""
    return [
        Line(key, LABELS[key], row.name if key in NAMED else "", cells(row, wide)) for key, row in summary.rows.items()
    ]


def cells(row: Figures, wide: bool = False) -> dict[str, str]:
    written = {"Hit rate": share(row.hit_rate)}
    if wide and row.hit_rate_interval:
        low, high = row.hit_rate_interval
        written["95% interval"] = f"{share(low).rstrip('%')} to {share(high)}"
        written["Gross return"] = change(row.gross_return)
    return written | {
        "Net return": "ruined" if row.ruined else change(row.total_return),
        "CAGR": change(row.cagr),
        "Sharpe": figure(None if row.ruined else row.sharpe),  # up to its ruin, an account may look splendid
        "Drawdown": change(row.max_drawdown).lstrip("+"),
        "Trades": f"{row.trades:,}",
    }
