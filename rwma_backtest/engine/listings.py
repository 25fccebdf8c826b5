"""One symbol's part in a joint run: its prices and the strategies' votes on it. Workers make these side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np

from rwma_backtest.engine.symbol_window import poll_symbol
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import fill_warnings, make_market
from rwma_backtest.trading.joint_market import OwnFills


@dataclass(frozen=True)
class Listing:
    prices: Prices  # after the screen
    digest: str  # of all their columns, though they may have kept fewer
    fills: OwnFills
    full: int
    has_voted: np.ndarray  # true or false for each of the pool's voters
    ready: np.ndarray  # each voter's first bar with a value; the number of bars if it has none
    lags: Mapping[str, int]
    notices: list[Notice]


class Listed(NamedTuple):
    """The votes take most of the room, so they are kept apart."""

    listing: Listing
    votes: np.ndarray  # bars x the pool's voters. One that lacks a column here abstains


def list_symbol(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> Listed | None:
    """None for a symbol whose bars begin after the end."""
    if settings.end and prices.dates[0].item() > settings.end:
        return None
    polled = poll_symbol(prices, pool, settings, cuts)
    screened, votes = polled.screened, polled.votes
    dates, market = screened.prices.dates, make_market(screened, settings.fill)
    # The window's own start is known only once all symbols are in, so this is the earliest that it can be.
    first = int(np.searchsorted(dates, np.datetime64(settings.learn_from or settings.start or date.min)))
    notices = notices_of(Kind.POOL, votes.warnings)
    if first < len(dates):
        screened.refuse_doubts(first)
        fills = fill_warnings(market[first:], settings.fill)
        notices += [*screened.notices(first), *notices_of(Kind.FILLS, fills)]

    table, ready, has_voted = votes.table, votes.ready, np.ones(len(pool.voters), bool)
    if len(votes.experts) < len(pool.voters):
        has_voted = np.isin(pool.voters.names, votes.experts.names)
        table, ready = np.zeros((len(dates), len(has_voted)), np.int8), np.full(len(has_voted), len(dates))
        table[:, has_voted], ready[has_voted] = votes.table, votes.ready
    listing = Listing(
        prices=screened.prices if pool.has_plugin_allocations else _lightened(screened.prices),
        digest=screened.prices.digest(),
        fills=OwnFills.of(screened, market, settings.fill),
        full=votes.full,
        has_voted=has_voted,
        ready=ready.astype(int),
        lags=polled.lags,
        notices=notices,
    )
    return Listed(listing, table)


def _lightened(prices: Prices) -> Prices:
    """All that the built-in allocations and the morning's orders read, which takes half the room."""
    columns = {name: values for name, values in prices.columns.items() if name in ("open", "close")}
    return replace(prices, columns=columns).noting(quotes=(prices.dates[-1:].copy(), np.array([prices.last_quote])))
