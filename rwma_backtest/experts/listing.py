"""What `rwma strategies` lists."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rwma_backtest.experts.builtin import BUILT_IN, DEFAULT
from rwma_backtest.experts.plugins import installed_strategies, load_plugins
from rwma_backtest.experts.pool import catalog
from rwma_backtest.experts.strategy import REQUIRED
from rwma_backtest.specs import spell


def list_strategies(paths: Iterable[Path]) -> tuple[list[dict[str, Any]], list[str]]:
    """Every strategy that a spec can name, and a message for each installed one that is broken."""
    plugins, _ = load_plugins(paths)
    installed, broken = installed_strategies()
    known = catalog([*BUILT_IN, *plugins])
    broken += [
        f"The installed {each.name} is hidden by a strategy of that name." for each in installed if each.name in known
    ]
    listed = [
        {
            "name": each.name,
            "group": each.function.__module__.rpartition(".")[2]
            if each.built_in
            else "installed"
            if each in installed
            else "plugins",
            "parameters": {key: None if value is REQUIRED else spell(value) for key, value in each.defaults.items()},
            "experts": each.experts().names if each not in installed else [],
            "in_default_pool": each in DEFAULT or each in plugins,
            "description": each.doc,
        }
        for each in [*known.values(), *(each for each in installed if each.name not in known)]
    ]
    return listed, broken
