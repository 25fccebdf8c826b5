"""A dated table of votes made elsewhere."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers.body import find_table
from rwma_backtest.market.readers.files import unpack
from rwma_backtest.market.readers.names import fold, role_of
from rwma_backtest.market.readers.numbers import decimal_mark, parse_numbers, read_number
from rwma_backtest.market.readers.reader import naming
from rwma_backtest.market.readers.rows import check_undated, one_per_day, read_dates, rows_by_symbol
from rwma_backtest.market.readers.table import Table
from rwma_backtest.market.readers.timezones import trading_days
from rwma_backtest.settings import Settings

_WORDS = {
    **dict.fromkeys(("buy", "up", "long", "bull", "bullish", "strong buy"), 1.0),
    **dict.fromkeys(("sell", "down", "short", "bear", "bearish", "strong sell"), -1.0),
    **dict.fromkeys(("hold", "flat", "cash", "neutral", "abstain"), 0.0),
}
_NOT_VOTES = ("unnamed0", "comment", "comments", "note", "notes")


@dataclass(frozen=True)
class Signals:
    dates: np.ndarray  # the close after which each row was known
    columns: dict[str, np.ndarray]
    rows: dict[str | None, np.ndarray]  # in date order, by symbol; the key is None if the table names none
    warnings: list[str]


def read_signals(path: Path, data: bytes, settings: Settings) -> Signals:
    """The signals in a file's bytes. The options for reading prices apply, except the names of columns."""
    with naming(str(path)):
        table = find_table(unpack(path.name, data, settings), replace(settings, columns={}))
        return _signals_in(table, settings)


def _signals_in(table: Table, settings: Settings) -> Signals:
    symbol_column, vote_columns = _match_columns(table)
    chosen_mark = settings.decimal
    if chosen_mark is None and table.separator == ",":
        chosen_mark = "."
    mark = decimal_mark(table, vote_columns, chosen_mark)
    dates = read_dates(table, settings.date_format)
    is_dated = ~np.isnat(dates.days)
    columns = {table.names[column]: _read_votes(table, column, mark, is_dated) for column in vote_columns}
    votes = np.column_stack(list(columns.values()))
    has_votes = ~np.isnan(votes).all(axis=1)
    warnings = check_undated(table, np.flatnonzero(has_votes & ~is_dated))
    if not is_dated.any():
        raise DataError("it has no rows with a date.")

    days = dates.days.copy()
    kept_rows = {}
    for symbol, rows in rows_by_symbol(table, symbol_column, dates).items():
        rows = rows[is_dated[rows]]
        timezone = settings.for_symbol(symbol).timezone if symbol else settings.timezone
        kept, kept_days = one_per_day(table, rows, trading_days(dates[rows], timezone), votes[rows], "signals")
        days[kept] = kept_days
        kept_rows[symbol] = kept
    return Signals(days, columns, kept_rows, warnings)


def _match_columns(table: Table) -> tuple[int | None, list[int]]:
    """The column of symbols, if there is one, and the columns of votes."""
    headed = [column for column, name in enumerate(table.names) if name and column != table.date_column]
    symbols = [column for column in headed if role_of(table.names[column]) == "symbol"]
    votes = [column for column in headed if column not in symbols and fold(table.names[column]) not in _NOT_VOTES]
    distinct_names = {table.names[column] for column in votes}
    if not table.has_header or not votes or len(distinct_names) < len(votes):
        raise DataError("each column of signals needs a name of its own in a header.")
    return next(iter(symbols), None), votes


def _read_votes(table: Table, column: int, mark: str, is_dated: np.ndarray) -> np.ndarray:
    name = table.names[column]
    votes, unreadable = parse_numbers(table.body[column], partial(_read_vote, mark=mark))
    bad = table.body[column][unreadable & is_dated]
    if len(bad):
        raise DataError(
            f"row {bad.index[0]} has {str(bad.iloc[0])!r} in the column {name!r}. "
            "A signal is a number, whose sign is the vote, or buy, sell, hold, up or down."
        )
    if _WORDS.get(name.lower()) == -1 and not (votes < 0).any():
        raise DataError(f"a 1 in the column {name!r} would vote up. Use one column, with 1 for buy and -1 for sell.")
    return votes


def _read_vote(cell: object, mark: str) -> float | None:
    text = str(cell).strip().lower()
    if text in _WORDS:
        return _WORDS[text]
    return read_number(text.removesuffix("%"), mark)
