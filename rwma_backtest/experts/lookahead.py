"""The look-ahead check: votes on a cut-off history must equal the votes on the whole."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from rwma_backtest.errors import LookAheadError, StrategyError
from rwma_backtest.experts.bars import Bars
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.strategy import Expert
from rwma_backtest.experts.voting import Votes, place, values_of
from rwma_backtest.market.prices import Prices

CUTS = 90
FULLY_CHECKED = 3  # symbols of a list
FEW_CUTS = 4  # on each of the others
VARIANTS = 8  # of one strategy; a larger grid is sampled
SHORT_HISTORY = 300  # on fewer bars than this a strategy may fail for want of data
VOTE_NAMES = {1: "up", -1: "down", 0: "abstain"}


def cuts_for(place_in_list: int) -> int:
    return CUTS if place_in_list < FULLY_CHECKED else FEW_CUTS


def check_pool(ballots: Votes, prices: Prices, cuts: int = CUTS) -> None:
    """Check every strategy that is not built in."""
    for family in ballots.strategies:
        if cuts and not family.built_in:
            columns = [column for column, each in enumerate(ballots.experts.strategies) if each is family]
            for column in _suspects(np.array(columns), ballots.table, prices.close):
                check_cuts(ballots.experts[column], prices, choose_cuts(ballots.table[:, column], prices.close, cuts))


def _moves(close: np.ndarray) -> np.ndarray:
    return np.diff(close, append=close[-1]) / np.maximum(np.abs(close), 1e-12)


def _suspects(columns: np.ndarray, votes: np.ndarray, close: np.ndarray) -> list[int]:
    """The ends and middle of a grid, and the variants that do best or worst on the biggest moves."""
    if len(columns) <= VARIANTS:
        return columns.tolist()
    moves = _moves(close)
    biggest = np.argsort(-np.abs(moves), kind="stable")[:200]
    picked = [0, len(columns) // 2, len(columns) - 1]
    for days in (biggest, biggest[:20]):
        gains = np.einsum("t,ti->i", moves[days], votes[days][:, columns])
        picked += [int(gains.argmax()), int(gains.argmin())]
    return columns[list(dict.fromkeys(picked))].tolist()


def choose_cuts(votes: np.ndarray, close: np.ndarray, count: int) -> list[int]:
    """The last bars of `count` histories, taken in turn from the places where a leak would show."""
    moves = _moves(close)
    by_size = np.argsort(-np.abs(moves), kind="stable")
    changes = np.diff(votes, prepend=0) != 0
    blips = changes & np.append(changes[1:], False)
    wins = votes * moves > 0

    def biggest(days: np.ndarray) -> np.ndarray:
        return by_size[days[by_size]][:count]

    def spread(days: np.ndarray) -> np.ndarray:
        # Golden-ratio steps cover the history evenly however few of them are taken.
        return days[(np.arange(count) * 0.618034 % 1 * len(days)).astype(int)] if len(days) else days

    places = [
        biggest(wins & changes),
        by_size[:count],  # a leak may also dodge a loss, or hide behind an honest vote
        spread(np.flatnonzero(changes)),
        biggest(wins & (votes > 0)),
        biggest(wins & (votes < 0)),
        biggest(blips),
        spread(np.arange(len(votes))),
    ]
    in_turn = (day for day in chain.from_iterable(zip_longest(*places)) if day is not None and day < len(votes) - 1)
    return [int(day) for day in dict.fromkeys(in_turn)][:count]


def check_cuts(expert: Expert, prices: Prices, cuts: Iterable[int]) -> None:
    """Raise `LookAheadError` if the history that ends at any of `cuts` gives another vote on any day."""
    fitted: dict[Any, Any] = {}

    def values(bars: int) -> np.ndarray:
        with printing_to_stderr(), np.errstate(all="ignore"):
            return values_of(expert, Bars(prices[:bars], fitted), bars).copy()

    whole = values(len(prices))
    votes = _signs(whole)
    sizes = np.abs(whole[np.isfinite(whole)])
    rounding = 1e-10 * np.median(sizes) if len(sizes) else 0.0
    for cut in cuts:
        try:
            early = values(cut + 1)
        except StrategyError as error:
            if cut < SHORT_HISTORY or np.isnan(whole[: cut + 1]).all():
                continue
            raise StrategyError(f"{error} (in the look-ahead check, on bars up to {prices.dates[cut]})") from error
        differs = np.flatnonzero(_signs(early) != votes[: cut + 1])
        differs = differs[~(np.abs(early[differs] - whole[differs]) < rounding)]
        if not len(differs):
            continue
        check_repeats(expert, prices, whole, values(len(prices)))
        day = differs[0]
        raise LookAheadError(
            f"Look-ahead in the strategy {expert.name}{place(expert.strategy)}: on {prices.dates[day]} it votes "
            f"{VOTE_NAMES[votes[day]]} with the whole history, but {VOTE_NAMES[_signs(early)[day]]} with only "
            f"the bars up to {prices.dates[cut]}. A vote may use no later bar. Usual causes: shift(-1), a "
            "centred window, bfill, or a mean, maximum, rank or fit over the whole series."
        )


def check_repeats(expert: Expert, prices: Prices, first: np.ndarray, second: np.ndarray) -> None:
    if len(differs := np.flatnonzero(_signs(first) != _signs(second))):
        raise StrategyError(
            f"The strategy {expert.name}{place(expert.strategy)} is not repeatable: two runs on the same bars "
            f"differ on {prices.dates[differs[0]]}. Seed its random numbers, and keep no state between calls."
        )


def _signs(values: np.ndarray) -> np.ndarray:
    return (values > 0).astype(np.int8) - (values < 0)
