"""The thorough check of an allocation, for `rwma check` and users' own tests."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from rwma_backtest import progress
from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.allocation import orders_of
from rwma_backtest.experts.allocation_cuts import check_cuts, check_repeats, choose_cuts, next_moves
from rwma_backtest.experts.bars import Others
from rwma_backtest.experts.strategy import Expert
from rwma_backtest.experts.universe import Universe, UnknownSymbol
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.market.sources import SAMPLES, load_one
from rwma_backtest.market.universe import UniversePrices, calendar_of
from rwma_backtest.market.watchlist import unused
from rwma_backtest.settings import Settings

CUTS = 400
SAMPLE_BARS = 1_500
SHORT_SERIES = (1, 2, 5, 30)  # days
MOST_NAMED = 50  # symbols that get made-up prices


def check_allocation(expert: Expert, symbols: Sequence[Prices], others: Others) -> int:
    """Raise `StrategyError` at the first rule that `expert` breaks. Returns how many cuts were tried."""
    universe = Universe(_universe_of(symbols or _samples_for(expert, others)), others)
    orders = orders_of(expert, universe)
    check_repeats(expert, orders, universe, others)
    for size in SHORT_SERIES:
        early = Universe(universe.prices[:size], others, whole=universe)
        try:
            orders_of(expert, early)
        except StrategyError as error:
            if early.fewest_bars:  # else it asked for a symbol that has no bar yet, as it may in any cut
                raise StrategyError(f"{error} (on a short series of {size}; return no row until it can)") from error
    cuts = choose_cuts(orders, universe, next_moves(universe), CUTS)
    check_cuts(expert, orders, universe, progress.track(cuts, expert.name, len(cuts)), others)
    return len(cuts)


def _universe_of(symbols: Sequence[Prices]) -> UniversePrices:
    prices: dict[str, Prices] = {}
    for each in symbols:
        prices[unused(each.origin.symbol, prices)] = screen(each).prices
    dates = calendar_of(each.dates for each in prices.values())
    return UniversePrices(tuple(prices), (1.0,) * len(prices), prices, {}, dates)


def _samples_for(expert: Expert, others: Others) -> list[Prices]:
    """Four stretches of the samples, of which one begins late and one ends early, and one for each symbol it names."""
    symbols = [_stretch(0, "A"), _stretch(1, "B"), _stretch(2, "late")[400:], _stretch(3, "delisted")[:-300]]
    while len(symbols) < MOST_NAMED and (name := _symbol_lacked(expert, symbols, others)):
        symbols.append(_stretch(len(symbols), name))
    return symbols


def _symbol_lacked(expert: Expert, symbols: list[Prices], others: Others) -> str | None:
    try:
        orders_of(expert, Universe(_universe_of(symbols), others))
    except StrategyError as error:
        cause = error.__cause__
        if isinstance(cause, UnknownSymbol):
            return cause.symbol
        if isinstance(cause, KeyError):  # pandas names the missing columns in quotes, or gives the one alone
            key = str(cause.args[0])
            named = re.findall(r"'([^']+)'(?=[,\]])", key) or [key]
            return None if any(each.origin.symbol == named[0] for each in symbols) else named[0]
    return None


def _stretch(number: int, symbol: str) -> Prices:
    """Each number gives other prices, all on the same dates."""
    sample = _sample(SAMPLES[number % 2])
    first = number * 331 % (len(sample) - SAMPLE_BARS)
    prices = sample[np.arange(first, first + SAMPLE_BARS)].noting(symbol=symbol)
    return replace(prices, dates=_sample(SAMPLES[0]).dates[:SAMPLE_BARS])


@cache
def _sample(name: str) -> Prices:
    return load_one(name, Settings())
