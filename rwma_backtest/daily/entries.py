"""What the journal holds. A record has calls, and a call gets an outcome once the next bar has come."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

from rwma_backtest.daily.setup import FRAME, Setup, Subject
from rwma_backtest.market.prices import Origin

EARLIEST_ZONE = timezone(timedelta(hours=14))  # where each date begins first


@dataclass(frozen=True)
class Record:
    """One subject's calls under one setup. A joint account has a record for each of its symbols."""

    number: int
    subject: Subject
    setup: Setup
    first_bar: date  # of the prices, which the indicators depend on
    start: date  # of the learning, which the weights and the draws depend on
    recorded_at: datetime
    account: int  # the number of the first record of its joint account, or else its own


@dataclass(frozen=True)
class Decision:
    """What the learner says after one day's close."""

    as_of: date
    action: str  # BUY, SELL or CASH
    p_up: float
    p_down: float | None  # None where the learner did not state it
    position: float  # the share of equity to hold
    has_order: bool | None  # whether the backtest gives an order to get there. None in a call from before format 3


@dataclass(frozen=True)
class Call:
    """A decision as it was recorded. Of a record's calls for one day, the last one counts."""

    decision: Decision
    close: float
    data_hash: str
    had_later_bars: bool  # the option end hid bars that the source already had
    version: str  # of rwma
    recorded_at: datetime

    @property
    def as_of(self) -> date:
        return self.decision.as_of

    @property
    def misdated(self) -> bool:
        """Whether it rests on a mistyped date, which a journal of format 1 may hold."""
        return _had_not_begun(self.as_of, self.recorded_at)


@dataclass(frozen=True)
class Outcome:
    """The move from the close of `as_of` to the next. Of a record's outcomes for one day, the last one counts."""

    as_of: date
    next_day: date
    move: float
    direction: int  # +1 up, -1 down, 0 flat
    late: bool  # the call was recorded when this could be known
    recorded_at: datetime

    @property
    def misdated(self) -> bool:
        return _had_not_begun(self.next_day, self.recorded_at)


@dataclass(frozen=True)
class BacktestDay:
    """The backtest after one day's close, whether or not a call was recorded. Of those for one day, the last counts."""

    as_of: date
    position: float
    has_order: bool
    equity: float  # for starting cash of 1


@dataclass(frozen=True)
class Revision:
    """A note that prices changed after they were seen."""

    text: str
    recorded_at: datetime

    def __str__(self) -> str:
        return f"{self.recorded_at.date()}: {self.text}"


def subject_of(origin: Origin, workspace: Path | None) -> Subject:
    source = origin.source or FRAME
    is_file = origin.session is None and not source.startswith("sample:")
    if is_file and origin.path:
        source = file_key(origin.path, workspace)
    return Subject(origin.symbol, source)


def file_key(path: Path, workspace: Path | None) -> str:
    """A file's name in the journal. It stays the same from any folder, and if the workspace moves."""
    path = path.parent.resolve() / path.name
    if workspace and path.is_relative_to(workspace.resolve()):
        path = path.relative_to(workspace.resolve())
    return path.as_posix()


def latest_day_at(moment: datetime) -> date:
    """The latest date that it is anywhere."""
    return moment.astimezone(EARLIEST_ZONE).date()


def _had_not_begun(day: date, moment: datetime) -> bool:
    return day > latest_day_at(moment)
