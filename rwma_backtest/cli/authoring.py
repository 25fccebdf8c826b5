"""The commands for a workspace and its strategies: init, new, strategies and check."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rwma_backtest.cli import console, options
from rwma_backtest.errors import counted
from rwma_backtest.output import printable
from rwma_backtest.settings import as_path


@click.command()
@click.argument("folder", required=False, metavar="[DIR]")
@options.workspace
def init(folder: str | None, workspace: str | None) -> None:
    """Make a workspace: rwma.toml, strategies/, data/ and reports/."""
    from rwma_backtest.workspace.scaffold import init_workspace

    _announce(*init_workspace(as_path("workspace", folder or workspace or ".")))


@click.command()
@click.argument("name")
@options.workspace
def new(name: str, workspace: str | None) -> None:
    """Write a working strategy file to start from."""
    from rwma_backtest.workspace.scaffold import new_strategy

    made, notes = new_strategy(name, as_path("workspace", workspace or "."))
    _announce(made, notes)
    click.echo(printable(f"Edit {made[-1]}, then try: rwma check {made[-1].stem}, and: rwma run"))


def _announce(made: list[Path], notes: list[str]) -> None:
    console.warn(notes)
    click.echo(printable("\n".join(f"Made {path}" for path in made)) or "The workspace is complete; nothing changed.")


@click.command()
@options.plugins
@options.as_json
@options.workspace
def strategies(**flags: Any) -> None:
    """List the strategies with their parameters."""
    from rwma_backtest.experts.listing import list_strategies
    from rwma_backtest.report import terminal

    request = console.request_of(flags)
    listed, broken = list_strategies(request.settings.plugins)
    console.hint_at_strategies(request)
    console.warn(broken)
    console.show({"strategies": listed}, request.json, terminal.show_strategies)


@click.command()
@click.argument("specs", nargs=-1, metavar="[NAME]...")
@click.option("--source", metavar="SOURCE", help="The prices to check on.  [the S&P 500 sample]")
@options.plugins
@options.reading
@options.as_json
@options.workspace
def check(specs: tuple[str, ...], source: str | None, **flags: Any) -> None:
    """Check strategies thoroughly, for look-ahead above all.

    A NAME is a spec or a .py file. With none: every plugin, or the default pool if there is no plugin.
    """
    from rwma_backtest.experts.check import check_experts
    from rwma_backtest.experts.plugins import load_plugins
    from rwma_backtest.experts.pool import make_pool
    from rwma_backtest.market.sources import load_one
    from rwma_backtest.report.terminal import say

    files = tuple(spec for spec in specs if spec.endswith(".py"))
    request = console.request_of(flags | {"plugins": flags["plugins"] + files})
    settings = request.settings
    console.hint_at_strategies(request)
    names = [spec for spec in specs if spec not in files]
    if files or not names:
        names += [each.name for each in load_plugins([Path(file) for file in files] or settings.plugins)[0]]
    pool = make_pool(replace(settings, strategies=tuple(names or ["default"]), signals=(), prior="equal"))
    results = []
    for checked in check_experts(pool.experts, load_one(source, settings) if source else None):
        results.append(vars(checked) | {"error": checked.error and str(checked.error)})
        sampled = f" of {checked.grid:,}" if checked.variants < checked.grid else ""
        scope = f"{counted(checked.variants, 'variant')}{sampled}, {counted(checked.cuts, 'cut')}"
        if checked.error:
            console.tell(f"Error: {checked.error}")
        if not request.json:
            say(f"FAILED {checked.strategy}" if checked.error else f"passed {checked.strategy} ({scope})")
    console.show({"checks": results}, request.json, lambda _: None)
    if any(result["error"] for result in results):
        raise SystemExit(1)
