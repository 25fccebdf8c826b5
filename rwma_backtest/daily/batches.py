"""A record's prices, stored as batches so that a day adds a few bytes and nothing is ever overwritten.

The first batch holds the whole history. Each later one says: rescale all that came before, and replace it with
these bars from their first date on. On most days that is one new bar, and no rescaling.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from rwma_backtest.daily.overlap import NOISE, Scale, scale_between
from rwma_backtest.market.prices import Origin, Prices


@dataclass(frozen=True)
class Batch:
    bars: Prices
    scale: Scale | None  # of the earlier batches; None if this one replaces them all


@dataclass(frozen=True)
class Seal:
    """What tells whether today's prices begin with the very bars that were last seen, without reading those."""

    last_bar: date
    digest: str

    @classmethod
    def of(cls, prices: Prices) -> Seal:
        return cls(prices.dates[-1].item(), prices.digest())

    def fits(self, prices: Prices) -> bool:
        return prices.dates[0].item() <= self.last_bar and Seal.of(prices.until(self.last_bar)) == self


def next_batch(kept: Prices | None, prices: Prices) -> Batch | None:
    """The batch that turns `kept` into `prices`, or None if these hold nothing new."""
    if kept is None or kept.columns.keys() != prices.columns.keys():
        return Batch(prices, None)
    scale = scale_between(kept, prices)
    known = _rows_in_common(scale.apply(kept), prices)
    if known == len(prices):
        return None
    if known == 0:
        return Batch(prices, None)
    if known < len(kept) and kept.dates[known] < prices.dates[known]:
        known -= 1  # a bar has gone, so the batch must begin before it
    return Batch(prices[known:], scale)


def assemble(newest_first: Iterable[Batch]) -> Prices | None:
    """The prices that a record's batches add up to, or None if there are none."""
    pieces: list[Prices] = []
    scale = Scale()
    for batch in newest_first:
        bars = batch.bars
        if pieces:
            bars = bars[: np.searchsorted(bars.dates, pieces[-1].dates[0])]
        if len(bars):
            pieces.append(scale.apply(bars))
        if batch.scale is None:
            break
        scale = scale.then(batch.scale)
    return concatenate(pieces[::-1]) if pieces else None


def concatenate(pieces: list[Prices]) -> Prices:
    """Prices end to end, with the columns and the origin of the last piece."""
    last = pieces[-1]
    columns = {name: np.concatenate([piece.columns[name] for piece in pieces]) for name in last.columns}
    return Prices(np.concatenate([piece.dates for piece in pieces]), columns, last.origin)


def pack(bars: Prices) -> bytes:
    """The days since 1970 and then each column, as little-endian doubles, with zlib's checksum.

    To compress them would save a third of the room, and make a first morning a third slower.
    """
    table = np.array([bars.dates.astype(np.int64), *bars.columns.values()], "<f8")
    return zlib.compress(table.tobytes(), level=0)


def unpack(data: bytes, names: list[str]) -> Prices:
    table = np.frombuffer(zlib.decompress(data), "<f8").reshape(1 + len(names), -1)
    dates = table[0].astype(np.int64).astype("datetime64[D]")
    return Prices(dates, dict(zip(names, table[1:], strict=True)), Origin())


def _rows_in_common(old: Prices, new: Prices) -> int:
    """How many rows are the same before the first that differs."""
    rows = min(len(old), len(new))
    same = old.dates[:rows] == new.dates[:rows]
    for name, values in new.columns.items():
        same &= np.isclose(old.columns[name][:rows], values[:rows], rtol=NOISE, atol=0, equal_nan=True)
    return rows if same.all() else int(same.argmin())
