"""`rwma init` and `rwma new`. Neither overwrites anything."""

import keyword
import re
from importlib import resources
from pathlib import Path

from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.builtin import BUILT_IN
from rwma_backtest.experts.pool import GROUPS
from rwma_backtest.workspace.config import FILE_NAME, read_config, starting_config

FOLDERS = ("strategies", "data", "reports")


def init_workspace(folder: Path, own_plugin: str | None = None) -> tuple[list[Path], list[str]]:
    """What was made, and what the user should know. `own_plugin` is loaded even if its folder cannot be."""
    config, notes = starting_config("strategies"), []
    if not (folder / FILE_NAME).exists() and any((folder / "strategies").glob("*.py")):
        # Loading a plugin runs it, and these may be someone's live trading scripts.
        config = starting_config(own_plugin)
        notes.append(
            f"{folder / 'strategies'} already holds Python files, so it is not loaded. "
            f'If they are plugins, set plugins = ["strategies"] in {FILE_NAME}.'
        )
    made = [folder / name for name in FOLDERS if not (folder / name).exists()]
    for path in made:
        path.mkdir(parents=True)
    if _create(folder / FILE_NAME, config):
        made.insert(0, folder / FILE_NAME)
    return made, notes


def new_strategy(name: str, folder: Path, kind: str = "strategy") -> tuple[list[Path], list[str]]:
    """Write a strategy or an allocation into the workspace's plugin folder, and the workspace if there is none."""
    name = name.removesuffix(".py").replace("-", "_")
    passed_over = name.startswith(("test_", "conftest"))
    if not re.fullmatch(r"[A-Za-z]\w{0,79}", name, re.ASCII) or keyword.iskeyword(name) or name == "rb" or passed_over:
        raise RwmaError(f"{name!r} cannot name a strategy. Use letters, digits and _, like my_breakout.")
    if name in (*GROUPS, *(each.name for each in BUILT_IN)):
        raise RwmaError(f"{name} is the name of a built-in strategy. Choose another, like my_{name}.")
    entry = f"strategies/{name}.py"
    is_taken = (folder / entry).exists()  # by a file that a new workspace must not load
    made, notes = ([], []) if (folder / FILE_NAME).exists() else init_workspace(folder, None if is_taken else entry)
    plugins = read_config(folder).get("plugins", [])
    home = next((path for path in plugins if path.suffix != ".py"), folder / "strategies")
    path = home / f"{name}.py"
    home.mkdir(parents=True, exist_ok=True)
    template = resources.files("rwma_backtest.workspace") / "templates" / f"{kind}.py.txt"
    if not _create(path, template.read_text(encoding="utf-8").replace("NAME", name)):
        raise RwmaError(f"{path} exists and is left as it is. Choose another name.")
    if home not in plugins and path not in plugins:
        notes.append(f'{FILE_NAME} names no plugin folder. To load the file, add "{entry}" to plugins there.')
    return [*made, path], notes


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        return False
    return True
