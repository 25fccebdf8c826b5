"""Running experts, and turning what they return into one int8 matrix of votes."""

import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rwma_backtest import progress
from rwma_backtest.errors import RwmaError, StrategyError, counted, some
from rwma_backtest.experts.bars import Bars, MissingColumn
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.strategy import Experts, Strategy
from rwma_backtest.jit import blocks, kernel, thread_count
from rwma_backtest.limits import MAX_VOTES
from rwma_backtest.market.quality.recent import repeats

BLOCK = 256  # experts whose rows are transposed together
STRETCH = 136  # days of them at a time, to stay in the fastest cache
RESIDUE = 1e-12  # of the price
FLOAT = np.dtype(float)


@dataclass(frozen=True)
class Votes:
    experts: Experts
    table: np.ndarray  # bars x experts
    ready: np.ndarray  # each expert's first bar with a value; the number of bars if it has none
    warnings: list[str]

    @cached_property
    def strategies(self) -> list[Strategy]:
        return list(dict.fromkeys(self.experts.strategies))


def collect_votes(experts: Experts, bars: Bars, optional: frozenset[str] = frozenset()) -> Votes:
    """Every expert's votes. An `optional` one leaves the pool if the data lacks a column that it reads."""
    days = len(bars)
    if days * len(experts) > MAX_VOTES:
        raise RwmaError(
            f"{len(experts):,} experts on {days:,} bars pass the limit of {MAX_VOTES:,} votes. Use a smaller pool."
        )
    votes = np.empty((days, len(experts)), np.int8)
    ready: list[int] = []
    lacking: dict[str, str] = {}  # the missing column, by expert
    # Each expert writes one contiguous row; a side thread turns finished rows into columns.
    buffers = np.empty((4, min(BLOCK, len(experts)), days), np.int8)
    pending: list[Future[None]] = []
    parts = blocks(len(experts), BLOCK)
    residue = _residue(bars.prices.close)
    with ThreadPoolExecutor(1) as side, printing_to_stderr(), np.errstate(all="ignore"):
        for turn, part in enumerate(progress.track(parts, "Voting", len(parts)) if len(parts) > 80 else parts):
            if len(pending) == len(buffers):
                pending.pop(0).result()
            rows, first = buffers[turn % len(buffers)], len(ready)
            for expert in zip(experts.names[part], experts.strategies[part], experts.arguments[part], strict=True):
                try:
                    ready.append(write_signs(values_of(expert, bars, days), rows, len(ready) - first, *residue))
                except MissingColumn as column:
                    if (name := expert[0]) not in optional:
                        raise StrategyError(
                            f"The strategy {name} needs the column {column}, which the data lacks."
                        ) from None
                    lacking[name] = str(column)
            if len(parts) > 1 and thread_count() > 1:
                pending.append(side.submit(_transpose, rows[: len(ready) - first], votes, first))
            else:
                _transpose(rows[: len(ready) - first], votes, first)
        for transposing in pending:
            transposing.result()
    warnings = list(dict.fromkeys(bars.notes))
    if lacking:
        families = dict.fromkeys(name.partition(":")[0] for name in lacking)
        experts = experts.take([at for at, name in enumerate(experts.names) if name not in lacking])
        warnings.append(
            f"The data has no {' or '.join(sorted(set(lacking.values())))}, so "
            f"{counted(len(lacking), 'expert')} left the default pool ({some(families, 20)})."
        )
    return Votes(experts, np.ascontiguousarray(votes[:, : len(experts)]), np.array(ready), warnings)


def values_of(expert: tuple[str, Strategy, tuple[Any, ...]], bars: Bars, days: int) -> np.ndarray:
    """What an expert returns, as one float per bar."""
    name, strategy, arguments = expert
    try:
        values = strategy.call(bars, *arguments)
    except MissingColumn:
        raise
    except (Exception, SystemExit) as error:
        if "TA_BAD_PARAM" in str(error):
            cause = "a parameter is out of the indicator's range (most periods run from 2 to 100,000)"
        else:
            cause = str(error) if isinstance(error, RwmaError) else f"{type(error).__name__}: {error}"
        raise StrategyError(f"The strategy {name} failed{place(strategy, error)}: {cause}") from error
    if type(values) is np.ndarray and values.dtype is FLOAT and values.shape == (days,):
        return values
    try:
        return _as_floats(values, bars)
    except (TypeError, ValueError) as error:
        raise StrategyError(f"The strategy {name}{place(strategy)} {error}") from None


def place(strategy: Strategy, error: BaseException | None = None) -> str:
    """Where in the user's own code to look."""
    if strategy.built_in or not strategy.file:
        return ""
    line = getattr(getattr(strategy.function, "__code__", None), "co_firstlineno", 1)
    return f" ({own_line(Path(strategy.file), error) or f'{strategy.file}, line {line}'})"


def own_line(file: Path, error: BaseException | None) -> str | None:
    """The innermost line of a traceback that lies in `file` or a file beside it."""
    stack = traceback.extract_tb(error.__traceback__ if error else None)
    frames = [(frame.filename, frame.lineno) for frame in stack]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    own = [f"{name}, line {line}" for name, line in frames if Path(name).parent == file.parent]
    return own[-1] if own else None


def _as_floats(values: Any, bars: Bars) -> np.ndarray:
    if not isinstance(values, pd.Series | np.ndarray | list | pd.Index) or np.ndim(values) != 1:
        shape = f" of shape {values.shape}" if getattr(values, "ndim", 0) else ""
        raise TypeError(
            f"returned the type {type(values).__name__}{shape}. Return a Series or an array, one number per bar."
        )
    if len(values) != len(bars):
        raise ValueError(
            f"returned the wrong length: {len(values):,} values for {len(bars):,} bars. "
            "Keep the NaN of the warm-up; do not drop it."
        )
    if isinstance(values, pd.Series) and not bars.has_dates(values.index):
        raise ValueError("returned a Series whose index is not the bars' dates. Use index=bars.index.")
    kind = pd.api.types.infer_dtype(values, skipna=True)
    if kind == "boolean":
        raise TypeError(
            "returned booleans, and False during warm-up would be a silent vote. Return a - b for a > b: "
            "the sign is the vote."
        )
    if kind not in ("floating", "integer", "mixed-integer-float", "integer-na", "decimal", "empty"):
        raise TypeError(f"returned {kind} values. Return numbers: the sign is the vote, and NaN is not ready.")
    return pd.Series(values).to_numpy(dtype=float, na_value=np.nan, copy=True)


def _residue(close: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The days on which the close did not move, and for each the size below which a value is only rounding.

    Two averages of a constant price differ in their last digit, and that must not pass for a vote.
    """
    days = np.flatnonzero(repeats(close))
    return days, RESIDUE * np.abs(close[days])


@kernel
def write_signs(values: np.ndarray, rows: np.ndarray, row: int, flat_days: np.ndarray, residue: np.ndarray) -> int:
    """Write the votes into one of `rows`; return the first bar that has a value."""
    out = rows[row]
    for t in range(len(values)):
        out[t] = np.int8(values[t] > 0) - np.int8(values[t] < 0)
    for k in range(len(flat_days)):
        if abs(values[flat_days[k]]) < residue[k]:
            out[flat_days[k]] = 0
    for t in range(len(values)):
        if values[t] == values[t]:
            return t
    return len(values)


@kernel
def _transpose(rows: np.ndarray, votes: np.ndarray, first: int) -> None:
    """Write `rows` as columns of `votes`. Eight experts' votes travel as one word, which is far quicker."""
    count, days = rows.shape
    words, line = np.empty(((count + 7) // 8, STRETCH), np.uint64), np.empty((count + 7) // 8, np.uint64)
    for begin in range(0, days, STRETCH):
        length = min(STRETCH, days - begin)
        words[:] = 0
        for i in range(count):
            word, row, shift = words[i // 8], rows[i, begin:], np.uint64(8 * (i % 8))
            for t in range(length):
                word[t] |= np.uint64(np.uint8(row[t])) << shift
        cells = line.view(np.int8)
        for t in range(length):
            for group in range(len(line)):
                line[group] = words[group, t]
            out = votes[begin + t, first:]
            for i in range(count):
                out[i] = cells[i]
