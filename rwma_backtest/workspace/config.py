"""rwma.toml, and how the command line's flags are laid over it."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.market.sources import is_ticker
from rwma_backtest.settings import OPTIONS, Settings, as_path, make_settings, several, switch

FILE_NAME = "rwma.toml"
SWITCHES = ("report", "charts", "pages", "json")
KEYS = ("sources", "out", "daily", *SWITCHES, *(name for name in OPTIONS if name != "workspace"))


@dataclass(frozen=True)
class Request:
    """All that a command was asked for, by flags and by the workspace."""

    settings: Settings
    sources: tuple[str, ...]
    precious: tuple[Path, ...]  # every source and signal file that is named anywhere, used or not
    out: Path
    daily: Path | None
    report: bool
    charts: bool
    pages: bool | None
    json: bool


def make_request(flags: Mapping[str, Any]) -> Request:
    """Flags win over the file; one that is None or empty was not given."""
    given = {name: value for name, value in flags.items() if value not in (None, (), {})}
    folder = find_workspace(given.pop("workspace", None))
    stored = read_config(folder) if folder else {}
    if "learner" in given or "beta" in given:  # the file's beta belongs to the file's learner
        stored.pop("beta", None)
    if given.get("offline") or given.get("refresh"):
        stored.pop("offline", None)
        stored.pop("refresh", None)
    options = stored | given
    if "plugins" in stored and "plugins" in given:  # a plugin on trial competes with the workspace's own
        paths = [*stored["plugins"], *(as_path("plugins", path) for path in given["plugins"])]
        options["plugins"] = list({path.resolve(): path for path in paths}.values())
    return Request(
        settings=make_settings(workspace=folder, **{key: options[key] for key in options if key in OPTIONS}),
        sources=tuple(options.get("sources", ())),
        precious=tuple(
            Path(path) for each in (stored, given) for key in ("sources", "signals") for path in each.get(key, ())
        ),
        out=as_path("out", options.get("out", (folder or Path()) / "reports")),
        daily=as_path("daily", options["daily"]) if "daily" in options else None,
        report=options.get("report", True),
        charts=options.get("charts", False),
        pages=options.get("pages"),
        json=options.get("json", False),
    )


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


def read_config(folder: Path) -> dict[str, Any]:
    """The file's options, checked, with their paths led from `folder`."""
    path = folder / FILE_NAME
    if not path.exists():
        return {}
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        options = {key.lower().replace("-", "_"): value for key, value in stored.items()}
        if len(options) < len(stored):
            raise RwmaError("A key is set twice, in two spellings. Keep one.")
        for key in options:
            if key not in KEYS:
                raise RwmaError(unknown("key", key, KEYS))
        make_settings(**{key: options[key] for key in options if key in OPTIONS})
        return {key: _placed(key, value, folder) for key, value in options.items()}
    except tomllib.TOMLDecodeError as error:
        raise RwmaError(f"{path} is not valid TOML: {error}. Put text in quotes, and write paths with /.") from error
    except (OSError, UnicodeDecodeError, RwmaError) as error:
        raise RwmaError(f"{path}: {error}") from error


def _placed(key: str, value: Any, folder: Path) -> Any:
    if key in SWITCHES:
        return switch(key, value)
    if key in ("out", "daily"):
        return folder / as_path(key, value)
    if key in ("plugins", "signals"):
        return [folder / as_path(key, item) for item in several(value)]
    if key == "sources":
        return [_source(item, folder) for item in several(value)]
    return value


def _source(text: Any, folder: Path) -> str:
    path = folder / as_path("sources", text)
    is_name = text.lower().startswith("sample:") or (is_ticker(text) and not os.path.exists(path))  # noqa: PTH110
    return text if is_name else str(path)
