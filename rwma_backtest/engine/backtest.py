"""A backtest: prices -> votes -> the window -> the learner -> its account."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from rwma_backtest.engine.joint_rule import run_jointly
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.learner_run import LearnerRun
from rwma_backtest.engine.mixture_run import run_mixture
from rwma_backtest.engine.priors import check_prior
from rwma_backtest.engine.symbol_rule import run_on_symbol
from rwma_backtest.engine.symbol_window import SymbolWindow, make_window
from rwma_backtest.engine.window import Window
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.lookahead import CUTS
from rwma_backtest.experts.pool import Pool, make_pool
from rwma_backtest.jit import in_threads, using_threads
from rwma_backtest.learners.registry import WEALTH, make_rule, rule_spec
from rwma_backtest.learners.rule import Rule
from rwma_backtest.market.other_series import OtherSeries
from rwma_backtest.market.prices import Prices
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, follow_targets
from rwma_backtest.trading.round_trips import RoundTrips, round_trips_of
from rwma_backtest.trading.targets import Targets

WORTH_A_THREAD = 2_000_000  # votes


@dataclass(frozen=True)
class Trader:
    """Anyone's calls on a window, and the account that trades them."""

    window: Window
    settings: Settings
    calls: np.ndarray  # after each close, in the units of the votes. In a joint run, days x symbols
    account: Account

    @cached_property
    def round_trips(self) -> RoundTrips:
        return round_trips_of(self.account, self.window.market, self.window.terms)


@dataclass(frozen=True)
class Backtest(Trader):
    """One learner with one seed on one window. Every figure and table is made from this."""

    learner: LearnerRun


@dataclass(frozen=True)
class ChosenLearner:
    """The learner that the settings name, ready to run on a window."""

    name: str
    run: Callable[[Window], LearnerRun]


def prepare(settings: Settings, series: OtherSeries | None = None) -> Pool:
    """The pool, with every option checked that can be before any prices are read."""
    choose_learner(settings)
    pool = make_pool(settings, series)
    check_prior(pool.experts, settings)
    return pool


def run_backtest(prices: Prices, pool: Pool, settings: Settings, cuts: int = CUTS) -> Backtest:
    """Of one symbol. `cuts` is how many cut-off histories the look-ahead check tries."""
    with using_threads(settings.jobs):
        return backtest_on(make_window(prices, pool, settings, cuts), settings)


def backtest_on(window: Window, settings: Settings) -> Backtest:
    """Let the learner that the settings name learn, and trade its calls."""
    return trade_calls(_learn(window, choose_learner(settings)), settings)


def trade_calls(learner: LearnerRun, settings: Settings) -> Backtest:
    """Draw the calls with the settings' seed, and trade them."""
    calls = learner.calls(settings.seed)
    account = learner.trade(settings.seed, learner.terms)
    return Backtest(learner.window, settings, calls, account, learner)


def trade_votes(window: Window, column: int, settings: Settings) -> Trader:
    """One expert on its own."""
    calls = window.votes_of(column)
    targets = window.votes[:, [column]] if isinstance(window.votes, Targets) else calls / window.full
    return Trader(window, settings, calls, follow_targets(targets, window.market, window.terms))


def choose_learner(settings: Settings) -> ChosenLearner:
    """This is the one place that tells the wealth mixture from the rules."""
    if isinstance(settings.learner, str) and settings.learner.lower() == WEALTH:
        _refuse_options_of_rules(settings)
        return ChosenLearner(WEALTH, partial(run_mixture, settings=settings))
    rule = make_rule(settings.learner, beta=settings.beta)
    if rule.majority and settings.objective != "hits":
        raise RwmaError(f"The learner {rule.name} has no option objective {settings.objective}: it counts wrong votes.")
    return ChosenLearner(rule_spec(rule), partial(_run_rule, rule=rule, settings=settings))


def _run_rule(window: Window, rule: Rule, settings: Settings) -> LearnerRun:
    if isinstance(window, JointWindow):
        return run_jointly(window, rule, settings)
    assert isinstance(window, SymbolWindow)
    return run_on_symbol(window, rule, settings)


def _refuse_options_of_rules(settings: Settings) -> None:
    is_given = {
        "beta": settings.beta is not None,
        "sleeping": settings.sleeping,
        f"objective {settings.objective}": settings.objective != "hits",
        "draw independent": settings.draw == "independent",
    }
    for option, given in is_given.items():
        if given:
            raise RwmaError(
                f"The learner wealth has no option {option}: it follows the experts' money and draws nothing."
            )


def _learn(window: Window, chosen: ChosenLearner) -> LearnerRun:
    """A learner needs all experts at once, so in a large pool the other cores keep the experts' books meanwhile."""
    if window.market.is_joint or len(window) * len(window.experts) < WORTH_A_THREAD:
        return chosen.run(window)
    jobs: list[Callable[[], object]] = [partial(chosen.run, window), lambda: (window.expert_hits, window.expert_money)]
    learner, _ = in_threads(lambda job: job(), jobs)
    assert isinstance(learner, LearnerRun)
    return learner
