"""The command that needs no prices: bound."""

import click

from rwma_backtest.cli import console, options
lazy from rwma_backtest.learners.bounds import guarantees
lazy from rwma_backtest.report.terminal.listings import show_guarantees


@options.command()
@click.option("--experts", type=int, required=True, metavar="N", help="The size of the pool.")
@click.option("--mistakes", type=float, required=True, metavar="M", help="The best expert's mistakes.")
@click.option("--beta", type=float, metavar="B", help="The penalty.  [0.5]")
@click.option("--rounds", type=int, metavar="N", help="The number of days, to show rates too.")
@options.flags("json", "workspace")
def bound(experts: int, mistakes: float, beta: float | None, rounds: int | None, json: bool, workspace: str) -> None:
    """Show WMA's and RWMA's guarantees, and the best beta."""
    found = guarantees(experts, mistakes, beta, rounds)
    if json:
        console.show_json(found)
    else:
        show_guarantees(found)
