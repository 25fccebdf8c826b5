"""The daily signal: the last row of a backtest from a pinned start, entered in the journal."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from rwma_backtest import clock, progress
from rwma_backtest.daily.backtest import LastDay, last_day
from rwma_backtest.daily.entries import Call, Decision, Record, Subject, subject_of
from rwma_backtest.daily.joining import join
from rwma_backtest.daily.journal import Journal, journal_path, writing
from rwma_backtest.daily.plugin_code import PluginCode, plugin_code
from rwma_backtest.daily.recording import Entry, enter_call
from rwma_backtest.daily.scoring import score_calls
from rwma_backtest.daily.setup import Setup, differences, make_setup
from rwma_backtest.daily.timing import Timing, timing_of
from rwma_backtest.errors import DataError, some
from rwma_backtest.experts.lookahead import cuts_for
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.watchlist import Watchlist, alone, per_symbol, refuse_shared_splits, unused
from rwma_backtest.notices import Notice
from rwma_backtest.results import summary
from rwma_backtest.settings import Settings
from rwma_backtest.version import __version__

RECENT_BARS = 30  # a bar that a file lacks is named for this long


class OldData(DataError):
    """There is no call, but only because some prices are not the latest."""


@dataclass(frozen=True)
class Freshness:
    """Whether a call rests on the latest prices."""

    age_days: int  # since the last bar
    days_missed: tuple[date, ...]  # on which the market has traded since
    missing_days: tuple[date, ...]  # on which it traded before, though the prices have no bar
    has_calendar: bool  # without one, a day missed may have been a holiday
    cut_short: bool  # by the option end

    @property
    def old(self) -> bool:
        return bool(self.days_missed)


@dataclass(frozen=True)
class Signal:
    """One symbol's call of the day."""

    decision: Decision
    call: summary.Call  # the same, with all that the journal does not keep
    experts: int
    freshness: Freshness
    record: Record
    entry: Entry
    why_new_record: tuple[str, ...]  # if this call begins one beside an older one
    command: str | None  # None if no command would give the same call
    kept_bars: int  # early ones that came from the journal, since the source no longer has them
    notices: tuple[Notice, ...]

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.notices]

    @property
    def changed(self) -> bool | None:
        """Whether it differs from the last call for an earlier day, if there is one."""
        previous = self.entry.previous
        return None if previous is None else previous.decision.action != self.decision.action

    @property
    def recorded_action(self) -> str | None:
        standing = self.entry.standing
        return None if standing is None else standing.decision.action

    @property
    def is_sound(self) -> bool:
        """Whether it is today's call, and the one that the journal holds."""
        is_current = not self.freshness.old and not self.freshness.cut_short
        return is_current and self.recorded_action == self.decision.action


@dataclass(frozen=True)
class Morning:
    """A whole watchlist's calls."""

    signals: tuple[Signal, ...]
    failed: dict[str, str]  # why a symbol has no call
    any_outdated: bool  # some have none only because their prices could not be refreshed
    journal: Path


@dataclass(frozen=True)
class _Job:
    """What one symbol's call is made from."""

    prices: Prices  # as the source gives them today
    pool: Pool
    code: PluginCode
    settings: Settings
    anew: bool
    cuts: int  # in the look-ahead check


def daily_signals(watchlist: Watchlist, pool: Pool, settings: Settings, anew: bool) -> Morning:
    """Make and record each symbol's call. With `anew`, the records begin again on today's prices."""
    refuse_shared_splits(watchlist, settings)
    code = plugin_code(pool)
    signals: list[Signal] = []
    outdated: list[str] = []
    failed = dict(watchlist.failed)

    def add_signal(prices: Prices) -> None:
        try:
            if prices.origin.outdated:
                raise OldData(prices.origin.warnings[-1])
            signals.append(_signal(_Job(prices, pool, code, alone(prices, settings), anew, cuts_for(len(signals)))))
        except OldData:
            outdated.append(prices.origin.symbol)
            raise

    for entry in progress.track(watchlist.entries, "Signals", len(watchlist.entries)):
        for symbol, reason in per_symbol(entry, settings, add_signal).items():
            if reason is not None:
                failed[unused(symbol, failed)] = reason
    return Morning(tuple(signals), failed, bool(outdated), journal_path(settings.workspace))


def _signal(job: _Job) -> Signal:
    """Find the record, run the backtest, and enter the call. The journal is not locked while the backtest runs."""
    own = job.settings
    timing = timing_of(job.prices, own.timezone, clock.now().astimezone().replace(microsecond=0))
    timing.refuse_future_bars()
    subject = subject_of(job.prices.origin, own.workspace)
    setup = make_setup(own, job.pool.experts.names, job.code.digest, list(job.prices.columns))
    path = journal_path(own.workspace)

    with writing(path) as journal:
        journal.recognise(job.code)
        record = _matching_record(journal, subject, setup)
        prices, settings = _pinned(journal, record, job)

    backtest = last_day(prices, job.pool, settings, job.cuts)
    _refuse_old_others(job, backtest, timing.now)

    with writing(path) as journal:
        if _matching_record(journal, subject, setup) == record:
            first_bar = prices.dates[0].item()
            why_new: list[str] = []
            if record is None or (job.anew and (record.first_bar, record.start) != (first_bar, backtest.start)):
                why_new = _why_new_record(journal.records(subject), setup)
                record = journal.add_record(subject, setup, first_bar, backtest.start, timing.now)
            signal = _enter(journal, record, backtest, prices, timing, settings.end)
            return replace(signal, why_new_record=tuple(why_new))
    return _signal(job)  # another run has just begun the record, and pinned its start


def _refuse_old_others(job: _Job, backtest: LastDay, now: datetime) -> None:
    """A call must rest on the latest bar of each other series that it reads. Tomorrow's backtest would differ."""
    dates = backtest.prices.dates
    for name, lag in backtest.lags.items():
        other = job.pool.series.others[name]
        timing = timing_of(other, job.settings.timezone, now)
        timing.refuse_future_bars()
        needed = dates[max(len(dates) - 1 - lag, 0)].item()
        lacking = timing.bars_due(other.dates[-1].item(), needed)
        if lacking:
            cause = other.origin.warnings[-1] if other.origin.outdated else "Bring it up to date."
            raise OldData(
                f"OLD DATA in {name}: its last bar is {other.dates[-1]}, and it lacks {some(lacking)}. {cause}"
            )


def _matching_record(journal: Journal, subject: Subject, setup: Setup) -> Record | None:
    """The record to go on with: the newest one with this setup."""
    matching = [record for record in journal.records(subject) if not differences(record.setup, setup)]
    return matching[-1] if matching else None


def _pinned(journal: Journal, record: Record | None, job: _Job) -> tuple[Prices, Settings]:
    """The prices and the settings under which today's backtest continues the record's earlier ones."""
    if record is None or job.anew:
        return job.prices, job.settings
    prices = job.prices
    if record.first_bar not in prices.dates.tolist():
        prices = join(record, journal.prices(record), prices)
    return prices, replace(job.settings, start=record.start)


def _why_new_record(older: list[Record], setup: Setup) -> list[str]:
    """How this setup differs from the older record that is most like it."""
    if not older:
        return []
    fewest = min((differences(record.setup, setup) for record in reversed(older)), key=len)
    return fewest or ["--anew asks for it"]


def _enter(
    journal: Journal, record: Record, backtest: LastDay, prices: Prices, timing: Timing, end: date | None
) -> Signal:
    """Record the call, and score the earlier ones. `prices` is the whole history, with any bars from the journal."""
    as_of = backtest.decision.as_of
    cut_short = len(prices.until(end)) < len(prices)
    call = Call(
        decision=backtest.decision,
        close=float(backtest.prices.close[-1]),
        data_hash=backtest.data_hash,
        had_later_bars=cut_short,
        version=__version__,
        recorded_at=timing.now,
    )
    entry = enter_call(journal, record, call, prices, timing)

    first_call = min(day for each in journal.records(record.subject) for day in [as_of, *journal.standing_calls(each)])
    score_calls(journal, record, backtest.prices, timing, timing.missing_days(since=first_call))

    freshness = Freshness(
        age_days=(timing.today - as_of).days,
        days_missed=tuple(timing.days_missed(as_of)),
        missing_days=tuple(timing.missing_days(since=prices.dates[-RECENT_BARS:][0].item())),
        has_calendar=prices.origin.calendar is not None,
        cut_short=cut_short,
    )
    kept_bars = len(prices) - len(timing.prices)
    return Signal(
        decision=backtest.decision,
        call=backtest.call,
        experts=backtest.experts,
        freshness=freshness,
        record=record,
        entry=entry,
        why_new_record=(),
        command=None if kept_bars else backtest.command,
        kept_bars=kept_bars,
        notices=backtest.notices,
    )
