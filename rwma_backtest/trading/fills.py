"""The window's prices as the ledger sees them: each close, and where each trade would be filled."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.market.other_series import Rates, rates_known
from rwma_backtest.market.quality.recent import MONTH, mostly, previous
from rwma_backtest.market.quality.screen import Screened
from rwma_backtest.trading.money import years_since_last

FLAT = 1e-6  # a move under this share of the price is no move

AT_OPEN, AT_NEXT_CLOSE, AT_SIGNAL_CLOSE = 0, 1, 2
AT_LAST_CLOSE = 3  # among several symbols, on the day that one leaves the universe
NO_FILL = 4  # and on a day on which one has no bar
FILL_NAMES = ("next open", "next close", "signal close", "last close")


@dataclass(frozen=True)
class Market:
    """One row per bar. `fill[t]` is the price for a decision taken after close t - 1.

    A joint market has a column per symbol in all but `dates` and `interest`. Its closes are carried over days without
    a bar, and are NaN where a symbol is not in the universe.
    """

    dates: np.ndarray  # datetime64[D]
    close: np.ndarray
    fill: np.ndarray
    fill_kind: np.ndarray
    can_buy: np.ndarray  # at that fill; an order that cannot trade waits
    can_sell: np.ndarray
    interest: np.ndarray  # the share that cash has earned since the previous close

    def __getitem__(self, rows: slice) -> Market:
        return Market(**{name: values[rows] for name, values in vars(self).items()})

    @property
    def is_joint(self) -> bool:
        return self.close.ndim == 2

    @property
    def outcomes(self) -> np.ndarray:
        return outcomes_of(self.close)


def outcomes_of(close: np.ndarray) -> np.ndarray:
    """The sign of each day's move to the next close; 0 where flat, and on the last day."""
    move, least = np.diff(close, axis=0, append=close[-1:]), FLAT * np.abs(close)
    return (move >= least).view(np.int8) - (move <= -least).view(np.int8)


def by_symbol(values: np.ndarray) -> np.ndarray:
    """Days x symbols, from an array that has a value per day if there is only one symbol."""
    return values.reshape(len(values), -1)


def in_any_symbol(flags: np.ndarray) -> np.ndarray:
    """For each day, whether any symbol's value is true, or not zero."""
    return np.asarray(by_symbol(flags).any(axis=1))


def interest_since_last(rates: Rates, dates: np.ndarray) -> np.ndarray:
    """The share that cash earns up to each close, at the rate that was known at the close before."""
    if rates == 0:
        return np.zeros(len(dates))
    return np.nan_to_num(previous(rates_known(rates, dates))) * years_since_last(dates)


def make_market(screened: Screened, fill: str, rates: Rates = 0.0) -> Market:
    """Apply a fill rule to the whole history. A row depends on no later one."""
    dates, close = screened.prices.dates, screened.prices.close
    opens = screened.prices.columns.get("open", np.full(len(close), np.nan))
    kind = np.full(len(close), AT_OPEN, np.int8)
    kind[np.isnan(opens)] = AT_NEXT_CLOSE
    if fill == "close":
        kind[:] = AT_SIGNAL_CLOSE
    elif fill == "auto":
        never_shuts = _traded_every_day(dates)
        # Old data that knows only closes repeats each as its own day's open, which fills a day late anyway.
        repeated = (opens == close) & mostly(opens == close)
        kind[(stale_opens(opens, close) | repeated) & ~never_shuts] = AT_NEXT_CLOSE
        kind[np.isnan(opens) & never_shuts] = AT_SIGNAL_CLOSE
    is_early = kind == AT_SIGNAL_CLOSE  # and so filled by the bar before

    def at_the_fill(flags: np.ndarray) -> np.ndarray:
        return np.where(is_early, previous(flags, flags[0]), flags) & (price > 0)

    price = np.where(is_early, previous(close, close[0]), np.where(kind == AT_OPEN, opens, close))
    return Market(
        dates=dates,
        close=close.copy(),
        fill=price,
        fill_kind=kind,
        can_buy=at_the_fill(screened.can_buy),
        can_sell=at_the_fill(screened.can_sell),
        interest=interest_since_last(rates, dates),
    )


def stale_opens(opens: np.ndarray, close: np.ndarray) -> np.ndarray:
    """Where the open copied the previous close on most of the last 20 bars."""
    copied = np.abs(opens[1:] - close[:-1]) < FLAT * np.abs(close[:-1])
    return np.append(False, mostly(copied))


def _traded_every_day(dates: np.ndarray) -> np.ndarray:
    steps = MONTH - 1
    unbroken = np.zeros(len(dates), bool)
    days = dates.view(np.int64)
    unbroken[steps:] = days[steps:] - days[:-steps] == steps
    return unbroken


def count_fills(market: Market) -> dict[str, int]:
    """On how many days a trade would get each kind of price. Each symbol's days count."""
    kinds = market.fill_kind[1:]
    counts = {FILL_NAMES[kind]: np.count_nonzero(kinds == kind) for kind in (AT_OPEN, AT_NEXT_CLOSE, AT_SIGNAL_CLOSE)}
    return {name: int(count) for name, count in counts.items() if count}


def fill_warnings(market: Market, fill: str) -> list[str]:
    """Where trades get another price than a true next open."""
    if fill == "close":
        return ["Trades are filled at the very close that gave the signal, which a real order can hardly get."]
    warnings = []
    days = len(market.dates) - 1
    delayed = market.dates[1:][market.fill_kind[1:] == AT_NEXT_CLOSE]
    if len(delayed):
        warnings.append(
            f"Opens are missing or stale on {len(delayed):,} of {days:,} days, between {delayed[0]} and "
            f"{delayed[-1]}; trades on those days are delayed to the next close."
        )
    if fill == "open":
        stale = np.count_nonzero(stale_opens(market.fill, market.close) & (market.fill_kind == AT_OPEN))
        if stale:
            warnings.append(
                f"Opens are stale on {stale:,} of {days:,} days: they copy the previous close. --fill open trusts "
                "them, which can flatter the result."
            )
    return warnings
