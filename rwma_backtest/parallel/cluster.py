"""A Dask cluster whose workers share no disk with the client."""

import asyncio
import uuid
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Any, cast

lazy from distributed import KilledWorker
lazy from distributed.comm import connect

from rwma_backtest.errors import RwmaError
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.sources import Source
from rwma_backtest.market.watchlist import Entry
from rwma_backtest.parallel.remote import RemoteCall, Started, Task, recipe_with_files
from rwma_backtest.settings import Settings

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # without any worker, before the run gives up


class Cluster:
    def __init__(self, address: str, pool: Pool, settings: Settings) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise RwmaError('--scheduler needs the extra cluster: pip install ".[cluster]" in the checkout.') from error
        self.address = address
        self.recipe = recipe_with_files(pool, settings)
        try:
            with ThreadPoolExecutor(1) as side:  # a notebook's own thread already runs an event loop
                side.submit(asyncio.run, _greet(address)).result()
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise RwmaError(f"No Dask scheduler answers at {address}. Start one with: dask scheduler") from error
        self.size = max(sum(self.client.nthreads().values()), 4)

    def submit[Given: Entry, Argument, Done](
        self, task: Task[Given, Argument, Done], entry: Given, argument: Argument
    ) -> Started[Done]:
        sent = cast(Given, entry.with_data()) if isinstance(entry, Source) else entry
        future = self.client.submit(RemoteCall(self.recipe, task, sent, argument), key=f"rwma-{uuid.uuid4().hex}")
        return Started(future.done, partial(self._result, future))

    def _result(self, future: Any) -> Any:
        """The scheduler gives a lost worker's tasks to another, so waiting is enough while any is left."""
        try:
            while True:
                try:
                    return future.result(timeout=2)
                except TimeoutError:
                    self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise RwmaError(f"The cluster has no workers. Start one with: dask worker {self.address}") from error
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise RwmaError(
                f"The cluster failed: {error} Check that its scheduler and workers run, with this package installed."
            ) from error

    def close(self) -> None:
        self.client.close()


async def _greet(address: str) -> None:
    """Dask's client waits for ever at a port that is open but not a scheduler's, such as its dashboard's."""
    await (await asyncio.wait_for(connect(address), CONNECT_SECONDS)).close()
