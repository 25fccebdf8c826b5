"""Where compiled kernels are kept between runs.

numba's own cache misses a change in a kernel that is called from another file, and it fails on a damaged
file. So each entry here carries a seal over all kernels' source and its own bytes. One whose seal is broken
is compiled again.
"""

import hashlib
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path

from numba.core import caching, serialize
from numba.core.runtime import rtsys


@cache
def _source_digest() -> bytes:
    """A hash of the files that define kernels, and of `trading/`, whose kernels share constants and named tuples."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"kernel" in source or path.parent.name == "trading":
            digest.update(source)
    return digest.digest()


def _seal(content: bytes) -> bytes:
    return hashlib.sha256(_source_digest() + content).digest()


class _SealedEntries(caching.CompileResultCacheImpl):
    def reduce(self, compiled: object) -> tuple[bytes, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return _seal(content), content

    def rebuild(self, context: object, entry: tuple[bytes, bytes]) -> object:
        seal, content = entry
        if seal != _seal(content):
            raise ValueError("The kernel is stale or damaged.")
        return super().rebuild(context, pickle.loads(content))


class KernelCache(caching.FunctionCache):
    """The cache of one kernel. Making one raises RuntimeError if there is no folder to write in."""

    _impl_class = _SealedEntries

    def load_overload(self, signature: object, context: object) -> object:
        """The compiled kernel, or None if it must be compiled.

        numba's own method first imports its whole compiler, a quarter of a command's time. Running needs only this.
        """
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file fails in many ways
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # a full disk costs only another compilation
            super().save_overload(signature, compiled)
