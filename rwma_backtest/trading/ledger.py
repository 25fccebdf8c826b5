"""The one ledger, for the learner, every expert and buy-and-hold. Every account starts with cash of 1.

`keep_books` is the way in. With one symbol its loops run across many accounts at once, which is the kernel here. With
several they run across an account's symbols, which is in `joint_ledger.py`. Both charge by `money.py`.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import blocks, in_threads, kernel, summing_kernel
from rwma_backtest.trading.books import DUST, Books, Flows, Tally, Trips
from rwma_backtest.trading.fills import AT_SIGNAL_CLOSE, Market, by_symbol
from rwma_backtest.trading.joint_ledger import trade_jointly
from rwma_backtest.trading.money import Terms, equity_after_trade, interest_earned, price_paid, short_charge
from rwma_backtest.trading.targets import Targets

BLOCK = 256  # accounts whose running figures fit the fastest cache together


class Days(NamedTuple):
    """The market and the terms, as kernels take them."""

    fill: np.ndarray
    can_buy: np.ndarray
    can_sell: np.ndarray
    close: np.ndarray
    short_fees: np.ndarray
    # Interest is earned on the cash held overnight. Only a fill at the signal's own close comes before the night.
    rate_before_fill: np.ndarray
    rate_after_fill: np.ndarray
    cost: float
    order_fee: float
    band: float

    @classmethod
    def of(cls, market: Market, terms: Terms) -> Days:
        rates = np.append(0.0, market.interest[1:])
        after_fill = np.where(market.fill_kind == AT_SIGNAL_CLOSE, rates, 0.0)
        return cls(
            fill=market.fill,
            can_buy=market.can_buy,
            can_sell=market.can_sell,
            close=market.close,
            short_fees=terms.short_fees(market.dates),
            rate_before_fill=rates - after_fill,
            rate_after_fill=after_fill,
            cost=terms.cost,
            order_fee=terms.order_fee,
            band=terms.band,
        )


def keep_books(
    targets: np.ndarray | Targets,
    market: Market,
    terms: Terms,
    full: int = 1,
    curves: bool = False,
    shares: np.ndarray | None = None,
    with_risk: bool = True,
) -> Books:
    """Trade each column of `targets`, which is days x accounts: the share of equity to hold after that close.

    In a joint market each of those is a row of `Targets`. `full` is the target that means the whole equity. With
    `curves`, every day's equity is kept. With `shares` of the starting cash, the accounts' flows are summed. A caller
    that needs only equity saves time by leaving risk and round trips out.
    """
    if isinstance(targets, Targets):
        books = trade_jointly(targets, market, terms, shares, with_risk)
        return books._replace(tally=_with_risk(books, market)) if with_risk else books
    if targets.dtype != np.int8 and (targets == np.rint(targets)).all():
        targets = targets.astype(np.int8)  # which spares most runs from compiling the kernel for floats too
    targets = np.ascontiguousarray(targets)
    length, count = targets.shape
    days = Days.of(market, terms)
    floor = targets.dtype.type(terms.floor * full)
    tally = Tally(*np.zeros((len(Tally._fields), count)))
    longs, shorts = (Trips(*np.zeros((len(Trips._fields), count))) for _ in range(2))
    recorded = np.empty((length if curves else 0, count))

    def trade_block(columns: slice) -> np.ndarray:
        flows = np.zeros((len(Flows._fields), 0 if shares is None else length))
        books = Books(tally, longs, shorts, recorded, Flows(*flows))
        weights = np.empty(0) if shares is None else shares[columns].copy()
        _trade(targets, columns.start, columns.stop, floor, float(full), days, weights, with_risk, books)
        return flows

    size = BLOCK if count > 2 * BLOCK else 2 * BLOCK  # fewer are not worth a second thread
    flows = reduce(np.add, in_threads(trade_block, blocks(count, size)))
    return Books(tally, longs, shorts, recorded, Flows(*flows))


def tally_of(equity: np.ndarray, dates: np.ndarray, interest: np.ndarray, trades: int) -> Tally:
    """The tally of an equity curve that starts at 1. It is that of holding the curve itself, free of cost."""
    always = np.ones(len(dates), bool)
    fill_kind = np.full(len(dates), AT_SIGNAL_CLOSE, np.int8)
    market = Market(dates, equity.copy(), np.ones(len(dates)), fill_kind, always, always, interest)
    tally = keep_books(np.ones((len(dates), 1), np.int8), market, Terms()).tally
    return tally._replace(trades=np.array([trades]))


def _with_risk(books: Books, market: Market) -> Tally:
    """The tally of joint accounts, with the figures that follow from their equity alone."""
    tallies = [tally_of(curve, market.dates, market.interest, trades=0) for curve in books.curves.T]
    return Tally(*np.hstack(tallies))._replace(trades=books.tally.trades, days_invested=books.tally.days_invested)


def held_targets(targets: np.ndarray, market: Market) -> np.ndarray:
    """`targets` as they come into force: an order that cannot trade leaves the one before it standing.

    They are days x accounts, or in a joint market one account's days x symbols.
    """
    blocked = 1 + np.flatnonzero(~by_symbol(market.can_buy & market.can_sell)[1:].all(axis=1))
    if not len(blocked):
        return targets
    held = targets.copy()
    for day in blocked:
        before = held[day - 2] if day > 1 else np.zeros_like(held[0])
        trades = np.where(targets[day - 1] > before, market.can_buy[day], market.can_sell[day])
        held[day - 1] = np.where(trades, targets[day - 1], before)
    return held


@summing_kernel
def in_any_order(total: float, value: float) -> float:
    """Add to a sum whose order is free, which lets its loop run on vector instructions."""
    return total + value


@kernel
def _trade(
    targets: np.ndarray,
    first: int,
    stop: int,
    floor: float,
    full: float,
    days: Days,
    shares: np.ndarray,
    with_risk: bool,
    books: Books,
) -> None:
    """Keep the books of the accounts in the columns from `first` up to `stop`.

    It is one function with arrays of its own, because only then do its loops run on vector instructions.
    """
    fill, can_buy, can_sell, close, short_fees, rate_before_fill, rate_after_fill, cost, order_fee, band = days
    tally, longs, shorts, curves, flows = books
    count, last_day, unit = stop - first, len(close) - 1, 1 / full
    cash, units, equity, before = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    of_peak = np.empty(count)  # the equity as a share of its highest so far
    lowest, sums, squares, by_rate = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    downside, trades, returns, days_invested = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    at_entry, entry_day = np.empty(count), np.empty(count)  # the equity and the day at which a round trip began
    closed, won = np.empty((2, count)), np.empty((2, count))  # round trips: a row of longs, and one of shorts
    gains, losses = np.empty((2, count)), np.empty((2, count))
    held, solvent = np.empty(count, targets.dtype), np.empty(count, np.bool_)
    for i in range(count):
        cash[i] = equity[i] = of_peak[i] = lowest[i] = 1.0
        units[i] = sums[i] = squares[i] = by_rate[i] = downside[i] = trades[i] = days_invested[i] = 0.0
        held[i], solvent[i], returns[i] = 0, True, last_day
        for side in range(2):
            closed[side, i] = won[side, i] = gains[side, i] = losses[side, i] = 0.0
    # A byte per account says whether it has an order. Read as words, eight quiet accounts are passed over at once.
    order_words = np.empty((count + 7) // 8, np.uint64)
    for word in range(len(order_words)):
        order_words[word] = 0
    has_order, queue = order_words.view(np.uint8), np.empty(count + 8, np.int64)

    for day in range(len(close)):
        if rate_before_fill[day]:
            for i in range(count):
                cash[i] += interest_earned(cash[i], equity[i], rate_before_fill[day])

        # 1. List the few accounts with an order from the last close.
        queued = 0
        for word in range(len(order_words)):
            if order_words[word]:
                for i in range(8 * word, 8 * word + 8):  # without a branch, which the processor would guess wrong
                    queue[queued] = i
                    queued += has_order[i]

        # 2. Fill their orders.
        wanted, price = targets[max(day - 1, 0), first:stop], fill[day]
        for i in queue[:queued]:
            order = max(wanted[i], floor)
            target = order / full if full > 1 else order
            if not (can_buy[day] and can_sell[day]):
                buys = target * (cash[i] + units[i] * price) > units[i] * price
                if not (can_buy[day] if buys else can_sell[day]):
                    continue
            after = max(equity_after_trade(cash[i] - order_fee, units[i], price, target, cost), 0.0)
            if after == 0 and not units[i]:  # the cash that is left cannot pay the fee
                continue
            new_units = target * after / price
            when_flat = cash[i] - price_paid(-units[i], price, cost) - (order_fee if units[i] else 0.0)
            if with_risk and not units[i] * new_units > 0:  # one round trip ends, or another begins, or both
                if units[i]:
                    side, profit = int(units[i] < 0), max(when_flat, 0.0) - at_entry[i]
                    if abs(profit) < DUST * at_entry[i]:
                        profit = 0.0
                    closed[side, i] += 1
                    won[side, i] += profit > 0
                    gains[side, i] += max(profit, 0.0)
                    losses[side, i] -= min(profit, 0.0)
                    days_invested[i] += day - entry_day[i]
                at_entry[i], entry_day[i] = when_flat, day
            if after == 0:
                solvent[i], returns[i] = False, day
            if len(shares):
                flows.bought[day] += shares[i] * (new_units - units[i])
                flows.when_flat[day] += shares[i] * when_flat
                if after == 0:
                    flows.shortfall[day] -= shares[i] * when_flat
            cash[i], units[i], held[i] = after - target * after, new_units, order
            trades[i] += 1

        if rate_after_fill[day]:
            for i in range(count):
                cash[i] += interest_earned(cash[i], cash[i] + units[i] * price, rate_after_fill[day])

        # 3. Value every account at the close.
        price, fee_per_unit = close[day], short_fees[day] * close[day]
        rate = rate_before_fill[day] + rate_after_fill[day]
        if fee_per_unit:
            for i in range(count):
                cash[i] -= short_charge(units[i], fee_per_unit)
        any_ruined = False
        for i in range(count):
            before[i], equity[i] = equity[i], max(cash[i] + units[i] * price, 0.0)
            any_ruined |= (equity[i] == 0) & (before[i] > 0)
        if with_risk:
            for i in range(count):
                gain = (equity[i] - before[i]) / max(before[i], 1e-300)
                sums[i] += gain
                squares[i] += gain * gain
                downside[i] += min(gain - rate, 0.0) ** 2
                of_peak[i] = min(of_peak[i] * (1 + gain), 1.0)
                lowest[i] = (
                    min(lowest[i], of_peak[i]) + 0.0
                )  # else it becomes a masked store, which some chips crawl at
        if with_risk and rate:
            for i in range(count):
                by_rate[i] += rate * (equity[i] - before[i]) / max(before[i], 1e-300)

        # 4. Close out those with nothing left. Their round trip has lost all that it began with.
        if any_ruined:
            for i in range(count):
                if solvent[i] and equity[i] == 0:
                    if len(shares):
                        flows.closed_out[day] -= shares[i] * units[i]
                        flows.shortfall[day] += shares[i] * (price_paid(-units[i], price, cost) - cash[i])
                    closed[int(units[i] < 0), i] += 1
                    losses[int(units[i] < 0), i] += at_entry[i]
                    days_invested[i] += day - entry_day[i]
                    cash[i], units[i], solvent[i], returns[i] = 0.0, 0.0, False, day

        # 5. Take the new orders.
        wanted = targets[day, first:stop]
        if band:
            for i in range(count):
                astray = abs(units[i] * price - max(wanted[i], floor) * unit * equity[i])
                has_order[i] = (astray > band * equity[i]) & solvent[i]
        else:
            for i in range(count):
                has_order[i] = (max(wanted[i], floor) != held[i]) & solvent[i]

        # 6. Note what the caller asked for.
        if len(curves):
            recorded = curves[day, first:stop]
            for i in range(count):
                recorded[i] = equity[i]
        if len(shares):
            total = voting = voting_up = voting_down = exposure = orders = 0.0
            for i in range(count):
                wealth, vote = shares[i] * equity[i], float(wanted[i])
                to_hold = wealth * max(vote, floor) * unit if has_order[i] else shares[i] * units[i] * price
                total = in_any_order(total, wealth)
                voting = in_any_order(voting, wealth * vote)
                voting_up = in_any_order(voting_up, wealth if vote > 0 else 0.0)
                voting_down = in_any_order(voting_down, wealth if vote < 0 else 0.0)
                exposure = in_any_order(exposure, to_hold)
                orders = in_any_order(orders, float(has_order[i]))
            flows.equity[day], flows.exposure[day], flows.orders[day] = total, exposure, orders
            flows.voting[day], flows.voting_up[day], flows.voting_down[day] = voting / full, voting_up, voting_down

    for i in range(count):
        column = first + i
        tally.equity[column], tally.lowest[column], tally.trades[column] = equity[i], lowest[i], trades[i]
        tally.returns[column], tally.return_sum[column], tally.return_squares[column] = returns[i], sums[i], squares[i]
        tally.return_by_rate[column], tally.downside_squares[column] = by_rate[i], downside[i]
        tally.days_invested[column] = days_invested[i] + (len(close) - entry_day[i] if units[i] else 0.0)
    for side, trips in enumerate((longs, shorts)):
        for i in range(count):
            trips.closed[first + i], trips.won[first + i] = closed[side, i], won[side, i]
            trips.gains[first + i], trips.losses[first + i] = gains[side, i], losses[side, i]
