"""Importing users' strategy files, and installed packages' entry points."""

import hashlib
import importlib
import sys
import threading
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
lazy from importlib.metadata import entry_points

from rwma_backtest.errors import StrategyError
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.running import own_line
from rwma_backtest.experts.strategy import Strategy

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
    found: list[Strategy] = []
    code: dict[str, Path] = {}
    with _loading:
        for number, path in enumerate(paths):
            strategies, files = _load_path(path)
            found += strategies
            for name, file in files.items():
                code[f"{number}/{name}"] = file
    return found, code


def _load_path(path: Path) -> tuple[list[Strategy], dict[str, Path]]:
    """The strategies of one file or folder, and the files of that folder which ran."""
    files = [file.resolve() for file in plugin_files(path)]
    if not files:
        return [], {}
    folder = files[0].parent
    strategies: list[Strategy] = []
    with _importing_from(folder):
        for file in files:
            strategies += _strategies_in(_run_file(file))
    if not strategies and not path.is_dir():
        raise StrategyError(f"{path} defines no strategy. Put @rb.strategy or @rb.allocation above its function.")
    imported = [Path(sys.modules[name].__file__ or "") for name in sorted(_siblings)]
    in_folder = [file for file in [*files, *imported] if file.is_relative_to(folder)]
    return strategies, {file.relative_to(folder).as_posix(): file for file in in_folder}


def installed_strategies() -> tuple[list[Strategy], list[str]]:
    """The strategies of installed packages, and a message for each entry point that is broken."""
    found, broken = [], []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            with printing_to_stderr():
                target = entry.load()
        except (Exception, SystemExit) as error:
            broken.append(f"The installed plugin {entry.name} ({entry.value}) failed to import: {error!r}.")
            continue
        if isinstance(target, Strategy):
            found.append(target)
        else:
            found += _strategies_in(target)
    return found, broken


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a plugin import its siblings, afresh, without letting them shadow any library."""
    for name in _siblings:
        sys.modules.pop(name, None)
    _siblings.clear()
    _put_on_path(folder)
    known_modules = set(sys.modules)
    bytecode_setting = sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # bytecode would hide an edit made within the same second
    try:
        with printing_to_stderr(), _no_lazy_imports_from(folder):
            yield
    finally:
        sys.dont_write_bytecode = bytecode_setting
        new_modules = set(sys.modules) - known_modules
        _siblings.update(name for name in new_modules if _comes_from(folder, name))


@contextmanager
def _no_lazy_imports_from(folder: Path) -> Iterator[None]:
    """Load a sibling at once, even by `lazy import`. Otherwise the journal and a cluster would not know of it."""

    def may_wait(importer: str | None, imported: str, names: object) -> bool:
        package = folder / imported.partition(".")[0]
        return not (package.is_dir() or package.with_suffix(".py").is_file())

    earlier_filter = sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(may_wait)
    try:
        yield
    finally:
        sys.set_lazy_imports_filter(earlier_filter)


def _put_on_path(folder: Path) -> None:
    """Search `folder` after the libraries, and before the folders of earlier plugins."""
    libraries = [entry for entry in sys.path if entry not in _folders]
    entry = str(folder)
    if entry not in libraries:
        _folders[:] = dict.fromkeys([entry, *_folders])
    sys.path[:] = [*libraries, *_folders]
    importlib.invalidate_caches()


def _comes_from(folder: Path, module: str) -> bool:
    """Whether an imported module is a file in `folder`, or part of a package there."""
    file = Path(getattr(sys.modules[module], "__file__", None) or "")
    package = folder / module.partition(".")[0]
    return file.is_relative_to(package) or file == package.with_suffix(".py")


def _run_file(file: Path) -> types.ModuleType:
    """Run a file as a module, under a name that no library has."""
    name = f"rwma_plugin_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, str(file))))
    module.__file__ = str(file)
    sys.modules[name] = module  # dataclasses look their module up
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise StrategyError(
            f"A plugin failed to import ({own_line(file, error) or file}): {type(error).__name__}: {cause}"
        ) from error
    return module


def _strategies_in(module: object) -> list[Strategy]:
    """The strategies of a module, without the built-in ones that it imported."""
    members = getattr(module, "__dict__", {}).values()
    return [member for member in members if isinstance(member, Strategy) and not member.built_in]
