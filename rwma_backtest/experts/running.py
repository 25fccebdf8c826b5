"""Running one expert. What goes wrong is told with the user's own file and line."""

import traceback
from pathlib import Path

import numpy as np
import pandas as pd

from rwma_backtest.errors import RwmaError, StrategyError
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.indicators import MissingColumn
from rwma_backtest.experts.strategy import Arguments, Strategy

FLOAT = np.dtype(float)
NUMBERS = ("floating", "integer", "mixed-integer-float", "integer-na", "decimal", "empty")  # as pandas names them


def values_of(expert: tuple[str, Strategy, Arguments], bars: Bars, days: int) -> np.ndarray:
    """What an expert returns, as one float for each of the `days` bars.

    This runs once per expert, so it takes a plain tuple as well as an `Expert`, and is told the number of bars.
    """
    name, strategy, arguments = expert
    try:
        values = strategy.call(bars, *arguments)
    except MissingColumn:
        raise
    except (Exception, SystemExit) as error:
        raise failure(name, strategy, error) from error
    if type(values) is np.ndarray and values.dtype is FLOAT and values.shape == (days,):
        return values
    try:
        return _as_floats(values, bars)
    except (TypeError, ValueError) as error:
        raise StrategyError(f"The strategy {name}{place(strategy)} {error}") from None


def failure(name: str, strategy: Strategy, error: BaseException) -> StrategyError:
    """The error for an expert whose own code raised one."""
    return StrategyError(f"The {strategy.kind} {name} failed{place(strategy, error)}: {_cause(error)}")


def place(strategy: Strategy, error: BaseException | None = None) -> str:
    """Where in the user's own code to look, in brackets: the line of the error, or else the strategy's first."""
    if strategy.built_in or not strategy.file:
        return ""
    failing_line = own_line(Path(strategy.file), error)
    if failing_line:
        return f" ({failing_line})"
    code = getattr(strategy.function, "__code__", None)
    first_line = code.co_firstlineno if code else 1
    return f" ({strategy.file}, line {first_line})"


def own_line(file: Path, error: BaseException | None) -> str | None:
    """The innermost line of a traceback that lies in `file` or a file beside it."""
    if error is None:
        return None
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno))
    for name, line in reversed(frames):
        if Path(name).parent == file.parent:
            return f"{name}, line {line}"
    return None


def _cause(error: BaseException) -> str:
    if "TA_BAD_PARAM" in str(error):
        return "a parameter is out of the indicator's range (most periods run from 2 to 100,000)"
    if isinstance(error, AttributeError) and isinstance(error.obj, Bars) and error.name in ("shares", "symbols"):
        return f"one symbol's bars have no {error.name}. For a function of the universe, write @rb.allocation."
    if isinstance(error, RwmaError):
        return str(error)
    return f"{type(error).__name__}: {error}"


def _as_floats(values: object, bars: Bars) -> np.ndarray:
    """A float per bar. An error's text goes on from the strategy's name."""
    if not isinstance(values, pd.Series | np.ndarray | list | pd.Index) or np.ndim(values) != 1:
        raise TypeError(f"returned the type {type_of(values)}. Return a Series or an array, one number per bar.")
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
    if kind not in NUMBERS:
        raise TypeError(f"returned {kind} values. Return numbers: the sign is the vote, and NaN is not ready.")
    return pd.Series(values).to_numpy(dtype=float, na_value=np.nan, copy=True)


def type_of(values: object) -> str:
    """The name of a type, with the shape if there is one."""
    shape = getattr(values, "shape", ())
    if shape:
        return f"{type(values).__name__} of shape {shape}"
    return type(values).__name__
