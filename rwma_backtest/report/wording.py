"""The tables and sentences that the terminal, the picture and the page share."""

from collections.abc import Mapping, Sequence
from typing import Any

from rwma_backtest.errors import counted, some
from rwma_backtest.formats import change, figure, points, share

Summary = Mapping[str, Any]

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
COLUMNS = ("Hit rate", "Net return", "CAGR", "Sharpe", "Drawdown", "Trades")
VOTES = {1: "up", -1: "down", 0: "abstains"}
NAMED = ("learner", "best_by_hit_rate", "best_by_return", "best_across_all")
LEVEL = 0.05


def cells(row: Summary) -> list[str]:
    """A row's figures, in the order of `COLUMNS`."""
    net = "ruined" if row["ruined"] else change(row["total_return"])
    sharpe = figure(None if row["ruined"] else row["sharpe"])  # up to its ruin, an account may look splendid
    drawdown = change(row["max_drawdown"]).lstrip("+")
    return [
        share(row["hit_rate"]),
        net,
        change(row["cagr"]),
        sharpe,
        drawdown,
        f"{row['trades']:,}",
    ]


def comparison(summary: Summary) -> tuple[list[str], list[dict[str, Any]]]:
    """The header and rows of the wide comparison, with intervals and gross returns where there are any."""
    rows = []
    for key in filter(summary.__contains__, LABELS):
        row, texts = summary[key], cells(summary[key])
        if "gross_return" in row:
            low, high = row["hit_rate_interval"]
            texts[1:1] = [f"{share(low).rstrip('%')} to {share(high)}", change(row["gross_return"])]
        rows.append({"key": key, "label": LABELS[key], "name": row["name"] if key in NAMED else "", "cells": texts})
    extra = ["95% interval", "Gross return"] if "gross_return" in summary["learner"] else []
    return [COLUMNS[0], *extra, *COLUMNS[1:]], rows


def heading(summary: Summary) -> str:
    plugins = f", plugins included: {some(summary['plugins'], 6)}" if summary["plugins"] else ""
    sizes = f"{counted(summary['bars'], 'bar')}, {counted(summary['experts'], 'expert')}"
    return f"{summary['start']} to {summary['end']}, {sizes}{plugins}"


def next_action(call: Summary) -> str:
    target = "" if abs(call["position"]) == 1 else f" (hold {share(call['position'], 0)} of equity)"
    outvoted = call["p_up"] < 0.5 if call["action"] == "BUY" else call["action"] == "SELL" and call["p_up"] > 0.5
    return (
        f"{call['action']}{target} after the close of {call['as_of']}. {share(call['p_up'])} of the vote says up"
        f"{', and the draw fell on the minority' if outvoted else ''}; that share is not the chance of a rise."
    )


def leaders(call: Summary) -> str:
    return ", ".join(f"{each['name']} ({weight(each['weight'])}, {VOTES[each['vote']]})" for each in call["leaders"])


def weight(value: float) -> str:
    return share(value, 1 if value >= 0.01 else 3)


def regret(learner: Summary) -> str:
    unit = learner["regret_unit"]
    digits = 1 if unit in ("mistakes", "scaled loss") else 3
    scope = ", the most over any expert's waking days" if learner["sleeping"] else ""
    bound = (
        "no bound applies"
        if learner["regret_bound"] is None
        else f"its bound is {figure(learner['regret_bound'], digits)}"
    )
    if unit == "log wealth":
        shortfall = figure(learner["shortfall"])
        return f"Regret: {figure(learner['regret'], digits)} in log wealth; {bound}. Shortfall: {shortfall}."
    amount = f"{figure(learner['regret'], digits)} {'' if unit == 'mistakes' else 'in '}{unit}"
    return f"Expected regret: {amount}{scope}; {bound}. The bound promises no profit."


def band(learner: Summary) -> str:
    seeds = learner["band"]
    if seeds["seeds"] == 1:
        return "Nothing is drawn, so every seed gives this result."
    rate = learner.get("expected_hit_rate")
    expected = "" if rate is None else f" The expected hit rate is {share(rate)}."
    return (
        f"Over {seeds['seeds']} seeds the median net return is {change(seeds['median'])}, and the 5-95% band runs from "
        f"{change(seeds['p5'])} to {change(seeds['p95'])}.{expected}"
    )


def costs(sensitivity: Summary, learner: Summary) -> list[str]:
    if sensitivity["break_even_bps"] is not None:
        even = f"These calls break even at a cost of {figure(sensitivity['break_even_bps'], 1)} bps a side."
    elif sensitivity["net_return"][0] <= 0:
        even = "There is no break-even cost: these calls make no money even when trading is free."
    else:
        even = "The break-even cost is above 1,000 bps a side."
    late = change(sensitivity["return_a_day_late"])
    return [
        even,
        f"With every trade a day late, the net return is {late} instead of {change(learner['total_return'])}.",
    ]


def gap(parts: Summary) -> list[tuple[str, str, str]]:
    return [
        ("Learning", points(parts["learning"]), "Before costs, the best strategy less the median seed."),
        ("Luck of the draw", points(parts["draw"]), "Before costs, the median seed less this seed."),
        (
            "Costs",
            points(parts["costs"]),
            "What trading cost the learner, less what it cost the best strategy.",
        ),
        ("Whole gap", points(parts["total"]), "The best net CAGR less the learner's."),
    ]


def beta(found: Summary) -> str:
    return (
        f"In hindsight, a fixed beta of {found['tightest_bound']:.3f} would have given RWMA its tightest bound, and "
        f"{found['fewest_mistakes']:.3g} the fewest mistakes of those tried (an expected hit rate of "
        f"{share(found['hit_rate'])}). Neither could be known at the start."
    )


def luck(tests: Summary, experts: int) -> list[tuple[str, str]]:
    """A question and its one-sentence answer, per test."""
    chance, halves, switching = tests["best_by_chance"], tests["halves"], tests["switching"][-1]
    spa = tests["spa_p_value"]
    return [
        (
            "Did the learner call more days right than always buying?",
            _lead(tests["hit_lead"], "points of hit rate"),
        ),
        (
            "Did its money grow faster than buy-and-hold?",
            _lead(tests["growth_lead"], "points of growth a year"),
        ),
        (
            "Did any strategy really beat buy-and-hold?",
            f"{'Yes' if spa <= LEVEL else 'No sign of it'}: if none of the {experts:,} had an edge, the best would "
            f"still look this good {share(spa, 0 if spa >= 0.01 else 1)} of the time "
            f"(Hansen's SPA test, p = {spa:.3f}).",
        ),
        ("Is the best hit rate more than the best of many guesses?", _chance("the best strategy", chance)),
        (
            "Did the early winner keep winning?",
            f"{halves['winner']} led until {halves['split']} with {change(halves['first_return'])}, then ranked "
            f"{halves['second_rank']:,} of {experts:,} with {change(halves['second_return'])}, against "
            f"{change(halves['second_buy_and_hold'])} for holding.",
        ),
        (
            "Is the best switching sequence more than chance?",
            _chance(
                f"the best sequence with up to {switching['switches']} switches, chosen in hindsight,",
                switching,
            ),
        ),
    ]


def _lead(interval: Summary | None, unit: str) -> str:
    if interval is None:
        return "No: the account was ruined."
    answer = "Yes" if interval["low"] > 0 else "No, it did worse" if interval["high"] < 0 else "No clear difference"
    return (
        f"{answer}: its lead was {points(interval['lead'])} {unit}, and other histories like this one could give "
        f"anything from {points(interval['low'])} to {points(interval['high'])} (95% interval)."
    )


def _chance(subject: str, test: Summary) -> str:
    return (
        f"{'Yes' if test['p_value'] <= LEVEL else 'No sign of it'}: {subject} scored {share(test['hit_rate'])}, and "
        f"typically {share(test['chance_median'])} when the days are shuffled so that nothing can be predicted "
        f"(p = {test['p_value']:.3f})."
    )


def failures(failed: Mapping[str, str]) -> Sequence[str]:
    return [f"Left out {name}: {reason.removeprefix(f'{name}: ')}" for name, reason in failed.items()]
