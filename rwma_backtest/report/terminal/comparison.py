"""What `rwma compare` prints."""

from rwma_backtest.formats import change, share
from rwma_backtest.report import sentences
from rwma_backtest.report.choices import HINDSIGHT_REMINDER, earlier_winner, label, nearby_choices
from rwma_backtest.report.rows import cells
from rwma_backtest.report.terminal.printing import say, table
from rwma_backtest.results.comparison import AFTER, BEFORE, WHOLE, Choice, Comparison, Score, Scores


def show_comparison(comparison: Comparison, everything: bool) -> None:
    """Unless `everything` is asked for, it fits one screen."""
    summary = comparison.summary
    say(f"{summary.symbol}: {sentences.heading(summary)}", style="bold")
    say(*(f"ALARM: {alarm}" for alarm in summary.alarms), style="bold")
    shown = list(comparison.choices) if everything else nearby_choices(comparison)
    rows = {_marked(choice, comparison): comparison.choices[choice] for choice in shown}
    rows |= {"buy-and-hold": comparison.holding, "best expert": comparison.best_expert}
    best = comparison.best_expert[WHOLE].figures.name
    if comparison.test_from:
        ranks = {_marked(choice, comparison): _ranks(choice, comparison) for choice in shown}
        _show_test(rows, ranks)
        say(f"Best expert before the test: {best}.", earlier_winner(comparison))
    else:
        header = ["", "Hit rate", "CAGR", "Sharpe", "Drawdown", "Trades"]
        table(header, ([name, *_whole(scores[WHOLE])] for name, scores in rows.items()))
        say(f"Best expert, in hindsight: {best}.", f"{HINDSIGHT_REMINDER}")
    rest = "" if everything else f" --all shows all {len(comparison.choices)}."
    say(
        f"* is your own choice.{rest} Hit rates are expected ones. CAGR is the median seed's, and the rest are "
        f"seed {summary.assumptions.seed}'s, all after costs."
    )
    if everything:
        say("", f"Assumptions: {' '.join(sentences.trading_assumptions(summary.assumptions))}")


def _marked(choice: Choice, comparison: Comparison) -> str:
    return f"{label(choice)} *" if choice == comparison.own else label(choice)


def _whole(score: Score) -> list[str]:
    own = cells(score.figures)
    return [share(score.expected_hit_rate), change(score.median_cagr), own["Sharpe"], own["Drawdown"], own["Trades"]]


def _ranks(choice: Choice, comparison: Comparison) -> str:
    return f"{comparison.rank(choice, BEFORE)} > {comparison.rank(choice, AFTER)}"


def _show_test(rows: dict[str, Scores], ranks: dict[str, str]) -> None:
    header = ["", "Before:\nhits", "\nCAGR", "\nSharpe", "After:\nhits", "\nCAGR", "\nSharpe", "\nRank"]
    lines = [
        [name, *_whole(scores[BEFORE])[:3], *_whole(scores[AFTER])[:3], ranks.get(name, "")]
        for name, scores in rows.items()
    ]
    table(header, lines)
