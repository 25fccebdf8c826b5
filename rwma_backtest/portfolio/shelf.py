"""Where a portfolio keeps its symbols' prices between passes, so that no file is read twice."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator

from rwma_backtest.market.prices import Prices

IN_MEMORY = 32 * 2**20  # bytes. A longer list goes to a temporary file, which only this process can reach


class Shelf:
    """Prices, given back in the order in which they were put."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 - it lives as long as the shelf
        self._starts: list[int] = []
        self._reading = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, prices: Prices) -> None:
        """All are put before any is read."""
        self._starts.append(self._file.tell())
        pickle.dump(prices, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Prices]:
        for start in self._starts:
            with self._reading:
                self._file.seek(start)
                prices = pickle.load(self._file)
            yield prices
