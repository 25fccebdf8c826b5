"""A table whose rows are never wrapped, so that an order stays on one line in a mail from cron too."""

from collections.abc import Container, Iterable, Sequence

from rich.cells import cell_len

from rwma_backtest.output import printable
from rwma_backtest.report.terminal.printing import say_whole


def show_rows(header: Sequence[str], rows: Iterable[Sequence[str]], figures: Container[int]) -> None:
    """The columns at the places in `figures` are set to the right, and the others to the left."""
    table = [header, *([printable(cell).replace("\n", " ") for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        cells = []
        for place, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if place in figures else cell + padding)
        lines.append("  ".join(cells).rstrip())
    say_whole("\n".join(lines))
