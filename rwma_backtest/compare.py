"""Every learner, objective and draw side by side, on votes that are computed once."""

from dataclasses import replace
from typing import Any

import numpy as np

from rwma_backtest.analysis.contest import Contest
from rwma_backtest.analysis.metrics import yearly_growth
from rwma_backtest.analysis.plays import play
from rwma_backtest.analysis.study import Study
from rwma_backtest.analysis.verdict import BAND
from rwma_backtest.experts.pool import Pool
from rwma_backtest.jit import in_threads, using_threads
from rwma_backtest.learners.registry import RULES, WEALTH
from rwma_backtest.market.prices import Prices
from rwma_backtest.output import plain
from rwma_backtest.pipeline import hold_contest
from rwma_backtest.settings import DRAWS, OBJECTIVES, Settings

REMINDER = (
    "Picking the best row is hindsight too: among so many, one wins by chance. "
    "Choose a learner first, then judge it on days that you have not seen."
)
_SHARED = (
    "symbol",
    "start",
    "end",
    "bars",
    "experts",
    "plugins",
    "best_by_hit_rate",
    "best_by_return",
    "buy_and_hold",
)


def compare_learners(prices: Prices, pool: Pool, settings: Settings) -> dict[str, Any]:
    with using_threads(settings.jobs):
        return _compare(hold_contest(prices, pool, settings), settings)


def _compare(contest: Contest, settings: Settings) -> dict[str, Any]:
    entrants = [
        replace(
            settings,
            learner=name,
            objective=objective,
            beta=settings.beta if hasattr(rule, "beta") else None,
            sleeping=settings.sleeping and rule.can_sleep,
        )
        for name, rule in RULES.items()
        for objective in OBJECTIVES[: 1 if rule.majority else None]
    ]
    entrants.append(replace(settings, learner=WEALTH, objective="hits", beta=None, sleeping=False, draw="lazy"))
    reference = Study(contest, play(contest, entrants[0]), entrants[0]).summary()
    rows = [row for rows in in_threads(lambda entrant: _rows(contest, entrant), entrants) for row in rows]
    summary = {key: reference[key] for key in _SHARED} | {
        "rows": rows,
        "reminder": REMINDER,
        "assumptions": reference["assumptions"][:-1],  # the last names one draw
        "warnings": [text for text in reference["warnings"] if not text.startswith("The learner")],
    }
    return dict(plain(summary))


def _rows(contest: Contest, settings: Settings) -> list[dict[str, Any]]:
    played = play(contest, settings)
    draws_nothing = settings.learner == WEALTH or RULES[settings.learner].majority
    rows = []
    for draw in [played.draw] if draws_nothing else DRAWS:
        study = Study(contest, replace(played, draw=draw), settings)
        band = np.quantile(study.final_equities, list(BAND.values()))
        setup = {
            "learner": settings.learner,
            "objective": "money" if settings.learner == WEALTH else settings.objective,
            "draw": "none" if draws_nothing else draw,
            "cagr_band": yearly_growth(band, contest.market.dates),
        }
        rows.append(setup | study.learner.figures)
    return rows
