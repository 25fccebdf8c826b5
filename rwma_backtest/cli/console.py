"""What every command does at its start and its end."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from rwma_backtest.errors import RwmaError, some
from rwma_backtest.output import check_not_input, check_writable, json_text, printable
lazy from rwma_backtest.market.sources import SAMPLES
lazy from rwma_backtest.market.watchlist import Watchlist, gather
lazy from rwma_backtest.workspace.config import Request

SOME_FAILED = 3  # the exit status when there are results, but not for every symbol


def tell(text: str) -> None:
    click.echo(printable(text), err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"Warning: {warning}")


def show_json(document: object) -> None:
    click.echo(json_text(document))


def watchlist_of(request: Request) -> Watchlist:
    """The sources that were named, or else the sample. One alone makes no portfolio."""
    sources = request.command.sources or SAMPLES[:1]
    return gather(sources if len(sources) > 1 else sources[0], request.settings)


def one_source(request: Request) -> str:
    if len(request.command.sources) > 1:
        raise RwmaError(
            f"This command takes one source, and the workspace has {some(request.command.sources)}. Name one."
        )
    return (request.command.sources or SAMPLES)[0]


def hint_at_strategies(request: Request) -> None:
    """A folder that nobody named is never imported, since it may hold live trading scripts."""
    folder = (request.settings.workspace or Path()) / "strategies"
    named = any(path.resolve().is_relative_to(folder.resolve()) for path in request.settings.plugins)
    if not named and any(folder.glob("*.py")):
        tell(f"Note: the folder {folder} is not loaded. If it holds plugins, add: --plugins {folder}")


def check_table_path(path: Path, inputs: Iterable[Path]) -> None:
    """Find out before the work whether a CSV file can be written."""
    if path.is_dir():
        raise RwmaError(f"{path} is a folder. Name a file, like {path / 'days.csv'}.")
    if path.suffix.lower() in (".py", ".toml", ".sqlite"):
        raise RwmaError(f"{path} is not a name for a table, and will not be overwritten. End it with .csv.")
    inputs = list(inputs)
    if any(folder.is_dir() and folder.resolve() == path.parent.resolve() for folder in inputs):
        raise RwmaError(
            f"{path.parent} is a folder of prices, where {path.name} would pass for a symbol. Choose another."
        )
    check_not_input(path, inputs)
    check_writable(path.parent)


def name_files(files: Mapping[str, Path], as_json: bool) -> None:
    for label, path in files.items():
        click.echo(printable(f"{label}: {path}"), err=as_json)
