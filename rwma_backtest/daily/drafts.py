"""One account's calls, made ready for the journal. This only reads it, so that many can be made side by side."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import date, datetime

from rwma_backtest.daily.backtest import AccountEnd, SymbolEnd, account_end, days_since, prices_of, symbol_ends
from rwma_backtest.daily.entries import BacktestDay, Decision, Record, subject_of
from rwma_backtest.daily.joining import join
from rwma_backtest.daily.journal import Journal
from rwma_backtest.daily.plugin_code import PluginCode
from rwma_backtest.daily.recording import News, first_news, news_for
from rwma_backtest.daily.setup import Setup, Subject, differences, joint_setups, make_setup
from rwma_backtest.daily.timing import Timing, timing_of
from rwma_backtest.engine.backtest import Backtest, run_backtest
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.errors import DataError, some
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.watchlist import Watchlist, alone
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio.joint import run_joint
from rwma_backtest.portfolio.shares import Shares
from rwma_backtest.settings import Settings


class OldData(DataError):
    """There is no call, but only because some prices are not the latest."""


class SomeFailed(DataError):
    """A joint account has no call without all of its symbols."""

    def __init__(self, reasons: Mapping[str, str | DataError]) -> None:
        super().__init__(" ".join(map(str, reasons.values())))
        self.reasons = reasons


@dataclass(frozen=True)
class Occasion:
    """What all of one morning's calls share."""

    now: datetime  # by the user's clock
    open_journal: Callable[[], AbstractContextManager[Journal]]  # to read it
    code: PluginCode
    anew: bool  # the records begin again on today's prices
    replay: date | None  # the close to take for the latest, if this is a past morning


@dataclass(frozen=True)
class Member:
    """One symbol of an account, as the journal knew it before the backtest."""

    subject: Subject
    setup: Setup
    record: Record | None  # the newest with this setup
    prices: Prices  # the whole history, with any early bars that only the journal still has
    timing: Timing  # of the prices as the source gives them


@dataclass(frozen=True)
class SymbolDraft:
    member: Member
    end: SymbolEnd
    traded: Prices  # as the backtest saw them, as far back as a call may need scoring
    news: News
    days: list[BacktestDay]  # that the record may lack

    @property
    def decision(self) -> Decision:
        """The part of the call that the journal keeps."""
        call = self.end.call
        return Decision(call.as_of, call.action, call.p_up, call.p_down, call.position, self.days[-1].has_order)


@dataclass(frozen=True)
class Draft:
    end: AccountEnd
    symbols: list[SymbolDraft]
    begins_records: bool
    settings: Settings  # that it was made with


def draft_alone(prices: Prices, pool: Pool, settings: Settings, occasion: Occasion, cuts: int) -> Draft:
    """For a symbol with its own account. `cuts` is how many the look-ahead check tries."""
    own = alone(prices, settings)
    setup = make_setup(own, pool.voters.names, occasion.code.digest, list(prices.columns))
    with occasion.open_journal() as journal:
        member = _member(journal, prices, setup, own, occasion)
    backtest = run_backtest(member.prices, pool, _pinned(own, member, occasion), cuts)
    return _draft(backtest, [member], pool, settings, occasion)


def draft_jointly(
    watchlist: Watchlist, pool: Pool, settings: Settings, occasion: Occasion, workers: Workers | None = None
) -> Draft:
    """For symbols that share an account. Their prices have all been read, perhaps by these `workers`."""
    symbols = [entry for entry in watchlist.entries if isinstance(entry, Prices)]
    members, failed = [], {}
    with occasion.open_journal() as journal:
        for prices, setup in zip(symbols, _joint_setups(symbols, pool, settings, occasion), strict=True):
            try:
                members.append(_member(journal, prices, setup, alone(prices, settings), occasion))
            except DataError as error:
                failed[prices.origin.symbol] = error
    if failed:
        raise SomeFailed(failed)
    whole = replace(watchlist, entries=[member.prices for member in members])
    backtest = run_joint(whole, pool, _pinned(settings, members[0], occasion), workers)
    assert isinstance(backtest.window, JointWindow)
    if backtest.window.failed:
        raise SomeFailed(backtest.window.failed)
    return _draft(backtest, members, pool, settings, occasion)


def is_overtaken(draft: Draft, journal: Journal) -> bool:
    """Whether another run has meanwhile begun one of its records, which pins the start, or added prices to one."""
    for symbol in draft.symbols:
        member = symbol.member
        if _matching_record(journal, member.subject, member.setup) != member.record:
            return True
        if member.record and not draft.begins_records and journal.seal(member.record) != symbol.news.seen:
            return True
    return False


def _joint_setups(symbols: Sequence[Prices], pool: Pool, settings: Settings, occasion: Occasion) -> list[Setup]:
    setups, shares = {}, Shares(settings)
    for prices in symbols:
        subject = subject_of(prices.origin, settings.workspace)
        if subject in setups:
            raise DataError(f"Two sources go by the name {subject.symbol}. Give each a name of its own.")
        own = alone(prices, settings)
        setups[subject] = make_setup(own, pool.experts.names, occasion.code.digest, list(prices.columns))
    weights = [shares.weight_of(prices.origin.symbol, prices.names) for prices in symbols]
    return joint_setups(setups, weights, in_order=pool.has_plugin_allocations)


def _member(journal: Journal, prices: Prices, setup: Setup, own: Settings, occasion: Occasion) -> Member:
    if occasion.replay:
        prices = prices.until(occasion.replay)
    elif prices.origin.outdated:
        raise OldData(prices.origin.warnings[-1])
    timing = timing_of(prices, own.timezone, occasion.now)
    timing.refuse_future_bars()
    subject = subject_of(prices.origin, own.workspace)
    record = _matching_record(journal, subject, setup)
    if record and not occasion.anew and not prices.has_bar(record.first_bar):
        prices = join(record, journal.prices(record), prices)
    return Member(subject, setup, record, prices, timing)


def _matching_record(journal: Journal, subject: Subject, setup: Setup) -> Record | None:
    """The record to go on with: the newest one with this setup."""
    matching = [record for record in journal.records(subject) if not differences(record.setup, setup)]
    return matching[-1] if matching else None


def _pinned(settings: Settings, member: Member, occasion: Occasion) -> Settings:
    """The settings under which today's backtest continues the record's earlier ones."""
    return replace(settings, start=member.record.start) if member.record and not occasion.anew else settings


def _draft(backtest: Backtest, members: list[Member], pool: Pool, settings: Settings, occasion: Occasion) -> Draft:
    _refuse_old_others(backtest, pool, occasion)
    account = account_end(backtest)
    records = [each.record for each in members if each.record and _goes_on(each, account.start, occasion.anew)]
    begins_records = len(records) < len(members)
    if begins_records:
        all_news, since = [first_news(member.prices) for member in members], date.max
    else:
        with occasion.open_journal() as journal:
            pairs = zip(records, members, strict=True)
            all_news = [news_for(journal, record, each.prices, each.timing) for record, each in pairs]
            first_call, last_call = journal.called_days(records[0]) or (date.max, date.max)
        # A revision in one symbol can change the positions in all.
        since = max(first_call, min(last_call, *(news.since for news in all_news)))

    symbols = []
    parts = zip(members, symbol_ends(backtest, account), prices_of(backtest), all_news, strict=True)
    for (member, end, traded, news), days in zip(parts, days_since(backtest, since), strict=True):
        news = replace(news, since=min(news.since, since))
        symbols.append(SymbolDraft(member, end, traded.since(news.since), news, days))
    return Draft(account, symbols, begins_records, settings)


def _goes_on(member: Member, start: date, anew: bool) -> bool:
    """To ask twice for a new record on the same prices begins only one."""
    assert member.record
    return not anew or (member.record.first_bar, member.record.start) == (member.prices.dates[0].item(), start)


def _refuse_old_others(backtest: Backtest, pool: Pool, occasion: Occasion) -> None:
    """A call must rest on the latest bar of each other series that it reads. Tomorrow's backtest would differ."""
    dates = backtest.window.dates
    for name, lag in backtest.window.lags.items():
        other = pool.series.others[name].until(occasion.replay)
        timing = timing_of(other, backtest.settings.timezone, occasion.now)
        timing.refuse_future_bars()
        needed = dates[max(len(dates) - 1 - lag, 0)].item()
        lacking = timing.bars_due(other.dates[-1].item(), needed)
        if lacking:
            cause = other.origin.warnings[-1] if other.origin.outdated else "Bring it up to date."
            raise OldData(
                f"OLD DATA in {name}: its last bar is {other.dates[-1]}, and it lacks {some(lacking)}. {cause}"
            )
