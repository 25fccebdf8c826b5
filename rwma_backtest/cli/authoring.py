"""The commands for a workspace and its strategies: init, new, strategies and check."""

from dataclasses import replace
from pathlib import Path

import click

from rwma_backtest.cli import console, options
from rwma_backtest.errors import counted
from rwma_backtest.output import printable
from rwma_backtest.settings import as_path
lazy from rwma_backtest.experts.check import Checked, check_experts
lazy from rwma_backtest.experts.listing import list_strategies
lazy from rwma_backtest.experts.plugins import load_plugins
lazy from rwma_backtest.experts.pool import make_pool
lazy from rwma_backtest.market.watchlist import load_all
lazy from rwma_backtest.report.terminal.listings import show_strategies
lazy from rwma_backtest.workspace.config import make_request
lazy from rwma_backtest.workspace.scaffold import init_workspace, new_strategy


@options.command()
@click.argument("folder", required=False, metavar="[DIR]")
@options.flags("workspace")
def init(folder: str | None, workspace: str | None) -> None:
    """Make a workspace: rwma.toml, strategies/, data/ and reports/."""
    made, notes = init_workspace(as_path("workspace", folder or workspace or "."))
    _announce(made, notes)


@options.command()
@click.argument("name")
@click.option("--allocation", is_flag=True, help="Write an allocation, which spreads one account over all symbols.")
@options.flags("workspace")
def new(name: str, allocation: bool, workspace: str | None) -> None:
    """Write a working strategy file to start from."""
    made, notes = new_strategy(name, as_path("workspace", workspace or "."), "allocation" if allocation else "strategy")
    _announce(made, notes)
    run = "rwma run sample:sp500 sample:nasdaq" if allocation else "rwma run"
    click.echo(printable(f"Edit {made[-1]}, then try: rwma check {made[-1].stem}, and: {run}"))


def _announce(made: list[Path], notes: list[str]) -> None:
    console.warn(notes)
    click.echo(printable("\n".join(f"Made {path}" for path in made)) or "The workspace is complete; nothing changed.")


@options.command()
@options.flags("plugins", *options.COMMON)
def strategies(**flags: object) -> None:
    """List the strategies with their parameters."""
    request = make_request(flags)
    listed, broken = list_strategies(request.settings.plugins)
    console.hint_at_strategies(request)
    console.warn(broken)
    if request.command.json:
        console.show_json({"strategies": listed})
    else:
        show_strategies(listed)


@options.command()
@click.argument("specs", nargs=-1, metavar="[NAME]...")
@click.option("--source", multiple=True, metavar="SOURCE", help="The prices to check on; repeatable.  [the samples]")
@options.flags(*options.CHECKING, *options.COMMON)
def check(specs: tuple[str, ...], source: tuple[str, ...], plugins: tuple[str, ...], **flags: object) -> None:
    """Check strategies thoroughly, for look-ahead above all.

    A NAME is a spec or a .py file. With none: every plugin, or the default pool if there is no plugin.
    """
    files = tuple(spec for spec in specs if spec.endswith(".py"))
    names = [spec for spec in specs if spec not in files]
    request = make_request(flags | {"plugins": plugins + files})
    settings = request.settings
    console.hint_at_strategies(request)
    if files or not names:
        defined, _ = load_plugins([Path(file) for file in files] or settings.plugins)
        names += [each.name for each in defined]
    pool = make_pool(replace(settings, strategies=tuple(names or ["default"]), signals=()))
    symbols = load_all(source, settings)

    results = []
    for checked in check_experts(pool.experts, symbols, pool.series.others):
        results.append(vars(checked) | {"error": str(checked.error) if checked.error else None})
        if checked.error:
            console.tell(f"Error: {checked.error}")
        if not request.command.json:
            click.echo(printable(_outcome(checked)))
    if request.command.json:
        console.show_json({"checks": results})
    if any(result["error"] for result in results):
        raise SystemExit(1)


def _outcome(checked: Checked) -> str:
    if checked.error:
        return f"FAILED {checked.strategy}"
    sampled = f" of {checked.grid:,}" if checked.variants < checked.grid else ""
    return (
        f"passed {checked.strategy} ({counted(checked.variants, 'variant')}{sampled}, {counted(checked.cuts, 'cut')})"
    )
