"""The textbook bounds on a learner's mistakes.

Each holds against any one expert. That expert made `mistakes`, and its `surprise` is ln(1 / its starting weight),
which is ln n if all n start equal. Both may be arrays, with a value for each expert.

The proofs are in Littlestone and Warmuth, "The Weighted Majority Algorithm" (1994), and in chapter 2 of
Cesa-Bianchi and Lugosi, "Prediction, Learning, and Games" (2006).
"""

import math
from typing import TypedDict

import numpy as np

from rwma_backtest.errors import RwmaError
from rwma_backtest.settings import fraction, number, whole


class Guarantee(TypedDict):
    """One rule's row in `guarantees`."""

    beta: float | None
    mistake_bound: float
    rate: float | None


class Guarantees(TypedDict):
    """What `guarantees` returns, and `rwma bound --json` prints."""

    experts: int
    mistakes: float
    rounds: int | None
    rules: dict[str, Guarantee]


def wma_bound[Amount: (float, np.ndarray)](surprise: Amount, mistakes: Amount, beta: float) -> Amount:
    """The most mistakes that WMA can make."""
    return (surprise - mistakes * math.log(beta)) / math.log(2 / (1 + beta))


def rwma_bound[Amount: (float, np.ndarray)](surprise: Amount, mistakes: Amount, beta: float) -> Amount:
    """The most expected mistakes of RWMA with a fixed beta. It is good where the expert makes few."""
    return (surprise - mistakes * math.log(beta)) / (1 - beta)


def hoeffding_regret[Amount: (float, np.ndarray)](surprise: Amount, rounds: int, beta: float) -> Amount:
    """The most expected regret of RWMA with a fixed beta, however many mistakes the expert makes."""
    rate = -math.log(beta)
    return surprise / rate + rate * rounds / 8


def anytime_regret[Amount: (float, np.ndarray)](surprise: Amount, rounds: int, experts: int) -> Amount:
    """The most expected regret of RWMA whose rate falls with time: sqrt(rounds * ln n), if all start equal."""
    return math.sqrt(rounds * math.log(experts)) * (1 + surprise / math.log(experts)) / 2


def best_beta(experts: float, mistakes: float) -> float:
    """The beta that minimises `rwma_bound`. It needs the best expert's mistakes, so it is hindsight."""
    low, high = 1e-12, 1 - 1e-12
    for _ in range(60):  # bisection: the slope of the bound changes sign once
        beta = (low + high) / 2
        rising = math.log(experts) - mistakes * math.log(beta) > mistakes * (1 - beta) / beta
        if rising:
            high = beta
        else:
            low = beta
    return (low + high) / 2


def guarantees(experts: int, mistakes: float, beta: float | None = None, rounds: int | None = None) -> Guarantees:
    """The most mistakes that WMA and RWMA can make, if the best expert makes so many.

    Parameters
    ----------
    experts : int
        The size of the pool, 2 or more. All start with equal weights.
    mistakes : float
        The best expert's mistakes.
    beta : float, default 0.5
        What a mistake multiplies a weight by, between 0 and 1.
    rounds : int, optional
        The number of days. With it come the rates, and the bounds that depend on it.

    Returns
    -------
    dict
        `experts`, `mistakes` and `rounds` as given, and `rules`. That has the rows "wma", "rwma", "rwma_best_beta"
        and, with `rounds`, "rwma_anytime". Each holds its `beta`, its `mistake_bound`, and the `rate`, which is that
        bound per round. RWMA's bounds are on expected mistakes. The best beta is known only in hindsight.

    Examples
    --------
    >>> rules = guarantees(experts=10, mistakes=20)["rules"]
    >>> round(rules["wma"]["mistake_bound"], 1), round(rules["rwma"]["mistake_bound"], 1)
    (56.2, 32.3)
    >>> round(rules["rwma_best_beta"]["beta"], 3)
    0.641
    """
    experts = whole("experts", experts, least=2)
    mistakes = number("mistakes", mistakes, lambda x: x >= 0, "zero or more")
    beta = 0.5 if beta is None else fraction("beta", beta)
    if rounds is not None and whole("rounds", rounds, least=1) < mistakes:
        raise RwmaError(f"The best expert cannot make {mistakes:g} mistakes in {rounds} rounds.")

    def row(rule_beta: float | None, bound: float) -> Guarantee:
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
