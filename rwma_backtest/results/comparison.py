"""Every learner, objective and draw on the same votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from rwma_backtest.results.summary import Figures, Summary

WHOLE, BEFORE, AFTER = "whole", "before", "after"  # the periods: the window, and its parts on either side of a day
SAME_CAGR = 1e-12  # a difference this small is rounding


@dataclass(frozen=True)
class Choice:
    """One way to set the learner up. Each field is the value of the option of that name."""

    learner: str
    objective: str  # "money" for the wealth mixture
    draw: str  # "none" for a learner that has no choice of one
    prior: str  # "given" for weights by name
    textbook: bool = False  # RWMA as the books have it: equal weights, a fresh draw each day, and no band


@dataclass(frozen=True)
class Score:
    """How one choice, or one expert, did in one period."""

    figures: Figures  # with the seed of the settings
    expected_hit_rate: float
    cagr_band: tuple[float, ...]  # 5%, median and 95% over seeds

    @property
    def median_cagr(self) -> float:
        return self.cagr_band[1]


Scores = Mapping[str, Score]  # by period


@dataclass(frozen=True)
class Comparison:
    summary: Summary  # of the settings' own choice, for all that the choices share
    own: Choice  # that the settings make
    choices: Mapping[Choice, Scores]
    holding: Scores
    best_expert: Scores  # by net return: over the window, or before `test_from` if there is one
    test_from: date | None

    def ranked(self, period: str) -> list[Choice]:
        """Best first, by the median seed's CAGR."""
        return sorted(self.choices, key=lambda choice: -self.choices[choice][period].median_cagr)

    def rank(self, choice: Choice, period: str) -> int:
        """1 for the best. Choices that tie share a rank."""
        own = self.choices[choice][period].median_cagr
        return 1 + sum(scores[period].median_cagr > own + SAME_CAGR for scores in self.choices.values())
