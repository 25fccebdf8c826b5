"""Timing functions and processes, and the rows that show the result."""

import gc
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

STALE = 3  # the exit status of `rwma signal` on old prices, after it has done all of its work


def seconds(job: Callable[[], Any], repeats: int = 7, warm_up: bool = True) -> float:
    """The median time of a function."""
    if warm_up:
        job()
    times = []
    for _ in range(repeats):
        gc.collect()  # no job pays for the garbage of the one before
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def in_turn(
    ours: Callable[[], Any], other: Callable[[], Any], rounds: int = 5, repeats: int = 3
) -> tuple[float, float]:
    """The median times of two functions. They take turns, so that a slow spell of the machine hits both.

    A turn has `repeats` runs, since a short job is slower just after another one.
    """
    ours(), other()
    pairs = [(seconds(ours, repeats, warm_up=False), seconds(other, repeats, warm_up=False)) for _ in range(rounds)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def command(*words: object, **options: Any) -> Callable[[], Any]:
    def job() -> None:
        done = subprocess.run([str(word) for word in words], check=False, capture_output=True, **options)
        if done.returncode != STALE:
            done.check_returncode()

    return job


def python(*words: object, **options: Any) -> Callable[[], Any]:
    return command(sys.executable, *words, **options)


def rwma(*words: object, **options: Any) -> Callable[[], Any]:
    return python("-m", "rwma_backtest", *words, **options)


def once(job: Callable[[], Any]) -> tuple[float, float]:
    """The time of one run of a process, and the most megabytes that it and its workers held together."""
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.05):
            with suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))

    threading.Thread(target=watch, daemon=True).start()
    took = seconds(job, 1, warm_up=False)
    done.set()
    return took, peak / 1e6


def _time(took: float) -> str:
    return f"{took:.2f} s" if took >= 1 else f"{1e3 * took:.3g} ms"


def alone(job: str, took: float, memory: float = 0) -> str:
    shown = f"{_time(took)}, {memory:,.0f} MB" if memory else _time(took)
    return f"| {job} | {shown} | | |"


def faster(job: str, peer: str, times: tuple[float, float]) -> str:
    took, peer_took = times
    return f"| {job} | {_time(took)} | {peer}, {_time(peer_took)} | {peer_took / took:,.1f}x as fast |"


def slower(job: str, other: str, times: tuple[float, float]) -> str:
    took, other_took = times
    return f"| {job} | {_time(took)} | {other}, {_time(other_took)} | {took / other_took:.1f}x the time |"
