"""`rwma init` and `rwma new`. Neither overwrites anything."""

import keyword
import re
from importlib import resources
from pathlib import Path

from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.builtin import BUILT_IN
from rwma_backtest.experts.pool import GROUPS
from rwma_backtest.workspace.config import FILE_NAME, read_config

FOLDERS = ("strategies", "data", "reports")


def init_workspace(folder: Path) -> tuple[list[Path], list[str]]:
    """What was made, and what the user should know."""
    config, notes = _template("rwma.toml"), []
    if not (folder / FILE_NAME).exists() and any((folder / "strategies").glob("*.py")):
        # Loading a plugin runs it, and these may be someone's live trading scripts.
        config = config.replace('\nplugins = ["strategies"]', '\n# plugins = ["strategies"]')
        notes.append(
            f"{folder / 'strategies'} already holds Python files, so it is not loaded. "
            f"If they are plugins, switch on the plugins line in {FILE_NAME}."
        )
    made = [folder / name for name in FOLDERS if not (folder / name).exists()]
    for path in made:
        path.mkdir(parents=True)
    return [*([folder / FILE_NAME] if _create(folder / FILE_NAME, config) else []), *made], notes


def new_strategy(name: str, folder: Path) -> tuple[list[Path], list[str]]:
    """Write a strategy file into the workspace's plugin folder, and the workspace if there is none."""
    name = name.removesuffix(".py").replace("-", "_")
    passed_over = name.startswith(("test_", "conftest"))
    if not re.fullmatch(r"[A-Za-z]\w{0,79}", name, re.ASCII) or keyword.iskeyword(name) or name == "rb" or passed_over:
        raise RwmaError(f"{name!r} cannot name a strategy. Use letters, digits and _, like my_breakout.")
    if name in (*GROUPS, *(each.name for each in BUILT_IN)):
        raise RwmaError(f"{name} is the name of a built-in strategy. Choose another, like my_{name}.")
    made, notes = ([], []) if (folder / FILE_NAME).exists() else init_workspace(folder)
    plugins = read_config(folder).get("plugins", [])
    home = next((path for path in plugins if path.suffix != ".py"), folder / "strategies")
    path = home / f"{name}.py"
    home.mkdir(parents=True, exist_ok=True)
    if not _create(path, _template("strategy.py.txt").replace("NAME", name)):
        raise RwmaError(f"{path} exists and is left as it is. Choose another name.")
    if home not in plugins:
        entry = f'"strategies/{path.name}"'
        if folder / FILE_NAME in made:
            config = (folder / FILE_NAME).read_text(encoding="utf-8")
            config = config.replace("\n# plugins = [", f"\nplugins = [{entry}]\n# plugins = [")
            (folder / FILE_NAME).write_text(config, encoding="utf-8")
        else:
            notes.append(f"{FILE_NAME} names no plugin folder. To load the file, add {entry} to plugins there.")
    return [*made, path], notes


def _template(name: str) -> str:
    return (resources.files("rwma_backtest.workspace") / "templates" / name).read_text(encoding="utf-8")


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        return False
    return True
