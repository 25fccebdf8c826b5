"""A task as it travels to a worker, with all that the worker needs to build the same pool."""

import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from rwma_backtest.engine.backtest import prepare
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.other_series import OtherSeries
from rwma_backtest.market.watchlist import Entry
from rwma_backtest.settings import Settings
from rwma_backtest.version import __version__

# A task is given a symbol's prices, or the source to read them from.
type Task[Given: Entry, Argument, Done] = Callable[[Given, Argument, Pool, Settings], Done]

_building = threading.Lock()  # a worker with several threads builds the pool once


@dataclass(frozen=True)
class Started[Done]:
    """A task that was handed out."""

    is_done: Callable[[], bool]
    result: Callable[[], Done]  # which waits for it


@dataclass(frozen=True)
class PoolRecipe:
    """Two recipes are equal if they belong to one run, so a worker builds the pool once per run."""

    settings: Settings = field(compare=False)
    series: OtherSeries = field(compare=False)
    files: Mapping[str, bytes] | None = field(default=None, compare=False)  # None if the disk is shared
    plugins: tuple[str, ...] = ()  # paths among the files
    signals: tuple[str, ...] = ()
    run: str = field(default_factory=lambda: uuid.uuid4().hex)
    version: str = __version__


def recipe_with_files(pool: Pool, settings: Settings) -> PoolRecipe:
    """For a worker without our disk: the plugins, the files that they imported, and the signals. Nothing else."""
    plugins = []
    for number, path in enumerate(settings.plugins):
        name = f"{number}/" if path.is_dir() else f"{number}/{path.resolve().name}"
        if any(file.startswith(name) for file in pool.code):
            plugins.append(name)
    signals = {f"signals/{number}/{path.name}": path for number, path in enumerate(dict.fromkeys(settings.signals))}
    files = {name: path.read_bytes() for name, path in (pool.code | signals).items()}
    return PoolRecipe(settings, pool.series, files, tuple(plugins), tuple(signals))


class RemoteCall[Given: Entry, Argument, Done]:
    """It is no dataclass or tuple, since Dask would look through those for futures and rebuild them."""

    def __init__(self, recipe: PoolRecipe, task: Task[Given, Argument, Done], entry: Given, argument: Argument) -> None:
        self.recipe = recipe
        self.task = task
        self.entry = entry
        self.argument = argument

    def __call__(self) -> Done:
        if self.recipe.version != __version__:
            raise RwmaError(
                f"A worker has version {__version__} and this client {self.recipe.version}. Install the same."
            )
        with _building:
            pool, _ = _build(self.recipe)
        return self.task(self.entry, self.argument, pool, replace(self.recipe.settings, jobs=1))


@lru_cache(2)
def _build(recipe: PoolRecipe) -> tuple[Pool, object]:
    """The pool, and the folder of its files, which is removed once nothing refers to it."""
    if recipe.files is None:
        return prepare(recipe.settings, recipe.series), None
    folder = tempfile.TemporaryDirectory(prefix="rwma-")
    for name, content in recipe.files.items():
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    plugins = tuple(Path(folder.name, name) for name in recipe.plugins)
    signals = tuple(Path(folder.name, name) for name in recipe.signals)
    return prepare(replace(recipe.settings, plugins=plugins, signals=signals), recipe.series), folder
