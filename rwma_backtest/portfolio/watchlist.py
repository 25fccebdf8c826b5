"""From what a user names, one thing or many, to the symbols to run."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from rwma_backtest import progress
from rwma_backtest.errors import DataError, LookAheadError, RwmaError
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.readers.reader import Loaded
from rwma_backtest.market.sources import Source, find_sources, load, load_one, only, pick, read_frame
from rwma_backtest.settings import Settings

FEW_FILES = 16  # are read here and now; of more, each is left to the worker that runs it

Entry = Prices | Source
Done = TypeVar("Done")


@dataclass(frozen=True)
class Watchlist:
    entries: list[Entry]
    failed: dict[str, str]  # the reason, by name
    labels: list[str | None]  # as the user typed them; None for a frame
    is_portfolio: bool

    @property
    def inputs(self) -> list[Path]:
        paths = (entry.path if isinstance(entry, Source) else entry.origin.path for entry in self.entries)
        return [path for path in paths if path]


def one_symbol(source: Any, settings: Settings) -> Prices:
    if isinstance(source, str | os.PathLike):
        return load_one(source, settings)
    return only(_frame(source, settings))


def gather(sources: Any, settings: Settings) -> Watchlist:
    """`sources` is a source or a frame, a list of them, or a dict that names them."""
    is_portfolio = isinstance(sources, Mapping | list | tuple)
    if isinstance(sources, Mapping):
        named = [(str(name), source) for name, source in sources.items()]
    else:
        named = [("", source) for source in (sources if is_portfolio else [sources])]
    labels = [os.fspath(source) if isinstance(source, str | os.PathLike) else None for _, source in named]
    found: dict[Any, tuple[str, Any]] = {}  # a source that is named twice counts once
    failed = {}
    for number, ((name, source), label) in enumerate(zip(named, labels, strict=True)):
        if label is None:
            found[number] = name, source
            continue
        is_portfolio = is_portfolio or os.path.isdir(Path(label))  # noqa: PTH112 - is_dir raises on a long name
        try:
            for each in find_sources(source):
                found[name, each.path.resolve() if each.path else each.label] = name, each
        except DataError as error:
            failed[name or label] = str(error)

    entries: list[Entry] = []
    for name, source in progress.track(found.values(), "Reading", len(found)):
        if isinstance(source, Source) and source.path and not name and len(found) > FEW_FILES:
            entries.append(source)
            continue
        loaded = symbols_of(source, settings)
        is_portfolio = is_portfolio or len(loaded) > 1
        for symbol, prices in loaded.items():
            symbol = name if name and len(loaded) == 1 else symbol
            if isinstance(prices, DataError):
                failed[unused(symbol, failed)] = str(prices)
            else:
                entries.append(prices.noting(symbol=symbol))
    if failed and not is_portfolio:
        raise DataError(*failed.values())
    return Watchlist(entries, failed, [None] if isinstance(sources, Mapping) else labels, is_portfolio)


def symbols_of(source: Any, settings: Settings) -> Loaded:
    """The symbols of an entry or a frame. A fault is returned, not raised, so that it sinks no other."""
    if isinstance(source, Prices):
        return {source.origin.symbol: source}
    try:
        loaded = load(source, settings) if isinstance(source, Source) else _frame(source, settings)
    except DataError as error:
        return {source.symbol if isinstance(source, Source) else "prices": error}
    return {
        symbol: prices.noting(one_of_several=True) if len(loaded) > 1 and isinstance(prices, Prices) else prices
        for symbol, prices in loaded.items()
    }


def per_symbol(entry: Entry, settings: Settings, action: Callable[[Prices], Done]) -> dict[str, Done | str]:
    """What `action` gives for each symbol, or the reason why it failed. A leak spoils them all, so that is raised."""
    outcomes: dict[str, Done | str] = {}
    for symbol, prices in symbols_of(entry, settings).items():
        try:
            outcomes[symbol] = str(prices) if isinstance(prices, DataError) else action(prices)
        except LookAheadError:
            raise
        except RwmaError as error:
            outcomes[symbol] = str(error)
    return outcomes


def alone(prices: Prices, settings: Settings) -> Settings:
    """The settings of this symbol's single run."""
    symbol = prices.origin.symbol if prices.origin.one_of_several else settings.symbol
    return replace(settings, symbol=symbol, weights={})


def unused(name: str, taken: Mapping[str, Any]) -> str:
    """Two files may go by one name."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free


def _frame(frame: Any, settings: Settings) -> Loaded:
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise RwmaError(
            f"prices must be a pandas frame or Series with dates, a path or a ticker, not {type(frame).__name__}."
        )
    return pick(read_frame(frame, settings), settings.symbol)
