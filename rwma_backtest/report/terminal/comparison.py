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
    seed = f"Seed {summary.assumptions.seed}"
    if comparison.test_from:
        ranks = {_marked(choice, comparison): _ranks(choice, comparison) for choice in shown}
        _show_test(rows, ranks, seed)
        say(f"Best expert before the test: {best}.", earlier_winner(comparison))
    else:
        header = ["", "\nHit rate", "Median\nCAGR", f"{seed}:\nCAGR", "\nSharpe", "\nDrawdown", "\nTrades"]
        table(header, ([name, *_over_seeds(scores[WHOLE]), *_own_seed(scores[WHOLE])] for name, scores in rows.items()))
        say(f"Best expert, in hindsight: {best}.", f"{HINDSIGHT_REMINDER}")
    rest = "" if everything else f" --all shows {len(comparison.choices)}."
    say(f"* is yours.{rest} Hit rates are expected ones; money is after costs.")
    if everything:
        say("", f"Assumptions: {' '.join(sentences.trading_assumptions(summary.assumptions))}")


def _marked(choice: Choice, comparison: Comparison) -> str:
    return f"{label(choice)} *" if choice == comparison.own else label(choice)


def _over_seeds(score: Score) -> list[str]:
    return [share(score.expected_hit_rate), change(score.median_cagr)]


def _own_seed(score: Score) -> list[str]:
    own = cells(score.figures)
    return [own[title] for title in ("CAGR", "Sharpe", "Drawdown", "Trades")]


def _ranks(choice: Choice, comparison: Comparison) -> str:
    return f"{comparison.rank(choice, BEFORE)} to {comparison.rank(choice, AFTER)}"


def _show_test(rows: dict[str, Scores], ranks: dict[str, str], seed: str) -> None:
    money = ["Median\nCAGR", f"{seed}\nSharpe"]
    header = ["", "Before:\nhits", *money, "After:\nhits", *money, "\nRank"]
    lines = [
        [name, *_brief(scores[BEFORE]), *_brief(scores[AFTER]), ranks.get(name, "")] for name, scores in rows.items()
    ]
    table(header, lines, tight=True)


def _brief(score: Score) -> list[str]:
    return [*_over_seeds(score), cells(score.figures)["Sharpe"]]
