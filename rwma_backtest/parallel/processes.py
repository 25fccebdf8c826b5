"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

lazy import loky

from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.watchlist import Entry
from rwma_backtest.parallel.remote import PoolRecipe, RemoteCall, Started, Task
from rwma_backtest.settings import Settings

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Processes:
    """loky passes functions by value, so strategies from notebooks and scripts work too."""

    def __init__(self, size: int, pool: Pool, settings: Settings) -> None:
        self.size = size
        self._recipe = PoolRecipe(settings, pool.series)
        workers_end, self._our_end = multiprocessing.Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(size, env=ONE_THREAD, initializer=_start, initargs=(workers_end,))
        if os.name == "posix":
            _launch_with_ctrl_c_blocked(self._executor)

    def submit[Given: Entry, Argument, Done](
        self, task: Task[Given, Argument, Done], entry: Given, argument: Argument
    ) -> Started[Done]:
        future = self._executor.submit(RemoteCall(self._recipe, task, entry, argument))
        return Started(future.done, partial(_result, future))

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._our_end.close()


def _launch_with_ctrl_c_blocked(executor: Executor) -> None:
    """Workers inherit the block. Without it, one that has not reached `_start` answers Ctrl-C with a traceback."""
    resource_tracker.ensure_running()  # starting it later would lift the block
    blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        executor.submit(os.getpid)  # any first task launches them all
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)


def _result[Done](future: Future[Done]) -> Done:
    while not future.done():
        wait([future], timeout=0.2)  # a wait without end can miss a Ctrl-C that reached another thread
    try:
        return future.result()
    except BrokenExecutor as error:
        raise RwmaError("A worker process failed, perhaps for want of memory. Try --jobs 1.") from error


def _start(pipe_from_parent: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it does. Its end of the pipe closes even if it is killed."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            pipe_from_parent.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
