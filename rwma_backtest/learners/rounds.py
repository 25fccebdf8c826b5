"""What a learner plays against. Losses are made a block at a time, so no full float matrix is held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel


@dataclass(frozen=True)
class Rounds:
    write_losses: Callable[[slice, np.ndarray], None]  # fills a rounds x experts buffer
    scored: np.ndarray
    votes: np.ndarray | None = None  # int8, rounds x experts
    awake: np.ndarray | None = None  # rounds x experts, zero where asleep
    outcomes: np.ndarray | None = None  # only where losses are mistakes
    unit: str = "loss"


def given_losses(losses: np.ndarray, awake: np.ndarray | None) -> Rounds:
    return Rounds(lambda rows, out: np.copyto(out, losses[rows]), np.ones(len(losses), bool), awake=awake)


def mistakes(votes: np.ndarray, outcomes: np.ndarray, sleeping: bool) -> Rounds:
    """A wrong vote costs 1 and an abstention 1/2. A flat day is not scored."""

    def write(rows: slice, out: np.ndarray) -> None:
        _write_mistakes(votes[rows], outcomes[rows], out)

    return Rounds(write, outcomes != 0, votes, votes if sleeping else None, outcomes, "mistakes")


@kernel
def _write_mistakes(votes: np.ndarray, outcomes: np.ndarray, out: np.ndarray) -> None:
    for t in range(len(votes)):
        half = 0.5 * outcomes[t]
        for i in range(votes.shape[1]):
            out[t, i] = abs(half) - half * votes[t, i]
