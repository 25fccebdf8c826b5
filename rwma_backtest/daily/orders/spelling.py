"""Which of the run's symbols a broker means. It may write BRK-B as brk.b, BRK/B or BRKB."""

import re
from collections.abc import Collection, Mapping

from rwma_backtest.errors import DataError, RwmaError
from rwma_backtest.market.readers.names import fold

CASH = "CASH"


class Spelling:
    """`held_as` has the broker's symbol for any of the run's, and for CASH."""

    def __init__(self, symbols: Collection[str], held_as: Mapping[str, str]) -> None:
        known = {name.casefold(): name for name in [CASH, *symbols]}
        self._named = {known[name.casefold()]: own for name, own in held_as.items() if name.casefold() in known}
        self.unused = [name for name in held_as if name.casefold() not in known]  # mistyped, or for another list
        self._symbols = symbols
        self._by_key: dict[str, str] = {}
        for symbol in symbols:
            twin = self._by_key.setdefault(fold(self.at_broker(symbol)), symbol)
            if twin != symbol:
                raise RwmaError(
                    f"{twin} and {symbol} would be one holding. Run one of them, or tell them apart with --held-as."
                )

    def at_broker(self, symbol: str) -> str:
        return self._named.get(symbol, symbol)

    def symbol_for(self, written: str) -> str | None:
        """The run's symbol that a row of the holdings means, if any."""
        return self._by_key.get(fold(written)) if written else None

    def is_named_cash(self, written: str) -> bool:
        return CASH in self._named and CASH not in self._symbols and fold(written) == fold(self._named[CASH])

    def refuse_long_names(self, others: Collection[str], held: Collection[str]) -> None:
        """For a table without a column of symbols, in which "SPDR S&P 500 ETF" would be left alone."""
        names = [written for written in others if len(written.split()) > 2 and not _is_option(written)]
        if names and any(symbol not in {*held, *self._named} for symbol in self._symbols):
            raise DataError(
                f"it has names such as {names[0]!r}, and no symbols. Add a column Symbol, or use --held-as."
            )

    def refuse_lookalikes(self, others: Collection[str], held: Collection[str]) -> None:
        """If SPY is left alone while the prices are in spy_daily.csv, it would be bought twice."""
        unheld = {symbol: _words(symbol) for symbol in self._symbols if symbol not in {*held, *self._named}}
        for written in others:
            theirs = _words(written)
            for symbol, ours in unheld.items():
                if theirs and ours and (theirs <= ours or (ours <= theirs and not _is_option(written))):
                    raise DataError(
                        f"{written} may be the run's {symbol}. If it is, add --held-as {_quoted(symbol, written)}. "
                        f"If not, add --held-as {_quoted(symbol, symbol)}."
                    )


def _is_option(written: str) -> bool:
    """As in SPY 06/19/2026 700 C, SPY Jun 19 700 Put or SPY 260619C00700000."""
    return bool(re.search(r"\b(call|put|option)\b|\d ?[cp]\b| [cp] ?\d|\d[cp]\d", written, re.IGNORECASE))


def _words(symbol: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", symbol.casefold()))


def _quoted(symbol: str, written: str) -> str:
    pair = f"{symbol}={written}"
    return f'"{pair}"' if " " in pair else pair
