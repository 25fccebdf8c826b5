"""The result in two plain sentences, as frank about a loss as about a win."""

from collections.abc import Callable, Mapping
from typing import Any

from rwma_backtest.formats import change, share

Lead = Callable[[], dict[str, float] | None]  # costly, and needed only to qualify a win


def verdict(rows: Mapping[str, Mapping[str, Any]], lead: Lead) -> str:
    learner, best, hold = rows["learner"], rows["best_by_hit_rate"], rows["buy_and_hold"]
    money = against_holding(learner, hold, "buy-and-hold")
    band = learner["band"]
    if learner["total_return"] > hold["total_return"] + 1e-12:
        if band["beat_buy_and_hold"] < 0.5:
            money += f", but on a lucky draw: only {share(band['beat_buy_and_hold'], 0)} of seeds did"
        elif (interval := lead()) and interval["low"] > 0:
            money += ", by more than luck usually gives"
        else:
            money += ", though luck alone could explain that"
    elif band["seeds"] > 1:
        money += f"; {share(band['beat_buy_and_hold'], 0)} of {band['seeds']} seeds beat holding"
    return (
        f"{money}. It called {share(learner['hit_rate'])} of days right, against {share(best['hit_rate'])} for the "
        f"best strategy in hindsight and {share(hold['hit_rate'])} for always buying."
    )


def against_holding(learner: Mapping[str, Any], hold: Mapping[str, Any], holding: str) -> str:
    own, held = learner["total_return"], hold["total_return"]
    result = "was ruined (-100%)" if learner["ruined"] else f"returned {change(own)} after costs"
    relation = "matched" if abs(own - held) <= 1e-12 else "beat" if own > held else "lost to"
    return f"The learner {result} and {relation} {holding} ({change(held)})"
