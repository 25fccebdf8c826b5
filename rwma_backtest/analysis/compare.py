"""Every learner, objective and draw side by side, on votes that are computed once."""

from dataclasses import replace
from functools import partial

import numpy as np

from rwma_backtest.analysis.evaluate import evaluate, learner_figures
from rwma_backtest.analysis.figures import BAND_QUANTILES
from rwma_backtest.engine.backtest import choose_learner, trade_calls
from rwma_backtest.engine.window import Window, make_window
from rwma_backtest.experts.lookahead import CUTS
from rwma_backtest.experts.pool import Pool
from rwma_backtest.jit import in_threads, using_threads
from rwma_backtest.learners.registry import RULES, WEALTH
from rwma_backtest.market.prices import Prices
from rwma_backtest.notices import Kind
from rwma_backtest.results.comparison import Choice, Comparison
from rwma_backtest.settings import Settings
from rwma_backtest.settings.options import DRAWS, OBJECTIVES
from rwma_backtest.trading.metrics import yearly_growth


def compare_learners(prices: Prices, pool: Pool, settings: Settings) -> Comparison:
    with using_threads(settings.jobs):
        window = make_window(prices, pool, settings, CUTS)
        setups = _setups(settings)
        summary = evaluate(trade_calls(choose_learner(setups[0]).run(window), setups[0])).summary
        choices = [choice for some in in_threads(partial(_choices, window), setups) for choice in some]
    shared_notices = tuple(notice for notice in summary.notices if notice.kind is not Kind.RUIN)
    return Comparison(replace(summary, notices=shared_notices), tuple(choices))


def _setups(settings: Settings) -> list[Settings]:
    """The settings for each learner with each objective, without the options that it lacks."""
    setups = []
    for name, rule in RULES.items():
        beta = settings.beta if hasattr(rule, "beta") else None
        sleeping = settings.sleeping and rule.can_sleep
        for objective in ["hits"] if rule.majority else OBJECTIVES:
            setups.append(replace(settings, learner=name, objective=objective, beta=beta, sleeping=sleeping))
    return [*setups, replace(settings, learner=WEALTH, objective="hits", beta=None, sleeping=False, draw="lazy")]


def _choices(window: Window, settings: Settings) -> list[Choice]:
    """One learner with each draw. The draw changes nothing that it learns."""
    learner = choose_learner(settings).run(window)
    name = str(settings.learner)
    draws_nothing = name == WEALTH or RULES[name].majority
    choices = []
    for draw in [learner.draw] if draws_nothing else DRAWS:
        drawn = replace(learner, draw=draw)
        band = np.quantile(drawn.equity_over_seeds(window.terms), BAND_QUANTILES)
        choice = Choice(
            learner=name,
            objective="money" if name == WEALTH else settings.objective,
            draw="none" if draws_nothing else draw,
            cagr_band=tuple(yearly_growth(band, window.dates).tolist()),
            figures=learner_figures(trade_calls(drawn, settings)),
        )
        choices.append(choice)
    return choices
