"""The work that is done per symbol. It is the same here, in a worker process and on a cluster."""

from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.analysis.evaluate import evaluate
from rwma_backtest.engine.backtest import run_backtest
from rwma_backtest.engine.symbol_window import make_window
from rwma_backtest.engine.window import Window
from rwma_backtest.errors import DataError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.strategy import Experts, strategy
from rwma_backtest.market.prices import Prices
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
    expert_returns: np.ndarray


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
    digest: str  # of its prices as they were read


def measure(entry: Entry, wanted: tuple[int, float], pool: Pool, settings: Settings) -> dict[str, Measured | str]:
    """Each of an entry's symbols, or the reason why it failed. `wanted` is the check's cuts, and the cash."""
    cuts, cash = wanted

    def measure_one(prices: Prices) -> Measured:
        backtest = run_backtest(prices, for_one_symbol(pool), _own_settings(prices, cash, settings), cuts)
        evaluation = evaluate(backtest)
        curves = {key: evaluation.curves[key] for key in SUMMED_ROWS}
        return Measured(replace(evaluation, curves=curves), prices, expert_returns(backtest.window, pool))

    return per_symbol(entry, settings, measure_one)


def for_one_symbol(pool: Pool) -> Pool:
    """The benchmark belongs to the whole portfolio."""
    return replace(pool, series=replace(pool.series, benchmark=None))


def expert_returns(window: Window, pool: Pool) -> np.ndarray:
    """The net return of each expert of the pool; 0 for one whose columns this symbol lacks."""
    returns = dict(zip(window.experts.names, window.expert_money.total_return.tolist(), strict=True))
    return np.array([returns.get(name, 0.0) for name in pool.experts.names])


def follow(entry: Entry, wanted: tuple[list[Member], int], pool: Pool, settings: Settings) -> list[Followed]:
    """One expert, given by its place in the pool, over each member's window."""
    members, column = wanted
    followed = []
    for window in windows_of_one(entry, members, column, pool, settings):
        equity = next(window.expert_curves())[:, 0]
        mistakes, trades = float(window.expert_hits.mistakes[0]), int(window.expert_money.trades[0])
        followed.append(Followed(window.dates, equity, mistakes, trades))
    return followed


def windows_of_one(entry: Entry, members: list[Member], column: int, pool: Pool, settings: Settings) -> list[Window]:
    """Each member's window with one expert first. If a symbol lacks its columns, a stand-in stays in cash."""
    expert = pool.experts[column]
    pair = replace(pool, experts=Experts.of(expert, IN_CASH), optional=frozenset([expert.name]))
    return [make_window(prices, pair, own, cuts=0) for prices, own in read_again(entry, members, settings)]


def read_again(entry: Entry, members: list[Member], settings: Settings) -> list[tuple[Prices, Settings]]:
    """Each member's prices, and the settings of its run. A long list's prices are not kept between passes."""
    loaded = symbols_of(entry, settings)
    found = []
    for member in members:
        prices = loaded.get(member.symbol)
        if not isinstance(prices, Prices) or (prices is not entry and prices.digest() != member.digest):
            raise DataError(f"The prices of {member.name} changed during the run. Run it again.")
        own = _own_settings(prices, member.summary.assumptions.cash, settings)
        found.append((prices, replace(own, start=member.summary.start)))
    return found


def _own_settings(prices: Prices, cash: float, settings: Settings) -> Settings:
    return replace(alone(prices, settings), cash=cash, benchmark=None)
