"""From what a user names, one thing or many, to the symbols to run."""

import os
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rwma_backtest import progress
from rwma_backtest.errors import DataError, LookAheadError, RwmaError
from rwma_backtest.market.folders import refuse_copies
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.readers.reader import Loaded
from rwma_backtest.market.sources import Source, find_sources, load, read_frame
from rwma_backtest.settings import Settings, as_path

FEW_FILES = 16  # are read here and now; of more, each is left to the worker that runs it

Entry = Prices | Source  # read already, or still to be read


@dataclass(frozen=True)
class Watchlist:
    entries: list[Entry]
    failed: dict[str, str]  # the reason, by name
    labels: list[str | None]  # the sources as the user typed them; None for what no command could name
    is_portfolio: bool

    @property
    def inputs(self) -> list[Path]:
        paths = (entry.path if isinstance(entry, Source) else entry.origin.path for entry in self.entries)
        return [path for path in paths if path]


@dataclass(frozen=True)
class _Wanted:
    """A Source or a frame, and the name that the user gave it, if any."""

    source: object
    name: str = ""

    @property
    def unnamed_file(self) -> Path | None:
        return self.source.path if isinstance(self.source, Source) and not self.name else None

    @property
    def label(self) -> str | None:
        return os.fspath(self.source) if isinstance(self.source, str | os.PathLike) else None


def gather(sources: object, settings: Settings) -> Watchlist:
    """`sources` is a source or a frame, a list of them, or a dict that names them."""
    if isinstance(sources, Mapping):
        given = [_Wanted(source, str(name)) for name, source in sources.items()]
    elif isinstance(sources, list | tuple):
        given = [_Wanted(source) for source in sources]
    else:
        given = [_Wanted(sources)]
    is_folder = any(each.label and os.path.isdir(as_path("source", each.label)) for each in given[:1])  # noqa: PTH112
    is_portfolio = is_folder or isinstance(sources, Mapping | list | tuple)

    wanted, failed = _find(given)
    refuse_copies(each.unnamed_file for each in wanted if each.unnamed_file)
    entries: list[Entry] = []
    reads_later = len(wanted) > FEW_FILES and not settings.fee  # with a fee, each share must be known beforehand
    for each in progress.track(wanted, "Reading", len(wanted)):
        if isinstance(each.source, Source) and each.unnamed_file and reads_later:
            entries.append(each.source)
            continue
        loaded = symbols_of(each.source, settings.for_symbol(each.name))
        if len(loaded) > 1:
            is_portfolio = True
        elif each.name:
            loaded = dict.fromkeys([each.name], *loaded.values())
        for symbol, prices in loaded.items():
            if isinstance(prices, DataError):
                failed[unused(symbol, failed)] = str(prices)
            else:
                entries.append(prices.noting(symbol=symbol))
    if failed and not is_portfolio:
        raise DataError(*failed.values())
    labels = [None if each.name else each.label for each in given]
    return Watchlist(entries, failed, labels, is_portfolio)


def load_all(sources: object, settings: Settings) -> list[Prices]:
    """Every symbol of what `gather` takes. The first that cannot be read is an error."""
    watchlist = gather(sources, settings)
    loaded = [prices for entry in watchlist.entries for prices in symbols_of(entry, settings).values()]
    for fault in [*map(DataError, watchlist.failed.values()), *loaded]:
        if isinstance(fault, DataError):
            raise fault
    return [prices for prices in loaded if isinstance(prices, Prices)]


def _find(given: list[_Wanted]) -> tuple[list[_Wanted], dict[str, str]]:
    """Each path or ticker as its Sources, and the reason for each that has none. One named twice counts once."""
    found: dict[object, _Wanted] = {}
    failed = {}
    for number, each in enumerate(given):
        if not isinstance(each.source, str | os.PathLike):
            found[number] = each
            continue
        try:
            for source in find_sources(each.source):
                found[each.name, source.path.resolve() if source.path else source.label] = _Wanted(source, each.name)
        except DataError as error:
            failed[each.name or os.fspath(each.source)] = str(error)
    return list(found.values()), failed


def symbols_of(source: object, settings: Settings) -> Loaded:
    """The symbols of an entry or a frame. A fault is returned, not raised, so that it sinks no other."""
    if isinstance(source, Prices):
        return {source.origin.symbol: source}
    try:
        loaded = load(source, settings) if isinstance(source, Source) else read_frame(source, settings)
    except DataError as error:
        return {source.symbol if isinstance(source, Source) else "prices": error}
    for symbol, prices in loaded.items():
        if len(loaded) > 1 and isinstance(prices, Prices):
            loaded[symbol] = prices.noting(one_of_several=True)
    return loaded


def per_symbol[Done](entry: Entry, settings: Settings, action: Callable[[Prices], Done]) -> dict[str, Done | str]:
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


def none_could_run(failed: Mapping[str, str], without_failures: str = "The list is empty.") -> DataError:
    """The error that gives the first few symbols' reasons."""
    reasons = " ".join(list(failed.values())[:5])
    return DataError(f"No symbol could be run. {reasons or without_failures}")


def alone(prices: Prices, settings: Settings, **changes: Any) -> Settings:
    """The settings of this symbol's single run, with any other `changes`."""
    symbol = prices.origin.symbol if prices.origin.one_of_several else settings.symbol
    return replace(settings.for_symbol(*prices.names), symbol=symbol, weights={}, symbols={}, **changes)


def refuse_shared_splits(watchlist: Watchlist, settings: Settings) -> None:
    """One symbol's split would put a false jump into the others."""
    has_several = len(watchlist.entries) + len(watchlist.failed) > 1
    if has_several and settings.splits and settings.splits != "none":
        raise RwmaError(
            "A split belongs to one symbol, and this run has several. Put it in rwma.toml under [symbols.NAME], "
            "like splits = { 2020-08-31 = 4 }; in Python, give symbols={NAME: {'splits': ...}}."
        )


def unused(name: str, taken: Container[str]) -> str:
    """Two sources may go by one name, so the second gets a number."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free
