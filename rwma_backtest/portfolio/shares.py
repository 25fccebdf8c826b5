"""Each symbol's weight in a portfolio."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from rwma_backtest.errors import RwmaError, some
from rwma_backtest.market.folders import symbol_of
from rwma_backtest.market.watchlist import Watchlist
from rwma_backtest.notices import Kind, Notice
from rwma_backtest.settings import Settings


class Shares:
    """Looks weights up as symbols turn up, and finds out at the end whether the two lists agree."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._given = {name.casefold(): name for name in settings.weights}
        self._used: set[str] = set()
        self._unweighted: list[str] = []

    def weight_of(self, name: str, other_names: Iterable[str] = ()) -> float:
        """1 for a symbol without a weight. It may be named by its symbol, or by its source."""
        for each in (name, *other_names, symbol_of(Path(name))):
            given = self._given.get(each.casefold())
            if given is not None:
                self._used.add(given)
                return self._settings.weights[given]
        self._unweighted.append(name)
        return 1.0

    def check(self, failed: Mapping[str, str]) -> list[Notice]:
        """Every symbol needs a weight, and every weight a symbol. The workspace's may serve another list."""
        absent = [name for name in self._settings.weights if name not in self._used]
        causes = "".join(f" {reason}" for reason in list(failed.values())[:3])
        if absent and not self._settings.spare_weights:
            raise RwmaError(f"weights names {some(absent, 8)}, but the run has no such symbol.{causes}")
        if self._used and self._unweighted:
            missing = some(self._unweighted, 8)
            raise RwmaError(f"weights has no entry for {missing}. Give every symbol a weight, or none.{causes}")
        if absent and not self._used and len(self._unweighted) > 1:
            return [Notice(Kind.WEIGHTS, "weights names none of these symbols, so all have an equal share.")]
        return []

    def as_used(self, weights: Mapping[str, float], failed: Mapping[str, str]) -> Mapping[str, float]:
        """For the command that repeats a run, which would be refused the weights of the workspace's other symbols."""
        if not self._settings.spare_weights or failed:
            return self._settings.weights
        return weights if len(set(weights.values())) > 1 else {}


def starting_cash(watchlist: Watchlist, settings: Settings) -> list[float]:
    """The cash of each entry's own run. Only a fixed fee makes that matter, and then it is the symbol's share."""
    if not settings.fee:
        return [settings.cash] * len(watchlist.entries)
    shares = Shares(settings)
    weights = [shares.weight_of(entry.names[-1], entry.names) for entry in watchlist.entries]
    whole = sum(weights) + sum(map(shares.weight_of, watchlist.failed))
    return [settings.cash * weight / whole for weight in weights]
