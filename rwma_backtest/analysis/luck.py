"""Was any of it more than luck?"""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS, flips_in_blocks, mean_interval, shuffled_in_blocks, spa_p_value
from rwma_backtest.analysis.figures import growth_lead
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.window import Window
from rwma_backtest.jit import blocks, in_threads, kernel
from rwma_backtest.results.analysis import Chance, Halves, Luck, Switching
from rwma_backtest.results.summary import Evaluation
from rwma_backtest.trading.metrics import daily_returns

SHUFFLES = 199
SWITCH_SHUFFLES = 19
SWITCHES = 5
FINE = 10_000  # steps to a hit, in which a portfolio's days are counted


@dataclass(frozen=True)
class _Leads:
    """Hits less misses, in the units of the votes, when chance alone decides them."""

    best: np.ndarray  # of the best expert, in each of the shuffles
    switching: np.ndarray  # of the best sequence by its switches: on the real days, and then in each of a few shuffles


def tests_of_luck(backtest: Backtest, evaluation: Evaluation) -> Luck | None:
    """None where the window is too short to tell."""
    window = backtest.window
    if window.scored_days < LEAST_DAYS:
        return None
    hits_over_buying = window.leads(backtest.calls / window.full - window.holding_targets) / 2
    holding = daily_returns(evaluation.curves["buy_and_hold"])[:, np.newaxis]
    by_chance = _flipped(window) if isinstance(window, JointWindow) else _shuffled(window)
    return Luck(
        hit_lead=mean_interval(hits_over_buying[window.scored]),
        growth_lead=growth_lead(evaluation.curves, window.dates),
        spa_p_value=spa_p_value(daily_returns(curves) - holding for curves in window.expert_curves()),
        best_by_chance=_beside_chance(window.expert_hits.hit_rate.max(), _hit_rates(by_chance.best, window)),
        halves=_halves(window),
        switching=_switching(_hit_rates(by_chance.switching, window)),
    )


def _beside_chance(hit_rate: float, by_chance: np.ndarray) -> Chance:
    as_good = np.count_nonzero(by_chance >= hit_rate - 1e-12)
    return Chance(float(hit_rate), float(np.median(by_chance)), p_value=float(1 + as_good) / (1 + len(by_chance)))


def _hit_rates(leads: np.ndarray, window: Window) -> np.ndarray:
    """From hits less misses."""
    return 0.5 + leads.astype(float) / (2 * window.scored_days * window.full)


def _shuffled(window: Window) -> _Leads:
    """One symbol's moves, in other orders."""
    votes, days = np.asarray(window.votes), np.flatnonzero(window.scored)
    shuffled = shuffled_in_blocks(window.outcomes[days], SHUFFLES)
    moves = shuffled.astype(np.float32)
    best = [(moves @ votes[days, part].astype(np.float32)).max(axis=1) for part in blocks(votes.shape[1], 1024)]
    sequences = [window.outcomes[days], *shuffled[:SWITCH_SHUFFLES]]
    switching = in_threads(lambda outcomes: best_switching(votes, days, outcomes, SWITCHES), sequences)
    return _Leads(np.max(best, axis=0), np.array(switching))


def _flipped(window: JointWindow) -> _Leads:
    """Several symbols' moves, turned round their own drift in blocks of days.

    A shuffle would put moves on days when their symbols were shut or not yet listed, and so understate chance.
    """
    moved, days = window.outcomes != 0, np.flatnonzero(window.scored)
    drift = window.outcomes.sum(axis=0) / np.maximum(moved.sum(axis=0), 1)
    from_drift = window.votes.times(moved * drift)[days]
    from_timing = window.expert_leads[days] - from_drift
    flips = flips_in_blocks(len(days), SHUFFLES)

    def switching(signs: np.ndarray) -> np.ndarray:
        leads = np.rint(FINE * (from_drift + signs[:, np.newaxis] * from_timing)).astype(np.int16)
        return best_switching(leads, np.arange(len(days)), np.ones(len(days), np.int8), SWITCHES) / FINE

    sequences = [np.ones(len(days)), *flips[:SWITCH_SHUFFLES]]
    best = (from_drift.sum(axis=0) + flips @ from_timing).max(axis=1)
    return _Leads(best, np.array(in_threads(switching, sequences)))


def _halves(window: Window) -> Halves:
    early, late = window.halves
    winner = early.best_by_return
    later_returns = late.expert_money.total_return
    return Halves(
        split=late.dates[0].item(),
        winner=window.experts.names[winner],
        first_return=float(early.expert_money.total_return[winner]),
        second_return=float(later_returns[winner]),
        second_rank=1 + int(np.count_nonzero(later_returns > later_returns[winner])),
        second_buy_and_hold=float(late.holding_equity[-1] - 1),
    )


def _switching(rates: np.ndarray) -> list[Switching]:
    actual, by_chance = rates[0], rates[1:]
    return [Switching(**vars(_beside_chance(actual[k], by_chance[:, k])), switches=k) for k in range(SWITCHES + 1)]


def best_switching(votes: np.ndarray, days: np.ndarray, outcomes: np.ndarray, switches: int) -> np.ndarray:
    """For k = 0 to `switches`: the most hits less misses of any sequence of experts with at most k switches."""
    ending_with = np.zeros((switches + 1, votes.shape[1]), np.int32)
    best = np.zeros(switches + 1, np.int32)
    _write_best_switching(votes, days, outcomes, ending_with, best)
    return best


@kernel
def _write_best_switching(
    votes: np.ndarray, days: np.ndarray, outcomes: np.ndarray, ending_with: np.ndarray, best: np.ndarray
) -> None:
    """`ending_with[k, i]` is the best lead so far with at most k switches, of the sequences that end with expert i."""
    for t in range(len(days)):
        row, outcome = votes[days[t]], outcomes[t]
        for k in range(len(best) - 1, -1, -1):  # downwards, so that best[k - 1] is still yesterday's
            leads, top = ending_with[k], np.int32(-(2**30))
            switched = best[k - 1] if k else top
            for i in range(len(row)):
                leads[i] = max(leads[i], switched) + row[i] * outcome
                top = max(top, leads[i])
            best[k] = top
