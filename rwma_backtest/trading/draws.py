"""From each day's chance of BUY to its call: +1 buy, -1 sell, 0 cash."""

import numpy as np

from rwma_backtest.jit import kernel

ACTIONS = np.array(["CASH", "BUY", "SELL"])  # indexed by the call


def uniforms(seeds: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Days x seeds of random numbers in [0, 1), each fixed by its seed and date alone."""
    out = np.empty((len(dates), len(seeds)))
    _write_uniforms(seeds.astype(np.uint64), dates.view(np.uint64).copy(), out)
    return out


def draw_calls(p_up: np.ndarray, idle: np.ndarray, chances: np.ndarray, draw: str) -> np.ndarray:
    """Days x seeds of calls, from the random numbers in `chances`. Nobody votes on an `idle` day."""
    if draw == "fractional":
        chances = np.full(chances.shape, np.nextafter(0.5, 0))
    calls = np.empty(chances.shape, np.int8)
    _write_calls(p_up, idle, chances, draw == "lazy", calls)
    return calls


def positions(calls: np.ndarray, p_up: np.ndarray, draw: str, long_only: bool) -> np.ndarray:
    """The share of equity that each call targets."""
    if draw == "fractional":
        return np.where(calls == 0, 0.0, p_up if long_only else 2 * p_up - 1)
    return np.maximum(calls, 0) if long_only else calls


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    """The SplitMix64 mixing function."""
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _write_uniforms(seeds: np.ndarray, days: np.ndarray, out: np.ndarray) -> None:
    for s in range(len(seeds)):
        seeds[s] = _scramble(seeds[s])
    for t in range(len(days)):
        for s in range(len(seeds)):
            out[t, s] = (_scramble(seeds[s] + days[t]) >> np.uint64(11)) * 2.0**-53


@kernel
def _write_calls(p_up: np.ndarray, idle: np.ndarray, chances: np.ndarray, lazy: bool, calls: np.ndarray) -> None:
    for t in range(len(p_up)):
        now, chance, call = p_up[t], chances[t], calls[t]
        if idle[t]:
            call[:] = 0
        elif not lazy or t == 0 or idle[t - 1]:
            for s in range(len(call)):
                call[s] = 1 if chance[s] < now else -1
        else:  # flip just often enough to turn yesterday's chance into today's
            before, held = p_up[t - 1], calls[t - 1]
            for s in range(len(call)):
                sells = (held[s] > 0) & (chance[s] * before < before - now)
                buys = (held[s] < 0) & (chance[s] * (1 - before) < now - before)
                call[s] = -held[s] if sells | buys else held[s]
