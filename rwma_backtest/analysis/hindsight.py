"""What can be said of the pool only after the fact."""

from typing import Any

import numpy as np
import pandas as pd

from rwma_backtest.analysis.contest import Contest
from rwma_backtest.analysis.study import Study
from rwma_backtest.jit import blocks
from rwma_backtest.learners.bounds import best_beta
from rwma_backtest.learners.player import Player
from rwma_backtest.learners.rounds import mistakes
from rwma_backtest.learners.rwma import Rwma

BETAS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)
ALIKE = 0.9  # the cosine of two rows of votes; 95% agreement if neither abstains
MOST_ORIGINALS = 500


def hindsight_beta(contest: Contest) -> dict[str, Any] | None:
    """The fixed beta with the tightest bound, and the one that would have made the fewest mistakes."""
    if len(contest.names) < 2 or not contest.scored_days:
        return None
    for_bound = best_beta(len(contest.names), float(contest.figures["mistakes"].min()))
    rounds = mistakes(contest.votes, contest.outcomes, sleeping=False)
    losses = {beta: Player(Rwma(beta), contest.prior, 0, False).play(rounds)[1].sum() for beta in (*BETAS, for_bound)}
    best = min(losses, key=losses.__getitem__)
    return {
        "tightest_bound": for_bound,
        "fewest_mistakes": best,
        "hit_rate": 1 - losses[best] / contest.scored_days,
    }


def leaderboard(study: Study) -> pd.DataFrame:
    """The experts by net return, each with the better one that it nearly duplicates, if any."""
    order = np.argsort(-study.contest.figures["total_return"], kind="stable")
    twins = near_duplicates(study.contest.votes, order)
    names = np.array([*study.contest.names, ""], dtype=object)
    return study.experts().iloc[order].assign(near_duplicate_of=names[twins])


def near_duplicates(votes: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each expert in `order`, an earlier one that votes almost alike, or -1."""
    originals: list[int] = []
    directions = np.empty((len(votes), 0), np.float32)
    twins = np.full(len(order), -1)
    for part in blocks(len(order), 256):
        block = votes.take(order[part], axis=1).astype(np.float32)
        block /= np.maximum(np.sqrt(np.einsum("ti,ti->i", block, block)), 1)
        with_earlier, within = block.T @ directions, block.T @ block
        added: list[int] = []
        for at in range(block.shape[1]):
            likeness = np.concatenate([with_earlier[at], within[at, added]])
            if likeness.max(initial=0) >= ALIKE:
                twins[part.start + at] = originals[likeness.argmax()]
            elif len(originals) < MOST_ORIGINALS:
                originals.append(int(order[part.start + at]))
                added.append(at)
        if added:
            directions = np.hstack([directions, block[:, added]])
    return twins
