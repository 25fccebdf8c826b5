"""The wealth mixture as the learner: split the cash among the experts once, and hold the sum of their units.

An expert's weight is then its wealth. Unless the mixture is ruined, on every day

    equity >= sum of (share x that expert's own equity) - shortfall
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rwma_backtest.engine.learner_run import LearnerRun, Snapshot, delayed
from rwma_backtest.engine.priors import half_to_holding, prior_weights
from rwma_backtest.engine.window import Window
from rwma_backtest.learners.player import vote_share
from rwma_backtest.learners.registry import WEALTH
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, hold_sum
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.money import Terms


@dataclass(frozen=True)
class MixtureRun(LearnerRun):
    shares: np.ndarray  # of the starting cash
    account: Account  # on the window's own terms
    shortfall: np.ndarray  # what ruined experts have lost below zero up to each day, each times its share

    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        wealth = np.hstack([curves[list(rows)] for curves in self.window.expert_curves()])
        for row, of_experts in zip(rows, wealth, strict=True):
            yield _snapshot(self.shares, of_experts, self.account.equity[row], self.shortfall[row])

    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        if terms == self.window.terms and not late:
            return self.account
        votes = delayed(self.window.votes) if late else self.window.votes
        flows = keep_books(votes, self.window.market, terms, shares=self.shares).flows
        return hold_sum(flows, self.window.market, terms)

    def equity_over_seeds(self, terms: Terms, every_day: bool = False) -> np.ndarray:
        curves = self.trade(0, terms).equity[:, np.newaxis]
        return curves if every_day else curves[-1]


def run_mixture(window: Window, settings: Settings) -> MixtureRun:
    shares = prior_weights(window.experts, settings)
    if isinstance(settings.prior, str):
        shares = half_to_holding(shares, window.experts)
    tally, _, flows = keep_books(window.votes, window.market, window.terms, shares=shares)
    account = hold_sum(flows, window.market, window.terms)
    mean_vote = np.divide(flows.voting, flows.equity, out=np.zeros(len(window)), where=account.equity > 0)
    shortfall = np.cumsum(flows.shortfall)
    return MixtureRun(
        window=window,
        name=WEALTH,
        draw="fractional",
        regret_unit="log wealth",
        p_up=vote_share(mean_vote),
        last=_snapshot(shares, tally.equity, account.equity[-1], shortfall[-1]),
        shares=shares,
        account=account,
        shortfall=shortfall,
    )


def _snapshot(shares: np.ndarray, wealth: np.ndarray, equity: float, shortfall: float) -> Snapshot:
    """Its regret is the log of how many times richer the best expert is. `wealth` is each one's own equity."""
    held = shares * wealth
    best, guaranteed = wealth.max(), held.max() - shortfall
    return Snapshot(
        weights=held / held.sum() if held.any() else held,
        regret=math.log(best / equity) if equity > 0 and best > 0 else math.nan,
        bound=math.log(best / guaranteed) if equity > 0 and guaranteed > 0 else None,
        shortfall=float(shortfall),
    )
