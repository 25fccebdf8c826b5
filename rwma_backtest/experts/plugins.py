"""Importing users' strategy files, and installed packages' entry points."""

import hashlib
import importlib
import sys
import threading
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.strategy import Strategy
from rwma_backtest.experts.voting import own_line

ENTRY_POINTS = "rwma_backtest.strategies"

_loading = threading.RLock()  # importing a plugin changes sys.path
_folders: list[str] = []  # the plugin folders on sys.path
_siblings: set[str] = set()  # the modules that were imported from them


def plugin_files(path: Path) -> list[Path]:
    """The files that a plugin path names. In a folder, helpers (`_x.py`) and tests are passed over."""
    if path.is_dir():
        files = sorted(path.glob("*.py"))
        return [file for file in files if not file.name.startswith(("_", ".", "test_", "conftest"))]
    if not path.is_file() or path.suffix != ".py":
        raise StrategyError(f"The plugin path {path} is not a .py file or a folder. Check the path.")
    return [path]


def load_plugins(paths: Iterable[Path]) -> tuple[list[Strategy], dict[str, Path]]:
    """The strategies that the files define, and the code behind them, by its path within its folder."""
    with _loading:
        return _load_plugins(paths)


def _load_plugins(paths: Iterable[Path]) -> tuple[list[Strategy], dict[str, Path]]:
    found: list[Strategy] = []
    code: dict[str, Path] = {}
    for number, path in enumerate(paths):
        files = [file.resolve() for file in plugin_files(path)]
        if not files:
            continue
        folder = files[0].parent
        with _importing_from(folder):
            defined = [strategy for file in files for strategy in _strategies_in(_run_file(file))]
        if not defined and not path.is_dir():
            raise StrategyError(f"{path} defines no strategy. Put @rb.strategy above its function.")
        found += defined
        imported = [Path(sys.modules[name].__file__ or "") for name in sorted(_siblings)]
        code |= {
            f"{number}/{file.relative_to(folder).as_posix()}": file
            for file in [*files, *imported]
            if file.is_relative_to(folder)
        }
    return found, code


def installed_strategies() -> tuple[list[Strategy], list[str]]:
    """The strategies of installed packages, and a message for each entry point that is broken."""
    from importlib.metadata import entry_points

    found, broken = [], []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            with printing_to_stderr():
                target = entry.load()
        except (Exception, SystemExit) as error:
            broken.append(f"The installed plugin {entry.name} ({entry.value}) failed to import: {error!r}.")
            continue
        found += [target] if isinstance(target, Strategy) else _strategies_in(target)
    return found, broken


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a plugin import its siblings, afresh, without letting them shadow any library."""
    for name in _siblings:
        sys.modules.pop(name, None)
    _siblings.clear()
    others = [entry for entry in sys.path if entry not in _folders]
    _folders[:] = dict.fromkeys([*([] if str(folder) in others else [str(folder)]), *_folders])
    sys.path[:] = [*others, *_folders]
    importlib.invalidate_caches()
    before, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # bytecode would hide an edit made within the same second
    try:
        with printing_to_stderr():
            yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        for name in set(sys.modules) - before:
            file = getattr(sys.modules[name], "__file__", None) or ""
            top = folder / name.partition(".")[0]
            if Path(file).is_relative_to(top) or Path(file) == top.with_suffix(".py"):
                _siblings.add(name)


def _run_file(file: Path) -> types.ModuleType:
    module = types.ModuleType(f"rwma_plugin_{hashlib.sha256(bytes(file)).hexdigest()[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise StrategyError(
            f"A plugin failed to import ({own_line(file, error) or file}): {type(error).__name__}: {cause}"
        ) from error
    return module


def _strategies_in(module: object) -> list[Strategy]:
    members = getattr(module, "__dict__", {}).values()
    return [member for member in members if isinstance(member, Strategy) and not member.built_in]
