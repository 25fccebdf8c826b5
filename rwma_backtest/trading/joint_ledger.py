"""The ledger's day in a joint market, where all of an account's symbols share its cash.

A day has three moments at which orders are filled: the close that gave the signal, the open, and the close. Each
order is sized on the equity at its own moment.
"""

from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import blocks, in_threads, kernel, lean_kernel, summing_kernel
from rwma_backtest.trading import halts, rebalancing
from rwma_backtest.trading.books import DUST, Books, Flows, Tally, Trips
from rwma_backtest.trading.fills import AT_LAST_CLOSE, AT_NEXT_CLOSE, AT_OPEN, AT_SIGNAL_CLOSE, Market
from rwma_backtest.trading.joint_trips import count_trips, note_trades
from rwma_backtest.trading.money import Terms, interest_earned, price_paid, short_charge
from rwma_backtest.trading.rebalancing import SLACK, Fills, Holdings, Quotes, worth
from rwma_backtest.trading.targets import ACCOUNTS, CASH, Rows, Targets, write_row

MOMENTS = (AT_SIGNAL_CLOSE, AT_OPEN, AT_LAST_CLOSE, AT_NEXT_CLOSE)  # in a day's order, with the sales of leavers
SUMS_OF_FLOWS = 2  # that are kept side by side. Each takes days x symbols, and their number fixes the last digits


class _Days(NamedTuple):
    """The market and the terms, as kernels take them."""

    close: np.ndarray
    fill: np.ndarray
    fill_kind: np.ndarray
    can_buy: np.ndarray
    can_sell: np.ndarray
    interest: np.ndarray
    short_fees: np.ndarray
    halt_moves: np.ndarray
    cost: float
    order_fee: float
    band: float
    floor: float


class _Desk(NamedTuple):
    """All that the kernel works with, for one block of accounts."""

    # A value per account:
    cash: np.ndarray
    standing_row: np.ndarray  # of targets
    solvent: np.ndarray
    any_order: np.ndarray
    # Accounts x symbols:
    units: np.ndarray
    targets: np.ndarray
    has_order: np.ndarray
    spent: np.ndarray  # on the open round trip, less what it has brought in
    owed: np.ndarray  # for a sale in a halt, once the symbol is back
    # A value per symbol, for whichever account's turn it is:
    quotes: Quotes
    fills: Fills
    new_targets: np.ndarray
    profits: np.ndarray

    @classmethod
    def of(cls, accounts: int, symbols: int) -> _Desk:
        return cls(
            cash=np.ones(accounts),
            standing_row=np.full(accounts, CASH),
            solvent=np.ones(accounts, bool),
            any_order=np.zeros(accounts, bool),
            units=np.zeros((accounts, symbols)),
            targets=np.zeros((accounts, symbols)),
            has_order=np.zeros((accounts, symbols), bool),
            spent=np.zeros((accounts, symbols)),
            owed=np.zeros((accounts, symbols)),
            quotes=Quotes(np.zeros(symbols), np.zeros(symbols, bool), np.zeros(symbols, bool)),
            fills=Fills(np.zeros(symbols, bool), np.zeros(symbols), np.zeros(symbols)),
            new_targets=np.zeros(symbols),
            profits=np.zeros(symbols),
        )


def trade_jointly(targets: Targets, market: Market, terms: Terms, shares: np.ndarray | None, with_trips: bool) -> Books:
    """The books of `ledger.keep_books`, with every curve but without the tally's figures of risk."""
    (length, count), symbols = targets.shape, market.close.shape[1]
    days = _Days(
        *(market.close, market.fill, market.fill_kind, market.can_buy, market.can_sell),
        interest=np.append(0.0, market.interest[1:]),
        short_fees=terms.short_fees(market.dates),
        halt_moves=halts.moves_by_sale(market),
        cost=terms.cost,
        order_fee=terms.order_fee,
        band=terms.band,
        floor=float(terms.floor),
    )
    longs, shorts = (Trips(*np.zeros((len(Trips._fields), count))) for _ in range(2))
    tally, curves = Tally(*np.zeros((len(Tally._fields), count))), np.zeros((length, count))
    weights = np.empty(0) if shares is None else shares.copy()

    parts = blocks(count, ACCOUNTS)
    groups = len(parts) if shares is None else min(SUMS_OF_FLOWS, len(parts))
    sums = [_no_flows(0 if shares is None else length, symbols) for _ in range(groups)]

    def trade_group(group: int) -> None:
        books = Books(tally, longs, shorts, curves, sums[group])
        for part in parts[group::groups]:
            rows, desk = targets.open_rows(), _Desk.of(part.stop - part.start, symbols)
            _trade(rows, targets.row, targets.renewed, part.start, part.stop, days, weights, with_trips, books, desk)

    in_threads(trade_group, range(groups))
    flows, *more = sums
    for other in more:
        for total, values in zip(flows, other, strict=True):
            if values.any():  # memory that is never written takes no room
                total += values
    tally.equity[:] = curves[-1]
    return Books(tally, longs, shorts, curves, flows)


def _no_flows(days: int, symbols: int) -> Flows:
    unused = np.empty(0)
    return Flows(
        bought=np.zeros((days, symbols)),
        closed_out=np.zeros((days, symbols)),
        shortfall=np.zeros(days),
        when_flat=unused,
        equity=np.zeros(days),
        voting=unused,
        voting_up=unused,
        voting_down=unused,
        exposure=np.zeros((days, symbols)),
        orders=np.zeros((days, symbols), bool),
    )


@lean_kernel
def _trade(
    rows: Rows,
    row: np.ndarray,
    renewed: np.ndarray,
    first: int,
    stop: int,
    days: _Days,
    shares: np.ndarray,
    with_trips: bool,
    books: Books,
    desk: _Desk,
) -> None:
    """Keep the books of the accounts in the columns from `first` up to `stop`."""
    tally, longs, shorts, curves, flows = books
    count, symbols = stop - first, days.close.shape[1]
    cash, standing_row, solvent, any_order = desk.cash, desk.standing_row, desk.solvent, desk.any_order
    units, targets, has_order, spent, owed = desk.units, desk.targets, desk.has_order, desk.spent, desk.owed
    quotes, fills, new_targets, profits = desk.quotes, desk.fills, desk.new_targets, desk.profits
    prices, has_halts = quotes.prices, len(days.halt_moves) > 0

    for day in range(len(row)):
        # 1. Fill the orders, moment by moment. Cash earns its interest in the night after the first.
        for moment in MOMENTS:
            if day and _quote(days, day, moment, quotes):
                for i in range(count):
                    if not (solvent[i] and (any_order[i] or moment == AT_LAST_CLOSE)):
                        continue
                    account = Holdings(units[i], targets[i], has_order[i])
                    if moment == AT_LAST_CLOSE:
                        if has_halts:
                            halts.note_losses(units[i], days.halt_moves[day], owed[i], spent[i])
                        paid, trades = _sell_leavers(account, quotes, days, day, fills)
                    else:
                        paid, trades, solvent[i] = _fill(account, quotes, cash[i], days.cost, days.order_fee, fills)
                    cash[i] -= paid
                    tally.trades[first + i] += trades
                    if trades and with_trips:
                        note_trades(units[i], fills.bought, prices, days.cost, days.order_fee, spent[i], profits)
                        count_trips(units[i], fills.bought, profits, 1.0, longs, first + i)
                        count_trips(units[i], fills.bought, profits, -1.0, shorts, first + i)
                    if trades and len(shares):
                        _add(flows.bought[day], shares[first + i], fills.bought)
            if moment == AT_SIGNAL_CLOSE and days.interest[day]:
                for i in range(count):
                    cash[i] += interest_earned(cash[i], cash[i] + worth(units[i], prices), days.interest[day])

        _note_closes(days.close[day], prices)
        for i in range(count):
            column = first + i
            lost_in_halts = halts.pay_losses(owed[i], days.close[day]) if has_halts else 0.0
            if day and curves[day - 1, column] == 0:
                if len(shares):
                    flows.shortfall[day] += shares[column] * lost_in_halts
                continue

            # 2. Value the account at the close, and close it out if it has nothing left.
            cash[i] -= lost_in_halts
            if days.short_fees[day]:
                cash[i] -= _charge_shorts(units[i], prices, days.short_fees[day], spent[i])
            equity = cash[i] + worth(units[i], prices)
            if equity <= 0 or not solvent[i]:
                for s in range(symbols):
                    cash[i] -= price_paid(-units[i, s], prices[s], days.cost)
                    profits[s] = units[i, s] * prices[s] - spent[i, s]
                    fills.bought[s], units[i, s] = -units[i, s], 0.0
                count_trips(units[i], fills.bought, profits, 1.0, longs, column)
                count_trips(units[i], fills.bought, profits, -1.0, shorts, column)
                if len(shares):
                    _add(flows.closed_out[day], shares[column], fills.bought)
                    flows.shortfall[day] -= shares[column] * cash[i]
                solvent[i] = False
                continue
            curves[day, column] = equity
            if with_trips:
                tally.days_invested[column] += _holds_any(units[i])

            # 3. Take the new orders.
            account = Holdings(units[i], targets[i], has_order[i])
            is_new = renewed[day, column] or lost_in_halts > 0  # restoring the targets raises that cash
            if row[day, column] != standing_row[i]:
                standing_row[i] = row[day, column]
                write_row(rows, standing_row[i], new_targets)
                is_new |= _take_targets(new_targets, days.floor, targets[i])
            if days.band:
                any_order[i] = _order_the_astray(account, prices, equity, days.band)
            elif is_new or any_order[i]:
                any_order[i] = _order_all(account, is_new)

            if len(shares):
                flows.equity[day] += shares[column] * equity
                _note_exposure(account, prices, equity, shares[column], flows.exposure[day], flows.orders[day])


@kernel
def _quote(days: _Days, day: int, moment: int, quotes: Quotes) -> bool:
    """Bring the `quotes` up to a moment of the day. Returns whether any symbol trades then."""
    kinds, fill, can_buy, can_sell = days.fill_kind[day], days.fill[day], days.can_buy[day], days.can_sell[day]
    prices, now_buys, now_sells = quotes
    found = False
    for s in range(len(kinds)):
        found |= kinds[s] == moment
    if not found:
        return False
    if moment == AT_NEXT_CLOSE:
        _note_closes(days.close[day], prices)
    for s in range(len(kinds)):
        is_now = kinds[s] == moment
        prices[s] = fill[s] if is_now else prices[s]
        now_buys[s], now_sells[s] = is_now & can_buy[s], is_now & can_sell[s]
    return True


@kernel
def _note_closes(closes: np.ndarray, prices: np.ndarray) -> None:
    """Nobody holds a symbol that is not in the universe, so zero will do for its NaN."""
    for s in range(len(closes)):
        prices[s] = closes[s] if closes[s] > 0 else 0.0


@kernel
def _fill(
    account: Holdings, quotes: Quotes, cash: float, cost: float, order_fee: float, fills: Fills
) -> tuple[float, int, bool]:
    """Fill the orders that can trade now. Returns the cash paid, the trades, and whether the account is solvent."""
    prices, has_order, is_open = quotes.prices, account.has_order, fills.is_open
    equity = cash + worth(account.units, prices)
    choice = rebalancing.choose_orders(account, quotes, equity, fills)
    paid, trades, after, go_on = 0.0, 0, equity, False
    if choice.astray:
        after_fees = equity - order_fee * choice.orders
        after = max(rebalancing.equity_after_costs(account, prices, is_open, after_fees, cost), 0.0)
        if after == 0 and not _holds_any(account.units):  # the cash that is left cannot pay the fees
            return 0.0, 0, True
        if after > 0 and choice.tied_up + choice.size * after > (1 + SLACK) * after:
            rebalancing.aim_within_means(account, prices, after_fees, choice.tied_up, cost, fills)
            go_on = rebalancing.awaits_a_sale(account, prices, is_open, equity)
        else:
            rebalancing.aim_at_targets(account.targets, after, fills.values)
        paid, trades = rebalancing.trade_to_values(account, prices, DUST * equity, cost, fills)
    for s in range(0 if go_on else len(is_open)):
        has_order[s] &= ~is_open[s]
    return paid + order_fee * trades, trades, after > 0


@kernel
def _sell_leavers(account: Holdings, quotes: Quotes, days: _Days, day: int, fills: Fills) -> tuple[float, int]:
    """Close the positions in symbols that leave the universe. Returns the cash paid, and the trades."""
    for s in range(len(fills.values)):
        fills.is_open[s], fills.values[s] = days.fill_kind[day, s] == AT_LAST_CLOSE, 0.0
    paid, trades = rebalancing.trade_to_values(account, quotes.prices, 0.0, days.cost, fills)
    return paid + days.order_fee * trades, trades


@summing_kernel
def _charge_shorts(units: np.ndarray, prices: np.ndarray, fee: float, spent: np.ndarray) -> float:
    total = 0.0
    for s in range(len(units)):
        charge = short_charge(units[s], fee * prices[s])
        spent[s] += charge
        total += charge
    return total


@kernel
def _take_targets(new: np.ndarray, floor: float, targets: np.ndarray) -> bool:
    """Write the `new` ones into `targets`, and return whether any differs."""
    differs = False
    for s in range(len(new)):
        allowed = max(new[s], floor)
        differs |= allowed != targets[s]
        targets[s] = allowed
    return differs


@kernel
def _order_all(account: Holdings, is_new: bool) -> bool:
    """A new row orders every symbol to its target, and an old order waits. Returns whether there is any."""
    units, targets, has_order = account
    found = False
    for s in range(len(units)):
        has_order[s] = (has_order[s] | is_new) & ((targets[s] != 0) | (units[s] != 0))
        found |= has_order[s]
    return found


@kernel
def _order_the_astray(account: Holdings, prices: np.ndarray, equity: float, band: float) -> bool:
    """Order the symbols that are further from their target than the band. Returns whether there is any."""
    units, targets, has_order = account
    found = False
    for s in range(len(units)):
        has_order[s] = abs(units[s] * prices[s] - targets[s] * equity) > band * equity
        found |= has_order[s]
    return found


@kernel
def _holds_any(units: np.ndarray) -> bool:
    found = False
    for s in range(len(units)):
        found |= units[s] != 0
    return found


@kernel
def _add(totals: np.ndarray, share: float, values: np.ndarray) -> None:
    for s in range(len(values)):
        totals[s] += share * values[s]


@kernel
def _note_exposure(
    account: Holdings, prices: np.ndarray, equity: float, share: float, exposure: np.ndarray, orders: np.ndarray
) -> None:
    """Add the value that the account is to hold in each symbol. An order counts if it takes a trade."""
    units, targets, has_order = account
    for s in range(len(units)):
        value, goal = units[s] * prices[s], targets[s] * equity
        is_order = has_order[s] & (prices[s] > 0) & (abs(goal - value) > DUST * equity)
        exposure[s] += share * (goal if is_order else value)
        orders[s] |= is_order
