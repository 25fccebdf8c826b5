"""Running the code of `peers/`. raptorbt and vectorbt need an older Python, which PEER_PYTHON names."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measure import command

FOLDER = Path(__file__).parent / "peers"
_STARTED_IN = Path.cwd()  # the benchmarks then move to temporary folders


def script(name: str, *words: object) -> Callable[[], None]:
    """A job that runs a script in a new process."""
    return command(_python(), FOLDER / name, *words)


def result(function: str, *arguments: object) -> Any:
    """What a function returns. It is named as in "vectorbt_jobs:total_returns"."""
    with _serving(function, arguments) as process:
        return pickle.load(process.stdout)


@contextmanager
def job(function: str, *arguments: object) -> Iterator[Callable[[], Any]]:
    """The job that a function returns. Its process stays warm between runs."""
    with _serving(function, arguments) as process:

        def run() -> Any:
            process.stdin.write(b".")
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield run


def _serving(function: str, arguments: tuple[object, ...]) -> subprocess.Popen[bytes]:
    words = [_python(), FOLDER / "serve.py", function]
    process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    pickle.dump(arguments, process.stdin)
    process.stdin.flush()
    return process


def _python() -> Path:
    if "PEER_PYTHON" not in os.environ:
        sys.exit("Set PEER_PYTHON to the Python that has the peers. See docs/performance.md.")
    return _STARTED_IN / os.environ["PEER_PYTHON"]
