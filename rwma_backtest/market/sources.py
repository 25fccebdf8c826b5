"""What a user means by a source: a sample, a file, a folder or a Yahoo ticker."""

import difflib
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from rwma_backtest.errors import DataError, some, unknown
from rwma_backtest.market.adjust import adjust
from rwma_backtest.market.folders import price_files, symbol_of
from rwma_backtest.market.prices import ORIGIN, Holds, Origin, Prices, origin_of
from rwma_backtest.market.readers.files import read_bytes, unpack
from rwma_backtest.market.readers.frames import as_frame
from rwma_backtest.market.readers.reader import Loaded, naming, read_prices
from rwma_backtest.market.yahoo.cache import yahoo_prices
from rwma_backtest.settings import Settings, as_path
from rwma_backtest.settings.declaring import Topic
from rwma_backtest.settings.options import OPTIONS, changed_options

SAMPLES = ("sample:sp500", "sample:nasdaq")
NO_DIVIDENDS = (
    "This sample is a price index, so dividends are missing: long positions earn less than they would, and shorts more."
)
_TICKER = re.compile(
    r"\^?[A-Z0-9][A-Z0-9&_-]{0,19}(\.(?!GZ|PQ|PY)[A-Z]{1,2}|\.(NYB|NYM|CBT|CME|CMX|TWO|SAU))?(=[XF])?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    label: str  # as the user typed it
    path: Path | None = None  # None for a ticker
    data: bytes | DataError | None = None  # what reading the file gave, for a worker that cannot see our disk

    @property
    def symbol(self) -> str:
        """The name to go by unless the file gives its own."""
        if self.path is None or self.label in SAMPLES:
            return self.label
        return symbol_of(self.path)

    @property
    def names(self) -> tuple[str, ...]:
        """All that a user may call it, in `symbols` or `weights`."""
        return self.label, Path(self.label).name, self.symbol

    def with_data(self) -> Source:
        assert self.path is not None
        try:
            return replace(self, data=read_bytes(self.path))
        except DataError as error:
            return replace(self, data=error)


def is_ticker(text: str) -> bool:
    return bool(_TICKER.fullmatch(text))


def find_sources(source: str | os.PathLike[str]) -> list[Source]:
    """One source, or one per price file of a folder. What looks like a path never goes to Yahoo."""
    text = os.fspath(source)
    if text.lower().startswith("sample:"):
        if text.lower() not in SAMPLES:
            raise DataError(unknown("sample", text, SAMPLES))
        return [Source(text.lower(), _sample_path(text.lower().removeprefix("sample:")))]
    path = as_path("source", text)
    if text and os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        files = price_files(path)
        if not files:
            raise DataError(f"The folder {text} holds no price files (.csv, .txt, .csv.gz, .xlsx, .parquet).")
        return [Source(str(file), file) for file in files]
    if text and os.path.exists(path):  # noqa: PTH110
        return [Source(text, path)]
    siblings = _files_beside(path)
    forgot_suffix = text != text.upper() and any(Path(name).stem == text for name in siblings)
    if isinstance(source, str) and is_ticker(text) and not forgot_suffix:
        return [Source(text.upper())]
    nearest = difflib.get_close_matches(path.name[:200], siblings, n=1)
    hint = f"Did you mean {path.with_name(nearest[0])}?" if nearest else "Check the path."
    raise DataError(f"The file {text} does not exist. {hint}")


def _files_beside(path: Path) -> list[str]:
    try:
        return [file.name for file in path.parent.iterdir()]
    except OSError:
        return []


def _sample_path(name: str) -> Path:
    """A wheel carries the samples inside the package; a checkout keeps them beside it."""
    package = Path(__file__).parents[1]
    return (package if (package / "data").is_dir() else package.parent) / "data" / f"{name}.csv.gz"


def load(source: Source, settings: Settings, holds: Holds = "prices") -> Loaded:
    """Every symbol in a source, or just `settings.symbol`."""
    settings = settings.for_symbol(*source.names)
    if source.path is None:
        prices = yahoo_prices(source.label, settings).noting(aliases=source.names)
        return _adjusted({source.label: prices}, settings)
    origin = Origin(source.label, source.symbol, holds, aliases=source.names, path=source.path.absolute())
    if source.label in SAMPLES:  # options for reading the user's own files do not apply
        origin = replace(origin, warnings=(NO_DIVIDENDS,))
        settings = Settings(calendar=settings.calendar)
    with naming(source.label):
        data = read_bytes(source.path) if source.data is None else source.data
        if isinstance(data, DataError):
            raise data
        quoted = read_prices(unpack(source.path.name, data, settings), origin, settings)
        return _adjusted(pick(quoted, settings.symbol), settings)


def read_frame(given: object, settings: Settings, holds: Holds = "prices") -> Loaded:
    """A user's frame or Series. If `load_prices` made it, it keeps its name and warnings."""
    frame = as_frame(given)
    with naming("The frame"):
        quoted = read_prices([frame], replace(origin_of(frame), holds=holds), settings)
        loaded = _adjusted(pick(quoted, settings.symbol), settings)
    remembered = frame.attrs.get(ORIGIN, {})
    for name, prices in loaded.items():
        is_unchanged = isinstance(prices, Prices) and remembered and prices.digest() == remembered.get("digest")
        if isinstance(prices, Prices) and is_unchanged and not reads_differently(settings):
            loaded[name] = prices.noting(source=remembered["source"])  # so a command can repeat the run
    return loaded


def reads_differently(settings: Settings) -> bool:
    """Whether any option for reading is set. A source's name alone then does not say which prices it gave."""
    return any(OPTIONS[name].topic is Topic.READING for name in changed_options(settings))


def _adjusted(quoted: Loaded, settings: Settings) -> Loaded:
    loaded: Loaded = {}
    for symbol, prices in quoted.items():
        try:
            loaded[symbol] = adjust(prices, settings.for_symbol(symbol)) if isinstance(prices, Prices) else prices
        except DataError as error:
            loaded[symbol] = DataError(f"{symbol}: {error}")
    return loaded


def pick(loaded: Loaded, symbol: str | None) -> Loaded:
    if symbol is None:
        return loaded
    matches = [symbol] if symbol in loaded else [name for name in loaded if name.casefold() == symbol.casefold()]
    if not matches:
        raise DataError(unknown("symbol", symbol, loaded))
    return {matches[0]: loaded[matches[0]]}


def only(loaded: Loaded) -> Prices:
    if len(loaded) > 1:
        raise DataError(f"There are several symbols here: {some(list(loaded), 8)}. Pick one with --symbol (symbol=).")
    (prices,) = loaded.values()
    if isinstance(prices, DataError):
        raise prices
    return prices


def load_one(source: object, settings: Settings) -> Prices:
    """The one symbol of a path, a ticker or a frame."""
    if not isinstance(source, str | os.PathLike):
        return only(read_frame(source, settings))
    found = find_sources(source)
    if len(found) > 1:
        raise DataError(f"{source} is a folder of {len(found)} files. Name one of them.")
    return only(load(found[0], settings))
