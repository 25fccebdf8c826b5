"""Lines and tables in which users' text stays text."""

import textwrap
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rwma_backtest.output import printable


def say(*lines: str, style: str = "", indent: int = 0) -> None:
    """Print lines as text, never as markup."""
    console = Console()
    for line in lines:
        # Specs and paths stay whole, so that they can be copied.
        margin, width = " " * indent, min(console.width, 100)
        wrapped = textwrap.fill(
            printable(line),
            width,
            initial_indent=margin,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        )
        console.print(Text(wrapped, style), soft_wrap=True)


def say_whole(line: str) -> None:
    """Print a path or a command on one line, so that it can be copied."""
    Console().print(Text(printable(line)), soft_wrap=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1, tight: bool = False) -> None:
    """The first `left` columns hold text, of which the last may wrap. A `tight` table has one space between them."""
    padding = (0, 0 if tight else 1)
    grid = Table(box=box.SIMPLE_HEAD, padding=padding, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, title in enumerate(header):
        grid.add_column(Text(title), justify="left" if at < left else "right", overflow="fold", no_wrap=at != left - 1)
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(grid)
