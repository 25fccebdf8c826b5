"""Was any of it more than luck?"""

from typing import Any

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS, mean_interval, shuffled_in_blocks, spa_p_value
from rwma_backtest.analysis.contest import Contest, score
from rwma_backtest.analysis.metrics import daily_returns
from rwma_backtest.analysis.plays import expert_curves
from rwma_backtest.analysis.study import Study
from rwma_backtest.jit import blocks, in_threads, kernel

SHUFFLES = 199
SWITCH_SHUFFLES = 19
SWITCHES = 5


def luck(study: Study) -> dict[str, Any] | None:
    """None where the window is too short to tell."""
    contest = study.contest
    if contest.scored_days < LEAST_DAYS:
        return None
    moved = contest.outcomes != 0
    hold = daily_returns(study.rows["buy_and_hold"].equity)[:, None]
    shuffled = shuffled_in_blocks(contest.outcomes[moved], SHUFFLES)
    return {
        "hit_lead": mean_interval(((study.calls - 1) * contest.outcomes)[moved] / 2),
        "growth_lead": study.growth_lead,
        "spa_p_value": spa_p_value(daily_returns(curves) - hold for curves in expert_curves(contest)),
        "best_by_chance": _best_by_chance(contest, shuffled),
        "halves": _halves(contest),
        "switching": _switching(contest, shuffled[:SWITCH_SHUFFLES]),
    }


def _beside_chance(actual: float, by_chance: np.ndarray) -> dict[str, float]:
    return {
        "hit_rate": float(actual),
        "chance_median": float(np.median(by_chance)),
        "p_value": float((1 + np.count_nonzero(by_chance >= actual - 1e-12)) / (1 + len(by_chance))),
    }


def _best_by_chance(contest: Contest, shuffled: np.ndarray) -> dict[str, float]:
    moved, outcomes = contest.outcomes != 0, shuffled.astype(np.float32)
    leads = [
        (outcomes @ contest.votes[moved, columns].astype(np.float32)).max(axis=1)
        for columns in blocks(len(contest.names), 1024)
    ]
    rates = 0.5 + np.max(leads, axis=0).astype(float) / (2 * contest.scored_days)
    return _beside_chance(contest.figures["hit_rate"].max(), rates)


def _halves(contest: Contest) -> dict[str, Any]:
    """How the first half's winner by net return did in the second half."""
    middle = len(contest.votes) // 2
    first, second = (
        score(contest.votes[rows], contest.market[rows], contest.terms)["total_return"]
        for rows in (slice(middle + 1), slice(middle, None))
    )
    winner = int(first.argmax())
    always_up = np.ones((len(contest.votes) - middle, 1), np.int8)
    return {
        "split": str(contest.market.dates[middle]),
        "winner": contest.names[winner],
        "first_return": first[winner],
        "second_return": second[winner],
        "second_rank": 1 + int(np.count_nonzero(second > second[winner])),
        "second_buy_and_hold": score(always_up, contest.market[middle:], contest.terms)["total_return"][0],
    }


def _switching(contest: Contest, shuffled: np.ndarray) -> list[dict[str, float]]:
    days = np.flatnonzero(contest.outcomes)
    sequences = [contest.outcomes[days], *shuffled]
    leads = np.array(in_threads(lambda outcomes: best_switching(contest.votes, days, outcomes, SWITCHES), sequences))
    rates = 0.5 + leads / (2 * len(days))
    return [{"switches": k, **_beside_chance(rates[0, k], rates[1:, k])} for k in range(SWITCHES + 1)]


@kernel
def best_switching(votes: np.ndarray, days: np.ndarray, outcomes: np.ndarray, switches: int) -> np.ndarray:
    """For k = 0 to `switches`: the most hits less misses of any sequence of experts with at most k switches."""
    ending_with = np.zeros((switches + 1, votes.shape[1]), np.int32)
    best = np.zeros(switches + 1, np.int32)
    for t in range(len(days)):
        row, outcome = votes[days[t]], outcomes[t]
        for k in range(switches, -1, -1):  # downwards, so that best[k - 1] is still yesterday's
            leads, top = ending_with[k], np.int32(-(2**30))
            switched = best[k - 1] if k else top
            for i in range(len(row)):
                leads[i] = max(leads[i], switched) + row[i] * outcome
                top = max(top, leads[i])
            best[k] = top
    return best
