"""Running every expert, and turning what they return into one table with a byte per vote."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rwma_backtest import progress
from rwma_backtest.errors import RwmaError, StrategyError, counted, some
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.indicators import MissingColumn
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.running import values_of
from rwma_backtest.experts.sizes import looks_sized, refuse_leverage, undeclared_sizes
from rwma_backtest.experts.strategy import Experts, Strategy
from rwma_backtest.experts.table import PERCENT, write_columns, write_percents, write_signs
from rwma_backtest.jit import blocks, thread_count
from rwma_backtest.limits import MAX_VOTES
from rwma_backtest.market.quality.recent import repeats

BLOCK = 256  # experts whose rows become columns together
BUFFERS = 4  # blocks that may wait for that
QUICK_BLOCKS = 80  # so many need no progress bar
RESIDUE = 1e-12  # of the price


@dataclass(frozen=True)
class Votes:
    """What each expert said after each close."""

    experts: Experts
    table: np.ndarray  # bars x experts: the share of equity to hold, times `full`
    ready: np.ndarray  # each expert's first bar with a value; the number of bars if it has none
    warnings: list[str]
    full: int  # the number that means the whole equity: 100 if any expert is sized, and else 1
    sized: np.ndarray  # true or false for each expert

    @cached_property
    def strategies(self) -> list[Strategy]:
        """The strategies behind the experts, each once."""
        return list(dict.fromkeys(self.experts.strategies))


def collect_votes(experts: Experts, bars: Bars, optional: frozenset[str] = frozenset()) -> Votes:
    """Every expert's votes. An `optional` one leaves the pool if the data lacks a column that it reads."""
    days = len(bars)
    if days * len(experts) > MAX_VOTES:
        raise RwmaError(
            f"{len(experts):,} experts on {days:,} bars pass the limit of {MAX_VOTES:,} votes. Use a smaller pool."
        )
    poll = _Poll(bars, optional)
    with printing_to_stderr(), np.errstate(all="ignore"):
        table = _fill_table(experts, poll)
    warnings = list(dict.fromkeys(bars.notes))
    if poll.lacking:
        experts = experts.take([at for at, name in enumerate(experts.names) if name not in poll.lacking])
        table = np.ascontiguousarray(table[:, : len(experts)])
        warnings.append(_left_the_pool(poll.lacking))
    sized = np.zeros(len(experts), bool)
    sized[poll.sized_columns] = True
    full = 1
    if sized.any():
        full = PERCENT
        table *= np.where(sized, 1, PERCENT).astype(np.int8)  # the plain votes become percent too
    return Votes(experts, table, np.array(poll.ready), warnings, full, sized)


class _Poll:
    """Asks experts for their votes, a block at a time, and keeps what it learns of each."""

    def __init__(self, bars: Bars, optional: frozenset[str]) -> None:
        self.bars = bars
        self.optional = optional
        self.ready: list[int] = []  # the first bar with a value, of each expert that has voted
        self.sized_columns: list[int] = []
        self.seen: set[Strategy] = set()
        self.lacking: dict[str, str] = {}  # the missing column, of each that could not vote
        # Two averages of a constant price differ in their last digit, and that must not pass for a vote.
        close = bars.prices.close
        self.flat_days = np.flatnonzero(repeats(close))
        self.residue = RESIDUE * np.abs(close[self.flat_days])

    def ask(self, experts: Experts, block: slice, rows: np.ndarray) -> np.ndarray:
        """Write a row for each expert of the block that can vote, and return those rows."""
        # This loop runs for each of up to 200,000 experts, so it looks everything up beforehand.
        bars, ready, flat_days, residue = self.bars, self.ready, self.flat_days, self.residue
        days, first, last_strategy = len(bars), len(ready), None
        for expert in zip(experts.names[block], experts.strategies[block], experts.arguments[block], strict=True):
            name, strategy, _ = expert
            try:
                values = values_of(expert, bars, days)
            except MissingColumn as column:
                self._excuse(name, str(column))
                continue
            if strategy is not last_strategy:
                self._meet(strategy, values)
                last_strategy = strategy
            if strategy.sized:
                refuse_leverage(name, strategy, values, bars.prices.dates)
                self.sized_columns.append(len(ready))
                ready.append(write_percents(values, rows, len(ready) - first))
            else:
                ready.append(write_signs(values, rows, len(ready) - first, flat_days, residue))
        return rows[: len(ready) - first]

    def _meet(self, strategy: Strategy, values: np.ndarray) -> None:
        """Warn of a forgotten `sized=True`. The first variant tells, so a large grid is no slower."""
        is_new = strategy not in self.seen
        self.seen.add(strategy)
        if is_new and not strategy.sized and not strategy.built_in and looks_sized(values):
            self.bars.note(undeclared_sizes(strategy))

    def _excuse(self, name: str, column: str) -> None:
        if name not in self.optional:
            raise StrategyError(f"The strategy {name} needs the column {column}, which the data lacks.") from None
        self.lacking[name] = column


def _fill_table(experts: Experts, poll: _Poll) -> np.ndarray:
    """Bars x experts. While one block votes, a side thread turns the rows of the last into columns."""
    days = len(poll.bars)
    table = np.empty((days, len(experts)), np.int8)
    buffers = np.empty((BUFFERS, min(BLOCK, len(experts)), days), np.int8)
    parts = blocks(len(experts), BLOCK)
    use_side_thread = len(parts) > 1 and thread_count() > 1
    shown = progress.track(parts, "Voting", len(parts)) if len(parts) > QUICK_BLOCKS else parts
    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as side_thread:
        for turn, block in enumerate(shown):
            if len(waiting) == BUFFERS:
                waiting.popleft().result()  # frees the buffer whose turn it is
            first_column = len(poll.ready)
            rows = poll.ask(experts, block, buffers[turn % BUFFERS])
            if use_side_thread:
                waiting.append(side_thread.submit(write_columns, rows, table, first_column))
            else:
                write_columns(rows, table, first_column)
        for writing in waiting:
            writing.result()
    return table


def _left_the_pool(lacking: dict[str, str]) -> str:
    columns = " or ".join(sorted(set(lacking.values())))
    strategies = dict.fromkeys(name.partition(":")[0] for name in lacking)
    return (
        f"The data has no {columns}, so {counted(len(lacking), 'expert')} left the default pool "
        f"({some(strategies, 20)})."
    )
