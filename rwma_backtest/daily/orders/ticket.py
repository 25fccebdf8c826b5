"""The morning's orders for one real account, or the reasons why there are none."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from rwma_backtest.daily.morning import Morning, Signal
from rwma_backtest.daily.notes import doubts_on
from rwma_backtest.daily.orders.holdings import Export, Holdings, holdings_in
from rwma_backtest.daily.orders.spelling import Spelling
from rwma_backtest.errors import DataError, some
from rwma_backtest.formats import share
from rwma_backtest.limits import MAX_ACCOUNT
from rwma_backtest.report import sentences
from rwma_backtest.settings import Settings, checks
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.orders import Positions, cash_after, size_orders

OLD_EXPORT = timedelta(hours=18)  # yesterday evening's will do, and yesterday morning's will not
OTHER_PRICE = 1.25  # times the last close, or that much less: more than a night's move
USUAL_SPLITS = (1.5, 2, 3, 4, 5, 8, 10, 15, 20, 25, 50)


@dataclass(frozen=True)
class Wishes:
    """How the user wants the orders made."""

    cash: float | None  # in the account, in place of any in the holdings
    lot: float
    held_as: Mapping[str, str]

    @classmethod
    def checked(cls, cash: object, lot: object, held_as: object) -> Wishes:
        return cls(
            cash=None if cash is None else checks.number("cash", cash, lambda _: True, "an amount of money"),
            lot=checks.not_negative("lot", lot),
            held_as=checks.spellings("held_as", held_as),
        )


@dataclass(frozen=True)
class Line:
    """One symbol's part of the ticket. All but `price` and `share` are in units."""

    symbol: str  # as the broker spells it, if the user has said
    held: float
    bought: float  # negative for a sale, and 0 to hold
    price: float  # the last close, before any adjustment
    share: float  # of equity, that the backtest holds after its orders
    fills_at_close: bool

    @property
    def target(self) -> float:
        return round(self.held + self.bought, 9) + 0.0

    @property
    def side(self) -> str:
        return "BUY" if self.bought > 0 else "SELL"

    @property
    def value(self) -> float:
        return abs(self.bought) * self.price

    @property
    def sold_short(self) -> float:
        """The part of a sale that the account does not own."""
        return min(-self.bought, -self.target) if self.bought < 0 and self.target < 0 else 0.0


@dataclass(frozen=True)
class Ticket:
    as_of: date  # the last close
    lines: list[Line]  # sales, then purchases, then the rest
    equity: float  # the cash and the run's symbols, at that close
    cash: float
    cash_after: float  # if the orders were filled at that close, less their costs
    left_alone: list[str]
    notes: list[str]
    export: Export

    @property
    def orders(self) -> list[Line]:
        return [line for line in self.lines if line.bought]


def objections_to(morning: Morning) -> list[str]:
    """Why these calls must not become orders. One symbol's is enough: all shares of the account depend on it."""
    found = sentences.failures(morning.failed)
    if morning.weights_fault:
        found.append(morning.weights_fault)
    if not morning.signals and not found:
        found.append("The list of symbols is empty.")
    for signal in morning.signals:
        if not signal.is_sound:
            found.append(f"{signal.name}: {doubts_on(signal)[0]}")
        elif signal.symbol.quote <= 0 and not signal.is_delisted:
            found.append(f"{signal.name}: its last close is {signal.symbol.quote:g}. Take it off the list.")
    return found or _behind_the_others(morning.signals)


def make_ticket(morning: Morning, export: Export, wishes: Wishes, settings: Settings) -> Ticket:
    """Size the orders. There must be no objection to the calls."""
    signals = [signal for signal in morning.signals if not signal.is_delisted]
    names = [signal.name for signal in signals]
    spelling = Spelling(names, wishes.held_as)
    holdings = holdings_in(export, spelling, wishes.cash)
    account = Positions(
        cash=holdings.cash,
        units=np.array([holdings.units.get(name, 0.0) for name in names]),
        prices=np.array([signal.symbol.quote for signal in signals]),
        gaps=np.array([signal.symbol.gap for signal in signals]),
        before=np.array([signal.held for signal in signals]),
        after=np.array([signal.to_hold for signal in signals]),
    )
    if not 0 < account.equity < MAX_ACCOUNT:
        raise DataError(
            f"{export.label}: the cash and the run's symbols come to {account.equity:,.10g}, which cannot be "
            "invested. Check the cash and the quantities."
        )
    terms = replace(Terms.of(settings), order_fee=settings.fee)
    orders = size_orders(account, wishes.lot, terms)
    lines = [
        Line(spelling.at_broker(each.name), held, bought, each.symbol.quote, each.to_hold, each.symbol.fills_at_close)
        for each, held, bought in zip(signals, account.units.tolist(), orders.tolist(), strict=True)
    ]
    ticket = Ticket(
        as_of=max(signal.symbol.call.as_of for signal in signals),
        lines=sorted(lines, key=lambda line: (not line.bought, line.bought > 0)),
        equity=account.equity,
        cash=account.cash,
        cash_after=cash_after(account, orders, account.prices, terms),
        left_alone=holdings.left_alone,
        notes=[],
        export=export,
    )
    return replace(ticket, notes=[*_other_prices(signals, holdings), *_cautions(ticket, signals), *holdings.notes])


def _behind_the_others(signals: tuple[Signal, ...]) -> list[str]:
    """On an evening when only some files have been updated, the others are old already."""
    latest: dict[object, date] = {}
    for signal in signals:
        zone = signal.timing.zone
        latest[zone] = max(latest.get(zone, date.min), signal.symbol.last_bar)
    found = []
    for signal in signals:
        lacking = signal.timing.bars_due(signal.symbol.last_bar, latest[signal.timing.zone])
        if lacking and not signal.is_delisted:
            found.append(
                f"{signal.name}: OLD DATA: it has no bar for {some(lacking)}, as other symbols have. Bring it up to "
                f"date. If its market closes later, name its calendar in rwma.toml under [symbols.{signal.name}]."
            )
    return found


def _other_prices(signals: list[Signal], holdings: Holdings) -> list[str]:
    notes = []
    for signal in signals:
        theirs, ours = holdings.prices.get(signal.name), signal.symbol.quote
        if theirs and _looks_like_a_split(max(theirs / ours, ours / theirs)):
            raise DataError(
                f"The holdings price {signal.name} at {theirs:,.6g}, and its last close is {ours:,.6g}, as on the "
                "morning of a split. Orders would be wrong until the prices have a bar after it."
            )
        if theirs and not 1 / OTHER_PRICE < theirs / ours < OTHER_PRICE:
            notes.append(
                f"CHECK {signal.name}: the holdings price it at {theirs:,.6g}, and its last close is {ours:,.6g}. "
                "After a split, or in another currency, all these orders are wrong."
            )
    return notes


def _looks_like_a_split(ratio: float) -> bool:
    """Before the open a broker's price is the last close, so after a split it is a whole multiple almost exactly."""
    return any(abs(ratio / usual - 1) < 0.005 for usual in USUAL_SPLITS)


def _has_drifted(signals: list[Signal]) -> bool:
    """Whether a symbol has a quarter more of the equity than it would have in a backtest that began now."""
    if signals[0].record.setup.universe:
        return any(abs(each.to_hold) > 1.25 * abs(each.target) > 0 for each in signals)
    equities = [each.account.equity for each in signals]
    return max(equities) > 1.25 * sum(equities) / len(equities)


def _cautions(ticket: Ticket, signals: list[Signal]) -> list[str]:
    notes = []
    if ticket.cash_after < 0:
        notes.append("The account is overdrawn, and these orders do not mend that.")
    timings = [signal.timing for signal in signals]
    saved = ticket.export.saved
    if saved and timings[0].now - saved > OLD_EXPORT:
        notes.append(f"The holdings were saved on {saved:%Y-%m-%d}. If you have traded since, export them again.")
    too_dear = [line.symbol for line in ticket.lines if abs(line.share) >= 0.01 and not line.target]
    if too_dear:
        notes.append(f"One lot of {some(too_dear)} costs more than its share allows. --lot 0 gives fractions.")
    if not ticket.orders:
        return notes
    if any(timing.is_unfinished for timing in timings):
        notes.append(f"CHECK: the market is still open, so the bar of {ticket.as_of} is not its close.")
    if not any(timing.is_in_time(ticket.as_of) for timing in timings):
        notes.append(
            f"It is past noon on the day after {ticket.as_of}. If the market has closed since, update the prices."
        )
    exposure = sum(abs(line.target) * line.price for line in ticket.lines) / ticket.equity
    if exposure > 1.1:
        notes.append(f"The positions come to {share(exposure, 0)} of the equity, so they need margin.")
    if len(signals) > 1 and all(each.entry.previous is None for each in signals) and _has_drifted(signals):
        notes.append(
            f"The shares are those that the backtest has grown to since {min(each.account.start for each in signals)}. "
            f"To begin from your weights, set learn_from to that day and start to {ticket.as_of - timedelta(weeks=1)}."
        )
    zones = {str(timing.zone) for timing in timings if timing.zone} - {"UTC"}
    if len(zones) > 1 or "Europe/London" in zones:
        notes.append("CHECK the currencies: none is converted, and London quotes in pence. All must be the cash's.")
    return notes
