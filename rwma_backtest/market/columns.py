"""Which columns of a table hold which symbol's prices."""

import re
from collections import defaultdict
from collections.abc import Mapping

from rwma_backtest.errors import DataError, some
from rwma_backtest.market.names import PRICE_ROLES, fold, looks_like_ticker, role_of
from rwma_backtest.market.table import Table, column_named

Roles = dict[str, int]  # role -> column
_CLOSES = {"close", "adj_close"}


def match_columns(table: Table, chosen: Mapping[str, str], wanted: str | None) -> dict[str | None, Roles]:
    """The roles per symbol that the header names; the key is None where it names none."""
    named = {role: column_named(name, table.names) for role, name in chosen.items() if role != "date"}
    others = [column for column in range(len(table.names)) if column != table.date_column]
    if symbols := _symbol_row(table, others):
        groups: dict[str, list[int]] = defaultdict(list)
        for column in others:
            groups[symbols[column]].append(column)
        names = _filled(table.names)
        found = {symbol: _best_roles(names, columns, chosen) for symbol, columns in groups.items() if symbol}
        return {symbol: roles for symbol, roles in found.items() if roles.keys() & _CLOSES}

    roles = _best_roles(table.names, [column for column in others if column not in named.values()], chosen)
    roles |= named
    if "close" in named and "adj_close" not in named:
        roles.pop("adj_close", None)  # the user has said which price to use
    unclaimed = [column for column in others if table.names[column] and not role_of(table.names[column])]
    tickers = [column for column in unclaimed if looks_like_ticker(table.names[column])]
    # Among many tickers, LOW or NAV is one more ticker.
    is_wide = not named and len(tickers) > 2 * len(roles) + 1 and "close" not in map(fold, table.names)
    if roles.keys() & _CLOSES and not is_wide:
        return {_sole_symbol(table, roles): roles}
    if not roles and (joined := _joined_names(table.names, others)):
        return joined
    if len(unclaimed) == 1 and not roles.keys() - {"symbol", "volume"}:  # FRED names a series after itself
        return {table.names[tickers[0]] if tickers else None: roles | {"close": unclaimed[0]}}
    series = [column for column in others if table.names[column]] if is_wide else unclaimed
    asked = wanted is not None and fold(wanted) in (fold(table.names[column]) for column in series)
    if is_wide or (not roles and series and (len(series) > 2 or tickers == series or asked)):
        if len({table.names[column] for column in series}) < len(series):
            raise DataError("two columns have the same name. Give each symbol one column.")
        return {table.names[column]: {"close": column} for column in series}
    raise DataError(
        f"it has no close column among {some([name for name in table.names if name], 10)}. "
        "Name it with --column close=NAME."
    )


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
    for role in _CLOSES:
        closes = [column for column in columns if (role_of(names[column]) or ("",))[0] == role]
        for row in table.labels:
            symbols = _filled([*row, *[""] * len(names)])
            distinct = {symbols[column] for column in closes}
            if len(distinct) == len(closes) > 1 and len({fold(names[column]) for column in closes}) == 1:
                return symbols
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
