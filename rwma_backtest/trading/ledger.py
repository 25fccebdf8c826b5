"""The one ledger, for the learner, every expert and buy-and-hold. Every account starts with cash of 1."""

from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import blocks, in_threads, kernel
from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.money import Terms, equity_after_trade, price_paid, short_charge

BLOCK = 512  # accounts whose running figures fit the fastest cache together


class Tally(NamedTuple):
    """What the ledger keeps in place of each account's whole history. Each array has a value per account."""

    equity: np.ndarray  # at the last close
    lowest: np.ndarray  # the least share of an earlier peak
    return_sum: np.ndarray  # of the daily returns
    return_squares: np.ndarray
    returns: np.ndarray  # how many were summed: they stop at ruin
    trades: np.ndarray


class Flows(NamedTuple):
    """Sums over the accounts, each weighted by its share of the starting cash. Each array has a value per day."""

    bought: np.ndarray  # units, at the fill
    closed_out: np.ndarray  # units bought back from accounts ruined at the close
    shortfall: np.ndarray  # what the day's ruined accounts lost below zero, closing costs included
    equity: np.ndarray
    voting: np.ndarray  # equity times vote
    exposure: np.ndarray  # the value to hold after the day's decision, at this close


class Books(NamedTuple):
    tally: Tally
    curves: np.ndarray  # days x accounts of equity at each close, if asked for
    flows: Flows  # if shares were given


class _Days(NamedTuple):
    """The market and the terms as the kernel takes them."""

    fill: np.ndarray
    can_buy: np.ndarray
    can_sell: np.ndarray
    close: np.ndarray
    short_fees: np.ndarray
    cost: float


def keep_books(
    targets: np.ndarray, market: Market, terms: Terms, curves: bool = False, shares: np.ndarray | None = None
) -> Books:
    """Trade each column of `targets`, which is days x accounts: the share of equity to hold after that close.

    With `curves`, every day's equity is kept. With `shares` of the starting cash, the accounts' flows are summed.
    """
    targets = np.ascontiguousarray(targets)
    length, count = targets.shape
    days = _Days(market.fill, market.can_buy, market.can_sell, market.close, terms.short_fees(market.dates), terms.cost)
    floor = targets.dtype.type(terms.floor)
    recorded = np.empty((length if curves else 0, count))

    def trade_block(columns: slice) -> tuple[np.ndarray, np.ndarray]:
        tally = np.zeros((len(Tally._fields), columns.stop - columns.start))
        flows = np.zeros((len(Flows._fields), 0 if shares is None else length))
        weights = np.empty(0) if shares is None else shares[columns].copy()
        _trade(targets, columns.start, floor, days, weights, Books(Tally(*tally), recorded, Flows(*flows)))
        return tally, flows

    tallies, flows = zip(*in_threads(trade_block, blocks(count, BLOCK)), strict=True)
    return Books(Tally(*np.hstack(tallies)), recorded, Flows(*np.sum(flows, axis=0)))


def tally_of(equity: np.ndarray, dates: np.ndarray, trades: int) -> Tally:
    """The tally of an equity curve that starts at 1. It is that of holding the curve itself, free of cost."""
    always = np.ones(len(dates), bool)
    market = Market(dates, equity.copy(), np.ones(len(dates)), np.zeros(len(dates), int), always, always)
    tally = keep_books(np.ones((len(dates), 1), np.int8), market, Terms()).tally
    return tally._replace(trades=np.array([trades]))


def held_targets(targets: np.ndarray, market: Market) -> np.ndarray:
    """`targets` as they come into force: an order that cannot trade leaves the one before it standing."""
    blocked = 1 + np.flatnonzero(~(market.can_buy & market.can_sell)[1:])
    if not len(blocked):
        return targets
    held = targets.copy()
    for day in blocked:
        before = held[day - 2] if day > 1 else np.zeros_like(held[0])
        trades = np.where(targets[day - 1] > before, market.can_buy[day], market.can_sell[day])
        held[day - 1] = np.where(trades, targets[day - 1], before)
    return held


@kernel
def _trade(targets: np.ndarray, first: int, floor: float, days: _Days, shares: np.ndarray, books: Books) -> None:
    """Keep the books of the accounts from column `first` on.

    It is one function with arrays of its own, because only then do its loops run on vector instructions.
    """
    fill, can_buy, can_sell, close, short_fees, cost = days
    tally, curves, flows = books
    count = len(tally.equity)
    cash, units, equity, peak = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    lowest, sums, squares = np.empty(count), np.empty(count), np.empty(count)
    held, solvent = np.empty(count, targets.dtype), np.empty(count, np.bool_)
    for i in range(count):
        cash[i] = equity[i] = peak[i] = lowest[i] = 1.0
        units[i] = sums[i] = squares[i] = 0.0
        held[i], solvent[i], tally.returns[i] = 0, True, len(close) - 1
    # A byte per account says whether it has an order. Read as words, eight quiet accounts are passed over at once.
    order_words = np.empty((count + 7) // 8, np.uint64)
    order_words[:] = 0
    has_order, queue = order_words.view(np.uint8), np.empty(count + 8, np.int64)

    for day in range(len(close)):
        # 1. List the few accounts with an order from the last close.
        queued = 0
        for word in range(len(order_words)):
            if order_words[word]:
                for i in range(8 * word, 8 * word + 8):  # without a branch, which the processor would guess wrong
                    queue[queued] = i
                    queued += has_order[i]

        # 2. Fill their orders.
        wanted, price = targets[max(day - 1, 0), first : first + count], fill[day]
        for i in queue[:queued]:
            target = max(wanted[i], floor)
            if not (can_buy[day] and can_sell[day]):
                buys = target * (cash[i] + units[i] * price) > units[i] * price
                if not (can_buy[day] if buys else can_sell[day]):
                    continue
            after = max(equity_after_trade(cash[i], units[i], price, target, cost), 0.0)
            new_units = target * after / price
            if after == 0:
                solvent[i], tally.returns[i] = False, day
            if len(shares):
                flows.bought[day] += shares[i] * (new_units - units[i])
                if after == 0:
                    flows.shortfall[day] += shares[i] * (price_paid(-units[i], price, cost) - cash[i])
            cash[i], units[i], held[i] = after - target * after, new_units, target
            tally.trades[i] += 1

        # 3. Value every account at the close.
        price, fee_per_unit = close[day], short_fees[day] * close[day]
        any_ruined = False
        for i in range(count):
            cash[i] -= short_charge(units[i], fee_per_unit)
            now = max(cash[i] + units[i] * price, 0.0)
            any_ruined |= (now == 0) & (equity[i] > 0)
            gain = (now - equity[i]) / max(equity[i], 1e-300)
            sums[i] += gain
            squares[i] += gain * gain
            equity[i] = now
            peak[i] = max(peak[i], now)
            lowest[i] = min(lowest[i], now / peak[i])

        # 4. Close out those with nothing left.
        if any_ruined:
            for i in range(count):
                if solvent[i] and equity[i] == 0:
                    if len(shares):
                        flows.closed_out[day] -= shares[i] * units[i]
                        flows.shortfall[day] += shares[i] * (price_paid(-units[i], price, cost) - cash[i])
                    cash[i], units[i], solvent[i], tally.returns[i] = 0.0, 0.0, False, day

        # 5. Take the new orders, and note what was asked for.
        wanted = targets[day, first : first + count]
        for i in range(count):
            has_order[i] = (max(wanted[i], floor) != held[i]) & solvent[i]
        if len(curves):
            recorded = curves[day, first : first + count]
            for i in range(count):
                recorded[i] = equity[i]
        if len(shares):
            total = voting = exposure = 0.0
            for i in range(count):
                total += shares[i] * equity[i]
                voting += shares[i] * equity[i] * wanted[i]
                exposure += shares[i] * (max(wanted[i], floor) * equity[i] if has_order[i] else units[i] * price)
            flows.equity[day], flows.voting[day], flows.exposure[day] = total, voting, exposure

    for i in range(count):
        tally.equity[i], tally.lowest[i] = equity[i], lowest[i]
        tally.return_sum[i], tally.return_squares[i] = sums[i], squares[i]
