"""The textbook mistake bounds, for a best expert with `mistakes` and a prior weight of exp(-surprise)."""

import math
from typing import Any

from rwma_backtest.errors import RwmaError
from rwma_backtest.settings import fraction, number, whole


def wma_bound(surprise: Any, mistakes: Any, beta: float) -> Any:
    return (surprise - mistakes * math.log(beta)) / math.log(2 / (1 + beta))


def rwma_bound(surprise: Any, mistakes: Any, beta: float) -> Any:
    return (surprise - mistakes * math.log(beta)) / (1 - beta)


def hoeffding_regret(surprise: Any, rounds: int, beta: float) -> Any:
    rate = -math.log(beta)
    return surprise / rate + rate * rounds / 8


def anytime_regret(surprise: Any, rounds: int, experts: int) -> Any:
    return math.sqrt(rounds * math.log(experts)) * (1 + surprise / math.log(experts)) / 2


def best_beta(experts: int, mistakes: float) -> float:
    """The beta that minimises `rwma_bound`. It needs the best expert's mistakes, so it is hindsight."""
    low, high = 1e-12, 1 - 1e-12
    for _ in range(60):  # the slope of the bound changes sign once
        beta = (low + high) / 2
        rising = math.log(experts) - mistakes * math.log(beta) > mistakes * (1 - beta) / beta
        low, high = (low, beta) if rising else (beta, high)
    return (low + high) / 2


def guarantees(experts: int, mistakes: float, beta: float | None = None, rounds: int | None = None) -> dict[str, Any]:
    """The most mistakes that WMA and RWMA can make, in all and per round, if the best expert makes so many."""
    experts = whole("experts", experts, least=2)
    mistakes = number("mistakes", mistakes, lambda x: x >= 0, "zero or more")
    beta = 0.5 if beta is None else fraction("beta", beta)
    if rounds is not None and whole("rounds", rounds, least=1) < mistakes:
        raise RwmaError(f"The best expert cannot make {mistakes:g} mistakes in {rounds} rounds.")

    def row(rule_beta: float | None, bound: float) -> dict[str, float | None]:
        return {"beta": rule_beta, "mistake_bound": bound, "rate": bound / rounds if rounds else None}

    surprise, best = math.log(experts), best_beta(experts, mistakes)
    rules = {
        "wma": row(beta, wma_bound(surprise, mistakes, beta)),
        "rwma": row(beta, rwma_bound(surprise, mistakes, beta)),
        "rwma_best_beta": row(best, rwma_bound(surprise, mistakes, best)),
    }
    if rounds:
        rules["rwma_anytime"] = row(None, mistakes + anytime_regret(surprise, rounds, experts))
        hoeffding = mistakes + hoeffding_regret(surprise, rounds, beta)
        rules["rwma"] = row(beta, min(rwma_bound(surprise, mistakes, beta), hoeffding))
    return {"experts": experts, "mistakes": mistakes, "rounds": rounds, "rules": rules}
