"""Which columns of a table hold which symbol's prices, going by the header."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from rwma_backtest.errors import DataError, some
from rwma_backtest.market.readers.encoding import garbled_hint
from rwma_backtest.market.readers.layout import cell_at
from rwma_backtest.market.readers.names import (
    CLOSES,
    MISSING,
    PRICE_ROLES,
    fold,
    looks_like_ticker,
    rank_of,
    role_of,
)
from rwma_backtest.market.readers.numbers import is_number
from rwma_backtest.market.readers.table import FIRST_FEW, Table, column_named
from rwma_backtest.settings import Settings

Roles = dict[str, int]  # role -> column
BySymbol = dict[str | None, Roles]  # the key is None where the header names no symbol

RETURNS_ADVICE = "A backtest needs prices. Export those, or compound the returns: (1 + returns).cumprod()."
_INITIALS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume"}


def match_columns(table: Table, settings: Settings) -> BySymbol:
    """The columns of each symbol that the header names. Each shape of header is tried in turn."""
    chosen = {role: column_named(name, table.names) for role, name in settings.columns.items() if role != "date"}
    table = _with_initials_spelled_out(table)
    if symbols := _row_of_symbols(table):
        return _under_row_of_symbols(table, symbols, chosen)
    roles = _roles_with_chosen(table, chosen)
    if not roles and (joined := _joined_names(table)):
        return joined
    if not chosen and _is_table_of_tickers(table, roles):
        return _a_symbol_per_column(table, _headed(table))
    if roles.keys() & CLOSES:
        return {_sole_symbol(table, roles): roles}
    if series := _unknown_series(table, roles, settings.symbol):
        return series
    raise no_close_column(table, settings)


def no_close_column(table: Table, settings: Settings) -> DataError:
    """The error for a header in which no name is known to be the close."""
    values = [table.names[column] for column in _headed(table)]
    if values and all(re.search("return|change|%", name, re.IGNORECASE) for name in values):
        return DataError(f"it has no close column: {some(values)} looks like returns, not prices. {RETURNS_ADVICE}")
    names = [name for name in table.names if name]
    return DataError(
        f"it has no close column among {some(names, 10)}. {garbled_hint(names, settings.encoding)}"
        "Name it with --column close=NAME, and likewise any open, high, low, adj_close and volume."
    )


def _with_initials_spelled_out(table: Table) -> Table:
    """Together, O, H, L and C are the prices of a bar. Alone, each is a ticker."""
    if not {"o", "h", "l", "c"} <= set(map(fold, table.names)):
        return table
    return replace(table, names=[_INITIALS.get(fold(name), name) for name in table.names])


def _headed(table: Table) -> list[int]:
    return [column for column in table.value_columns if table.names[column]]


def _unknown(table: Table) -> list[int]:
    return [column for column in _headed(table) if role_of(table.names[column]) is None]


def _tickers(table: Table) -> list[int]:
    return [column for column in _unknown(table) if looks_like_ticker(table.names[column])]


def _holds_words(table: Table, column: int) -> bool:
    cells = [str(cell) for cell in table.body[column].head(FIRST_FEW).dropna()]
    filled = [cell for cell in cells if cell.strip() not in MISSING]
    return bool(filled) and not any(map(is_number, filled))


# One instrument: Date, Open, High, Low, Close


def _roles_with_chosen(table: Table, chosen: Roles) -> Roles:
    """The roles that the header's names give, overruled by those that the user has `chosen`."""
    free = [column for column in table.value_columns if column not in chosen.values()]
    roles = _best_roles(table.names, free, chosen)
    if "close" not in chosen or "adj_close" in chosen:
        return roles | chosen
    if "close" in roles and role_of(table.names[chosen["close"]]) == "adj_close":
        # The user's close is the adjusted one. The raw close is still needed, to scale the open.
        return roles | chosen | {"close": roles["close"], "adj_close": chosen["close"]}
    roles.pop("adj_close", None)  # the user has said which price to use
    return roles | chosen


def _best_roles(names: list[str], columns: list[int], chosen: Mapping[str, int]) -> Roles:
    """For each role, the one of `columns` with the best name. Two equally good closes are an error."""
    candidates: dict[str, list[int]] = defaultdict(list)
    for column in columns:
        role = role_of(names[column])
        if role is not None and role in (*PRICE_ROLES, "symbol"):
            candidates[role].append(column)
    roles = {}
    for role, rivals in candidates.items():
        best = _best_named(names, rivals)
        settled = role in chosen or "close" in chosen
        if role in CLOSES and len(best) > 1 and not settled:
            raise DataError(
                f"it is ambiguous which of columns {some([column + 1 for column in best])} is the {role}. "
                f"Name one, like --column {role}={best[0] + 1}."
            )
        roles[role] = best[0]
    return roles


def _best_named(names: list[str], columns: list[int]) -> list[int]:
    """Those of `columns` whose names share the best rank."""
    best_rank = min((rank_of(names[column]) for column in columns), default=0)
    return [column for column in columns if rank_of(names[column]) == best_rank]


def _sole_symbol(table: Table, roles: Roles) -> str | None:
    """The ticker that a second header row repeats under every price, if one does."""
    for row in table.labels:
        symbol, *others = {cell_at(row, column) for column in roles.values()}
        if not others and looks_like_ticker(symbol):
            return symbol
    return None


# A second header row of symbols, as yfinance writes: Close, Close, Open, Open over AAPL, SPY, AAPL, SPY


def _row_of_symbols(table: Table) -> list[str] | None:
    """The symbol of each column, if a row of labels has another one for each column of closes."""
    if not table.labels:
        return None
    names = _unmerged(table.names)
    for role in sorted(CLOSES):
        with_role = [column for column in table.value_columns if role_of(names[column]) == role]
        closes = _best_named(names, with_role)  # yfinance heads its row labels "Price", a lesser name for the close
        for row in table.labels:
            symbols = _unmerged([cell_at(row, column) for column in range(len(names))])
            distinct = {symbols[column] for column in closes}
            if len(distinct) == len(closes) > 1:
                return [symbol if symbol in distinct else "" for symbol in symbols]
    return None


def _under_row_of_symbols(table: Table, symbols: list[str], chosen: Roles) -> BySymbol:
    columns_of: dict[str, list[int]] = defaultdict(list)
    for column in table.value_columns:
        if symbols[column]:
            columns_of[symbols[column]].append(column)
    names = _unmerged(table.names)
    return _with_a_close({symbol: _best_roles(names, columns, chosen) for symbol, columns in columns_of.items()})


def _unmerged(row: list[str]) -> list[str]:
    """A spreadsheet's merged cell holds its text in the first column alone."""
    filled = row[:1]
    for cell in row[1:]:
        filled.append(cell or filled[-1])
    return filled


def _with_a_close(found: BySymbol) -> BySymbol:
    return {symbol: roles for symbol, roles in found.items() if roles.keys() & CLOSES}


# Names that join symbol and role: AAPL.Close, Close_AAPL, ('Close', 'AAPL')


def _joined_names(table: Table) -> BySymbol:
    found: BySymbol = defaultdict(dict)
    for column in table.value_columns:
        if parts := _symbol_and_role(table.names[column]):
            symbol, role = parts
            found[symbol].setdefault(role, column)
    return _with_a_close(found)


def _symbol_and_role(name: str) -> tuple[str, str] | None:
    name = re.sub(r"[()',]", "", name[:100])
    role_first = [(name[: gap.start()], name[gap.end() :]) for gap in re.finditer(r"[._ ]", name)]
    role_last = [(after, before) for before, after in role_first]
    for word, symbol in [*role_first, *role_last]:
        role = role_of(word)
        if role is not None and role in PRICE_ROLES and looks_like_ticker(symbol) and not word.isupper():
            return symbol, role
    return None


# A column of closes for each symbol: Date, AAPL, SPY


def _is_table_of_tickers(table: Table, roles: Roles) -> bool:
    """Whether every column is a symbol. Among many tickers, a name with a role, such as LOW or NAV, is one more."""
    tickers = _tickers(table)
    if not roles:
        enough = len(tickers) > 1
    elif roles.keys() & CLOSES:
        enough = len(tickers) > 2 * len(roles) + 1 and "close" not in map(fold, table.names)
    else:
        enough = len(tickers) >= len(roles) and all(looks_like_ticker(table.names[at]) for at in _headed(table))
    return enough and not any(_holds_words(table, column) for column in _headed(table))


def _unknown_series(table: Table, roles: Roles, wanted: str | None) -> BySymbol | None:
    """Columns of numbers under unknown names, as the closes of a symbol each."""
    unknown, tickers = _unknown(table), _tickers(table)
    numeric = [column for column in unknown if not _holds_words(table, column)]
    if len(numeric) == 1 and roles.keys() <= {"symbol", "volume", "adj_volume"}:  # as FRED names a series
        (column,) = numeric
        symbol = table.names[column] if column in tickers else None
        return {symbol: roles | {"close": column}}
    if roles or not numeric or not table.has_header:
        return None
    if numeric == tickers:  # any other column holds words, such as remarks
        return _a_symbol_per_column(table, numeric)
    if numeric != _headed(table):  # words, or a known column such as the change, mark one instrument's fields
        return None
    is_wanted = wanted is not None and fold(wanted) in (fold(table.names[column]) for column in numeric)
    if len(numeric) > 2 or is_wanted:
        return _a_symbol_per_column(table, numeric)
    return None


def _a_symbol_per_column(table: Table, columns: list[int]) -> BySymbol:
    found: BySymbol = {table.names[column]: {"close": column} for column in columns}
    if len(found) < len(columns):
        raise DataError("two columns have the same name. Give each symbol one column.")
    return found
