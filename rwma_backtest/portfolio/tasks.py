"""The work that is done per symbol. It is the same here, in a worker process and on a cluster."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from rwma_backtest.analysis.evaluate import evaluate, outline
from rwma_backtest.engine.backtest import Backtest, run_backtest
from rwma_backtest.engine.symbol_window import make_window
from rwma_backtest.engine.window import Window
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.strategy import Experts, strategy
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.watchlist import Entry, alone, per_symbol
from rwma_backtest.results.summary import Evaluation
from rwma_backtest.settings import Settings
from rwma_backtest.trading.ledger import keep_books

SUMMED_ROWS = ("learner", "buy_and_hold", "best_by_return")
(IN_CASH,) = strategy(lambda bars: np.zeros(len(bars)), name="idle").experts()


@dataclass(frozen=True)
class Measured:
    """One symbol's backtest, cut down to what a portfolio needs."""

    evaluation: Evaluation
    prices: Prices
    expert_returns: np.ndarray


@dataclass(frozen=True)
class Followed:
    """One expert on one symbol."""

    dates: np.ndarray
    equity: np.ndarray
    mistakes: float
    trades: int


@dataclass(frozen=True)
class Wanted:
    """How to measure an entry."""

    cuts: int  # of the look-ahead check
    cash: float
    seeds: int  # of the portfolio's band
    brief: bool  # only the figures that the portfolio's table shows


@dataclass(frozen=True)
class Member:
    """A symbol that ran, and what it takes to run it again."""

    name: str  # in the portfolio
    weight: float
    start: date
    cash: float

    def settings_of(self, prices: Prices, settings: Settings) -> Settings:
        return alone(prices, settings, cash=self.cash, benchmark=None, start=self.start)

    def run_again(self, prices: Prices, pool: Pool, settings: Settings) -> Backtest:
        """Its backtest, which was not kept."""
        return run_backtest(prices, _for_one_symbol(pool), self.settings_of(prices, settings), cuts=0)


def measure(entry: Entry, wanted: Wanted, pool: Pool, settings: Settings) -> dict[str, Measured | str]:
    """Each of an entry's symbols, or the reason why it failed."""

    def measure_one(prices: Prices) -> Measured:
        own = alone(prices, settings, cash=wanted.cash, benchmark=None)
        backtest = run_backtest(prices, _for_one_symbol(pool), own, wanted.cuts)
        evaluation = outline(backtest, wanted.seeds) if wanted.brief else evaluate(backtest)
        curves = {key: evaluation.curves[key] for key in SUMMED_ROWS}
        evaluation = replace(evaluation, curves=curves, over_seeds=evaluation.over_seeds[: wanted.seeds])
        return Measured(evaluation, prices, expert_returns(backtest.window, pool))

    return per_symbol(entry, settings, measure_one)


def _for_one_symbol(pool: Pool) -> Pool:
    """The benchmark belongs to the whole portfolio."""
    return pool if pool.series.benchmark is None else replace(pool, series=replace(pool.series, benchmark=None))


def expert_returns(window: Window, pool: Pool) -> np.ndarray:
    """The net return of each expert of the pool; 0 for one whose columns this symbol lacks."""
    returns = dict(zip(window.experts.names, window.expert_money.total_return.tolist(), strict=True))
    return np.array([returns.get(name, 0.0) for name in pool.experts.names])


def follow(prices: Prices, wanted: tuple[Member, int], pool: Pool, settings: Settings) -> Followed:
    """One expert, given by its place in the pool, over a member's window."""
    window = window_of_one(prices, *wanted, pool, settings)
    books = keep_books(window.votes, window.market, window.terms, window.full, curves=True, with_risk=False)
    mistakes, trades = float(window.expert_hits.mistakes[0]), int(books.tally.trades[0])
    return Followed(window.dates, books.curves[:, 0], mistakes, trades)


def window_of_one(prices: Prices, member: Member, column: int, pool: Pool, settings: Settings) -> Window:
    """A member's window with one expert first. If the symbol lacks its columns, a stand-in stays in cash."""
    expert = pool.experts[column]
    pair = replace(pool, experts=Experts.of(expert, IN_CASH), optional=frozenset([expert.name]))
    return make_window(prices, pair, member.settings_of(prices, settings), cuts=0)
