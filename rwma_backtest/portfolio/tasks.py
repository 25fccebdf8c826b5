"""The work that is done per symbol. It is the same here, in a worker process and on a cluster."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rwma_backtest import pipeline
from rwma_backtest.errors import DataError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.strategy import Experts, strategy
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.portfolio.watchlist import Entry, alone, per_symbol, symbols_of
from rwma_backtest.settings import Settings, parse_day
from rwma_backtest.trading.ledger import keep_books

CURVES = ("learner", "buy_and_hold", "best_by_return")
(IDLE,) = strategy(lambda bars: np.zeros(len(bars)), name="idle").experts()


@dataclass(frozen=True)
class Measured:
    summary: dict[str, Any]
    prices: Prices
    dates: np.ndarray
    curves: np.ndarray  # days x CURVES of equity, for starting cash of 1
    over_seeds: np.ndarray  # the learner's final equity
    returns: np.ndarray  # of each expert of the pool; 0 for one whose columns this symbol lacks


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

    name: str
    symbol: str  # within its entry
    weight: float
    summary: dict[str, Any]


def measure(entry: Entry, cuts: int, pool: Pool, settings: Settings) -> dict[str, Measured | str]:
    return per_symbol(entry, settings, lambda prices: _measure(prices, cuts, pool, settings))


def _measure(prices: Prices, cuts: int, pool: Pool, settings: Settings) -> Measured:
    study = pipeline.run(prices, pool, alone(prices, settings), cuts).study
    contest = study.contest
    returns = dict(zip(contest.names, contest.figures["total_return"].tolist(), strict=True))
    return Measured(
        study.summary(),
        prices,
        contest.market.dates,
        np.column_stack([study.rows[key].equity for key in CURVES]),
        study.final_equities,
        np.array([returns.get(name, 0.0) for name in pool.experts.names]),
    )


def follow(entry: Entry, wanted: tuple[list[Member], int], pool: Pool, settings: Settings) -> list[Followed]:
    """One expert over each member's window. Which is best across all is known only after all have run."""
    members, column = wanted
    # If a symbol lacks the expert's columns, only the idle stand-in is left, and the share stays in cash.
    pair = replace(
        pool, experts=Experts.of(pool.experts[column], IDLE), optional=frozenset([pool.experts[column].name])
    )
    followed = []
    for member, prices in _again(entry, members, settings):
        start = parse_day("start", member.summary["start"])
        contest = pipeline.hold_contest(prices, pair, replace(settings, start=start, prior="equal"), cuts=0)
        equity = keep_books(contest.votes, contest.market, contest.terms, curves=True).curves[:, 0]
        mistakes, trades = (contest.figures[key][0].item() for key in ("mistakes", "trades"))
        followed.append(Followed(contest.market.dates, equity, mistakes, trades))
    return followed


def draw_pages(entry: Entry, members: list[Member], pool: Pool, settings: Settings) -> list[tuple[str, Any]]:
    """Each member's own report, as its stem and contents."""
    from rwma_backtest.report.files import run_contents

    return [
        run_contents(pipeline.run(prices, pool, alone(prices, settings), cuts=0).details, each_chart=False)
        for _, prices in _again(entry, members, settings)
    ]


def _again(entry: Entry, members: list[Member], settings: Settings) -> list[tuple[Member, Prices]]:
    loaded = symbols_of(entry, settings)
    pairs = []
    for member in members:
        prices = loaded.get(member.symbol)
        digest = isinstance(prices, Prices) and screen(prices.until(settings.end)).prices.digest()
        if not isinstance(prices, Prices) or digest != member.summary["data_hash"]:
            raise DataError(f"The prices of {member.name} changed during the run. Run it again.")
        pairs.append((member, prices))
    return pairs
