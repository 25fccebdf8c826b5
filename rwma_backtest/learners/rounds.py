"""What a learner plays against. Losses are made a block at a time, so no full float matrix is held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel


@dataclass(frozen=True)
class Rounds:
    """Every round of a run. In a backtest, a round is a day."""

    write_losses: Callable[[slice, np.ndarray], None]  # writes some rounds' losses into a rounds x experts buffer
    scored: np.ndarray  # False for a round that teaches nothing, such as a flat day
    votes: np.ndarray | None = None  # int8, rounds x experts
    awake: np.ndarray | None = None  # rounds x experts, zero where asleep
    outcomes: np.ndarray | None = None  # only where losses are mistakes
    unit: str = "loss"  # of a loss, and so of the regret


def given_losses(losses: np.ndarray, awake: np.ndarray | None) -> Rounds:
    """Rounds from a rounds x experts matrix of losses. All are scored."""

    def write(rows: slice, out: np.ndarray) -> None:
        np.copyto(out, losses[rows])

    return Rounds(write, scored=np.ones(len(losses), bool), awake=awake)


def mistakes(votes: np.ndarray, outcomes: np.ndarray, sleeping: bool) -> Rounds:
    """A wrong vote costs 1 and an abstention 1/2. A flat day is not scored."""

    def write(rows: slice, out: np.ndarray) -> None:
        _write_mistakes(votes[rows], outcomes[rows], out)

    awake = votes if sleeping else None  # a vote of zero marks a sleeper
    return Rounds(write, scored=outcomes != 0, votes=votes, awake=awake, outcomes=outcomes, unit="mistakes")


@kernel
def _write_mistakes(votes: np.ndarray, outcomes: np.ndarray, out: np.ndarray) -> None:
    """Write (1 - vote * outcome) / 2 for each vote, and 0 on a flat day."""
    for t in range(len(votes)):
        half = 0.5 * outcomes[t]
        for i in range(votes.shape[1]):
            out[t, i] = abs(half) - half * votes[t, i]
