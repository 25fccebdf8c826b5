"""The window of one symbol."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rwma_backtest.engine.window import Window, first_bars, late_experts
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.lookahead import check_pool
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.voting import Votes, collect_votes
from rwma_backtest.jit import blocks
from rwma_backtest.market.other_series import refuse_late_rates
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import Screened, screen
from rwma_backtest.notices import Kind, notices_of
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import fill_warnings, make_market
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.money import Terms

CURVE_CELLS = 5_000_000  # of equity curves in memory at once


@dataclass(frozen=True, kw_only=True)
class SymbolWindow(Window):
    prices: Prices  # up to the end, the warm-up included
    votes: np.ndarray

    @property
    def data_hash(self) -> str:
        return self.series.digest(self.prices.digest(), self.dates[-1])

    @property
    def holding_targets(self) -> np.ndarray:
        return np.ones(len(self))

    def equal_vote(self) -> np.ndarray:
        return self.full * np.sign(self.votes.sum(axis=1, dtype=np.int32))

    def as_table(self, calls: np.ndarray) -> np.ndarray:
        return calls.astype(np.int8)[:, np.newaxis]

    def votes_of(self, column: int) -> np.ndarray:
        return self.votes[:, column]

    def targets_on(self, row: int) -> np.ndarray:
        return self.votes[row, :, np.newaxis] / self.full

    def expert_curves(self) -> Iterator[np.ndarray]:
        for columns in blocks(len(self.experts), max(CURVE_CELLS // len(self), 16)):
            votes = self.votes[:, columns]
            yield keep_books(votes, self.market, self.terms, self.full, curves=True, with_risk=False).curves

    def _without_last_bars(self, count: int) -> Self:
        return replace(self, prices=self.prices[: len(self.prices) - count])


@dataclass(frozen=True)
class Polled:
    """One symbol's whole history, and what the strategies say of it."""

    screened: Screened
    votes: Votes
    lags: Mapping[str, int]


def poll_symbol(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> Polled:
    """Screen the prices, let the strategies vote, and check them for look-ahead on `cuts` cuts."""
    screened = screen(prices.until(settings.end))
    bars = Bars(screened.prices, pool.series.others)
    votes = collect_votes(pool.voters, bars, pool.optional)
    check_pool(votes, screened.prices, cuts, pool.series.others)
    if screened.prices.close[-1] == 0:
        votes.table[-1] = 0  # after a bankruptcy there is nothing left to call
    return Polled(screened, votes, bars.used_others)


def make_window(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> SymbolWindow:
    """Poll the strategies, and choose the start."""
    assert not pool.named_allocations, "a pool with an allocation is always joint"
    polled = poll_symbol(prices, pool, settings, cuts)
    screened, votes, series = polled.screened, polled.votes, pool.series
    prices, origin = screened.prices, screened.prices.origin

    first, start = first_bars(prices.dates, votes.ready, settings)
    screened.refuse_doubts(first)
    refuse_late_rates(series.rates, prices.dates[first].item(), "--learn-from" if settings.learn_from else "--start")
    market = make_market(screened, settings.fill, series.rates)
    pool_warnings = [*pool.warnings, *votes.warnings, *late_experts(votes.experts, votes.ready, first)]
    window = SymbolWindow(
        name=origin.symbol,
        symbols=(origin.symbol,),
        sources=(origin.source,),
        dividends_known=origin.adjusted,
        prices=prices,
        series=series,
        market=market[first:],
        terms=Terms.of(settings),
        experts=votes.experts,
        votes=votes.table[first:],
        full=votes.full,
        lags=polled.lags,
        notices=[
            *screened.notices(first),
            *notices_of(Kind.SOURCE, series.warnings(prices.dates[-1].item())),
            *notices_of(Kind.FILLS, fill_warnings(market[start:], settings.fill)),
            *notices_of(Kind.POOL, pool_warnings),
        ],
        plugins=pool.plugins_among(votes.strategies),
        inputs=[origin.path, *pool.inputs] if origin.path else pool.inputs,
    )
    return window.since(start - first)
