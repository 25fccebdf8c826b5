"""The one stage that decides, for each bar, which prices are real and whether an order could trade there.

Runs, portfolios, the journal and `rwma inspect` all use its answer.
"""

from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.errors import DataError, counted, some
from rwma_backtest.market.calendars import steps_of
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality import false_prices, no_trade
from rwma_backtest.market.quality.doubts import Doubt, doubts, nonpositive
from rwma_backtest.market.quality.recent import YEAR, Moves, trailing_sum
from rwma_backtest.market.quality.rows import SPARSE_BARS, WEEK, keep_trading_days
from rwma_backtest.notices import Kind, Notice, notices_of

LONG_GAP_DAYS = 11  # longer than any exchange's holidays


@dataclass(frozen=True)
class Finding:
    """One kind of fault, and the bars that have it."""

    bars: np.ndarray  # true or false for each
    text: str  # with {days} where they are counted and named


@dataclass(frozen=True)
class Screened:
    """Trading days alone, with NaN for each open, high or low that is not real."""

    prices: Prices
    quoted: Prices  # the same days, before any price was set aside
    moves: Moves
    can_buy: np.ndarray  # true or false for each bar
    can_sell: np.ndarray
    dropped: list[Notice]  # about the rows that are gone
    findings: list[Finding]

    def doubts(self, first: int) -> list[str]:
        """What stops a backtest whose window begins at row `first`."""
        found: list[Doubt] = nonpositive(self.prices, first) + doubts(self.quoted, self.moves, _warm_up(first))
        return [f"{self.prices.origin.symbol}: {doubt.text}" for doubt in found]

    def refuse_doubts(self, first: int) -> None:
        """Stop at the first doubt, and count the others, so that the user knows what is still to come."""
        found = self.doubts(first)
        if len(found) > 1:
            raise DataError(f"{found[0]} {counted(len(found) - 1, 'more day')} in doubt: rwma inspect lists them.")
        if found:
            raise DataError(found[0])

    def notices(self, first: int) -> list[Notice]:
        """What the reader of a backtest whose window begins at row `first` should know of the prices."""
        used = slice(_warm_up(first), None)
        dates = self.prices.dates[used]
        texts = _spacing(dates)
        for finding in self.findings:
            days = dates[finding.bars[used]]
            if len(days):
                texts.append(finding.text.format(days=f"{counted(len(days), 'day')} ({some(days)})"))
        return [*notices_of(Kind.SOURCE, self.prices.origin.warnings), *self.dropped, *notices_of(Kind.PRICES, texts)]


def screen(prices: Prices) -> Screened:
    """Judge every bar. No later bar changes the verdict on an earlier daily one."""
    prices, dropped = keep_trading_days(prices)
    moves = Moves.of(prices.close)

    false_range = false_prices.false_ranges(prices)
    late_range = false_prices.ranges_after_the_close(prices)
    real = _without(prices, ("high", "low"), false_range | late_range)
    false_open = false_prices.false_opens(real, moves.typical)
    real = _without(real, ("open",), false_open)

    halted = no_trade.halts(prices)
    locked = no_trade.locks(prices, moves.signed, halted)
    findings = [
        _holes(prices),
        Finding(false_open, "The open does not fit the day's other prices on {days}, and counts as missing."),
        Finding(false_range, "The high and low do not fit the day's other prices on {days}, and count as missing."),
        Finding(late_range, "The high and low cover hours after the close on {days}, and count as missing."),
        Finding(halted, "Nothing traded on {days}. Orders wait for the next day with trades."),
        Finding(
            locked,
            "The price jumped and stayed at one level on {days}, as at an exchange's limit. "
            "A buy waits after such a rise, and a sale after such a fall.",
        ),
    ]
    return Screened(
        prices=real,
        quoted=prices,
        moves=moves,
        can_buy=~halted & ~(locked & (moves.signed > 0)),
        can_sell=~halted & ~(locked & (moves.signed < 0)),
        dropped=dropped,
        findings=findings,
    )


def _warm_up(first: int) -> int:
    """A fault in the year before the window reaches into it, through the indicators."""
    return max(first - YEAR, 0)


def _without(prices: Prices, names: tuple[str, ...], false: np.ndarray) -> Prices:
    if not false.any():
        return prices
    blanked = {name: np.where(false, np.nan, prices.columns[name]) for name in names}
    return replace(prices, columns=prices.columns | blanked)


def _holes(prices: Prices) -> Finding:
    blank = {name: np.isnan(values) for name, values in prices.columns.items()}
    names = " or ".join(name for name, holes in blank.items() if holes.any())
    return Finding(
        np.any(list(blank.values()), axis=0),
        f"The {names} is missing on {{days}}. "
        "Indicators take a missing price from that day's others, and a missing volume as zero.",
    )


def _spacing(dates: np.ndarray) -> list[str]:
    """Warnings of bars that are not daily, and of long gaps."""
    steps = steps_of(dates)
    if not len(steps):
        return []
    is_daily = 2 * np.count_nonzero(steps == 1) > len(steps)
    usual = 1.0 if is_daily else float(np.median(steps))  # the median is slow where most values are equal
    warnings = []
    if usual >= WEEK:
        warnings.append(
            f"The bars are {_period(usual)}, not daily: each 'day' and each indicator period means one bar."
        )
    elif len(stretch := np.flatnonzero(trailing_sum(steps >= WEEK, SPARSE_BARS) == SPARSE_BARS)):
        warnings.append(
            f"Between {dates[stretch[0] + 1 - SPARSE_BARS]} and {dates[stretch[-1] + 1]} there are weekly or "
            "monthly bars among the daily ones. Each counts as one day."
        )
    gaps = np.flatnonzero(steps > max(LONG_GAP_DAYS, 2.5 * usual))
    if len(gaps):
        longest = gaps[steps[gaps].argmax()]
        warnings.append(
            f"The dates have {counted(len(gaps), 'long gap')}; the longest is {steps[longest]:,} days, "
            f"from {dates[longest]} to {dates[longest + 1]}. Nothing can be traded in a gap."
        )
    return warnings


def _period(days: float) -> str:
    if days < 10:
        return "weekly"
    if 25 < days < 35:
        return "monthly"
    return f"about {days:.0f} days apart"
