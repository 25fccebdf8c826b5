"""A dated table of votes made elsewhere."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers.dates import parse_dates
from rwma_backtest.market.readers.files import unpack
from rwma_backtest.market.readers.names import fold, role_of
from rwma_backtest.market.readers.numbers import parse_numbers, read_number
from rwma_backtest.market.readers.reader import check_dated, decimal_mark, naming, one_per_day, rows_by_symbol
from rwma_backtest.market.readers.table import find_table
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
    with naming(str(path)):
        table = find_table(unpack(path.name, data, settings), replace(settings, columns={}))
        headed = [column for column, name in enumerate(table.names) if name and column != table.date_column]
        symbols = [column for column in headed if (role_of(table.names[column]) or ("",))[0] == "symbol"]
        used = [column for column in headed if column not in symbols and fold(table.names[column]) not in _NOT_VOTES]
        names = [table.names[column] for column in used]
        if not names or len(set(names)) < len(names) or any("column " in name for name in names):
            raise DataError("each column of signals needs a name of its own in a header.")
        mark = decimal_mark(table, used, settings.decimal or ("." if table.separator == "," else None))
        dates = parse_dates(table.body[table.date_column], settings.date_format)
        dated = ~np.isnat(dates.days)

        def read_vote(cell: object) -> float | None:
            text = str(cell).strip().lower()
            return _WORDS[text] if text in _WORDS else read_number(text.removesuffix("%"), mark)

        values = np.empty((len(table.body), len(used)))
        for place, column in enumerate(used):
            values[:, place], unreadable = parse_numbers(table.body[column], read_vote)
            if len(bad := table.body[column][unreadable & dated]):
                raise DataError(
                    f"row {bad.index[0]} has {str(bad.iloc[0])!r} in the column {names[place]!r}. "
                    "A signal is a number, whose sign is the vote, or buy, sell, hold, up or down."
                )
            if _WORDS.get(names[place].lower()) == -1 and not (values[:, place] < 0).any():
                raise DataError(
                    f"a 1 in the column {names[place]!r} would vote up. Use one column, with 1 for buy and -1 for sell."
                )
        warnings = check_dated(table, np.flatnonzero(~dated & ~np.isnan(values).all(axis=1)))
        if not dated.any():
            raise DataError("it has no rows with a date.")
        groups = rows_by_symbol(table, {"symbol": symbols[0]} if symbols else {}, None, dates)
        rows = {
            symbol: one_per_day(dates, own[dated[own]], values, table.body.index.__getitem__, "signals")
            for symbol, own in groups.items()
        }
    return Signals(dates.days, dict(zip(names, values.T, strict=True)), rows, warnings)
