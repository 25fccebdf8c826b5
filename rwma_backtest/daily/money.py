"""A track record in money: following the recorded calls, beside holding and beside the backtest.

All three go through the ledger, from cash on the day of the first call that could have been followed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from rwma_backtest.daily.entries import BacktestDay, Decision, Record
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.recent import latest
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.market.universe import calendar_of, shares_among_listed
from rwma_backtest.portfolio.equity_sum import EquitySum
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import follow_targets
from rwma_backtest.trading.fills import Market, make_market
from rwma_backtest.trading.joint_market import OwnFills, joint_market
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.targets import Targets

TERMS = ("cost_bps", "short_bps", "long_only", "band", "fill")  # the recorded options that the ledger goes by

Days = Mapping[date, Decision | BacktestDay]


@dataclass(frozen=True)
class Past:
    """All that the journal knows of one record's days."""

    record: Record
    prices: Prices
    followed: Mapping[date, Decision]  # the calls that were recorded in time
    backtest: Mapping[date, BacktestDay]


@dataclass(frozen=True)
class Money:
    """Equity at each close, for starting cash of 1."""

    dates: np.ndarray
    curves: dict[str, np.ndarray]  # followed, buy_and_hold, and backtest unless the journal lacks its days
    missed_days: int  # without a call in time. The last position was kept

    def total_return(self, curve: str) -> float:
        return float(self.curves[curve][-1] - 1)


def money_of(account: Sequence[Past], settings: Settings) -> Money | None:
    """Of one account's records. `settings` gives the cash and the fee. None until a call has had a day to work."""
    called = set.intersection(*(set(past.followed) for past in account))
    if not called:
        return None
    setup = account[0].record.setup
    own = replace(settings, **{name: setup.option(name) for name in TERMS})  # type: ignore[arg-type]
    rates = setup.option("interest_pct")
    market = _market(account, own.fill, rates if isinstance(rates, float) else 0.0)
    market = market[int(np.searchsorted(market.dates, np.datetime64(min(called)))) :]
    if len(market.dates) < 2:
        return None

    days, terms = market.dates.tolist(), Terms.of(own)
    learners_terms = replace(terms, band=own.band)
    calls = [{day: past.followed[day] for day in called} for past in account]
    curves = {
        "followed": _follow(calls, market, learners_terms),
        "buy_and_hold": follow_targets(_holding_targets(account, market), market, terms).equity,
    }
    if all(days[0] in past.backtest for past in account):
        curves["backtest"] = _follow([past.backtest for past in account], market, learners_terms)
    return Money(market.dates, curves, missed_days=sum(day not in called for day in days[:-1]))


def sum_of(parts: Sequence[Money], shares: Sequence[float]) -> Money:
    """Separate accounts, each with its share of the cash. Outside its own days that lies idle."""
    names = [name for name in parts[0].curves if all(name in part.curves for part in parts)]
    total = EquitySum()
    for part, share in zip(parts, shares, strict=True):
        total.add(part.dates, share * np.column_stack([part.curves[name] for name in names]))
    curves = {name: total.equity[:, column] for column, name in enumerate(names)}
    return Money(total.dates, curves, max(part.missed_days for part in parts))


def _market(account: Sequence[Past], fill: str, rates: float) -> Market:
    screened = [screen(past.prices) for past in account]
    markets = [make_market(each, fill, rates) for each in screened]
    if not account[0].record.setup.universe:
        return markets[0]
    symbols = [(each.prices, OwnFills.of(each, market, fill)) for each, market in zip(screened, markets, strict=True)]
    return joint_market(symbols, calendar_of(market.dates for market in markets), rates)


def _holding_targets(account: Sequence[Past], market: Market) -> np.ndarray:
    if not market.is_joint:
        return np.ones(len(market.dates))
    weights = np.array([past.record.setup.weight for past in account], float)
    return shares_among_listed(weights, market.close)


def _follow(symbols: Sequence[Days], market: Market, terms: Terms) -> np.ndarray:
    """The equity of trading to each symbol's positions. After a day without any, nothing is traded."""
    days = market.dates.tolist()
    is_known = np.array([all(day in own for own in symbols) for day in days])
    positions, has_order = np.zeros((len(days), len(symbols))), np.zeros(len(days), bool)
    for row in np.flatnonzero(is_known):
        positions[row] = [own[days[row]].position for own in symbols]
        has_order[row] = any(own[days[row]].has_order for own in symbols)
    positions = positions[latest(is_known)]

    is_missed = np.append(False, ~is_known[:-1])
    if terms.band:  # which would otherwise trade by itself as the price drifts
        market = replace(market, can_buy=(market.can_buy.T & ~is_missed).T, can_sell=(market.can_sell.T & ~is_missed).T)
    targets = Targets.of(positions, renewed=has_order) if market.is_joint else positions
    return follow_targets(targets, market, terms).equity
