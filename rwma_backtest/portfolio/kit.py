"""What a worker needs to build the same pool as the client, even without its disk."""

import tempfile
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from rwma_backtest import pipeline
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.settings import Settings
from rwma_backtest.version import __version__

_loading = threading.Lock()  # importing plugins changes sys.path


@dataclass(frozen=True)
class Kit:
    run: str  # a worker builds the pool once per run
    settings: Settings = field(compare=False)
    version: str = __version__
    files: Mapping[str, bytes] | None = field(default=None, compare=False)  # None if the disk is shared
    plugins: tuple[str, ...] = ()  # paths among the files
    signals: tuple[str, ...] = ()


def pack(run: str, pool: Pool, settings: Settings) -> Kit:
    """A kit with the plugins, the files that they imported and the signals. Nothing else leaves the disk."""
    plugins = [
        f"{number}/{'' if path.is_dir() else path.resolve().name}" for number, path in enumerate(settings.plugins)
    ]
    signals = {f"signals/{number}/{path.name}": path for number, path in enumerate(dict.fromkeys(settings.signals))}
    files = {name: path.read_bytes() for name, path in (pool.code | signals).items()}
    shipped = tuple(path for path in plugins if any(name.startswith(path) for name in files))
    return Kit(run, settings, __version__, files, shipped, tuple(signals))


def work(kit: Kit, task: Callable[..., Any], entry: Any, argument: Any) -> Any:
    if kit.version != __version__:
        raise RwmaError(f"A worker has version {__version__} and this client {kit.version}. Install the same.")
    with _loading:
        pool, _ = _unpack(kit)
    return task(entry, argument, pool, replace(kit.settings, jobs=1))


@lru_cache(2)
def _unpack(kit: Kit) -> tuple[Pool, object]:
    """The pool, and the folder of its files, which is removed once nothing refers to it."""
    if kit.files is None:
        return pipeline.prepare(kit.settings), None
    folder = tempfile.TemporaryDirectory(prefix="rwma-")
    for name, content in kit.files.items():
        Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, name).write_bytes(content)
    plugins, signals = (tuple(Path(folder.name, name) for name in names) for names in (kit.plugins, kit.signals))
    return pipeline.prepare(replace(kit.settings, plugins=plugins, signals=signals)), folder
