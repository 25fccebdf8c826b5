"""The one ledger, for the learner, every expert and buy-and-hold. Every account starts with cash of 1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import blocks, in_threads, kernel
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import Market

BLOCK = 512  # accounts whose running figures fit the fastest cache together


@dataclass(frozen=True)
class Terms:
    cost: float  # a share of the value traded
    short_fee: float  # a share of the value held short, a year
    long_only: bool

    @classmethod
    def of(cls, settings: Settings) -> "Terms":
        return cls(settings.cost_bps / 1e4, settings.short_bps / 1e4, settings.long_only)


class Accounts(NamedTuple):
    """Running figures, one per account."""

    equity: np.ndarray  # at the last close
    lowest: np.ndarray  # the least share of an earlier peak
    return_sum: np.ndarray
    return_squares: np.ndarray
    returns: np.ndarray  # how many were summed: they stop at ruin
    trades: np.ndarray


class Flows(NamedTuple):
    """Daily sums over the accounts, each weighted by its share of the starting cash."""

    bought: np.ndarray  # units, at the fill
    closed_out: np.ndarray  # units bought back from accounts ruined at the close
    shortfall: np.ndarray  # what the day's ruined accounts lost below zero, closing costs included
    equity: np.ndarray
    voting: np.ndarray  # equity times vote
    exposure: np.ndarray  # the value to hold after the day's decision, at this close


class Books(NamedTuple):
    accounts: Accounts
    curves: np.ndarray  # days x accounts of equity at each close, if asked for
    flows: Flows  # if shares were given


def keep_books(
    targets: np.ndarray, market: Market, terms: Terms, curves: bool = False, shares: np.ndarray | None = None
) -> Books:
    """Trade each column of `targets` (days x accounts: the share of equity to hold after that close)."""
    targets = np.ascontiguousarray(targets)
    days, count = targets.shape
    fees = terms.short_fee * market.years_held
    floor = targets.dtype.type(0 if terms.long_only else -1)
    recorded = np.empty((days if curves else 0, count))

    def trade_block(columns: slice) -> tuple[np.ndarray, np.ndarray]:
        figures = np.empty((len(Accounts._fields), columns.stop - columns.start))
        flows = np.zeros((len(Flows._fields), 0 if shares is None else days))
        weights = np.empty(0) if shares is None else shares[columns].copy()
        _trade(
            targets, columns.start, floor, market.fill, market.can_buy, market.can_sell, market.close,
            terms.cost, fees, weights,
            figures, recorded, flows,
        )  # fmt: skip
        return figures, flows

    figures, flows = zip(*in_threads(trade_block, blocks(count, BLOCK)), strict=True)
    return Books(Accounts(*np.hstack(figures)), recorded, Flows(*np.sum(flows, axis=0)))


@kernel
def _rebalance(cash: float, units: float, price: float, target: float, cost: float) -> tuple[float, float]:
    """Equity and units after a trade that leaves units * price = target * (equity after its cost)."""
    value = units * price
    equity = cash + value
    signed_cost = cost if target * equity > value else -cost
    after = (equity + signed_cost * value) / (1 + signed_cost * target) if equity > 0 else 0.0
    return after, target * after / price


@kernel
def _trade(
    targets: np.ndarray,
    first: int,
    floor: float,
    fill: np.ndarray,
    can_buy: np.ndarray,
    can_sell: np.ndarray,
    close: np.ndarray,
    cost: float,
    fees: np.ndarray,
    shares: np.ndarray,
    figures: np.ndarray,
    curves: np.ndarray,
    flows: np.ndarray,
) -> None:
    """Each day: trade the few accounts whose target changed, then mark all to the close in one vector loop."""
    days, count = len(close), figures.shape[1]
    cash, units, equity, peak = np.empty(count), np.empty(count), np.empty(count), np.empty(count)
    lowest, sums, squares = np.empty(count), np.empty(count), np.empty(count)
    returns, trades = figures[4], figures[5]
    held, solvent = np.empty(count, targets.dtype), np.empty(count, np.bool_)
    for i in range(count):
        cash[i] = equity[i] = peak[i] = lowest[i] = 1.0
        units[i] = sums[i] = squares[i] = trades[i] = 0.0
        held[i], solvent[i], returns[i] = 0, True, days - 1
    changed_words = np.empty((count + 7) // 8, np.uint64)  # to pass over eight quiet accounts at once
    changed_words[:] = 0
    changed, queue = changed_words.view(np.uint8), np.empty(count + 8, np.int64)

    for day in range(days):
        price, fee = close[day], fees[day] * close[day]
        wanted = targets[max(day - 1, 0), first : first + count]
        queued = 0
        for word in range(len(changed_words)):
            if changed_words[word]:
                for i in range(8 * word, 8 * word + 8):  # without a branch, which the processor would guess wrong
                    queue[queued] = i
                    queued += changed[i]
        for i in queue[:queued]:
            if not (can_buy[day] and can_sell[day]):
                value = units[i] * fill[day]
                buys = max(wanted[i], floor) * (cash[i] + value) > value
                if not (can_buy[day] if buys else can_sell[day]):
                    continue
            held[i] = max(wanted[i], floor)
            trades[i] += 1
            after, bought = _rebalance(cash[i], units[i], fill[day], held[i], cost)
            if after <= 0:
                after, bought, solvent[i], returns[i] = 0.0, 0.0, False, day
                if len(shares):
                    flows[2, day] -= shares[i] * (cash[i] + (units[i] - cost * abs(units[i])) * fill[day])
            if len(shares):
                flows[0, day] += shares[i] * (bought - units[i])
            cash[i], units[i] = after - held[i] * after, bought

        broke = False
        for i in range(count):
            cash[i] += fee * min(units[i], 0.0)
            now = max(cash[i] + units[i] * price, 0.0)
            broke |= (now == 0) & (equity[i] > 0)
            gain = (now - equity[i]) / max(equity[i], 1e-300)
            sums[i] += gain
            squares[i] += gain * gain
            equity[i] = now
            peak[i] = max(peak[i], now)
            lowest[i] = min(lowest[i], now / peak[i])
        if broke:
            for i in range(count):
                if solvent[i] and equity[i] == 0:
                    if len(shares):
                        flows[1, day] -= shares[i] * units[i]
                        flows[2, day] -= shares[i] * (cash[i] + (units[i] - cost * abs(units[i])) * price)
                    cash[i], units[i], solvent[i], returns[i] = 0.0, 0.0, False, day

        wanted = targets[day, first : first + count]
        for i in range(count):
            changed[i] = (max(wanted[i], floor) != held[i]) & solvent[i]
        if len(curves):
            recorded = curves[day, first : first + count]
            for i in range(count):
                recorded[i] = equity[i]
        total = voting = exposure = 0.0
        for i in range(len(shares)):
            total += shares[i] * equity[i]
            voting += shares[i] * equity[i] * wanted[i]
            traded, kept = max(wanted[i], floor) * equity[i], units[i] * price
            exposure += shares[i] * (traded if changed[i] else kept)
        if len(shares):
            flows[3, day], flows[4, day], flows[5, day] = total, voting, exposure

    for i in range(count):
        figures[0, i], figures[1, i], figures[2, i], figures[3, i] = equity[i], lowest[i], sums[i], squares[i]
