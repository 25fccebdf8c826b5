"""A dated table of votes made elsewhere."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.dates import parse_dates
from rwma_backtest.market.files import unpack
from rwma_backtest.market.names import role_of
from rwma_backtest.market.numbers import parse_numbers, read_number
from rwma_backtest.market.reader import check_dated, decimal_mark, naming, one_per_day
from rwma_backtest.market.table import find_table
from rwma_backtest.settings import Settings

_WORDS = {
    **dict.fromkeys(("buy", "up", "long", "bull", "bullish", "strong buy"), 1.0),
    **dict.fromkeys(("sell", "down", "short", "bear", "bearish", "strong sell"), -1.0),
    **dict.fromkeys(("hold", "flat", "cash", "neutral", "abstain"), 0.0),
}


@dataclass(frozen=True)
class Signals:
    dates: np.ndarray  # the close after which each row was known
    columns: dict[str, np.ndarray]
    warnings: list[str]


def read_signals(path: Path, data: bytes, settings: Settings) -> Signals:
    with naming(str(path)):
        table = find_table(unpack(path.name, data), replace(settings, columns={}))
        used = [
            column
            for column, name in enumerate(table.names)
            if name and column != table.date_column and (role_of(name) or ("",))[0] != "symbol"
        ]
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
        warnings = check_dated(table, np.flatnonzero(~dated & ~np.isnan(values).all(axis=1)))
        if not dated.any():
            raise DataError("it has no rows with a date.")
        rows = one_per_day(dates, np.flatnonzero(dated), values, table.body.index.__getitem__, "signals")
    return Signals(dates.days[rows], dict(zip(names, values[rows].T, strict=True)), warnings)
