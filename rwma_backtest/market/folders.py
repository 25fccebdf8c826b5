"""Which files of a folder hold prices, and which of a list are copies of each other."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from rwma_backtest.errors import RwmaError
from rwma_backtest.market.readers.files import SUFFIXES

# How the tables that rwma writes begin. One that was saved among the prices is no symbol.
OWN_HEADERS = (
    b"date,close,p_up,",
    b"date,equity,buy_and_hold,",
    b"date,signal_date,",
    b"date,p_up,p_down,",
    b"date,symbol,signal_date,",
    b"date,net_position,",
    b"trip,symbol,entry,",
    b"symbol,part,profit,",
    b"trip,entry,exit,",
    b"name,hit_rate,",
    b"symbol,weight,hit_rate,",
    b"record,symbol,as_of,",
    b"symbol,side,units,",
)
_COPY_MARK = re.compile(r"( ?\(\d+\)| - copy| copy( \d+)?)+$")  # as browsers and file managers add it


def price_files(folder: Path) -> list[Path]:
    """Hidden files, spreadsheets' lock files and our own exports are passed over."""
    names = sorted(os.listdir(folder), key=os.path.normcase)  # noqa: PTH208 - paths are slow to sort
    files = [folder / name for name in names if not name.startswith((".", "~$"))]
    return [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file() and not _is_ours(file)]


def symbol_of(path: Path) -> str:
    """A file's name without its endings."""
    if path.suffix.lower() in (".gz", ".zip"):
        unpacked = Path(path.stem)
        if unpacked.suffix.lower() in SUFFIXES:
            return unpacked.stem
    return path.stem


def refuse_copies(paths: Iterable[Path]) -> None:
    """A symbol that was downloaded twice would get two shares of a portfolio."""
    seen: dict[tuple[Path, str], Path] = {}
    for path in paths:
        key = path.parent, _COPY_MARK.sub("", symbol_of(path).casefold())
        if key in seen:
            raise RwmaError(
                f"{seen[key]} and {path} look like two copies of one symbol's prices. "
                "Remove one, or give each the name of its own symbol."
            )
        seen[key] = path


def _is_ours(file: Path) -> bool:
    try:
        with file.open("rb", buffering=0) as stream:
            return stream.read(40).startswith(OWN_HEADERS)
    except OSError:
        return False  # reading it as prices will say what is wrong
