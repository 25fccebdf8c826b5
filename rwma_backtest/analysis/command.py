"""The command line that repeats a run."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from rwma_backtest.settings import OPTIONS, Settings
from rwma_backtest.specs import spell

_FLAGS = {"strategies": "-s", "columns": "--column", "weights": "--weight", "splits": "--split"}
_SAME_RESULT = ("offline", "refresh", "jobs", "scheduler")


def command(sources: Sequence[str | None], settings: Settings, start: date | None, end: date | None) -> str | None:
    """None if the run used a frame or an object that only Python can pass."""
    if not all(isinstance(item, str) for item in (*sources, *settings.strategies, settings.learner)):
        return None
    if isinstance(settings.prior, tuple):
        return None
    settings = replace(settings, start=start, end=end)
    words = [
        "rwma",
        "run",
        *(f".{os.sep}{name}" if str(name).startswith("-") else str(name) for name in sources),
    ]
    for name in OPTIONS:
        value, flag = getattr(settings, name), _FLAGS.get(name, "--" + name.replace("_", "-"))
        unsaid = name not in settings.named and value == getattr(Settings(), name)
        if unsaid or value is None or name in _SAME_RESULT or (name == "workspace" and str(value) == "."):
            continue
        if isinstance(value, bool):
            words.append(flag if value else flag.replace("--", "--no-"))
            continue
        if isinstance(value, Mapping):
            value = tuple(f"{key}={spell(item)}" for key, item in value.items())
        for item in value if isinstance(value, tuple) else [value]:
            words += [flag, spell(item)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
