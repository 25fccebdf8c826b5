"""The look-ahead check: votes on a cut-off history must equal the votes on the whole."""

from collections.abc import Iterable
from itertools import chain, zip_longest

import numpy as np

from rwma_backtest.errors import LookAheadError, StrategyError
from rwma_backtest.experts.bars import NO_OTHERS, Bars, FittedModels, Others
from rwma_backtest.experts.printing import printing_to_stderr
from rwma_backtest.experts.running import place, values_of
from rwma_backtest.experts.strategy import Expert
from rwma_backtest.experts.table import PERCENT
from rwma_backtest.experts.voting import Votes
from rwma_backtest.market.prices import Prices

CUTS = 90
FULLY_CHECKED = 3  # symbols of a list
FEW_CUTS = 4  # on each of the others
VARIANTS = 8  # of one strategy; a larger grid is sampled
SHORT_HISTORY = 300  # on fewer bars than this a strategy may fail for want of data
GOLDEN_RATIO = 0.618034
ROUNDING = 1e-10  # of a strategy's usual value
VOTE_NAMES = {1: "up", -1: "down", 0: "abstain"}


def cuts_for(place_in_list: int) -> int:
    """How many cuts a symbol gets. A leak is in the code, so the first few symbols are enough to show it."""
    return CUTS if place_in_list < FULLY_CHECKED else FEW_CUTS


def check_pool(votes: Votes, prices: Prices, cuts: int = CUTS, others: Others = NO_OTHERS) -> None:
    """Check every strategy that is not built in, on `cuts` cut-off histories."""
    if not cuts:
        return
    for strategy in votes.strategies:
        if strategy.built_in:
            continue
        columns = [column for column, each in enumerate(votes.experts.strategies) if each is strategy]
        for column in _suspects(np.array(columns), votes.table, prices.close):
            last_bars = choose_cuts(votes.table[:, column], prices.close, cuts)
            check_cuts(votes.experts[column], prices, last_bars, others)


def _moves(close: np.ndarray) -> np.ndarray:
    """The return from each close to the next, which is what a leak would know."""
    return np.diff(close, append=close[-1]) / np.maximum(np.abs(close), 1e-12)


def _suspects(columns: np.ndarray, table: np.ndarray, close: np.ndarray) -> list[int]:
    """The ends and middle of a grid, and the variants that do best or worst on the biggest moves."""
    if len(columns) <= VARIANTS:
        return columns.tolist()
    moves = _moves(close)
    by_size = np.argsort(-np.abs(moves), kind="stable")
    picked = [0, len(columns) // 2, len(columns) - 1]
    for days in (by_size[:200], by_size[:20]):
        gains = np.einsum("t,ti->i", moves[days], table[days][:, columns])
        picked += [int(gains.argmax()), int(gains.argmin())]
    return columns[list(dict.fromkeys(picked))].tolist()


def choose_cuts(votes: np.ndarray, close: np.ndarray, count: int) -> list[int]:
    """The last bars of `count` histories, taken in turn from the places where a leak would show."""
    moves = _moves(close)
    by_size = np.argsort(-np.abs(moves), kind="stable")
    changes = np.diff(votes, prepend=0) != 0
    blips = changes & np.append(changes[1:], False)  # votes that last for one day
    wins = votes * moves > 0

    def biggest(among: np.ndarray) -> np.ndarray:
        """Of the days on which `among` is true, those before the biggest moves."""
        return by_size[among[by_size]][:count]

    def spread(days: np.ndarray) -> np.ndarray:
        """Golden-ratio steps cover the days evenly, however few of them are taken."""
        if not len(days):
            return days
        shares = np.arange(count) * GOLDEN_RATIO % 1
        return days[(shares * len(days)).astype(int)]

    places = [
        biggest(wins & changes),
        by_size[:count],  # a leak may also dodge a loss, or hide behind an honest vote
        spread(np.flatnonzero(changes)),
        biggest(wins & (votes > 0)),
        biggest(wins & (votes < 0)),
        biggest(blips),
        spread(np.arange(len(votes))),
    ]
    last = len(votes) - 1  # a cut there would cut nothing off
    in_turn = chain.from_iterable(zip_longest(*places, fillvalue=last))
    return [int(day) for day in dict.fromkeys(in_turn) if day < last][:count]


def check_cuts(expert: Expert, prices: Prices, cuts: Iterable[int], others: Others = NO_OTHERS) -> None:
    """Raise `LookAheadError` if the history that ends at any of `cuts` gives another vote on any day."""
    fitted: FittedModels = {}

    def values_on(days: int) -> np.ndarray:
        with printing_to_stderr(), np.errstate(all="ignore"):
            return values_of(expert, Bars(prices[:days], others, fitted=fitted), days).copy()

    whole = values_on(len(prices))
    votes = _votes_of(expert, whole)
    rounding = _rounding(whole)
    for cut in cuts:
        try:
            early = values_on(cut + 1)
        except StrategyError as error:
            if cut < SHORT_HISTORY or np.isnan(whole[: cut + 1]).all():
                continue
            raise StrategyError(f"{error} (in the look-ahead check, on bars up to {prices.dates[cut]})") from error
        early_votes = _votes_of(expert, early)
        differs = np.flatnonzero(early_votes != votes[: cut + 1])
        only_rounding = np.abs(early[differs] - whole[differs]) < rounding
        differs = differs[~only_rounding]
        if not len(differs):
            continue
        check_repeats(expert, prices, votes, _votes_of(expert, values_on(len(prices))))
        day = differs[0]
        raise LookAheadError(
            f"Look-ahead in the strategy {expert.name}{place(expert.strategy)}: on {prices.dates[day]} it votes "
            f"{_in_words(expert, votes[day])} with the whole history, but {_in_words(expert, early_votes[day])} with "
            f"only the bars up to {prices.dates[cut]}. A vote may use no later bar. Usual causes: shift(-1), a "
            "centred window, bfill, or a mean, maximum, rank or fit over the whole series. For the last bar of a "
            "month or week, use bars.month_ends or bars.week_ends."
        )


def check_repeats(expert: Expert, prices: Prices, first: np.ndarray, second: np.ndarray) -> None:
    """Raise `StrategyError` unless the votes of two runs on the same bars agree."""
    differs = np.flatnonzero(first != second)
    if len(differs):
        raise StrategyError(
            f"The strategy {expert.name}{place(expert.strategy)} is not repeatable: two runs on the same bars "
            f"differ on {prices.dates[differs[0]]}. Seed its random numbers, and keep no state between calls."
        )


def _votes_of(expert: Expert, values: np.ndarray) -> np.ndarray:
    """The signs of the values, or a sized expert's whole percent. NaN is 0."""
    if expert.strategy.sized:
        return np.rint(PERCENT * np.where(np.isnan(values), 0, values))
    return (values > 0).astype(np.int8) - (values < 0)


def _in_words(expert: Expert, vote: int) -> str:
    if expert.strategy.sized:
        return f"{vote:z.0f}%"
    return VOTE_NAMES[vote]


def _rounding(values: np.ndarray) -> float:
    """How far two honest values may differ. A sum's last digit can depend on the length of its array."""
    sizes = np.abs(values[np.isfinite(values)])
    if not len(sizes):
        return 0.0
    return ROUNDING * float(np.median(sizes))
