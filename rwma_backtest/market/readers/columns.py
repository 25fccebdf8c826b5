"""Which columns of a table hold which symbol's prices."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from rwma_backtest.errors import DataError, some
from rwma_backtest.market.readers.names import MISSING, PRICE_ROLES, fold, looks_like_ticker, role_of
from rwma_backtest.market.readers.numbers import is_number
from rwma_backtest.market.readers.table import Table, column_named

Roles = dict[str, int]  # role -> column
_CLOSES = {"close", "adj_close"}
_INITIALS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume"}


def match_columns(table: Table, chosen: Mapping[str, str], wanted: str | None) -> dict[str | None, Roles]:
    """The roles per symbol that the header names; the key is None where it names none."""
    named = {role: column_named(name, table.names) for role, name in chosen.items() if role != "date"}
    if {"o", "h", "l", "c"} <= set(map(fold, table.names)):  # alone, each of these letters is a ticker
        table = replace(table, names=[_INITIALS.get(fold(name), name) for name in table.names])
    others = [column for column in range(len(table.names)) if column not in (table.date_column, *table.more_dates)]
    if symbols := _symbol_row(table, others):
        groups: dict[str, list[int]] = defaultdict(list)
        for column in others:
            groups[symbols[column]].append(column)
        names = _filled(table.names)
        found = {symbol: _best_roles(names, columns, chosen) for symbol, columns in groups.items() if symbol}
        return {symbol: roles for symbol, roles in found.items() if roles.keys() & _CLOSES}

    roles = _best_roles(table.names, [column for column in others if column not in named.values()], chosen)
    if "close" in roles and "close" in named and (role_of(table.names[named["close"]]) or ("",))[0] == "adj_close":
        named.setdefault("adj_close", named.pop("close"))  # the raw close is still needed, to scale the open
    roles |= named
    if "close" in named and "adj_close" not in named:
        roles.pop("adj_close", None)  # the user has said which price to use
    headed = [column for column in others if table.names[column]]
    unclaimed = [column for column in headed if not role_of(table.names[column])]
    tickers = [column for column in unclaimed if looks_like_ticker(table.names[column])]
    # Among many tickers, LOW or NAV is one more ticker.
    is_wide = not named and len(tickers) > 2 * len(roles) + 1 and "close" not in map(fold, table.names)
    if not named and roles and not roles.keys() & _CLOSES:
        is_wide = len(tickers) >= len(roles) and all(looks_like_ticker(table.names[column]) for column in headed)
    is_wide = is_wide and not any(_holds_words(table, column) for column in headed)
    if roles.keys() & _CLOSES and not is_wide:
        return {_sole_symbol(table, roles): roles}
    if not roles and (joined := _joined_names(table.names, others)):
        return joined
    numeric = [column for column in unclaimed if not _holds_words(table, column)]
    if len(numeric) == 1 and not is_wide and not roles.keys() - {"symbol", "volume"}:  # as FRED names a series
        return {table.names[numeric[0]] if numeric[0] in tickers else None: roles | {"close": numeric[0]}}
    # Words, or a known column such as the change, show that these are one instrument's fields.
    series = headed if is_wide or numeric == headed else numeric if numeric == tickers == unclaimed else []
    asked = wanted is not None and fold(wanted) in (fold(table.names[column]) for column in series)
    if is_wide or (not roles and series and (len(series) > 2 or tickers == series or asked)):
        if len({table.names[column] for column in series}) < len(series):
            raise DataError("two columns have the same name. Give each symbol one column.")
        return {table.names[column]: {"close": column} for column in series}
    raise DataError(
        f"it has no close column among {some([name for name in table.names if name], 10)}. "
        "Name it with --column close=NAME."
    )


def _holds_words(table: Table, column: int) -> bool:
    cells = [str(cell) for cell in table.body[column].head(20).dropna() if str(cell).strip() not in MISSING]
    return bool(cells) and not any(map(is_number, cells))


def _best_roles(names: list[str], columns: list[int], chosen: Mapping[str, str]) -> Roles:
    ranked: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for column in columns:
        if (found := role_of(names[column])) and found[0] in (*PRICE_ROLES, "symbol"):
            ranked[found[0]].append((found[1], column))
    for role, candidates in ranked.items():
        candidates.sort()
        tied = [column for rank, column in candidates if rank == candidates[0][0]]
        if role in _CLOSES and len(tied) > 1 and not chosen.keys() & {role, "close"}:
            raise DataError(
                f"it is ambiguous which of columns {some([column + 1 for column in tied])} is the {role}. "
                f"Name one, like --column {role}={tied[0] + 1}."
            )
    return {role: candidates[0][1] for role, candidates in ranked.items()}


def _filled(row: list[str]) -> list[str]:
    """A spreadsheet's merged cell holds its text in the first column alone."""
    filled = row[:1]
    for cell in row[1:]:
        filled.append(cell or filled[-1])
    return filled


def _symbol_row(table: Table, columns: list[int]) -> list[str] | None:
    """The second header row, where each price column comes once per symbol."""
    names = _filled(table.names)
    for role in sorted(_CLOSES):
        ranks = {column: found[1] for column in columns if (found := role_of(names[column])) and found[0] == role}
        best = min(ranks.values(), default=0)  # yfinance heads its row labels "Price"
        closes = [column for column in ranks if ranks[column] == best]
        for row in table.labels:
            symbols = _filled([*row, *[""] * len(names)])
            distinct = {symbols[column] for column in closes}
            if len(distinct) == len(closes) > 1:
                return [symbol if symbol in distinct else "" for symbol in symbols]
    return None


def _sole_symbol(table: Table, roles: Roles) -> str | None:
    for row in table.labels:
        cells = {row[column] if column < len(row) else "" for column in roles.values()}
        if len(cells) == 1 and looks_like_ticker(symbol := cells.pop()):
            return symbol
    return None


def _joined_names(names: list[str], columns: list[int]) -> dict[str | None, Roles]:
    """Headers that join symbol and role: AAPL.Close, Close_AAPL, ('Close', 'AAPL')."""
    groups: dict[str | None, Roles] = defaultdict(dict)
    for column in columns:
        name = re.sub(r"[()',]", "", names[column][:100])
        splits = [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"[._ ]", name)]
        for role, symbol in [*splits, *(pair[::-1] for pair in splits)]:
            found = role_of(role)
            if found and found[0] in PRICE_ROLES and looks_like_ticker(symbol) and not role.isupper():
                groups[symbol].setdefault(found[0], column)
                break
    return {symbol: roles for symbol, roles in groups.items() if roles.keys() & _CLOSES}
