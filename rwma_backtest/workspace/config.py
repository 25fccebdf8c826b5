"""rwma.toml, and how the command line's flags are laid over it."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.market.sources import is_ticker
from rwma_backtest.settings import Settings, as_path, checks, make_settings
from rwma_backtest.settings.declaring import Topic, checked, option_named
from rwma_backtest.settings.options import COMMAND_OPTIONS, OPTIONS, Command

FILE_NAME = "rwma.toml"
KEYS = {
    name: option for name, option in (COMMAND_OPTIONS | OPTIONS).items() if name not in ("workspace", "ignore_config")
}

Values = dict[str, Any]  # by option


@dataclass(frozen=True)
class Request:
    """All that a command was asked for, by flags and by the workspace."""

    settings: Settings
    command: Command
    named_files: tuple[
        Path, ...
    ]  # every source, signal file and holdings file that is named anywhere. No output may replace one

    @property
    def report_folder(self) -> Path:
        return self.command.out or (self.settings.workspace or Path()) / "reports"


def make_request(flags: Mapping[str, object]) -> Request:
    """Flags win over the file. One that is None or empty was not given."""
    given: Values = {name: value for name, value in flags.items() if value not in (None, (), {})}
    folder = find_workspace(given.pop("workspace", None))
    stored = read_config(folder) if folder and not given.get("ignore_config") else {}
    values = _laid_over(stored, given)
    settings = make_settings(workspace=folder, **_among(values, OPTIONS))
    command: Values = checked(COMMAND_OPTIONS, _among(values, COMMAND_OPTIONS))
    named = [path for each in (stored, given) for key in ("sources", "signals") for path in each.get(key, ())]
    named += [each["holdings"] for each in (stored, command) if "holdings" in each]
    return Request(
        settings=replace(settings, spare_weights="sources" in given and "weights" not in given),
        command=Command(**command),
        named_files=tuple(map(Path, named)),
    )


def _among(values: Values, names: Mapping[str, object]) -> Values:
    return {name: value for name, value in values.items() if name in names}


def _laid_over(stored: Values, given: Values) -> Values:
    values = dict(stored)
    if "learner" in given:  # the file's beta belongs to the file's learner
        values.pop("beta", None)
    if given.get("offline") or given.get("refresh"):
        values.pop("offline", None)
        values.pop("refresh", None)
    values |= given
    if "plugins" in stored and "plugins" in given:  # a plugin on trial competes with the workspace's own
        paths = [*stored["plugins"], *checks.paths("plugins", given["plugins"])]
        values["plugins"] = list({path.resolve(): path for path in paths}.values())
    return values


def find_workspace(named: str | None) -> Path | None:
    """The folder that was named, or the current one if it has an rwma.toml. Parents are never searched."""
    if named is None:
        return Path() if Path(FILE_NAME).is_file() else None
    folder = as_path("workspace", named)
    if folder.name == FILE_NAME and folder.is_file():
        return folder.parent
    if not folder.is_dir():
        raise RwmaError(f"The workspace {folder} is not a folder. Make it with: rwma init --workspace {folder}")
    return folder


def read_config(folder: Path) -> Values:
    """The file's options, checked, with their paths led from `folder`."""
    path = folder / FILE_NAME
    if not path.exists():
        return {}
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        values = {option_named(key, KEYS): value for key, value in written.items()}
        if len(values) < len(written):
            raise RwmaError("A key is set twice, in two spellings. Keep one.")
        for key in values:
            if key not in KEYS:
                raise RwmaError(unknown("key", key, KEYS))
        return {key: _placed(key, value, folder) for key, value in checked(KEYS, values).items()}
    except tomllib.TOMLDecodeError as error:
        raise RwmaError(f"{path} is not valid TOML: {error}. Put text in quotes, and write paths with /.") from error
    except (OSError, UnicodeDecodeError, RwmaError) as error:
        raise RwmaError(f"{path}: {error}") from error


def _placed(key: str, value: Any, folder: Path) -> object:
    """A checked value, with any path in it led from the workspace's folder."""
    option = KEYS[key]
    if not (option.is_path or option.is_source):
        return value
    if isinstance(value, tuple):
        return [_placed(key, item, folder) for item in value]
    if isinstance(value, dict):
        return {name: _placed(key, item, folder) for name, item in value.items()}
    if isinstance(value, Path):
        return folder / value
    return _source(value, folder) if isinstance(value, str) else value


def _source(text: str, folder: Path) -> str:
    path = folder / as_path("sources", text)
    is_name = text.lower().startswith("sample:") or (is_ticker(text) and not os.path.exists(path))  # noqa: PTH110
    return text if is_name else str(path)


def starting_config(plugins: str | None) -> str:
    """The text of a new rwma.toml: the usual options, all commented out but for `plugins` if that is given."""
    lines = [
        "# An rwma workspace. Paths are relative to this file, and flags on the command line win over it.",
        "# Any option of `rwma run` can be set here. Remove the # from a line with = to use it.",
    ]
    for topic in Topic:
        shown = {name: option for name, option in KEYS.items() if option.topic is topic and option.example}
        if shown:
            lines += ["", f"## {topic.value}"]
        for name, option in shown.items():
            lines.append(f"# {option.help.replace('; repeatable', '')}")
            lines.append(
                f'plugins = ["{plugins}"]' if name == "plugins" and plugins else f"# {name} = {option.example}"
            )
    lines += [
        "",
        "## If you will trade the calls, use these four: no shorts, positions that change in steps of 10% or more,",
        "## and a learner that counts what trading costs.",
        "# long_only = true",
        '# draw = "fractional"',
        "# band = 0.1",
        '# objective = "net"',
    ]
    lines += ["", "## Options for reading one symbol alone. Keep these at the end of the file."]
    lines += ["# [symbols.my_prices]", '# encoding = "cp1252"', "# splits = { 2020-08-31 = 4 }"]
    return "\n".join(lines) + "\n"
