"""The sentences below a report's first screen: costs, the gap to the best strategy, and luck."""

from rwma_backtest.formats import change, figure, points, share
from rwma_backtest.results.analysis import Chance, Costs, Gap, HindsightBeta, Luck
from rwma_backtest.results.summary import Figures, Interval, Summary

LEVEL = 0.05  # a p-value up to this counts as a yes


def costs(sensitivity: Costs, learner: Figures) -> list[str]:
    if sensitivity.break_even_bps is not None:
        even = f"These calls break even at a cost of {figure(sensitivity.break_even_bps, 1)} bps a side."
    elif sensitivity.net_return[0] <= 0:
        even = "There is no break-even cost: these calls make no money even when trading is free."
    else:
        even = "The break-even cost is above 1,000 bps a side."
    late = change(sensitivity.return_a_day_late)
    return [even, f"With every trade a day late, the net return is {late} instead of {change(learner.total_return)}."]


def gap(parts: Gap) -> list[tuple[str, str, str]]:
    """Each part's label, size and meaning."""
    return [
        ("Learning", points(parts.learning), "Before costs, the best strategy less the median seed."),
        ("Luck of the draw", points(parts.draw), "Before costs, the median seed less this seed."),
        ("Costs", points(parts.costs), "What trading cost the learner, less what it cost the best strategy."),
        ("Whole gap", points(parts.total), "The best net CAGR less the learner's."),
    ]


def beta(found: HindsightBeta) -> str:
    return (
        f"In hindsight, a fixed beta of {found.tightest_bound:.3f} would have given RWMA its tightest bound, and "
        f"{found.fewest_mistakes:.3g} the fewest mistakes of those tried (an expected hit rate of "
        f"{share(found.hit_rate)}). Neither could be known at the start."
    )


def conclusion(summary: Summary, growth_lead: Interval | None, spa_p_value: float | None = None) -> str:
    """What the tests of luck come to, in one sentence. The SPA test is that of the whole pool."""
    who = "the strategy" if summary.only_strategy else "the learner"
    won = bool(growth_lead and growth_lead.low > 0)
    if summary.learner.ruined:
        found = f"No: {who} lost everything"
    elif growth_lead is None:
        found = "There is no telling, since holding lost everything or the window is too short"
    elif won and summary.only_strategy:
        found = f"Luck would seldom give {who} such a lead over holding, but only if it is the one rule that you tried"
    elif won and summary.band.beat_buy_and_hold < 0.5:
        found = f"It was a lucky draw that put {who} ahead of holding"
    elif won:
        found = f"Luck would seldom give {who} such a lead over holding"
    elif growth_lead.high < 0:
        found = f"No: {who} did worse than holding, by more than bad luck explains"
    else:
        found = f"Luck alone could explain the difference between {who} and holding"
    if spa_p_value is None or summary.only_strategy:
        return f"{found}."
    if spa_p_value <= LEVEL:
        return f"{found}; the best of the {summary.experts:,} strategies did beat holding by more than luck."
    return f"{found}, and none of the {summary.experts:,} strategies beat holding by more than luck."


def growth(lead: Interval | None, experts: int) -> dict[str, str]:
    """The one test that separate accounts have too."""
    return {"Did its money grow faster than buy-and-hold?": _lead(lead, "points of growth a year", _yes(experts))}


def luck(tests: Luck, experts: int) -> dict[str, str]:
    """Each test's answer, by its question."""
    if experts == 1:
        chance = _chance("counting a day in cash as half a hit, it", tests.best_by_chance, _yes(experts))
        return growth(tests.growth_lead, experts) | {"Is its hit rate more than chance?": chance}
    halves, switching, spa = tests.halves, tests.switching[-1], tests.spa_p_value
    return {
        "Did the learner call more days right than always buying?": _lead(tests.hit_lead, "points of hit rate"),
        **growth(tests.growth_lead, experts),
        "Did any strategy really beat buy-and-hold?": (
            f"{_yes_or_no(spa)}: if none of the {experts:,} had an edge, the best would still look this good "
            f"{share(spa, 0 if spa >= 0.01 else 1)} of the time (Hansen's SPA test, p = {spa:.3f})."
        ),
        "Is the best hit rate more than the best of many guesses?": _chance("the best strategy", tests.best_by_chance),
        "Did the early winner keep winning?": (
            f"{halves.winner} led until {halves.split} with {change(halves.first_return)}, then ranked "
            f"{halves.second_rank:,} of {experts:,} with {change(halves.second_return)}, against "
            f"{change(halves.second_buy_and_hold)} for holding."
        ),
        "Is the best switching sequence more than chance?": _chance(
            f"the best sequence with up to {switching.switches} switches, chosen in hindsight,", switching
        )
        + " Nobody could have known when to switch.",
    }


def _yes(experts: int) -> str:
    """One strategy alone may well be the pick of many, which no test can see."""
    return "Perhaps, if it is the only rule that you tried" if experts == 1 else "Yes"


def _yes_or_no(p_value: float, yes: str = "Yes") -> str:
    return yes if p_value <= LEVEL else "No sign of it"


def _lead(interval: Interval | None, unit: str, yes: str = "Yes") -> str:
    if interval is None:
        return "There is no telling: an account was ruined."
    if interval.low > 0:
        answer = yes
    elif interval.high < 0:
        answer = "No, it did worse"
    else:
        answer = "No clear difference"
    return (
        f"{answer}: its lead was {points(interval.lead)} {unit}, and other histories like this one could give "
        f"anything from {points(interval.low)} to {points(interval.high)} (95% interval)."
    )


def _chance(subject: str, test: Chance, yes: str = "Yes") -> str:
    return (
        f"{_yes_or_no(test.p_value, yes)}: {subject} scored {share(test.hit_rate)}, and typically "
        f"{share(test.chance_median)} when the days are shuffled so that nothing can be predicted "
        f"(p = {test.p_value:.3f})."
    )
