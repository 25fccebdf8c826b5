"""Choosing where each symbol's task runs, and collecting the results."""

import time
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import cast

lazy import cloudpickle
lazy import loky

from rwma_backtest import progress
from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.watchlist import Entry
from rwma_backtest.parallel.cluster import Cluster
from rwma_backtest.parallel.processes import Processes
from rwma_backtest.parallel.remote import Started, Task
from rwma_backtest.settings import Settings

WORTH_PROCESSES = 1.5  # seconds of work left; a worker needs about half of that to start
SURELY_WORTH_IT = 300  # jobs
AHEAD = 8  # tasks in flight per worker
MOST_WAITING = 128  # results that are done here while an earlier one is not, which bounds their memory


class Workers(ExitStack):
    """Use it in a `with` block. It works in this process, and starts others to help once the work proves long."""

    def __init__(self, pool: Pool, settings: Settings) -> None:
        super().__init__()
        self._pool = pool
        self._settings = settings
        self._remote: Cluster | Processes | None = None

    def map[Given: Entry, Argument, Done](
        self, task: Task[Given, Argument, Done], jobs: Iterable[tuple[Given, Argument]], label: str, count: int = 0
    ) -> Iterator[Done]:
        """The task's result for each job. They come in order, so that sums never depend on who was fastest.

        Jobs that are made as they are needed come with their `count`.
        """
        count = count or len(cast(Sized, jobs))
        results = progress.track(self._results(task, iter(jobs), count), label, count)
        self.callback(results.close)  # takes the bar down before an error is shown
        return results

    def _results[Given: Entry, Argument, Done](
        self, task: Task[Given, Argument, Done], jobs: Iterator[tuple[Given, Argument]], left: int
    ) -> Iterator[Done]:
        seconds: list[float] = []
        while left and not self._has_help(seconds, left):
            began = time.perf_counter()
            result = task(*next(jobs), self._pool, self._settings)
            seconds.append(time.perf_counter() - began)
            left -= 1
            yield result
        if self._remote:
            yield from self._shared_results(self._remote, task, jobs, left)

    def _shared_results[Given: Entry, Argument, Done](
        self,
        remote: Cluster | Processes,
        task: Task[Given, Argument, Done],
        jobs: Iterator[tuple[Given, Argument]],
        left: int,
    ) -> Iterator[Done]:
        """Workers are kept busy, and this process takes a job whenever it would wait. A cluster does all the work."""
        takes_part = isinstance(remote, Processes)
        most_started = AHEAD * remote.size + (MOST_WAITING if takes_part else 0)
        one_thread = replace(self._settings, jobs=1)
        started: deque[Started[Done]] = deque()
        while left or started:
            # Near the end no worker gets more than is left for this process, so that all finish together.
            wanted = remote.size * min(AHEAD, left)
            has_room = left and len(started) < most_started
            if has_room and (not takes_part or sum(not each.is_done() for each in started) < wanted):
                started.append(remote.submit(task, *next(jobs)))
                left -= 1
            elif has_room and not started[0].is_done():
                started.append(_run_here(task, *next(jobs), self._pool, one_thread))
                left -= 1
            else:
                yield started.popleft().result()

    def _has_help(self, seconds: list[float], jobs_left: int) -> bool:
        """Whether there are other processes, which are started if need be. `seconds` is what each job took."""
        if self._remote is None:
            self._remote = self._start(seconds, jobs_left)
            if self._remote:
                self.callback(self._remote.close)
        return self._remote is not None

    def _start(self, seconds: list[float], jobs_left: int) -> Cluster | Processes | None:
        settings = self._settings
        if settings.scheduler:
            if self._why_unsendable:
                raise RwmaError(
                    f"A strategy or learner cannot be sent to the cluster ({self._why_unsendable}). "
                    "Move a strategy to a plugin file, or run without --scheduler."
                )
            return Cluster(settings.scheduler, self._pool, settings)
        # The first task also loads the kernels, so it says little about the others.
        is_long = len(seconds) > 1 and min(seconds[-2:]) * jobs_left > WORTH_PROCESSES
        if not (is_long or jobs_left >= SURELY_WORTH_IT or settings.jobs) or settings.jobs == 1:
            return None

        cores = min(settings.jobs or loky.cpu_count(), jobs_left)  # loky knows a container's share of the cores
        return Processes(cores - 1, self._pool, settings) if cores > 1 and not self._why_unsendable else None

    @cached_property
    def _why_unsendable(self) -> str | None:
        """A strategy or learner from a script travels with all that it uses. A connection or a lazy import cannot."""
        try:
            cloudpickle.dumps(self._settings)
        except Exception as error:  # each object fails in its own way
            return str(error)
        return None


def _run_here[Given: Entry, Argument, Done](
    task: Task[Given, Argument, Done], given: Given, argument: Argument, pool: Pool, settings: Settings
) -> Started[Done]:
    """An error waits for its turn, as a worker's does, so that the same one is told on every run."""
    future: Future[Done] = Future()
    try:
        future.set_result(task(given, argument, pool, settings))
    except Exception as error:
        future.set_exception(error)
    return Started(future.done, future.result)
