"""The targets of many accounts in several symbols.

A float for each day, account and symbol would not fit in memory. So each day of each account only points at a row of
targets, and the rows are stored compactly: a strategy's as a byte per vote, and an allocation's once, however long
it stands.
"""

import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rwma_backtest.jit import blocks, in_threads, kernel, summing_kernel

ACCOUNTS = 8  # that are worked on together
DAYS = 128  # and days, where all accounts are summed
IN_MEMORY = 64 * 2**20  # bytes of allocations' rows. More go to a temporary file
CASH = 0  # the number of the row that holds nothing


class Rows(NamedTuple):
    """The stored rows, as kernels take them. Row n is `stated[n]`, and row -1 - n comes from `votes[n]`."""

    stated: np.ndarray  # rows x symbols: shares of equity. The first is all zeros
    votes: np.ndarray  # int8, rows x symbols: every strategy's on the first day, then on the second, and so on
    shares: np.ndarray  # days x symbols: the share of equity that a vote of 1 stands for

    @classmethod
    def of(cls, stated: np.ndarray) -> Rows:
        """Without any strategy."""
        symbols = stated.shape[1]
        return cls(stated, np.empty((0, symbols), np.int8), np.empty((0, symbols)))


@dataclass(frozen=True)
class Targets:
    """Days x accounts of rows of targets. It is sliced like the table of one symbol's votes.

    An account has an order after each close on which its targets change, or are `renewed`.
    """

    row: np.ndarray  # int32, days x accounts: the number of the row that stands after that close
    renewed: np.ndarray  # days x accounts
    open_rows: Callable[[], Rows]  # rows from a file stay in memory only as long as what this returns

    @classmethod
    def of(cls, targets: np.ndarray, renewed: np.ndarray | None = None) -> Targets:
        """One account's, from days x symbols of shares of equity."""
        days, symbols = targets.shape
        rows = Rows.of(np.vstack([np.zeros(symbols), targets]))
        if renewed is None:
            renewed = np.zeros(days, bool)
        return cls(np.arange(1, days + 1, dtype=np.int32)[:, np.newaxis], renewed[:, np.newaxis], lambda: rows)

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, part: slice | tuple[slice, slice | list[int] | np.ndarray]) -> Targets:
        row, renewed = np.ascontiguousarray(self.row[part]), np.ascontiguousarray(self.renewed[part])
        return replace(self, row=row, renewed=renewed)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.row.shape

    def following(self, chosen: np.ndarray) -> Targets:
        """New accounts. On each day each takes the row of the account in `chosen`, or holds cash for -1."""
        row = np.where(chosen < 0, CASH, np.take_along_axis(self.row, chosen, axis=1))
        return replace(self, row=row, renewed=np.take_along_axis(self.renewed, chosen, axis=1))

    def a_day_late(self) -> Targets:
        row, renewed = np.roll(self.row, 1, axis=0), np.roll(self.renewed, 1, axis=0)
        row[0] = CASH
        return replace(self, row=row, renewed=renewed)

    def of_account(self, column: int = 0) -> np.ndarray:
        """Days x symbols."""
        return self._spelled_out(self.row[:, column])

    def on_day(self, day: int) -> np.ndarray:
        """Accounts x symbols."""
        return self._spelled_out(self.row[day])

    def times(self, values: np.ndarray, by_size: bool = False) -> np.ndarray:
        """Days x accounts: the sum over symbols of each target times its value in `values`, which is days x symbols.

        If `by_size`, a short counts as a long of its size.
        """
        sums = np.empty(self.shape)

        def sum_block(columns: slice) -> None:
            _write_products(self.open_rows(), self.row, columns.start, columns.stop, values, by_size, sums)

        in_threads(sum_block, blocks(self.shape[1], ACCOUNTS))
        return sums

    def weighted(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Days x symbols, twice: the weighted sum of the longs, and that of the shorts' sizes."""
        shape = len(self), self.open_rows().stated.shape[1]
        longs, shorts = np.zeros(shape), np.zeros(shape)

        def sum_days(days: slice) -> None:
            _add_weighted(self.open_rows(), self.row[days], weights[days], longs[days], shorts[days])

        in_threads(sum_days, blocks(len(self), DAYS))
        return longs, shorts

    def _spelled_out(self, numbers: np.ndarray) -> np.ndarray:
        rows = self.open_rows()
        targets = np.empty((len(numbers), rows.stated.shape[1]))
        _write_rows(rows, np.ascontiguousarray(numbers), targets)
        return targets


def store_rows(parts: Iterable[np.ndarray], symbols: int) -> Callable[[], np.ndarray]:
    """Put the row of cash and then `parts` end to end. Calling what is returned gives them as one table."""
    file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 - it lives as long as the table is wanted

    def mapped() -> np.ndarray:
        return np.asarray(np.memmap(file, float, "r+")).reshape(-1, symbols)

    weakref.finalize(mapped, file.close)
    file.write(np.zeros(symbols).tobytes())
    for part in parts:
        file.write(part.tobytes())
    if file.tell() > IN_MEMORY:
        file.flush()
        return mapped
    file.seek(0)
    table = np.frombuffer(bytearray(file.read())).reshape(-1, symbols)
    return lambda: table


@kernel
def write_row(rows: Rows, number: int, targets: np.ndarray) -> None:
    """Write one row's `targets`, as shares of equity."""
    if number >= 0:
        for s in range(len(targets)):
            targets[s] = rows.stated[number, s]
    else:
        place = -1 - number
        day = place // (len(rows.votes) // len(rows.shares))
        for s in range(len(targets)):
            targets[s] = rows.votes[place, s] * rows.shares[day, s]


@kernel
def _write_rows(rows: Rows, numbers: np.ndarray, targets: np.ndarray) -> None:
    for at in range(len(numbers)):
        write_row(rows, numbers[at], targets[at])


@summing_kernel
def _write_products(
    rows: Rows, row: np.ndarray, first: int, stop: int, values: np.ndarray, by_size: bool, sums: np.ndarray
) -> None:
    targets = np.empty(values.shape[1])
    for day in range(len(row)):
        for i in range(first, stop):
            write_row(rows, row[day, i], targets)
            total = 0.0
            for s in range(len(targets)):
                total += (abs(targets[s]) if by_size else targets[s]) * values[day, s]
            sums[day, i] = total


@kernel
def _add_weighted(rows: Rows, row: np.ndarray, weights: np.ndarray, longs: np.ndarray, shorts: np.ndarray) -> None:
    targets = np.empty(longs.shape[1])
    for day in range(len(row)):
        for i in range(row.shape[1]):
            write_row(rows, row[day, i], targets)
            weight = weights[day, i]
            for s in range(len(targets)):
                longs[day, s] += weight * max(targets[s], 0.0)
                shorts[day, s] += weight * max(-targets[s], 0.0)
