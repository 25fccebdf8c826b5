"""The `rwma` command."""

import errno
import gc
import logging
import os
import sys

import click

from rwma_backtest import progress
from rwma_backtest.cli import authoring, backtests, console, daily, data, theory
from rwma_backtest.errors import RwmaError
from rwma_backtest.output import printable
from rwma_backtest.version import __version__

INTERRUPTED = 130


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.tell(record.getMessage())


class _Commands(click.Group):
    """Users' mistakes end in a message, not in a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> object:
        logger, notices = logging.getLogger("rwma_backtest"), _Notices()
        logger.setLevel(logging.INFO)
        logger.addHandler(notices)
        token = progress.wanted.set(True)
        try:
            return super().invoke(ctx)
        except (RwmaError, OSError) as error:
            if getattr(error, "errno", None) == errno.EPIPE:
                raise  # click ends quietly when the reader has gone
            raise click.ClickException(printable(str(error))) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Use a smaller pool or a shorter history.") from error
        except KeyboardInterrupt:
            console.tell("Stopped.")
            raise SystemExit(INTERRUPTED) from None
        finally:
            progress.wanted.reset(token)
            logger.removeHandler(notices)


@click.group(
    "rwma",
    cls=_Commands,
    commands=[
        backtests.run,
        daily.signal,
        daily.orders,
        backtests.explain,
        backtests.compare,
        authoring.strategies,
        authoring.check,
        authoring.new,
        authoring.init,
        data.fetch,
        data.inspect,
        theory.bound,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="rwma")
def rwma() -> None:
    """Backtest daily trading signals with the Randomized Weighted Majority Algorithm.

    Start with: rwma run
    """


def main() -> None:
    # Results get a stream of their own. Whatever else writes to standard output (a plugin's C library, a
    # worker) then lands on standard error, and cannot corrupt --json.
    sys.stdout = open(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace")  # noqa: SIM115, PTH123
    os.dup2(2, 1)
    logging.getLogger("yfinance").disabled = True  # we report its failures ourselves
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    try:
        rwma(prog_name="rwma")
    finally:
        gc.freeze()  # spares a last sweep over them
