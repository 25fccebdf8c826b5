"""The command line that repeats a run."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence

from rwma_backtest.settings.options import OPTIONS, Settings, changed_options
from rwma_backtest.specs import spell


def repeat_command(sources: Sequence[str | None], settings: Settings) -> str | None:
    """It takes nothing from rwma.toml, which may change. None if the run used something that no flag can say."""
    items = [*sources, *settings.strategies, settings.learner, *settings.others.values()]
    has_objects = not all(isinstance(item, str) for item in items)
    has_frames = hasattr(settings.benchmark, "shape") or hasattr(settings.interest_pct, "shape")
    if has_objects or has_frames or isinstance(settings.prior, tuple) or settings.symbols:
        return None
    words = ["rwma", "run"]
    for source in map(str, sources):
        words.append(f".{os.sep}{source}" if source.startswith("-") else source)
    for name, value in changed_options(settings).items():
        if name != "workspace" or str(value) != ".":
            words += _words(OPTIONS[name].flag(name), value)
    return shell_line([*words, "--ignore-config"])


def shell_line(words: Sequence[str]) -> str:
    """The words, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _words(flag: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [flag]  # every switch is off by default
    if isinstance(value, Mapping):
        items = [f"{key}={spell(item)}" for key, item in value.items()]
    elif isinstance(value, tuple):
        items = [spell(item) for item in value]
    else:
        items = [spell(value)]
    return [word for item in items for word in (flag, item)]
