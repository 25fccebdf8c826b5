"""The figures below a report's first screen. Their names are the keys of `Result.analysis()`."""

from dataclasses import dataclass
from datetime import date

from rwma_backtest.results.summary import Interval


@dataclass(frozen=True)
class Gap:
    """The best strategy's net CAGR less the learner's, and three parts that add up to it."""

    learning: float
    draw: float
    costs: float
    total: float


@dataclass(frozen=True)
class Costs:
    """The same calls at other costs, and a day late."""

    cost_bps: list[float]
    net_return: list[float]  # at each of those costs
    break_even_bps: float | None
    return_a_day_late: float


@dataclass(frozen=True)
class Chance:
    """A hit rate that was picked in hindsight, beside what the same pick scores on shuffled days."""

    hit_rate: float
    chance_median: float
    p_value: float


@dataclass(frozen=True)
class Switching(Chance):
    """The same for the best sequence of experts with at most so many switches."""

    switches: int


@dataclass(frozen=True)
class Halves:
    """How the first half's winner by net return did in the second half."""

    split: date
    winner: str
    first_return: float
    second_return: float
    second_rank: int
    second_buy_and_hold: float


@dataclass(frozen=True)
class Luck:
    hit_lead: Interval  # of the learner over always buying
    growth_lead: Interval | None  # None if either account was ruined
    spa_p_value: float
    best_by_chance: Chance
    halves: Halves
    switching: list[Switching]


@dataclass(frozen=True)
class HindsightBeta:
    """The fixed beta with the tightest bound, and the one that would have made the fewest mistakes."""

    tightest_bound: float
    fewest_mistakes: float
    hit_rate: float  # expected, with the latter


@dataclass(frozen=True)
class Analysis:
    gap_to_best: Gap
    costs: Costs
    luck: Luck | None  # None where the window is too short to tell
    hindsight_beta: HindsightBeta | None
