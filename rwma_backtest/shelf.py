"""Keeping something for each of many symbols until a later pass, in memory that does not grow with them."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator

IN_MEMORY = 8 * 2**20  # bytes. More goes to a temporary file, which only this process can reach


class Shelf[Item]:
    """Items, given back in the order in which they were put."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 - it lives as long as the shelf
        self._starts: list[int] = []
        self._reading = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, item: Item) -> None:
        """All are put before any is read."""
        self._starts.append(self._file.tell())
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts:
            with self._reading:
                self._file.seek(start)
                item = pickle.load(self._file)
            yield item
