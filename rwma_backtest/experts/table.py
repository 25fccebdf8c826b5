"""The kernels that fill the table of votes.

Each expert writes one contiguous row, and a block of finished rows is then turned into the table's columns.
"""

import numpy as np

from rwma_backtest.jit import kernel, lean_kernel

PERCENT = 100
STRETCH = 136  # days transposed at a time, to stay in the fastest cache


@lean_kernel
def write_signs(values: np.ndarray, rows: np.ndarray, row: int, flat_days: np.ndarray, residue: np.ndarray) -> int:
    """Write the votes into one of `rows`, and return the first bar that has a value.

    On each of `flat_days`, a value smaller than that day's `residue` abstains.
    """
    votes = rows[row]
    for day in range(len(values)):
        votes[day] = np.int8(values[day] > 0) - np.int8(values[day] < 0)
    for at in range(len(flat_days)):
        if abs(values[flat_days[at]]) < residue[at]:
            votes[flat_days[at]] = 0
    return first_value(values)


@lean_kernel
def write_percents(sizes: np.ndarray, rows: np.ndarray, row: int) -> int:
    """Write shares of the equity into one of `rows` as whole percent, and return the first bar that has one."""
    for day in range(len(sizes)):
        if np.isnan(sizes[day]):
            rows[row, day] = 0
        else:
            rows[row, day] = np.int8(np.rint(PERCENT * sizes[day]))
    return first_value(sizes)


@kernel
def first_value(values: np.ndarray) -> int:
    """The first bar that is not NaN, or the number of bars if there is none."""
    for day in range(len(values)):
        if not np.isnan(values[day]):
            return day
    return len(values)


def write_columns(rows: np.ndarray, table: np.ndarray, first_column: int) -> None:
    """Write `rows` as columns of `table`. Eight experts' votes travel as one word, which is far quicker."""
    groups = (len(rows) + 7) // 8
    words, one_day = np.empty((groups, STRETCH), np.uint64), np.empty(groups, np.uint64)
    _write_columns(rows, table, first_column, words, one_day, one_day.view(np.int8))


@lean_kernel
def _write_columns(
    rows: np.ndarray, table: np.ndarray, first_column: int, words: np.ndarray, one_day: np.ndarray, as_bytes: np.ndarray
) -> None:
    """The last three are room to work in. `as_bytes` is the same memory as `one_day`."""
    experts, days = rows.shape
    for begin in range(0, days, STRETCH):
        length = min(STRETCH, days - begin)
        # Pack each expert's votes into its own byte of its group's words.
        words[:] = 0
        for expert in range(experts):
            packed = words[expert // 8]
            votes = rows[expert, begin:]
            shift = np.uint64(8 * (expert % 8))
            for day in range(length):
                packed[day] |= np.uint64(np.uint8(votes[day])) << shift
        # One day's words, read as bytes, are that day's votes in order.
        for day in range(length):
            for group in range(len(words)):
                one_day[group] = words[group, day]
            cells = table[begin + day, first_column:]
            for expert in range(experts):
                cells[expert] = as_bytes[expert]
