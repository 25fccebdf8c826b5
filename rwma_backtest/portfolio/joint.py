"""A joint run: the symbols are read and polled side by side, and then one learner runs one account on them all."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from rwma_backtest.engine.backtest import Backtest, backtest_on
from rwma_backtest.engine.joint_targets import collect_targets
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.listings import Listed, Listing, list_symbol
from rwma_backtest.engine.window import first_bars, late_experts
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.experts.universe import Universe
from rwma_backtest.jit import using_threads
from rwma_backtest.limits import MAX_JOINT_LOSSES, MAX_JOINT_PRICES, MAX_JOINT_SYMBOLS, MAX_VOTES
from rwma_backtest.market.other_series import refuse_late_rates
from rwma_backtest.market.prices import Prices, hash_of_all
from rwma_backtest.market.universe import UniversePrices, calendar_of
from rwma_backtest.market.watchlist import (
    Entry,
    Watchlist,
    alone,
    none_could_run,
    per_symbol,
    refuse_shared_splits,
    unused,
)
from rwma_backtest.notices import Kind, notices_of
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio.comings import comings_and_goings
from rwma_backtest.portfolio.shares import Shares
from rwma_backtest.portfolio.warnings import failure_notices, of_many_symbols
from rwma_backtest.settings import Settings
from rwma_backtest.shelf import Shelf
from rwma_backtest.trading.joint_market import joint_market
from rwma_backtest.trading.money import Terms


@dataclass
class _Gathered:
    """The symbols as they come in. One that failed, or whose bars begin after the end, has no listing."""

    shares: Shares
    listings: dict[str, Listing | None] = field(default_factory=dict)
    weights: list[float] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    votes: Shelf[np.ndarray] = field(default_factory=Shelf)  # of those that have a listing

    def add(self, symbol: str, outcome: Listed | str | None, other_names: tuple[str, ...] = ()) -> None:
        name, listing = unused(symbol, self.listings), None
        if isinstance(outcome, str):
            self.failed[name] = outcome
        elif outcome:
            listing = self._on_known_dates(outcome.listing)
            self.votes.put(outcome.votes)
        self.listings[name] = listing
        self.weights.append(self.shares.weight_of(name, listing.prices.names if listing else other_names))

    def _on_known_dates(self, listing: Listing) -> Listing:
        """Most symbols have the dates of the one before, and one copy of those will do."""
        last = next(filter(None, reversed(self.listings.values())), None)
        if last is None or not np.array_equal(last.prices.dates, listing.prices.dates):
            return listing
        return replace(listing, prices=replace(listing.prices, dates=last.prices.dates))

    @property
    def present(self) -> dict[str, Listing]:
        return {name: listing for name, listing in self.listings.items() if listing}


def is_joint(watchlist: Watchlist, pool: Pool, settings: Settings) -> bool:
    """Whether the symbols share one account. One symbol without an allocation is its single run, joint or not."""
    has_several = len(watchlist.entries) + len(watchlist.failed) > 1
    return bool(pool.named_allocations) or (settings.joint and has_several)


def run_joint(watchlist: Watchlist, pool: Pool, settings: Settings, workers: Workers | None = None) -> Backtest:
    """A caller may hand over `workers` that have started already. They end after the vote, which frees their memory."""
    refuse_shared_splits(watchlist, settings)
    with workers or Workers(pool, settings) as voters:
        gathered = _gather(watchlist, pool, settings, voters)
    with using_threads(settings.jobs):
        window = _make_window(gathered, watchlist, pool, settings)
        weights = gathered.shares.as_used(dict(zip(window.symbols, gathered.weights, strict=True)), gathered.failed)
        del gathered  # its fills and votes are in the window now
        return backtest_on(window, replace(settings, weights=weights))


def _gather(watchlist: Watchlist, pool: Pool, settings: Settings, workers: Workers) -> _Gathered:
    symbols = len(watchlist.entries) + len(watchlist.failed)
    _refuse_too_much(0, symbols, pool)
    gathered = _Gathered(Shares(settings))
    jobs = [(entry, (cuts_for(place), settings.start)) for place, entry in enumerate(watchlist.entries)]
    for entry, outcomes in zip(watchlist.entries, workers.map(_list_entry, jobs, "Voting"), strict=True):
        for symbol, outcome in outcomes.items():
            gathered.add(symbol, outcome, entry.names)
            if isinstance(outcome, Listed):  # the universe has at least this symbol's dates
                _refuse_too_much(len(outcome.votes), max(symbols, len(gathered.listings)), pool)
    for name, reason in watchlist.failed.items():
        gathered.add(name, reason)
    if not gathered.present:
        raise none_could_run(gathered.failed, "None has a bar in the window.")
    return gathered


def _list_entry(
    entry: Entry, wanted: tuple[int, date | None], pool: Pool, settings: Settings
) -> dict[str, Listed | str | None]:
    """`wanted` has the cuts of the look-ahead check, and the start, which may be newer than the workers' settings."""
    cuts, start = wanted

    def list_one(prices: Prices) -> Listed | None:
        return list_symbol(prices, pool, alone(prices, settings, start=start), cuts)

    return per_symbol(entry, settings, list_one)


def _refuse_too_much(days: int, symbols: int, pool: Pool) -> None:
    limits = {
        "symbols": (symbols, MAX_JOINT_SYMBOLS),
        "dates x symbols": (days * symbols, MAX_JOINT_PRICES),
        "dates x experts": (days * len(pool.experts), MAX_JOINT_LOSSES),
        "dates x symbols x strategies": (days * symbols * len(pool.voters), MAX_VOTES),
    }
    for what, (size, limit) in limits.items():
        if size > limit:
            raise RwmaError(
                f"A joint run has a limit of {limit:,} {what}, and this one has {size:,}. "
                "Use fewer symbols, a smaller pool or shorter files."
            )


def _make_window(gathered: _Gathered, watchlist: Watchlist, pool: Pool, settings: Settings) -> JointWindow:
    present, series = gathered.present, pool.series
    weight_notices = gathered.shares.check(gathered.failed)
    prices = {name: listing.prices for name, listing in present.items()}
    dates = calendar_of(each.dates for each in prices.values())
    symbols, listings = tuple(gathered.listings), list(gathered.listings.values())
    _refuse_too_much(len(dates), len(symbols), pool)

    universe = Universe(UniversePrices(symbols, tuple(gathered.weights), prices, gathered.failed, dates), series.others)
    polled = collect_targets(universe, listings, gathered.votes, pool)
    first, start = first_bars(dates, polled.ready, settings)
    refuse_late_rates(series.rates, dates[first].item(), "--learn-from" if settings.learn_from else "--start")
    market = joint_market([(each.prices, each.fills) if each else None for each in listings], dates, series.rates)

    lags = dict(universe.calendar.used_others)
    for listing in present.values():
        lags |= {name: min(lag, lags.get(name, lag)) for name, lag in listing.lags.items()}
    pool_warnings = [*pool.warnings, *dict.fromkeys(universe.calendar.notes)]
    window = JointWindow(
        name=symbols[0] if len(symbols) == 1 else f"Joint portfolio of {len(symbols):,}",
        symbols=symbols,
        sources=tuple(watchlist.labels),
        dividends_known=all(each.origin.adjusted for each in prices.values()),
        universe=universe.prices,
        prices_hash=hash_of_all(each.digest for each in present.values()),
        shares=polled.shares,
        series=series,
        market=market[first:],
        terms=Terms.of(settings),
        experts=polled.experts,
        votes=polled.targets[first:],
        full=1,
        lags=lags,
        notices=[
            *failure_notices(gathered.failed),
            *weight_notices,
            *of_many_symbols({name: each.notices for name, each in present.items()}, "are listed by rwma inspect"),
            *notices_of(Kind.SOURCE, series.warnings(dates[-1].item())),
            *comings_and_goings(market[start:], universe.prices),
            *notices_of(Kind.POOL, [*pool_warnings, *late_experts(polled.experts, polled.ready, first)]),
        ],
        plugins=pool.plugins_among(dict.fromkeys(polled.experts.strategies)),
        inputs=[*watchlist.inputs, *pool.inputs],
    )
    return window.since(start - first)
