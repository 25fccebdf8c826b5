"""One day of a backtest: the votes, the draw, the trade and the outcome."""

from dataclasses import dataclass
from datetime import date as Date

from rwma_backtest.results.summary import Call


@dataclass(frozen=True)
class Trade:
    """A row of `Result.trades`."""

    signal_date: str
    action: str
    position: float
    filled_at: str
    price: float
    units: float
    cost: float
    equity: float  # at that day's close
    symbol: str | None = None  # in a joint run


@dataclass(frozen=True)
class Outcome:
    """The next close."""

    date: Date
    close: float | None  # None in a joint run
    move: float  # of the price, or of buy-and-hold in a joint run
    result: str  # hit, miss, cash or flat
    equity: float


@dataclass(frozen=True)
class PreviousCall:
    action: str
    p_up: float
    p_down: float


@dataclass(frozen=True)
class Explanation:
    symbol: str
    close: float | None  # None in a joint run
    equity: float
    learner: str
    sleeping: bool
    call: Call  # with every expert among its leaders
    previous: PreviousCall | None
    random_number: float | None  # None where nothing is drawn
    point: float | None  # where that put the draw on the line from 0 to 1
    trades: tuple[Trade, ...]  # at the next day's fills
    outcome: Outcome | None  # None on the last day
    warnings: tuple[str, ...]
