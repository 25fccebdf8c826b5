"""One symbol's backtest: prices -> votes -> the window -> the learner -> the ledger."""

from collections.abc import Callable
from typing import Any

from rwma_backtest.analysis.cautions import fill_warnings, late_warnings
from rwma_backtest.analysis.contest import Contest, first_bar
from rwma_backtest.analysis.plays import choose_rule, play
from rwma_backtest.analysis.study import Study
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.lookahead import CUTS, check_pool
from rwma_backtest.experts.pool import Pool, make_pool
from rwma_backtest.experts.voting import collect_votes
from rwma_backtest.jit import in_threads, using_threads
from rwma_backtest.learners.player import starting_weights
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.notices import Kind, notices_of
from rwma_backtest.priors import prior_weights
from rwma_backtest.result import Result
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import make_market
from rwma_backtest.trading.ledger import Terms

WORTH_A_THREAD = 2_000_000  # votes


def prepare(settings: Settings) -> Pool:
    """The pool, with every option checked that can be before any prices are read."""
    rule = choose_rule(settings)
    if rule and rule.majority and settings.objective != "hits":
        raise RwmaError(f"The learner {rule.name} has no option objective pnl: it counts wrong votes.")
    return make_pool(settings)


def run(prices: Prices, pool: Pool, settings: Settings, cuts: int = CUTS) -> Result:
    with using_threads(settings.jobs):
        contest = hold_contest(prices, pool, settings, cuts)
        if contest.votes.size < WORTH_A_THREAD:
            return Result(Study(contest, play(contest, settings), settings))
        # The learner needs all experts at once, so the experts' own ledgers take the other cores.
        jobs: list[Callable[[], Any]] = [lambda: play(contest, settings), lambda: contest.figures]
        played, _ = in_threads(lambda job: job(), jobs)
        return Result(Study(contest, played, settings))


def hold_contest(prices: Prices, pool: Pool, settings: Settings, cuts: int = CUTS) -> Contest:
    screened = screen(prices.until(settings.end))
    prices = screened.prices
    ballots = collect_votes(pool.experts, Bars(prices), pool.optional)
    check_pool(ballots, prices, cuts)
    first = first_bar(prices.dates, ballots.ready, settings)
    screened.refuse_doubts(first)
    market = make_market(screened, settings.fill)[first:]
    names = ballots.experts.names
    return Contest(
        prices=prices,
        market=market,
        terms=Terms.of(settings),
        names=names,
        votes=ballots.table[first:],
        prior=starting_weights(prior_weights(ballots.experts, settings.prior), len(names)),
        warnings=[
            *screened.notices(first),
            *notices_of(Kind.FILLS, fill_warnings(market, settings.fill)),
            *notices_of(Kind.POOL, [*pool.warnings, *ballots.warnings, *late_warnings(names, ballots.ready, first)]),
        ],
        plugins=[each.name for each in ballots.strategies if not each.built_in or each in pool.signals],
        inputs=[*filter(None, [prices.origin.path]), *pool.inputs],
    )
