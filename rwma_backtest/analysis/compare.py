"""Every learner, objective and draw side by side, on votes that are computed once."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np

from rwma_backtest.analysis.evaluate import evaluate
from rwma_backtest.analysis.figures import BAND_QUANTILES
from rwma_backtest.analysis.rows import learner_figures, vote_figures
from rwma_backtest.engine.backtest import Backtest, choose_learner, trade_calls
from rwma_backtest.engine.priors import HOLDER
from rwma_backtest.engine.window import Window
from rwma_backtest.errors import RwmaError
from rwma_backtest.jit import in_threads, using_threads
from rwma_backtest.learners.registry import RULES, WEALTH
from rwma_backtest.notices import Kind
from rwma_backtest.results.comparison import AFTER, BEFORE, WHOLE, Choice, Comparison, Score
from rwma_backtest.results.summary import Figures, Summary
from rwma_backtest.settings import Settings
from rwma_backtest.settings.options import DRAWS, OBJECTIVES
from rwma_backtest.trading.metrics import yearly_growth


@dataclass(frozen=True)
class Trial:
    """One choice or expert on one symbol in one period, with all that a portfolio needs to add it up."""

    figures: Figures
    scored_days: int
    expected_mistakes: float
    dates: np.ndarray
    equity: np.ndarray
    over_seeds: np.ndarray  # the final equity

    def score(self) -> Score:
        expected_hit_rate = 1 - self.expected_mistakes / self.scored_days if self.scored_days else np.nan
        band = yearly_growth(np.quantile(self.over_seeds, BAND_QUANTILES), self.dates)
        return Score(self.figures, expected_hit_rate, tuple(band.tolist()))


Trials = dict[str, Trial]  # by period
Periods = Mapping[str, Window]


def compare_learners(backtest: Backtest, test_from: date | None) -> Comparison:
    """For one account, on the window of its `backtest`."""
    settings, summary = backtest.settings, evaluate(backtest).summary
    refuse_test_outside(summary, test_from)
    periods = periods_of(backtest.window, test_from)
    refuse_empty_test(periods, test_from)
    with using_threads(settings.jobs):
        choices = try_choices(periods, settings)
    best = periods.get(BEFORE, backtest.window).best_by_return
    return Comparison(
        summary=shared_summary(summary),
        own=own_choice(settings),
        choices={choice: scores_of(trials) for choice, trials in choices.items()},
        holding=scores_of(try_expert(periods, None)),
        best_expert=scores_of(try_expert(periods, best)),
        test_from=test_from,
    )


def scores_of(trials: Trials) -> dict[str, Score]:
    return {period: trial.score() for period, trial in trials.items()}


def shared_summary(summary: Summary) -> Summary:
    """Without the warnings that are about one learner alone."""
    return replace(summary, notices=tuple(each for each in summary.notices if each.kind is not Kind.RUIN))


def refuse_test_outside(summary: Summary, test_from: date | None) -> None:
    if test_from and not summary.start < test_from < summary.end:
        raise RwmaError(f"test_from {test_from} must lie inside the window, {summary.start} to {summary.end}.")


def refuse_empty_test(periods: Container[str], test_from: date | None) -> None:
    if test_from and AFTER not in periods:
        raise RwmaError(f"test_from {test_from} leaves only one bar to test on. Choose an earlier day.")


def periods_of(window: Window, test_from: date | None) -> dict[str, Window]:
    """The window, and those of its parts that have two bars. In the later one, learners keep what they learned."""
    periods = {WHOLE: window}
    if test_from:
        row = min(int(np.searchsorted(window.dates, np.datetime64(test_from))), len(window) - 1)
        if row > 0:
            periods[BEFORE] = window.until(row)
        if row < len(window) - 1:
            periods[AFTER] = window.since(row)
    return periods


def own_choice(settings: Settings) -> Choice:
    """The choice that the settings make, without any parameters of the learner."""
    name = choose_learner(settings).name.partition(":")[0]
    prior = settings.prior if isinstance(settings.prior, str) else "given"
    if name == WEALTH:
        return Choice(name, "money", "none", prior)
    return Choice(name, settings.objective, "none" if RULES[name].majority else settings.draw, prior)


def try_choices(periods: Periods, settings: Settings, seeds: int | None = None) -> dict[Choice, Trials]:
    """`seeds` is how many the band has, if not as many as in this account's own run."""
    setups = _setups(settings, has_sizes=periods[WHOLE].full > 1)
    tried: dict[Choice, Trials] = {}
    for some in in_threads(partial(_try_draws, periods, seeds), setups):
        tried |= some
    textbook = replace(
        settings, learner="rwma", objective="hits", prior="equal", draw="independent", sleeping=False, band=0.0
    )
    tried[replace(own_choice(textbook), textbook=True)] = _try_draws(periods, seeds, textbook)[own_choice(textbook)]
    return tried


def try_expert(periods: Periods, column: int | None) -> Trials:
    """One of the window's experts, or buy-and-hold for None."""
    trials = {}
    for period, window in periods.items():
        name = HOLDER if column is None else window.experts.names[column]
        votes = window.holding_table() if column is None else window.votes[:, [column]]
        (figures,), curves = vote_figures(window, [name], votes)
        trials[period] = Trial(figures, window.scored_days, figures.mistakes, window.dates, curves[:, 0], curves[-1])
    return trials


def _setups(settings: Settings, has_sizes: bool) -> list[Settings]:
    """The settings for each learner with each objective, without the options that it lacks."""
    setups = []
    for name, rule in RULES.items():
        if rule.majority and has_sizes:
            continue
        learner = settings.learner if name == own_choice(settings).learner else name  # with the user's parameters
        beta = settings.beta if hasattr(rule, "beta") else None
        sleeping = settings.sleeping and rule.can_sleep
        for objective in ["hits"] if rule.majority else OBJECTIVES:
            setups.append(replace(settings, learner=learner, objective=objective, beta=beta, sleeping=sleeping))
    return [*setups, replace(settings, learner=WEALTH, objective="hits", beta=None, sleeping=False, draw="lazy")]


def _try_draws(periods: Periods, seeds: int | None, settings: Settings) -> dict[Choice, Trials]:
    """One learner with each draw that it has. The draw changes nothing that it learns."""
    choice = own_choice(settings)
    draws = ["none"] if choice.draw == "none" else DRAWS
    tried: dict[Choice, Trials] = {replace(choice, draw=draw): {} for draw in draws}
    for period, window in periods.items():
        learner = choose_learner(settings).run(window)
        for each, trials in tried.items():
            drawn = learner if each.draw == "none" else replace(learner, draw=each.draw)
            backtest = trade_calls(drawn, settings)
            figures = learner_figures(backtest)
            assert figures.guarantee
            trials[period] = Trial(
                figures=figures,
                scored_days=window.scored_days,
                expected_mistakes=figures.guarantee.expected_mistakes,
                dates=window.dates,
                equity=backtest.account.equity,
                over_seeds=drawn.equity_over_seeds(drawn.terms, seeds=seeds),
            )
    return tried
