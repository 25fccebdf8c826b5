"""Which of a comparison's choices are shown, and under what names."""

from rwma_backtest.formats import change
from rwma_backtest.results.comparison import AFTER, BEFORE, Choice, Comparison

HINDSIGHT_REMINDER = "Picking the best row is hindsight too: among so many, one wins by chance."


def label(choice: Choice) -> str:
    if choice.textbook:
        return "textbook RWMA"
    return ", ".join(word for word in (choice.learner, choice.objective, choice.draw) if word not in ("none", "money"))


def nearby_choices(comparison: Comparison) -> list[Choice]:
    """Few enough for one screen: the user's own, those that differ from it in one thing, and any earlier winner."""
    own = comparison.own

    def is_near(choice: Choice) -> bool:
        if choice.textbook or choice.draw == "none":
            return True
        objective = own.objective if own.objective != "money" else "hits"
        draw = own.draw if own.draw != "none" else "lazy"
        learner = own.learner if own.draw != "none" else "rwma"
        return (choice.learner != learner) + (choice.objective != objective) + (choice.draw != draw) <= 1

    winners = comparison.ranked(BEFORE)[:1] if comparison.test_from else []
    return [choice for choice in comparison.choices if is_near(choice) or choice in winners]


def earlier_winner(comparison: Comparison) -> str:
    winner = comparison.ranked(BEFORE)[0]
    scores = comparison.choices[winner]
    rank = comparison.rank(winner, AFTER)
    level = sum(comparison.rank(choice, AFTER) == rank for choice in comparison.choices) - 1
    tie = f", tied with {level}" if level else ""
    return (
        f"The best choice before {comparison.test_from} was {label(winner)} ({change(scores[BEFORE].median_cagr)} a "
        f"year). After it, that ranked {rank} of {len(comparison.choices)}{tie} "
        f"({change(scores[AFTER].median_cagr)})."
    )
