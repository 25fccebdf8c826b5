"""The figures of a first screen, the same for one symbol and for a portfolio.

Returns and rates are fractions. NaN is a figure that is undefined, and None one that does not apply.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from rwma_backtest.notices import Notice

TIE = 1e-12  # returns this close are equal


@dataclass(frozen=True)
class Guarantee:
    """What a learner's theory says of its run, whatever the draws were."""

    expected_mistakes: float
    expected_hit_rate: float
    regret: float
    regret_bound: float | None
    regret_unit: str
    shortfall: float | None  # the wealth mixture's, in money


@dataclass(frozen=True)
class Figures:
    """One row of a comparison. docs/concepts.md says what each figure means."""

    name: str
    hit_rate: float
    mistakes: float
    total_return: float
    cagr: float
    sharpe: float
    max_drawdown: float
    trades: int
    volatility: float
    ruined: bool
    sortino: float
    # A portfolio's rows have none of these.
    voting_rate: float | None = None
    hit_rate_when_voting: float | None = None
    exposure: float | None = None
    hit_rate_interval: tuple[float, float] | None = None
    gross_return: float | None = None
    guarantee: Guarantee | None = None  # for a learner


@dataclass(frozen=True)
class TripSummary:
    """Of the closed round trips on one side, or on both."""

    round_trips: int
    win_rate: float
    profit_factor: float
    mean_return: float
    mean_days: float


@dataclass(frozen=True)
class Band:
    """The learner's net return over many seeds, since one seed says little."""

    seeds: int
    p5: float
    median: float
    p95: float
    beat_buy_and_hold: float  # the share of seeds that did


@dataclass(frozen=True)
class Interval:
    """A mean lead, and its 95% interval."""

    lead: float
    low: float
    high: float


@dataclass(frozen=True)
class Leader:
    """An expert, with its say in one day's call."""

    name: str
    weight: float
    vote: float  # +1 up, -1 down, 0 abstain, or a sized strategy's target
    total_return: float  # of its own account, up to that day
    targets: Mapping[str, float] | None = None  # in a joint run: those that are not zero. Its vote is their sum


@dataclass(frozen=True)
class Call:
    """What the learner says after one day's close. A joint run's shares of equity are sums over its symbols."""

    as_of: date
    action: str  # BUY, SELL or CASH
    p_up: float  # the weight of the experts that say up
    p_down: float
    draw: str  # how the vote became the call
    position: float  # the share of equity to hold
    held: float  # the share that the account holds at that close
    held_target: float  # the target of its last order, from which `held` has drifted with the price
    since: date  # when it went long, short or into cash
    order: str | None  # BUY or SELL, or a joint run's REBALANCE, if getting to the position takes a trade
    ruined: bool
    leaders: tuple[Leader, ...]  # heaviest first
    targets: Mapping[str, float]  # the position, by symbol
    # Of a joint run:
    following: str | None = None  # the expert that was drawn
    by_symbol: Mapping[str, Call] = field(default_factory=dict)


@dataclass(frozen=True)
class Assumptions:
    """What the figures rest on."""

    fills: Mapping[str, int]  # on how many days a trade would get each kind of price
    cost_bps: float
    fee: float
    short_bps: float
    long_only: bool
    cash: float
    interest: float | str  # percent a year, or the source of the rates
    band: float
    prior: str  # holding, equal, family or given
    draw: str
    seed: int
    sleeping: bool
    learn_from: date | None  # if that is before the start
    dividends_known: bool  # the prices came with an adjusted close


@dataclass(frozen=True)
class Summary:
    symbol: str
    start: date
    end: date
    bars: int
    scored_days: int
    experts: int
    plugins: tuple[str, ...]
    rows: Mapping[str, Figures]  # "learner", "buy_and_hold" and the others that they are compared with
    band: Band
    growth_lead: Interval | None  # over holding. It is costly, so it is there only to qualify a win
    assumptions: Assumptions
    notices: tuple[Notice, ...]
    data_hash: str
    command: str | None  # that repeats the run
    # Of one account:
    next_call: Call | None = None
    round_trips: Mapping[str, TripSummary] = field(default_factory=dict)  # the learner's: all, long and short
    # Of a joint run:
    universe: tuple[str, ...] = ()  # the symbols
    parts: Mapping[str, float] = field(default_factory=dict)  # what each added to the learner's net return
    # Of separate accounts:
    members: Mapping[str, Summary] = field(default_factory=dict)
    # Of either kind of portfolio:
    weights: Mapping[str, float] = field(default_factory=dict)  # shares of the cash; the rest is that of `failed`
    failed: Mapping[str, str] = field(default_factory=dict)  # the reason

    @property
    def learner(self) -> Figures:
        return self.rows["learner"]

    @property
    def buy_and_hold(self) -> Figures:
        return self.rows["buy_and_hold"]

    @property
    def only_strategy(self) -> str | None:
        """The name of the expert, if the pool has just one. The learner then simply follows it."""
        if self.experts > 1:
            return None
        return self.rows["best_across_all" if self.members else "best_by_return"].name

    def shown_hit_rate(self, row: Figures) -> float:
        """A pool of one is judged on the days that it voted. Half a mistake for each other would hide its record."""
        if self.only_strategy and row.hit_rate_when_voting is not None:
            return row.hit_rate_when_voting
        return row.hit_rate

    @property
    def beat_holding(self) -> bool:
        return self.learner.total_return > self.buy_and_hold.total_return + TIE

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.notices]

    @property
    def alarms(self) -> list[str]:
        """The gravest warnings, which stand beside the verdict."""
        return [notice.text for notice in self.notices if notice.grave]


@dataclass(frozen=True)
class Evaluation:
    """A summary with the equity behind it, for starting cash of 1."""

    summary: Summary
    dates: np.ndarray
    curves: Mapping[str, np.ndarray]  # one for each of the summary's rows
    over_seeds: np.ndarray  # the learner's final equity with each seed
