"""Where per-symbol tasks run: in this process, in worker processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any

from rwma_backtest import progress
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.portfolio.cluster import Cluster
from rwma_backtest.portfolio.kit import Kit, work
from rwma_backtest.portfolio.watchlist import Entry
from rwma_backtest.settings import Settings

WORTH_PROCESSES = 3.0  # seconds of work left; starting them takes about half of that
AHEAD = 8  # tasks in flight per worker, which bounds the memory of waiting results

Task = Callable[[Entry, Any, Pool, Settings], Any]
Job = tuple[Entry, Any]


class Workers(ExitStack):
    """Runs jobs, and gives their results in order, so that sums never depend on who was fastest."""

    def __init__(self, pool: Pool, settings: Settings) -> None:
        super().__init__()
        self.pool, self.settings = pool, settings
        self.remote: Cluster | Processes | None = None

    def map(self, task: Task, jobs: Sequence[Job], label: str) -> Iterator[Any]:
        results = progress.track(self._results(task, jobs), label, len(jobs))
        self.callback(results.close)  # takes the bar down before an error is shown
        return results

    def _results(self, task: Task, jobs: Sequence[Job]) -> Iterator[Any]:
        import loky

        settings, waiting = self.settings, deque(jobs)
        if settings.scheduler and not self.remote:
            self.remote = Cluster(settings.scheduler, self.pool, settings)
            self.callback(self.remote.close)
        cores = min(settings.jobs or loky.cpu_count(), len(jobs))  # loky knows a container's share of the cores
        seconds: list[float] = []
        while waiting and not self.remote:
            # The first task also loads the kernels, so it says little about the others.
            long = len(seconds) > 1 and min(seconds[-2:]) * len(waiting) > WORTH_PROCESSES
            if cores > 1 and (long or settings.jobs):
                self.remote = Processes(cores, settings)
                self.callback(self.remote.close)
                break
            began = time.perf_counter()
            result = task(*waiting.popleft(), self.pool, settings)
            seconds.append(time.perf_counter() - began)
            yield result
        running: deque[Any] = deque()
        while self.remote and (waiting or running):
            while waiting and len(running) < AHEAD * self.remote.size:
                running.append(self.remote.submit(task, *waiting.popleft()))
            yield self.remote.result(running.popleft())


class Processes:
    """Spawned workers on this machine. loky passes functions by value, so notebooks and scripts work too."""

    def __init__(self, size: int, settings: Settings) -> None:
        import loky

        self.size, self.kit = size, Kit(uuid.uuid4().hex, settings)
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        lifeline, self.lifeline = multiprocessing.Pipe(duplex=False)
        self.executor = loky.ProcessPoolExecutor(size, env=one_thread, initializer=_start_worker, initargs=(lifeline,))

    def submit(self, task: Task, entry: Entry, argument: Any) -> Any:
        return self.executor.submit(work, self.kit, task, entry, argument)

    def result(self, future: Any) -> Any:
        try:
            while not wait([future], timeout=0.2).done:
                continue  # a wait without end can miss a Ctrl-C that reached another thread
            return future.result()
        except BrokenExecutor as error:
            raise RwmaError("A worker process failed, perhaps for want of memory. Try --jobs 1.") from error

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)
        self.lifeline.close()


def _start_worker(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it does. Its end of the pipe closes even if it is killed."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
