"""The track record: each recorded call with its result, each record's hit rate, and each portfolio's money."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from rwma_backtest.daily.entries import Call, Outcome, Record, Revision, latest_day_at
from rwma_backtest.daily.journal import Journal, reading, warn_if_empty
from rwma_backtest.daily.money import Money, Past, money_of, sum_of
from rwma_backtest.portfolio.shares import Shares
from rwma_backtest.settings import Settings
from rwma_backtest.trading.metrics import result_of

SIGNS = {"BUY": 1, "CASH": 0, "SELL": -1}
CREDIT = {"hit": 1.0, "cash": 0.5, "miss": 0.0}  # calls with any other result are not scored


@dataclass(frozen=True)
class ScoredCall:
    call: Call
    result: str  # hit, miss, cash, flat, pending, replaced or misdated
    outcome: Outcome | None = None
    late: bool = False

    @property
    def counts(self) -> bool:
        """Whether it is the one call of its day."""
        return self.result not in ("replaced", "misdated")


@dataclass(frozen=True)
class TrackRecord:
    record: Record
    calls: tuple[ScoredCall, ...]  # in the order in which they were made
    revisions: tuple[Revision, ...]
    money: Money | None = None  # of a symbol with its own account

    @property
    def credits(self) -> list[float]:
        """What each scored call counts for. Late calls are left out."""
        return [CREDIT[each.result] for each in self.calls if each.result in CREDIT and not each.late]

    @property
    def scored(self) -> int:
        return len(self.credits)

    @property
    def hit_rate(self) -> float | None:
        return sum(self.credits) / self.scored if self.scored else None

    @property
    def late(self) -> int:
        return sum(each.late for each in self.calls)

    @property
    def followed(self) -> list[Call]:
        """The calls that somebody could have acted on."""
        return [each.call for each in self.calls if each.counts and not each.late]


@dataclass(frozen=True)
class JointDay:
    """One day's call of a joint account."""

    calls: dict[str, ScoredCall]  # by symbol

    @property
    def late(self) -> bool:
        return any(each.late for each in self.calls.values())

    @property
    def credit(self) -> float | None:
        """One less the mistakes, as in a backtest. None while no move is known, or if nothing moved."""
        moves = [(each.call.decision.position, each.outcome) for each in self.calls.values()]
        if any(position and not outcome for position, outcome in moves):
            return None
        leads = [position * outcome.direction for position, outcome in moves if outcome and outcome.direction]
        return (1 + sum(leads)) / 2 if leads else None


@dataclass(frozen=True)
class Portfolio:
    """The records of one joint account, or those that have an account each under the same settings."""

    tracks: tuple[TrackRecord, ...]
    money: Money | None

    @property
    def is_joint(self) -> bool:
        return self.tracks[0].record.setup.universe is not None

    @property
    def days(self) -> dict[date, JointDay]:
        """Of a joint account."""
        days: dict[date, JointDay] = {}
        for track in self.tracks:
            for each in filter(lambda scored: scored.counts, track.calls):
                days.setdefault(each.call.as_of, JointDay({})).calls[track.record.subject.symbol] = each
        return days

    @property
    def credits(self) -> list[float]:
        if not self.is_joint:
            return [credit for track in self.tracks for credit in track.credits]
        return [day.credit for day in self.days.values() if day.credit is not None and not day.late]

    @property
    def hit_rate(self) -> float | None:
        credits = self.credits
        return sum(credits) / len(credits) if credits else None


@dataclass(frozen=True)
class History:
    portfolios: tuple[Portfolio, ...]
    cash: float  # that each begins with
    sources: tuple[str, ...]  # of all the journal's records, wanted or not
    journal: Path

    @property
    def tracks(self) -> list[TrackRecord]:
        tracks = (track for portfolio in self.portfolios for track in portfolio.tracks)
        return sorted(tracks, key=lambda track: track.record.number)


def read_history(path: Path, settings: Settings, wanted: Collection[str] = ()) -> History:
    """Every record, or only those whose symbol or source is `wanted`, with all that share their account."""
    names = {name.casefold() for name in wanted}
    warn_if_empty(path, "There is nothing to show.")
    with reading(path) as journal:
        records = journal.records()
        accounts = {record.account for record in records if not names or _goes_by(record, names)}
        groups = _grouped(record for record in records if record.account in accounts)
        portfolios = [_portfolio(journal, group, settings) for group in groups]
    return History(tuple(portfolios), settings.cash, tuple(record.subject.source for record in records), path)


def _goes_by(record: Record, names: set[str]) -> bool:
    return record.subject.symbol.casefold() in names or record.subject.source.casefold() in names


def _grouped(records: Iterable[Record]) -> list[list[Record]]:
    """The records of each portfolio. A symbol that began anew under the same settings is in a later one."""
    groups: dict[object, list[Record]] = {}
    times_begun: dict[object, int] = {}
    for record in records:
        setup = record.setup
        key: object = record.account
        if setup.universe is None:
            options = json.dumps({**setup.options, "raw_close": None}, sort_keys=True)
            settings = options, setup.experts, setup.code, setup.method
            times_begun[settings, record.subject] = times_begun.get((settings, record.subject), 0) + 1
            key = settings, times_begun[settings, record.subject]
        groups.setdefault(key, []).append(record)
    return list(groups.values())


def _portfolio(journal: Journal, records: list[Record], settings: Settings) -> Portfolio:
    tracks = [_track(journal, record) for record in records]
    if records[0].setup.universe:
        return Portfolio(tuple(tracks), _money(journal, tracks, settings))

    shares = _starting_shares(journal, tracks, settings)
    for at, share in enumerate(shares):
        own = replace(settings, cash=share * settings.cash or settings.cash)  # only a fee makes that matter
        tracks[at] = replace(tracks[at], money=_money(journal, [tracks[at]], own))
    parts = [(track.money, share) for track, share in zip(tracks, shares, strict=True) if track.money and share]
    if not parts:
        return Portfolio(tuple(tracks), None)
    whole = sum(share for _, share in parts)
    return Portfolio(tuple(tracks), sum_of([money for money, _ in parts], [share / whole for _, share in parts]))


def _starting_shares(journal: Journal, tracks: list[TrackRecord], settings: Settings) -> list[float]:
    """Each separate account's share of the whole when its calls began: its weight, grown as in its backtest."""
    shares, equities = Shares(settings), []
    for track in tracks:
        subject, days = track.record.subject, journal.backtest_days(track.record)
        first = days.get(track.followed[0].as_of) if track.followed else None
        equities.append(shares.weight_of(subject.symbol, [subject.source]) * (first.equity if first else 1.0))
    whole = sum(equities)
    return [equity / whole if whole else 1 / len(tracks) for equity in equities]


def _money(journal: Journal, tracks: list[TrackRecord], settings: Settings) -> Money | None:
    """Of the records that make one account."""
    account = []
    for track in tracks:
        prices = journal.prices(track.record)
        if prices is None or not track.followed:
            return None
        # A copy from format 1 may end in a mistyped date.
        last_day = max(latest_day_at(each.call.recorded_at) for each in track.calls)
        prices = prices[prices.dates <= np.datetime64(last_day)]
        followed = {call.as_of: call.decision for call in track.followed}
        account.append(Past(track.record, prices, followed, journal.backtest_days(track.record)))
    return money_of(account, settings)


def _track(journal: Journal, record: Record) -> TrackRecord:
    calls, outcomes = journal.calls(record), journal.outcomes(record)
    last_of_day = {call.as_of: call for call in calls}
    scored = []
    for call in calls:
        if call.misdated:
            scored.append(ScoredCall(call, "misdated"))
        elif call is not last_of_day[call.as_of]:
            scored.append(ScoredCall(call, "replaced"))
        else:
            scored.append(_with_outcome(call, outcomes.get(call.as_of)))
    return TrackRecord(record, tuple(scored), tuple(journal.revisions(record)))


def _with_outcome(call: Call, outcome: Outcome | None) -> ScoredCall:
    if outcome is None:
        return ScoredCall(call, "pending", late=call.had_later_bars)
    return ScoredCall(call, result_of(SIGNS[call.decision.action], outcome.direction), outcome, outcome.late)
