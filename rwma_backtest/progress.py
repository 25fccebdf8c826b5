"""Progress bars for long loops. They show only when the command line asks, and only on a terminal."""

import sys
from collections.abc import Generator, Iterable
from contextvars import ContextVar

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

wanted: ContextVar[bool] = ContextVar("progress_wanted", default=False)


def track[Item](items: Iterable[Item], label: str, total: int) -> Generator[Item]:
    """Yield `items` under a bar on standard error. A loop inside another gets none of its own."""
    if not (wanted.get() and total > 1 and sys.stderr.isatty()):
        yield from items
        return

    wanted.set(False)
    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total=total, description=escape(label))
    finally:
        wanted.set(True)
