"""What a real account holds: so many units of the run's symbols, cash, and other things that are left alone."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path

import pandas as pd

from rwma_backtest.daily.orders.spelling import Spelling
from rwma_backtest.errors import DataError, RwmaError, some
from rwma_backtest.market.readers.files import read_bytes, unpack
from rwma_backtest.market.readers.holdings import Lot, Statement, read_statement
from rwma_backtest.market.readers.names import CURRENCIES, fold, looks_like_ticker
from rwma_backtest.market.readers.reader import naming
from rwma_backtest.settings import Settings, as_path

_CASH = re.compile(
    rf"""((\$|{CURRENCIES}|free|available|settled|net)\ ?)?cash
         (\ ?(&|and|\+)\ .+ | \ (balance|available|sweep|equivalents?) | \W+({CURRENCIES})\W*)?\W?""",
    re.IGNORECASE | re.VERBOSE,
)
# Fidelity stars the fund that holds the cash, and lists what unsettled trades will add to it or take.
_PART_OF_CASH = re.compile(r"\w+\*\*|pending activity", re.IGNORECASE)
_LOAN = re.compile(r"margin (balance|debit|loan)|debit balance", re.IGNORECASE)  # another kind of cash
_GIVE_CASH = "Give the cash with --cash."


@dataclass(frozen=True)
class Export:
    """The holdings as they were read."""

    label: str
    statement: Statement
    path: Path | None
    saved: datetime | None


@dataclass(frozen=True)
class Holdings:
    units: dict[str, float]  # by the run's symbol
    prices: dict[str, float]  # the broker's, where it gives them
    cash: float
    left_alone: list[str]
    notes: list[str]


def read_export(source: object, settings: Settings) -> Export:
    """`source` is a path, a frame, or quantities by symbol. A file's own options are those of the symbol `holdings`."""
    if isinstance(source, str | os.PathLike):
        path = as_path("holdings", source)
        own = settings.for_symbol("holdings")
        with naming(str(path)):
            statement = read_statement(unpack(path.name, read_bytes(path), own), own.decimal)
        saved = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
        return Export(str(path), statement, path, saved)
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["Symbol", "Quantity"], dtype=object)
    if not isinstance(source, pd.DataFrame):
        raise RwmaError(f"holdings must be a path, a frame or quantities by symbol, not {type(source).__name__}.")
    with naming("The holdings"):
        return Export("The holdings", read_statement([source], "."), None, None)


def holdings_in(export: Export, spelling: Spelling, cash: float | None) -> Holdings:
    """`cash`, if it is given, stands in for any in the export."""
    by_symbol: dict[str, list[Lot]] = {}
    cash_lots, others = [], []
    with naming(export.label):
        for lot in export.statement.lots:
            if symbol := spelling.symbol_for(lot.symbol):
                by_symbol.setdefault(symbol, []).append(lot)
            elif _is_cash(lot) or spelling.is_named_cash(lot.symbol):
                cash_lots.append(lot)
            elif not lot.looks_like_a_total and _is_holding(lot):
                others.append(lot)
        left_alone = list({fold(lot.symbol): lot.symbol for lot in others}.values())
        spelling.refuse_lookalikes(left_alone, held=by_symbol)
        if not export.statement.has_symbols:
            spelling.refuse_long_names(left_alone, held=by_symbol)
        _refuse_several_days(cash_lots)
        return Holdings(
            units={symbol: _sum(map(_quantity, lots)) for symbol, lots in by_symbol.items()},
            prices={symbol: lots[0].price for symbol, lots in by_symbol.items() if lots[0].price},
            cash=_cash_in(cash_lots) if cash is None else cash,
            left_alone=left_alone,
            notes=[
                *_notes_on(by_symbol, spelling),
                *_notes_on_money(by_symbol, cash_lots if cash is None else [], others),
            ],
        )


def _sum(amounts: Iterable[float]) -> float:
    """Rounded, since 0.1 + 0.2 - 0.3 units are no position."""
    return round(math.fsum(amounts), 9) + 0.0


def _quantity(lot: Lot) -> float:
    if lot.fault or lot.quantity is None:
        raise DataError(f"row {lot.row} ({lot.symbol}) {lot.fault or 'has no quantity. Write 0 if none is held'}.")
    if lot.is_money:
        raise DataError(f"row {lot.row} ({lot.symbol}) has an amount of money where a number of units belongs.")
    return lot.quantity


def _refuse_several_days(cash_lots: list[Lot]) -> None:
    """Other lots may bear the day on which they were bought, but cash has only that of the export."""
    dates = dict.fromkeys(lot.date for lot in cash_lots if lot.date)
    if len(dates) > 1:
        raise DataError(f"it has the holdings of several days ({some(dates)}). Keep the latest alone.")


def _is_cash(lot: Lot) -> bool:
    if lot.symbol:
        is_loan = _LOAN.fullmatch(lot.symbol) and (lot.value or lot.quantity)
        return bool(_CASH.fullmatch(lot.symbol) or _PART_OF_CASH.fullmatch(lot.symbol) or is_loan)
    return any(_CASH.fullmatch(cell) for cell in lot.cells[:3]) and (lot.quantity, lot.value) != (None, None)


def _is_holding(lot: Lot) -> bool:
    """Whether a row is more than a title or small print. One that is, but cannot be read, is an error."""
    if not lot.symbol and lot.quantity:
        raise DataError(f"row {lot.row} has a quantity but names no symbol. Fill it in, or delete the row.")
    if looks_like_ticker(lot.symbol) and lot.fault:
        _quantity(lot)
    return bool(lot.quantity) or (lot.quantity is None and looks_like_ticker(lot.symbol))


def _cash_in(lots: list[Lot]) -> float:
    if not lots:
        raise DataError("it has no row CASH. Add one with the amount as its quantity, or give the cash with --cash.")
    labels = {(lot.symbol.casefold(), lot.currency) for lot in lots if not _PART_OF_CASH.fullmatch(lot.symbol)}
    if len(labels) > 1:  # one may include another, or be in another currency
        raise DataError(f"rows {some([lot.row for lot in lots], 6)} hold different kinds of cash. {_GIVE_CASH}")
    return _sum(map(_amount, lots))


def _amount(lot: Lot) -> float:
    """Brokers write cash as a value, and people as a quantity."""
    amounts = [amount for amount in (lot.value, lot.quantity) if amount is not None]
    if lot.fault or not amounts:
        raise DataError(f"row {lot.row} ({lot.symbol}) {lot.fault or 'has no amount'}. {_GIVE_CASH}")
    amounts = [amount for amount in amounts if amount] or [0.0]
    if not math.isclose(amounts[0], amounts[-1], abs_tol=1):
        raise DataError(f"row {lot.row} ({lot.symbol}) has a quantity and a value that differ. {_GIVE_CASH}")
    if lot.price not in (None, 0, 1, amounts[0]):
        raise DataError(f"row {lot.row} ({lot.symbol}) gives cash a price. Is a comma in the amount? {_GIVE_CASH}")
    return amounts[0]


def _notes_on(by_symbol: Mapping[str, list[Lot]], spelling: Spelling) -> list[str]:
    notes = [f"CHECK held_as: the run has no symbol {name}." for name in spelling.unused]
    for symbol, lots in by_symbol.items():
        for written in dict.fromkeys(lot.symbol for lot in lots):
            if written.casefold() != spelling.at_broker(symbol).casefold():
                notes.append(f"The holding {written} is taken for {symbol}.")
    return notes


def _notes_on_money(by_symbol: Mapping[str, list[Lot]], cash_lots: list[Lot], others: list[Lot]) -> list[str]:
    """Where the account may have less to spend than the file seems to say."""
    notes = []
    accounts = dict.fromkeys(lot.account for lot in chain(*by_symbol.values(), cash_lots) if lot.account)
    whole_sums = [lot.row for lot in cash_lots if not _PART_OF_CASH.fullmatch(lot.symbol)]
    if len(accounts) > 1:
        notes.append(f"CHECK: the accounts {some(accounts)} are added up. Trade only where the units and cash are.")
    elif len(whole_sums) > 1:
        notes.append(
            f"CHECK: the cash of rows {some(whole_sums)} is added up. If those are several accounts, keep one."
        )
    shorts = dict.fromkeys(lot.symbol for lot in others if (lot.quantity or 0) < 0)
    if shorts:
        notes.append(
            f"CHECK: the cash may hold what the short in {some(shorts)} brought. If so, give less with --cash."
        )
    return notes
