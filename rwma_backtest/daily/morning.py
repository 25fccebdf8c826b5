"""What one morning gives: a signal for each symbol, and the reason for each that has none."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from rwma_backtest.daily.backtest import AccountEnd, SymbolEnd
from rwma_backtest.daily.entries import Record
from rwma_backtest.daily.recording import Entry
from rwma_backtest.daily.timing import Timing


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

    symbol: SymbolEnd
    account: AccountEnd  # its own, or the joint one
    freshness: Freshness
    timing: Timing  # of its last year
    record: Record
    entry: Entry
    why_new_record: tuple[str, ...]  # if this call begins one beside an older one
    kept_bars: int  # early ones that came from the journal, since a source no longer has them
    share: float = 1.0  # of the whole equity, that its account has

    @property
    def name(self) -> str:
        return self.symbol.name

    @property
    def held(self) -> float:
        """The share of the whole equity that the backtest holds at the last close."""
        return self.share * self.symbol.call.held

    @property
    def target(self) -> float:
        """The share of the whole equity that the learner wants."""
        return self.share * self.symbol.call.position

    @property
    def to_hold(self) -> float:
        """The share of the whole equity that the backtest holds once any order is filled."""
        return self.share * self.symbol.to_hold

    @property
    def order(self) -> str | None:
        return self.symbol.call.order

    @property
    def command(self) -> str | None:
        """None if no command would give the same call."""
        return None if self.kept_bars else self.account.command

    @property
    def changed(self) -> bool | None:
        """Whether it differs from the last call for an earlier day, if there is one."""
        previous = self.entry.previous
        return None if previous is None else previous.decision.action != self.symbol.call.action

    @property
    def recorded_action(self) -> str | None:
        standing = self.entry.standing
        return None if standing is None else standing.decision.action

    @property
    def is_sound(self) -> bool:
        """Whether it is today's call, and the one that the journal holds."""
        is_current = not self.freshness.old and not self.freshness.cut_short
        return (is_current or self.is_delisted) and self.recorded_action == self.symbol.call.action

    @property
    def is_delisted(self) -> bool:
        """Whether it left a joint account so long ago that nobody can just have forgotten to update it."""
        return (self.symbol.call.as_of - self.symbol.last_bar).days > 365


@dataclass(frozen=True)
class Morning:
    """A whole watchlist's calls."""

    signals: tuple[Signal, ...]
    failed: dict[str, str]  # why a symbol has no call
    any_outdated: bool  # some have none only because their prices could not be refreshed
    weights_fault: str | None  # why the symbols' weights could not be used, so that they count as equal
    is_joint: bool
    journal: Path
    replay: date | None  # if this is the morning after that past day

    @property
    def joint(self) -> AccountEnd | None:
        """The account that all the symbols share, if they do."""
        return self.signals[0].account if self.is_joint and self.signals else None

    @property
    def is_sound(self) -> bool:
        return not self.failed and all(signal.is_sound for signal in self.signals)
