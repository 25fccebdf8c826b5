"""What a learner plays against. Losses are made a block at a time, so no full float matrix is held."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rwma_backtest.jit import kernel

WriteLosses = Callable[[slice, np.ndarray], None]  # writes some rounds' losses into a rounds x experts buffer


@dataclass(frozen=True)
class Rounds:
    """Every round of a run. In a backtest, a round is a day."""

    write_losses: WriteLosses
    scored: np.ndarray  # False for a round that teaches nothing, such as a flat day
    votes: np.ndarray | None = None  # int8, rounds x experts
    full: int = 1  # the vote that is wholly up: 100 where votes are in percent
    awake: np.ndarray | None = None  # rounds x experts, zero where asleep
    outcomes: np.ndarray | None = None  # only where losses are mistakes
    unit: str = "loss"  # of a loss, and so of the regret
    scale: float = 1.0  # how many of those a written loss of 1 stands for


def given_losses(losses: np.ndarray, awake: np.ndarray | None) -> Rounds:
    """Rounds from a rounds x experts matrix of losses. All are scored."""

    def write(rows: slice, out: np.ndarray) -> None:
        np.copyto(out, losses[rows])

    return Rounds(write, scored=np.ones(len(losses), bool), awake=awake)


def mistakes(votes: np.ndarray, outcomes: np.ndarray, sleeping: bool, full: int = 1) -> Rounds:
    """A wrong vote costs 1 and an abstention 1/2. A flat day is not scored."""

    def write(rows: slice, out: np.ndarray) -> None:
        _write_mistakes(votes[rows], outcomes[rows], float(full), out)

    awake = votes if sleeping else None  # a vote of zero marks a sleeper
    return Rounds(write, scored=outcomes != 0, votes=votes, full=full, awake=awake, outcomes=outcomes, unit="mistakes")


@kernel
def _write_mistakes(votes: np.ndarray, outcomes: np.ndarray, full: float, out: np.ndarray) -> None:
    """Write (1 - vote * outcome) / 2 for each vote, and 0 on a flat day."""
    for t in range(len(votes)):
        half = 0.5 * outcomes[t]
        for i in range(votes.shape[1]):
            out[t, i] = abs(half) - half / full * votes[t, i]
