"""A table of holdings, as a broker exports it: a row for each lot, between titles, totals and small print."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.limits import MAX_HOLDINGS_ROWS
from rwma_backtest.market.readers.body import unquoted
from rwma_backtest.market.readers.layout import HEAD_LINES, SEPARATORS, Row, cell_at, lines_of, split_line
from rwma_backtest.market.readers.names import MISSING, fold
from rwma_backtest.market.readers.numbers import is_number, proofs, read_number

# What brokers call their columns. Within a role, an earlier name wins over a later one.
_NAMES = {
    "symbol": """symbol ticker tickersymbol stocksymbol symbolcusip symbolisin tradingsymbol symbole simbolo kurzel
        code stock instrument financialinstrument fund asset security holding name""",
    "quantity": """quantity qty shares units sharesheld sharesowned quantityheld unitsheld numberofshares noofshares
        totalquantity position anzahl stuck stuckzahl bestand quantite cantidad aantal""",
    "value": "marketvalue currentvalue mktval mktvalue totalvalue positionvalue value wert valeur",
    "price": "lastprice currentprice marketprice markprice shareprice closeprice last price kurs",
    "side": "side longshort ls direction action buysell transactiontype transcode positiontype position type",
    "account": "accountnumber accountid account accountname",
    "date": "asofdate asof reportdate date",
    "currency": "currency ccy currencyprimary",
}
_OF_TRADES = {"transactiondate", "activitydate", "datetime"}  # columns that only a list of trades has
_OF_TRADES_OR_LOTS = {*_OF_TRADES, "tradedate", "transactiontype"}
_EXPORT_POSITIONS = "so these are trades. Export the positions instead."
_TRADE = re.compile(r"(you )?(buy|sell|bought|sold)\b.*", re.IGNORECASE)
_TOTAL = re.compile(r"((sub-?)?totals?|summe|gesamt)\b.*|.* (sub-?)?totals?\W*|(?-i:Sum)", re.IGNORECASE)
_SUMS_ITS_LOTS = {"total", "subtotal", "summary"}
_OF_MANY_DAYS = {"multiple", "various"}  # in place of the day on which a lot was bought
_OPTION = {"put", "call", "option", "options", "opt"}
_SHORT = re.compile("short( sale| position)?|sold short", re.IGNORECASE)
_TEXT_COLUMNS = {"", "note", "notes", "comment", "comments", "description", "name"}
_MONEY_SIGN = re.compile("[€£¥₹₩]")

Columns = dict[str, int]  # by role


@dataclass(frozen=True)
class Lot:
    """One row. A number that is blank or unreadable is None."""

    row: int  # as a spreadsheet numbers it
    symbol: str  # may be blank, or a line of small print
    quantity: float | None  # negative for a short
    value: float | None
    price: float | None
    account: str
    date: str
    currency: str
    is_money: bool  # its quantity has a currency's sign
    cells: Row
    fault: str | None  # what is wrong with its quantity, other than being blank

    @property
    def looks_like_a_total(self) -> bool:
        return bool(_TOTAL.fullmatch(self.symbol or next(filter(None, self.cells))))


@dataclass(frozen=True)
class Statement:
    lots: list[Lot]
    money_sign: str
    has_symbols: bool  # by the title of their column. Otherwise it may hold names


@dataclass(frozen=True)
class _Header:
    names: Row
    columns: Columns
    separator: str
    line: int  # counted from 1; 0 if there is none


def read_statement(contents: list[str | pd.DataFrame], decimal: str | None) -> Statement:
    """The lots in a file's contents. `decimal` is the mark to go by if the numbers do not show it."""
    texts = [unquoted(each) if isinstance(each, str) else each.to_csv() for each in contents]
    tables = [(text, header) for text in texts if (header := _find_header(text))]
    if not tables:
        raise DataError("found no header with a column Symbol (or Ticker) and a column Quantity (or Shares).")
    if len(tables) > 1:
        raise DataError(f"{len(tables)} sheets hold a table of holdings. Save the one account's sheet on its own.")
    ((text, header),) = tables
    for name in header.names:
        if fold(name) in _OF_TRADES:
            raise DataError(f"it has a column {name!r}, {_EXPORT_POSITIONS}")
    rows = dict(_rows(text, header))
    mark = _decimal_mark(list(rows.values()), header, decimal)
    lots = [_lot(number, row, header, mark) for number, row in rows.items()]
    sign = _MONEY_SIGN.search(text)
    has_symbols = bool(re.search("symbol|ticker", fold(header.names[header.columns["symbol"]])))
    return Statement(_without_sums(lots), sign[0] if sign else "$", has_symbols)


def _find_header(text: str) -> _Header | None:
    lines = list(islice(lines_of(text), HEAD_LINES))
    for separator in SEPARATORS:
        for number, line in enumerate(lines, start=1):
            names = split_line(line, separator)
            if columns := _columns_in(names):
                return _Header(names, columns, separator, number)
    for separator in SEPARATORS:  # a list typed by hand may have none
        rows = [split_line(line, separator) for line in lines if line.strip()]
        if rows and all(len(row) == 2 and row[0][:1].isalpha() and is_number(row[1]) for row in rows):
            return _Header(["Symbol", "Quantity"], {"symbol": 0, "quantity": 1}, separator, 0)
    return None


def _columns_in(names: Row) -> Columns | None:
    """The column of each role, if this row is a header."""
    folded = ["" if "%" in name else fold(name.partition("(")[0]) for name in names]
    columns: Columns = {}
    for role, known in _NAMES.items():
        for name in known.split():
            if name in folded and folded.index(name) not in columns.values():
                columns[role] = folded.index(name)
                if role == "quantity" and folded.count(name) > 1 and "symbol" in columns:
                    raise DataError(f"it has two columns named {names[columns[role]]!r}. Keep one.")
                break
    return columns if {"symbol", "quantity"} <= columns.keys() else None


def _rows(text: str, header: _Header) -> Iterator[tuple[int, Row]]:
    """The rows that are not empty, with their numbers, down to the end or to a table of past trades."""
    body = "".join(islice(lines_of(text), header.line, None))
    if body.count("\n") > MAX_HOLDINGS_ROWS:
        raise DataError(f"it has more than the limit of {MAX_HOLDINGS_ROWS:,} rows.")
    body = re.sub(rf'" +(?=[{header.separator}\n])', '"', body)
    # Strictly, since a stray quote would swallow the rows below it.
    reader = csv.reader(io.StringIO(body), delimiter=header.separator, skipinitialspace=True, strict=True)
    number = header.line
    try:
        for number, cells in enumerate(reader, start=header.line + 1):
            row = [cell.strip() for cell in cells]
            if row == header.names or not any(row):
                continue
            if _columns_in(row):
                if _OF_TRADES_OR_LOTS.intersection(map(fold, row)):
                    return
                raise DataError(f"row {number} starts a second table with other columns. Keep one table in the file.")
            yield number, row
    except csv.Error as error:
        raise DataError(f"row {number + 1} cannot be split into cells ({error}). Look for a stray quote.") from error


def _decimal_mark(rows: list[Row], header: _Header, chosen: str | None) -> str:
    """The numbers go before the option, which may be meant for the prices."""
    used = [column for role, column in header.columns.items() if role in ("quantity", "value")]
    numbers = [cell_at(row, column) for row in rows for column in used]
    found = proofs(numbers) or proofs(cell for row in rows for cell in row)
    if len(found) > 1:
        raise DataError(f"numbers are written in two styles, {found['.']!r} and {found[',']!r}. Mend one.")
    doubtful = [cell for cell in numbers if ("." in cell or "," in cell) and is_number(cell)]
    if doubtful and not found and not chosen and header.separator != ",":
        raise DataError(
            f"it is ambiguous whether {doubtful[0]!r} has a decimal mark or a thousands separator. "
            "Settle it with --decimal . or --decimal ,"
        )
    return next(iter(found), chosen or ".")


def _lot(number: int, row: Row, header: _Header, mark: str) -> Lot:
    cells = {role: cell_at(row, header.columns[role]) if role in header.columns else "" for role in _NAMES}
    if _TRADE.fullmatch(cells["side"]):
        raise DataError(f"row {number} says {cells['side']!r}, {_EXPORT_POSITIONS}")
    quantity, fault = _number(cells["quantity"], mark), None
    if any(row[len(header.names) :]) or _is_cut_in_two(row, header):
        fault = "has more cells than the header has names. Put numbers that contain the separator in quotes"
    elif quantity is None and cells["quantity"] not in MISSING:
        fault = f"has {cells['quantity']!r} where a quantity belongs"
    if quantity and _is_short(cells["side"], header):
        quantity = -abs(quantity)
    is_option = bool(cells["symbol"]) and any(cell.lower() in _OPTION and cell != cells["symbol"] for cell in row)
    return Lot(
        row=number,
        symbol=f"{cells['symbol']} option" if is_option else cells["symbol"],
        quantity=quantity,
        value=_number(cells["value"], mark),
        price=_number(cells["price"], mark),
        account=cells["account"],
        date=cells["date"],
        currency=cells["currency"],
        is_money="$" in cells["quantity"] or bool(_MONEY_SIGN.search(cells["quantity"])),
        cells=row,
        fault=fault,
    )


def _is_cut_in_two(row: Row, header: _Header) -> bool:
    """Whether a quantity like 1,097 has spilled into the next column, where such digits do not belong."""
    column = header.columns["quantity"]
    first, rest = cell_at(row, column), cell_at(row, column + 1)
    if not (header.separator == "," and re.fullmatch(r"-?\d{1,3}", first) and re.fullmatch(r"\d{3}(\.\d+)?", rest)):
        return False
    return rest.startswith("0") or fold(cell_at(header.names, column + 1)) in _TEXT_COLUMNS


def _is_short(side: str, header: _Header) -> bool:
    """Under Type, a bare S may stand for a stock."""
    return bool(_SHORT.fullmatch(side)) or (
        side.upper() == "S" and fold(header.names[header.columns["side"]]) != "type"
    )


def _number(cell: str, mark: str) -> float | None:
    value = read_number(cell, mark)
    return value if value is not None and math.isfinite(value) else None


def _is_sum(lot: Lot, lots: list[Lot]) -> bool:
    others = [each.quantity or 0.0 for each in lots if each.symbol == lot.symbol and each is not lot]
    return len(others) > 1 and math.isclose(sum(others), lot.quantity or 0.0)


def _without_sums(lots: list[Lot]) -> list[Lot]:
    """A row that sums one symbol's lots stands for them. A sum that names no symbol is dropped."""
    sums = {lot.row for lot in lots if _SUMS_ITS_LOTS.intersection(map(str.lower, lot.cells))}
    sums |= {lot.row for lot in lots if _OF_MANY_DAYS.intersection(map(str.lower, lot.cells)) and _is_sum(lot, lots)}
    summed = {(lot.account, lot.symbol) for lot in lots if lot.row in sums and lot.symbol}
    lots = [lot for lot in lots if lot.row in sums or (lot.account, lot.symbol) not in summed]
    lots = [lot for lot in lots if lot.symbol or lot.row not in sums]
    counted = [lot for lot in lots if lot.quantity is not None]
    quantities = [lot.quantity or 0.0 for lot in counted]
    if len(counted) > 2 and not counted[-1].symbol and math.isclose(sum(quantities[:-1]), quantities[-1]):
        lots.remove(counted[-1])  # a sum below the column, without a word
    return lots
