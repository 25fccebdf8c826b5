import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from distributed import Client

import rwma_backtest as rb
from rwma_backtest.parallel import cluster
from tests.helpers import command, plugin, shell, walk, write


@pytest.fixture
def options():
    """A folder of symbols, a plugin that imports its sibling, signals, and a strategy made here."""
    Path("folder").mkdir()
    for seed in range(20):
        walk(300, seed).to_csv(f"folder/S{seed:02}.csv")
    write("folder/bad.csv", "nothing")
    write("ideas/_helper.py", "def change(bars, days):\n    return bars.close.diff(days)\n")
    plugin("ideas/a.py", "return _helper.change(bars, days)", head="import _helper\n")
    write("signals.csv", "Date,Tip\n2015-06-01,buy\n2015-06-02,sell\n")
    local = rb.strategy(lambda bars: -bars.close.diff(), name="local")
    return {"plugins": "ideas", "signals": "signals.csv", "strategies": ["default", local]}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_worker_processes_give_the_serial_result(options):
    serial, parallel = (rb.backtest("folder", jobs=jobs, **options) for jobs in (1, 2))
    assert parallel.summary() == serial.summary()
    assert parallel.daily.equals(serial.daily)


def test_a_strategy_that_cannot_be_sent_runs_in_this_process(options):
    lock = threading.Lock()

    @rb.strategy
    def locked(bars):
        with lock:
            return bars.close.diff()

    serial, parallel = (rb.backtest("folder", strategies=locked, jobs=jobs) for jobs in (1, 2))
    assert parallel.summary() == serial.summary()
    with pytest.raises(rb.RwmaError, match=r"cannot be sent to the cluster .*lock.* plugin file"):
        rb.backtest("folder", strategies=locked, scheduler="tcp://127.0.0.1:0")


def test_so_does_such_a_learner(options):
    lock = threading.Lock()

    class Locked(rb.Learner):
        def start(self, prior, seed):
            return prior.copy()

        def weights(self, state):
            return state

        def update(self, state, losses):
            with lock:
                state *= 1 - losses / 10

    serial, parallel = (rb.backtest("folder", learner=Locked(), strategies="momentum", jobs=jobs) for jobs in (1, 2))
    assert parallel.daily.equals(serial.daily)


def test_a_cluster_gives_the_serial_result_though_a_worker_is_killed(options, tmp_path):
    marker = tmp_path / "killed"

    @rb.strategy
    def fatal(bars):
        """Ends the first worker that meets the tenth symbol."""
        if "ON_WORKER" in os.environ and bars.prices.origin.symbol == "S09" and not marker.exists():
            marker.touch()
            os._exit(1)
        return bars.close.diff(2)

    options["strategies"].append(fatal)
    elsewhere = tmp_path / "elsewhere"  # none of the client's relative paths leads anywhere from here
    elsewhere.mkdir()
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "at.json",
    ]
    roles = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    environment = os.environ | {"ON_WORKER": "1"}
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], cwd=elsewhere, env=environment)
        for role in roles
    ]
    try:
        with Client(scheduler_file=str(elsewhere / "at.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            remote = rb.backtest("folder", scheduler=client.scheduler.address, **options)
            assert len(client.nthreads()) == 1
            joint = rb.backtest("folder", joint=True, scheduler=client.scheduler.address, **options)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert remote.summary() == rb.backtest("folder", jobs=1, **options).summary()
    assert joint.summary() == rb.backtest("folder", joint=True, jobs=1, **options).summary()


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(rb.RwmaError, match="No Dask scheduler"):
        rb.backtest([walk(), walk()], scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_the_workers_without_a_traceback(options):
    plugin("slow.py", "open('started', 'w'); time.sleep(600)", head="import time\n")
    words = command("run", "folder", "--plugins", "slow.py", "--jobs", 2)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        wait_for(Path("started").exists)
        os.killpg(process.pid, signal.SIGINT)
        told = process.communicate(timeout=60)[1]  # ends only once no worker holds the pipe
    assert process.returncode == 130
    assert "Traceback" not in told


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_worker_that_is_still_starting_leaves_ctrl_c_to_its_parent(options):
    # Python imports sitecustomize before anything else, so the signal comes before any code of ours.
    write(
        "early/sitecustomize.py",
        "import signal, sys\n"
        "if '--process-name' in sys.orig_argv:\n"
        "    open('signalled', 'w').close()\n"
        "    signal.raise_signal(signal.SIGINT)\n",
    )
    environment = os.environ | {"PYTHONPATH": "early"}
    run = shell("run", "folder/S00.csv", "folder/S01.csv", "--jobs", 2, "--no-report", env=environment)
    assert Path("signalled").exists()
    assert "Traceback" not in run.stderr
    assert run.returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_workers_end_when_their_parent_is_killed(options):
    plugin("slow.py", "open('started', 'w'); time.sleep(600)", head="import time\n")
    words = command("run", "folder", "--plugins", "slow.py", "--jobs", 2)
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        wait_for(Path("started").exists)
        process.kill()
        process.communicate(timeout=60)  # ends only once no worker holds the pipe
    assert process.returncode == -signal.SIGKILL
