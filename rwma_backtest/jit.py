"""How numba kernels are compiled, and how their callers spread them over threads."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any

import numba
from numba.core import event

from rwma_backtest.kernel_cache import KernelCache

_CORES = os.cpu_count() or 1
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with exact arithmetic, so that a value does not depend on its place in an array."""
    return _compile(function, fastmath=False)


def summing_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile with leave to reorder sums, which lets them use vector instructions. No NaN or infinity."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "nnan", "ninf"})


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An exact kernel that makes no array, and nor do its callees. It counts no references, so calls cost less."""
    return _compile(function, fastmath=False, _nrt=False)


def _compile[Function: Callable[..., Any]](function: Function, **own_options: object) -> Function:
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **own_options}
    # Otherwise a first run and a cached one link other copies of a callee, whose sums differ in the last digit.
    options["forceinline"] = True
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # nowhere to write a cache: a read-only install with a read-only home
        compiled._cache = KernelCache(function)
    return compiled


class _FirstCompile(event.Listener):
    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger(__name__).info(
                "Compiling the numeric kernels. That makes a first run slow; later runs reuse them."
            )

    def on_end(self, _: object) -> None:
        """Nothing to say."""


event.register("numba:compile", _FirstCompile())


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Limit `in_threads` to `count` threads; None means one per core."""
    token = _threads.set(count)
    try:
        yield
    finally:
        _threads.reset(token)


def thread_count() -> int:
    return _threads.get() or _CORES


def in_threads[Item, Outcome](function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """`function` of each item, in order. Callers cut work by its size alone, so results never vary."""
    work = list(items)
    workers = min(thread_count(), len(work))
    if workers <= 1:
        return [function(item) for item in work]
    with ThreadPoolExecutor(workers) as pool:
        limit = copy_context()  # a thread would otherwise forget the limit
        return list(pool.map(lambda item: limit.copy().run(function, item), work))


def blocks(total: int, size: int) -> list[slice]:
    return [slice(first, min(first + size, total)) for first in range(0, total, size)]
