"""What `rwma compare` prints."""

from rwma_backtest.formats import change, share
from rwma_backtest.report import sentences
from rwma_backtest.report.rows import cells
from rwma_backtest.report.terminal.printing import say, table
from rwma_backtest.results.comparison import Comparison
from rwma_backtest.results.summary import Figures


def show_comparison(comparison: Comparison) -> None:
    summary = comparison.summary
    say(f"{summary.symbol}: {sentences.heading(summary)}", "", style="bold")

    def own(row: Figures) -> list[str]:
        return [cells(row)[column] for column in ("CAGR", "Drawdown", "Trades")]

    rows = []
    for each in comparison.choices:
        assert each.figures.guarantee
        expected = share(each.figures.guarantee.expected_hit_rate)
        rows.append([each.learner, each.objective, each.draw, expected, change(each.cagr_band[1]), *own(each.figures)])
    for key, label in (("buy_and_hold", "holding"), ("best_by_return", "best expert")):
        row = summary.rows[key]
        rows.append([label, "", "", share(row.hit_rate), change(row.cagr), *own(row)])
    header = ["Learner", "From", "Draw", "Expected\nhit rate", "Median\nCAGR"]
    table([*header, "Seed's\nCAGR", "Seed's\ndrawdown", "Seed's\ntrades"], rows, left=3)
    say("", f"Assumptions: {' '.join(sentences.trading_assumptions(summary.assumptions))}")
    say("", sentences.HINDSIGHT_REMINDER)
