"""Refusing a reading of the header that the numbers do not bear out."""

from itertools import combinations, permutations

import numpy as np

from rwma_backtest.errors import DataError
from rwma_backtest.market.readers import likeness
from rwma_backtest.market.readers.columns import RETURNS_ADVICE, Roles, no_close_column
from rwma_backtest.market.readers.encoding import garbled_hint
from rwma_backtest.market.readers.names import looks_like_ticker, role_of
from rwma_backtest.market.readers.table import Table
from rwma_backtest.settings import Settings

_MOST_FIELDS = 16  # a table that is wider is compared by its first columns


def refuse_returns(close: np.ndarray) -> None:
    if likeness.like_returns(close):
        raise DataError(
            f"its values change sign every few days, so they look like returns, not prices. {RETURNS_ADVICE}"
        )


def refuse_fields_as_symbols(table: Table, closes: dict[int, np.ndarray], settings: Settings) -> None:
    """`closes` are columns of unknown name, each taken for a symbol. They may be one instrument's fields instead."""
    columns = list(closes)[:_MOST_FIELDS]
    values = [closes[column] for column in columns]
    if all(map(likeness.like_returns, values)):
        refuse_returns(values[0])
    if settings.symbol is not None:
        return
    are_tickers = all(_is_surely_ticker(table.names[column]) for column in columns)
    if are_tickers and len(closes) > _MOST_FIELDS:
        return
    pairs = list(combinations(values, 2))
    are_fields = any(likeness.surely_one_bar(*pair) for pair in pairs)
    if not are_tickers:  # under words, weaker signs are enough
        is_short = len(values[0]) < likeness.ENOUGH_DAYS
        are_fields |= is_short and any(likeness.like_one_bar(*pair) for pair in pairs)
        are_fields |= any(likeness.like_adjusted_close(*pair) for pair in permutations(values, 2))
        are_fields |= any(map(likeness.like_returns, values))
    if are_fields or any(map(likeness.like_volume, values)):
        raise DataError(
            f"{no_close_column(table, settings)} The columns behave like one instrument's fields; "
            "if they are symbols after all, save each as a file of its own."
        )


def _is_surely_ticker(name: str) -> bool:
    """A long word in capitals may be a heading in a language that we do not know."""
    return looks_like_ticker(name) and not (name.isalpha() and len(name) > 6)


def suspect_columns(table: Table, roles: Roles, unused: list[int], settings: Settings) -> list[int]:
    """Those of the `unused` columns that may hold prices which the reading would miss."""
    if "adj_close" in roles and settings.encoding is None:
        return []
    suspect_roles: set[str | None] = {None, "close"}
    if "close" in roles and role_of(table.names[roles["close"]]) is None:
        suspect_roles.add("adj_close")  # naming an unknown close was no choice against this one
    return [column for column in unused if role_of(table.names[column]) in suspect_roles]


def refuse_lost_prices(
    table: Table, prices: dict[str, np.ndarray], suspects: dict[int, np.ndarray], settings: Settings
) -> None:
    """Stop if one of the unused `suspects` is the adjusted close, or a price whose name an encoding has garbled."""
    close = prices["close"] if "close" in prices else prices["adj_close"]
    wants_adjusted = "adj_close" not in prices and not settings.raw_close
    missing = [role for role in ("open", "high", "low") if role not in prices]
    for column, values in suspects.items():
        name = table.name_of(column)
        hint = garbled_hint([name], settings.encoding)
        if wants_adjusted and likeness.like_adjusted_close(values, close):
            raise DataError(
                f"the column {name!r} behaves like an adjusted close, without which splits and dividends are lost. "
                f"{hint}Use it with --column adj_close={column + 1}, or leave it out with --raw-close."
            )
        if hint and missing and likeness.like_one_bar(values, close):
            raise DataError(
                f"the column {name!r} holds prices, but its name is unknown. "
                f"{hint}Say what it is, like --column {missing[0]}={column + 1}, or remove it."
            )


def refuse_wrong_order(prices: dict[str, np.ndarray]) -> None:
    """Without a header the order of the columns was assumed, so the numbers must bear it out."""
    if not prices.keys() >= {"open", "high", "low", "close"}:
        return
    top = np.maximum(prices["open"], prices["close"])
    bottom = np.minimum(prices["open"], prices["close"])
    if np.mean((prices["high"] < top) | (prices["low"] > bottom)) > 0.05:
        raise DataError("it has no header, and its columns are not open, high, low, close. Add a header.")
    volume = prices.get("volume")
    if volume is None or len(volume) <= 4 or not np.ptp(volume) > 0:
        return
    with np.errstate(all="ignore"):
        moves_against_close = np.abs(np.diff(np.log(volume / prices["close"])))
    if np.median(moves_against_close) < 0.02:
        raise DataError("it has no header, and the column after the close is a price, not a volume. Add a header.")
