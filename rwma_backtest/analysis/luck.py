"""Was any of it more than luck?"""

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS, mean_interval, shuffled_in_blocks, spa_p_value
from rwma_backtest.analysis.figures import growth_lead
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.window import Window
from rwma_backtest.jit import blocks, in_threads, kernel
from rwma_backtest.results.analysis import Chance, Halves, Luck, Switching
from rwma_backtest.results.summary import Evaluation
from rwma_backtest.trading.metrics import daily_returns

SHUFFLES = 199
SWITCH_SHUFFLES = 19
SWITCHES = 5


def tests_of_luck(backtest: Backtest, evaluation: Evaluation) -> Luck | None:
    """None where the window is too short to tell."""
    window = backtest.window
    if window.scored_days < LEAST_DAYS:
        return None
    moved = window.outcomes != 0
    hits_over_buying = (backtest.calls / window.full - 1) * window.outcomes / 2
    holding = daily_returns(evaluation.curves["buy_and_hold"])[:, np.newaxis]
    shuffled = shuffled_in_blocks(window.outcomes[moved], SHUFFLES)
    return Luck(
        hit_lead=mean_interval(hits_over_buying[moved]),
        growth_lead=growth_lead(evaluation.curves, window.dates),
        spa_p_value=spa_p_value(daily_returns(curves) - holding for curves in window.expert_curves()),
        best_by_chance=_best_by_chance(window, shuffled),
        halves=_halves(window),
        switching=_switching(window, shuffled[:SWITCH_SHUFFLES]),
    )


def _beside_chance(hit_rate: float, by_chance: np.ndarray) -> Chance:
    as_good = np.count_nonzero(by_chance >= hit_rate - 1e-12)
    return Chance(float(hit_rate), float(np.median(by_chance)), p_value=float(1 + as_good) / (1 + len(by_chance)))


def _hit_rates(leads: np.ndarray, window: Window) -> np.ndarray:
    """From hits less misses."""
    return 0.5 + leads.astype(float) / (2 * window.scored_days * window.full)


def _best_by_chance(window: Window, shuffled: np.ndarray) -> Chance:
    """The best expert's hit rate, beside that of the best one on each shuffle of the outcomes."""
    moved, outcomes = window.outcomes != 0, shuffled.astype(np.float32)
    best_of_blocks = [
        (outcomes @ window.votes[moved, columns].astype(np.float32)).max(axis=1)
        for columns in blocks(len(window.experts), 1024)
    ]
    by_chance = _hit_rates(np.max(best_of_blocks, axis=0), window)
    return _beside_chance(window.expert_hits.hit_rate.max(), by_chance)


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
        second_buy_and_hold=float(late.holding.equity[-1] - 1),
    )


def _switching(window: Window, shuffled: np.ndarray) -> list[Switching]:
    days = np.flatnonzero(window.outcomes)
    sequences = [window.outcomes[days], *shuffled]
    leads = np.array(in_threads(lambda outcomes: best_switching(window.votes, days, outcomes, SWITCHES), sequences))
    rates = _hit_rates(leads, window)
    actual, by_chance = rates[0], rates[1:]
    return [Switching(**vars(_beside_chance(actual[k], by_chance[:, k])), switches=k) for k in range(SWITCHES + 1)]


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
