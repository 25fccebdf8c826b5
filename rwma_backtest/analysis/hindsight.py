"""What can be said of the pool only after the fact."""

import numpy as np
import pandas as pd

from rwma_backtest.analysis.tables import experts_table
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.joint_rule import joint_rounds
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.priors import prior_weights
from rwma_backtest.engine.window import Window
from rwma_backtest.jit import blocks
from rwma_backtest.learners.bounds import best_beta
from rwma_backtest.learners.player import Player
from rwma_backtest.learners.rounds import Rounds, mistakes
from rwma_backtest.learners.rwma import Rwma
from rwma_backtest.results.analysis import HindsightBeta
from rwma_backtest.trading.targets import Targets

BETAS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)
ALIKE = 0.9  # the cosine of two rows of votes; 95% agreement if neither abstains
MOST_ORIGINALS = 500


def hindsight_beta(backtest: Backtest) -> HindsightBeta | None:
    window = backtest.window
    if len(window.experts) < 2 or not window.scored_days:
        return None
    prior, best = prior_weights(window.experts, backtest.settings), window.best_by_hit_rate
    # The bound against an expert is that of an equal pool in which it would have the same starting weight.
    tightest = best_beta(1 / prior[best], float(window.expert_hits.mistakes[best]))
    rounds = _mistakes(window)
    expected_mistakes = {
        beta: Player(Rwma(beta), prior, seed=0, sleeping=False).play(rounds).losses.sum() for beta in (*BETAS, tightest)
    }
    fewest = min(expected_mistakes, key=expected_mistakes.__getitem__)
    return HindsightBeta(tightest, fewest, hit_rate=1 - expected_mistakes[fewest] / window.scored_days)


def _mistakes(window: Window) -> Rounds:
    if isinstance(window, JointWindow):
        return joint_rounds(window, "hits", sleeping=False)
    return mistakes(np.asarray(window.votes), window.outcomes, sleeping=False, full=window.full)


def leaderboard(backtest: Backtest) -> pd.DataFrame:
    """The experts by net return, each with the better one that it nearly duplicates, if any."""
    window = backtest.window
    order = np.argsort(-window.expert_money.total_return, kind="stable")
    originals = near_duplicates(_directions(window), order).tolist()
    names = [window.experts.names[column] if column >= 0 else "" for column in originals]
    return experts_table(backtest).iloc[order].assign(near_duplicate_of=names)


def _directions(window: Window) -> np.ndarray:
    """Days x experts of votes. A day's targets are summed with random signs, which keeps their likeness."""
    if not isinstance(window.votes, Targets):
        return window.votes
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), window.outcomes.shape)
    return window.votes.times(signs)


def near_duplicates(votes: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each expert in `order`, an earlier one that votes almost alike, or -1.

    An expert that is like no earlier one is an original. Only originals are compared with, a block at a time.
    """
    originals: list[int] = []
    directions = np.empty((len(votes), 0), np.float32)  # the originals' votes, scaled to a length of 1
    duplicated = np.full(len(order), -1)
    for part in blocks(len(order), 256):
        block = votes.take(order[part], axis=1).astype(np.float32)
        block /= np.maximum(np.sqrt(np.einsum("ti,ti->i", block, block)), 1e-9)
        with_earlier, within = block.T @ directions, block.T @ block
        added: list[int] = []
        for place in range(block.shape[1]):
            likeness = np.concatenate([with_earlier[place], within[place, added]])
            if likeness.max(initial=0) >= ALIKE:
                duplicated[part.start + place] = originals[likeness.argmax()]
            elif len(originals) < MOST_ORIGINALS:
                originals.append(int(order[part.start + place]))
                added.append(place)
        if added:
            directions = np.hstack([directions, block[:, added]])
    return duplicated
