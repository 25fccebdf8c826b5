"""What a run leaves behind it: compiled kernels, and the settings of the process."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest

import rwma_backtest as rb
from tests.helpers import ROOT, walk, write

CALLER = """
from rwma_backtest.callee import step
from rwma_backtest.jit import kernel

@kernel
def twice(x):
    return step(step(x))
"""
CALLEE = "from rwma_backtest.jit import kernel\n\n@kernel\ndef step(x):\n    return x + {}\n"
SCRIPT = "from rwma_backtest.caller import twice; print(twice(0), sum(twice.stats.cache_hits.values()))"


@pytest.fixture
def twice():
    """Runs a kernel that calls one in another file, in a copy of the package. Gives its result and cache hits."""
    shutil.copytree(ROOT / "rwma_backtest", "rwma_backtest", ignore=shutil.ignore_patterns("__pycache__"))
    write("rwma_backtest/caller.py", CALLER)
    write("rwma_backtest/callee.py", CALLEE.format(1))
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    return lambda: subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True).split()


def test_a_kernel_is_compiled_again_when_one_that_it_calls_changes(twice):
    assert [twice(), twice()] == [["2", "0"], ["2", "1"]]
    write("rwma_backtest/callee.py", CALLEE.format(10))
    assert twice() == ["20", "0"]


def test_a_damaged_kernel_cache_is_rebuilt(twice):
    twice()
    damages = {"*.nbi": lambda data: data[:20], "*.nbc": lambda data: data[:900] + bytes(200) + data[1100:]}
    for pattern, damage in damages.items():
        for path in Path().rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert [twice(), twice()] == [["2", "0"], ["2", "1"]]


def test_calls_from_several_threads_leave_the_process_as_it_was():
    def work(seed):
        own = rb.strategy(lambda bars: bars.close.diff(2), name="own")
        result = rb.backtest(walk(200, seed), strategies=[own, "always_up"])
        result.chart("equity")
        return result.summary()

    before = sys.stdout, dict(matplotlib.rcParams.copy())
    with ThreadPoolExecutor(4) as threads:
        summaries = list(threads.map(work, range(8)))
    assert (sys.stdout, dict(matplotlib.rcParams.copy())) == before
    assert summaries[3] == work(3)
