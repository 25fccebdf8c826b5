"""The Weighted Majority Algorithm.

Littlestone and Warmuth, "The Weighted Majority Algorithm" (1994).
"""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.learners.bounds import wma_bound
from rwma_backtest.learners.exponential import Totals
from rwma_backtest.learners.rule import Record
from rwma_backtest.learners.rwma import Rwma


@dataclass(frozen=True)
class Wma(Rwma):
    """The weights of RWMA with a fixed `beta`, but the heavier side always wins and ties go up.

    Nothing is drawn, so prices can go against it every day, and its bound is over twice the best expert's mistakes.
    The `Player` takes the side, since `majority` is set.
    """

    beta: float = 0.5
    name = "wma"
    majority = True

    def bound(self, state: Totals, record: Record) -> np.ndarray:
        return wma_bound(record.surprise, record.losses, self.beta) - record.losses
