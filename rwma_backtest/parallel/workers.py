"""Choosing where each symbol's task runs, and collecting the results."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from rwma_backtest import progress
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.watchlist import Entry
from rwma_backtest.parallel.cluster import Cluster
from rwma_backtest.parallel.processes import Processes
from rwma_backtest.parallel.remote import Argument, Done, Task
from rwma_backtest.settings import Settings

WORTH_PROCESSES = 3.0  # seconds of work left; starting them takes about half of that
AHEAD = 8  # tasks in flight per worker, which bounds the memory of waiting results


class Workers(ExitStack):
    """Use it in a `with` block. It begins in this process, and starts others once the work proves long."""

    def __init__(self, pool: Pool, settings: Settings) -> None:
        super().__init__()
        self._pool = pool
        self._settings = settings
        self._remote: Cluster | Processes | None = None

    def map(self, task: Task[Argument, Done], jobs: Sequence[tuple[Entry, Argument]], label: str) -> Iterator[Done]:
        """The task's result for each job. They come in order, so that sums never depend on who was fastest."""
        results = progress.track(self._results(task, deque(jobs)), label, len(jobs))
        self.callback(results.close)  # takes the bar down before an error is shown
        return results

    def _results(self, task: Task[Argument, Done], waiting: deque[tuple[Entry, Argument]]) -> Iterator[Done]:
        seconds: list[float] = []
        while waiting and not self._goes_remote(seconds, len(waiting)):
            entry, argument = waiting.popleft()
            began = time.perf_counter()
            result = task(entry, argument, self._pool, self._settings)
            seconds.append(time.perf_counter() - began)
            yield result

        running: deque[Callable[[], Done]] = deque()
        while self._remote and (waiting or running):
            while waiting and len(running) < AHEAD * self._remote.size:
                entry, argument = waiting.popleft()
                running.append(self._remote.submit(task, entry, argument))
            wait_for_oldest = running.popleft()
            yield wait_for_oldest()

    def _goes_remote(self, seconds: list[float], jobs_left: int) -> bool:
        """Whether the rest is for other processes, which are started if need be. `seconds` is what each job took."""
        if self._remote is None:
            self._remote = self._start(seconds, jobs_left)
            if self._remote:
                self.callback(self._remote.close)
        return self._remote is not None

    def _start(self, seconds: list[float], jobs_left: int) -> Cluster | Processes | None:
        settings = self._settings
        if settings.scheduler:
            return Cluster(settings.scheduler, self._pool, settings)
        # The first task also loads the kernels, so it says little about the others.
        is_long = len(seconds) > 1 and min(seconds[-2:]) * jobs_left > WORTH_PROCESSES
        if not (is_long or settings.jobs):
            return None
        import loky  # which knows a container's share of the cores

        cores = min(settings.jobs or loky.cpu_count(), jobs_left)
        return Processes(cores, self._pool, settings) if cores > 1 else None
