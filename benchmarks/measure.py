"""Timing functions and processes, and the rows that show the result."""

import gc
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

SCRIPTS = Path(__file__).parent / "scripts"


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
    """The median times of two functions. They take turns, so that a slow spell of the machine hits both."""
    ours(), other()
    pairs = [(seconds(ours, repeats, warm_up=False), seconds(other, 1, warm_up=False)) for _ in range(rounds)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def python(*words: object, **options: Any) -> Callable[[], Any]:
    command = [sys.executable, *map(str, words)]
    return lambda: subprocess.run(command, check=True, capture_output=True, **options)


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


def _goal(text: str, met: bool) -> str:
    return text if met else f"{text}: **missed**"


def alone(job: str, took: float, most: float = 0, memory: float = 0, most_memory: float = 0) -> str:
    goals = [_goal(f"under {most:g} s", took < most)] if most else []
    goals += [_goal(f"under {most_memory:,g} MB", memory < most_memory)] if most_memory else []
    return f"| {job} | {_time(took)}{f', {memory:,.0f} MB' if memory else ''} | | | {', '.join(goals)} |"


def faster(job: str, peer: str, times: tuple[float, float], least: float = 2) -> str:
    took, peer_took = times
    ratio = peer_took / took
    goal = _goal(f"{least:g}x", ratio >= least)
    return f"| {job} | {_time(took)} | {peer}, {_time(peer_took)} | {ratio:,.1f}x as fast | {goal} |"


def slower(job: str, other: str, times: tuple[float, float], most: float) -> str:
    took, other_took = times
    ratio = took / other_took
    goal = _goal(f"at most {most:g}x", ratio <= most)
    return f"| {job} | {_time(took)} | {other}, {_time(other_took)} | {ratio:.1f}x the time | {goal} |"
