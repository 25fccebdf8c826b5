"""The work that is done per symbol. It is the same here, in a worker process and on a cluster."""

from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.analysis.evaluate import evaluate
from rwma_backtest.engine.backtest import run_backtest
from rwma_backtest.engine.window import make_window
from rwma_backtest.errors import DataError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.strategy import Experts, strategy
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.market.watchlist import Entry, alone, per_symbol, symbols_of
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.settings import Settings

SUMMED_ROWS = ("learner", "buy_and_hold", "best_by_return")
(IN_CASH,) = strategy(lambda bars: np.zeros(len(bars)), name="idle").experts()


@dataclass(frozen=True)
class Measured:
    """One symbol's backtest, cut down to what a portfolio needs."""

    evaluation: Evaluation
    prices: Prices
    expert_returns: np.ndarray  # of each expert of the pool; 0 for one whose columns this symbol lacks


@dataclass(frozen=True)
class Followed:
    """One expert on one symbol."""

    dates: np.ndarray
    equity: np.ndarray
    mistakes: float
    trades: int


@dataclass(frozen=True)
class Member:
    """A symbol that ran, and what it takes to run it again."""

    name: str  # in the portfolio
    symbol: str  # within its entry
    weight: float
    summary: Summary


def measure(entry: Entry, cuts: int, pool: Pool, settings: Settings) -> dict[str, Measured | str]:
    """Each of an entry's symbols, or the reason why it failed."""

    def measure_one(prices: Prices) -> Measured:
        backtest = run_backtest(prices, pool, alone(prices, settings), cuts)
        evaluation, window = evaluate(backtest), backtest.window
        curves = {key: evaluation.curves[key] for key in SUMMED_ROWS}
        returns = dict(zip(window.experts.names, window.expert_money.total_return.tolist(), strict=True))
        expert_returns = np.array([returns.get(name, 0.0) for name in pool.experts.names])
        return Measured(replace(evaluation, curves=curves), prices, expert_returns)

    return per_symbol(entry, settings, measure_one)


def follow(entry: Entry, wanted: tuple[list[Member], int], pool: Pool, settings: Settings) -> list[Followed]:
    """One expert, given by its place in the pool, over each member's window."""
    members, column = wanted
    expert = pool.experts[column]
    # If a symbol lacks the expert's columns, only the stand-in is left, and the share stays in cash.
    pair = replace(pool, experts=Experts.of(expert, IN_CASH), optional=frozenset([expert.name]))
    followed = []
    for member, prices in zip(members, read_again(entry, members, settings), strict=True):
        window = make_window(prices, pair, replace(settings, start=member.summary.start), cuts=0)
        equity = next(window.expert_curves())[:, 0]
        mistakes, trades = float(window.expert_hits.mistakes[0]), int(window.expert_money.trades[0])
        followed.append(Followed(window.dates, equity, mistakes, trades))
    return followed


def read_again(entry: Entry, members: list[Member], settings: Settings) -> list[Prices]:
    """The members' prices. A long list's are not kept between passes, so a file may have changed."""
    if isinstance(entry, Prices):
        return [entry]
    loaded = symbols_of(entry, settings)
    found = []
    for member in members:
        prices = loaded.get(member.symbol)
        if not isinstance(prices, Prices) or _hash(prices, settings) != member.summary.data_hash:
            raise DataError(f"The prices of {member.name} changed during the run. Run it again.")
        found.append(prices)
    return found


def _hash(prices: Prices, settings: Settings) -> str:
    return screen(prices.until(settings.end)).prices.digest()
