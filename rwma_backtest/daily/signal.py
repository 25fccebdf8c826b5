"""The daily signal: the last row of a backtest from a pinned start, entered in the journal.

Workers run the backtests and draft the entries. This process alone writes, and not while a backtest runs.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import islice

from rwma_backtest import clock
from rwma_backtest.daily.drafts import (
    Draft,
    Occasion,
    OldData,
    SomeFailed,
    SymbolDraft,
    draft_alone,
    draft_jointly,
    is_overtaken,
)
from rwma_backtest.daily.entries import Call, Record
from rwma_backtest.daily.journal import Journal, journal_path, reading, scratch, warn_if_empty, writing
from rwma_backtest.daily.morning import Freshness, Morning, Signal
from rwma_backtest.daily.plugin_code import plugin_code
from rwma_backtest.daily.recording import enter_backtest, enter_call
from rwma_backtest.daily.scoring import score_calls
from rwma_backtest.daily.setup import Setup, differences
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.watchlist import Entry, Watchlist, per_symbol, refuse_shared_splits, unused
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio.joint import is_joint
from rwma_backtest.portfolio.shares import Shares, starting_cash
from rwma_backtest.settings import Settings
from rwma_backtest.version import __version__

RECENT_BARS = 30  # a bar that a file lacks is named for this long
TOGETHER = 16  # sources in one transaction, since each transaction waits for the disk


@dataclass
class _Round:
    """One morning's work, and what has come of it so far."""

    watchlist: Watchlist
    pool: Pool
    settings: Settings
    occasion: Occasion
    write: Callable[[], AbstractContextManager[Journal]]
    signals: list[Signal] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    any_outdated: bool = False

    def fail(self, symbol: str, reason: str | RwmaError) -> None:
        self.failed[unused(symbol, self.failed)] = str(reason)
        self.any_outdated |= isinstance(reason, OldData)

    def fail_all(self, reason: str | RwmaError) -> None:
        for entry in self.watchlist.entries:
            if entry.names[-1] not in self.failed:
                self.fail(entry.names[-1], reason)


def daily_signals(
    watchlist: Watchlist, pool: Pool, settings: Settings, anew: bool = False, replay: date | None = None
) -> Morning:
    """Make and record each symbol's call.

    With `anew`, the records begin again on today's prices. With `replay`, it is the morning after that day, and the
    journal is neither read nor written.
    """
    refuse_shared_splits(watchlist, settings)
    settings = replace(settings, scheduler=None)  # a cluster cannot read the journal
    path, code = journal_path(settings.workspace), plugin_code(pool)
    if replay:
        now = datetime.combine(replay + timedelta(days=1), time()).astimezone()
        work = _Round(watchlist, pool, settings, Occasion(now, scratch, code, anew, replay), scratch)
    else:
        now = clock.now().astimezone().replace(microsecond=0)
        occasion = Occasion(now, partial(reading, path), code, anew, replay)
        work = _Round(watchlist, pool, settings, occasion, partial(writing, path))
    work.failed.update(watchlist.failed)

    joint = is_joint(watchlist, pool, settings)
    make_calls = _call_jointly if joint else _call_separately
    if replay or not path.exists() or _bring_up_to_date(work):
        make_calls(work)
    signals, weights_fault = (work.signals, None) if joint else _with_shares(work)
    return Morning(tuple(signals), work.failed, work.any_outdated, weights_fault, joint, path, replay)


def _bring_up_to_date(work: _Round) -> bool:
    """Migrate the journal before anyone reads it. Returns whether it can be used."""
    warn_if_empty(journal_path(work.settings.workspace), "A new journal begins in it.")
    try:
        with work.write() as journal:
            journal.recognise(work.occasion.code)
    except RwmaError as error:
        work.fail_all(error)
        return False
    return True


def _call_separately(work: _Round) -> None:
    entries, cash = work.watchlist.entries, starting_cash(work.watchlist, work.settings)
    jobs = [(entry, (work.occasion, cuts_for(place), cash[place])) for place, entry in enumerate(entries)]
    with Workers(work.pool, work.settings) as workers:
        outcomes = workers.map(_draft_entry, jobs, "Signals")
        while some_entries := list(islice(outcomes, TOGETHER)):
            drafts = []
            for symbol, outcome in (pair for entry in some_entries for pair in entry.items()):
                if isinstance(outcome, Draft):
                    drafts.append(outcome)
                else:
                    work.fail(symbol, outcome)
            _enter_all(work, drafts)


def _draft_entry(
    entry: Entry, wanted: tuple[Occasion, int, float], pool: Pool, settings: Settings
) -> dict[str, Draft | OldData | str]:
    """A worker's task. `wanted` also has the cuts of the look-ahead check, and each symbol's starting cash."""
    occasion, cuts, cash = wanted

    def draft_one(prices: Prices) -> Draft | OldData:
        try:
            return draft_alone(prices, pool, replace(settings, cash=cash), occasion, cuts)
        except OldData as error:
            return error

    return per_symbol(entry, settings, draft_one)


def _read_entry(entry: Entry, _nothing: None, _pool: Pool, settings: Settings) -> dict[str, Prices | str]:
    """A worker's task."""
    return per_symbol(entry, settings, lambda prices: prices)


def _read_all(work: _Round, workers: Workers) -> None:
    """Put each symbol's prices in the place of its source."""
    symbols: list[Entry] = []
    for loaded in workers.map(_read_entry, [(entry, None) for entry in work.watchlist.entries], "Reading"):
        for symbol, prices in loaded.items():
            if isinstance(prices, str):
                work.fail(symbol, prices)
            else:
                symbols.append(prices)
    work.watchlist = replace(work.watchlist, entries=symbols)


def _call_jointly(work: _Round) -> None:
    """Without one of its symbols a joint account is another portfolio, so then no symbol has a call."""
    with Workers(work.pool, work.settings) as workers:
        _read_all(work, workers)
        if work.failed:
            return
        try:
            _enter_all(work, [draft_jointly(work.watchlist, work.pool, work.settings, work.occasion, workers)])
        except SomeFailed as error:
            for symbol, reason in error.reasons.items():
                work.fail(symbol, reason)
        except OldData as error:
            work.fail_all(error)


def _enter_all(work: _Round, drafts: list[Draft]) -> None:
    """In one transaction."""
    if not drafts:
        return
    try:
        with work.write() as journal:
            signals = [signal for draft in drafts for signal in _enter(journal, _current(draft, journal, work))]
    except RwmaError as error:
        for symbol in (symbol for draft in drafts for symbol in draft.symbols):
            work.fail(symbol.end.name, error)
    else:
        work.signals += signals


def _current(draft: Draft, journal: Journal, work: _Round) -> Draft:
    """The draft, made again if another run has overtaken it."""
    if not is_overtaken(draft, journal):
        return draft
    occasion = replace(work.occasion, open_journal=lambda: nullcontext(journal))
    member = draft.symbols[0].member
    if member.setup.universe:
        return draft_jointly(work.watchlist, work.pool, draft.settings, occasion)
    return draft_alone(member.timing.prices, work.pool, draft.settings, occasion, cuts=0)


def _enter(journal: Journal, draft: Draft) -> Iterator[Signal]:
    """Record one account's calls, and score its earlier ones."""
    members = [symbol.member for symbol in draft.symbols]
    cut_short = any(len(each.prices.until(draft.settings.end)) < len(each.prices) for each in members)
    kept_bars = sum(len(each.prices) - len(each.timing.prices) for each in members)
    account = None
    for symbol in draft.symbols:
        member, timing = symbol.member, symbol.member.timing
        record, why_new = member.record, []
        if record is None or draft.begins_records:
            why_new = _why_new_record(journal.records(member.subject), member.setup)
            first_bar = member.prices.dates[0].item()
            record = journal.add_record(member.subject, member.setup, first_bar, draft.end.start, timing.now, account)
            account = record.account
        call = Call(symbol.decision, symbol.end.close, draft.end.data_hash, cut_short, __version__, timing.now)
        entry = enter_call(journal, record, call, symbol.news, timing)
        enter_backtest(journal, record, symbol.days)
        score_calls(journal, record, symbol.traded, timing, symbol.news.since)
        yield Signal(
            symbol=symbol.end,
            account=draft.end,
            freshness=_freshness(symbol, cut_short),
            timing=timing.of_last_year(),
            record=record,
            entry=entry,
            why_new_record=tuple(why_new),
            kept_bars=kept_bars,
        )


def _why_new_record(older: list[Record], setup: Setup) -> list[str]:
    """How this setup differs from the older record that is most like it."""
    if not older:
        return []
    fewest = min((differences(record.setup, setup) for record in reversed(older)), key=len)
    return fewest or ["--anew asks for it"]


def _freshness(symbol: SymbolDraft, cut_short: bool) -> Freshness:
    timing, prices, last_bar = symbol.member.timing, symbol.member.prices, symbol.end.last_bar
    # A joint call is for the latest day of any symbol, and needs the bar of each that traded then.
    missed = {*timing.days_missed(last_bar), *timing.bars_due(last_bar, symbol.end.call.as_of)}
    return Freshness(
        age_days=(timing.today - last_bar).days,
        days_missed=tuple(sorted(missed)),
        missing_days=tuple(timing.missing_days(since=prices.dates[-RECENT_BARS:][0].item())),
        has_calendar=prices.origin.calendar is not None,
        cut_short=cut_short,
    )


def _with_shares(work: _Round) -> tuple[list[Signal], str | None]:
    """The signals with the share of the whole equity that each separate account has grown to, and any fault in weights.

    As in a backtest, the cash of a symbol that failed stays idle.
    """
    if not work.signals:
        return [], None
    shares, fault = Shares(work.settings), None
    weights = [shares.weight_of(signal.name, signal.symbol.other_names) for signal in work.signals]
    idle = sum(map(shares.weight_of, work.failed))
    try:
        shares.check(work.failed)
    except RwmaError as error:
        weights, idle, fault = [1.0] * len(weights), len(work.failed), str(error)
    equities = [weight * signal.account.equity for weight, signal in zip(weights, work.signals, strict=True)]
    whole = sum(equities) + idle or 1.0  # if all are ruined, none holds anything
    return [replace(signal, share=own / whole) for signal, own in zip(work.signals, equities, strict=True)], fault
