"""The wealth mixture as the learner: split the cash among the experts once, and hold the sum of their units.

An expert's weight is then its wealth. Unless the mixture is ruined, on every day

    equity >= sum of (share x that expert's own equity) - shortfall
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.engine.learner_run import LearnerRun, Snapshot, delayed
from rwma_backtest.engine.priors import prior_weights
from rwma_backtest.engine.window import Window
from rwma_backtest.learners.registry import WEALTH
from rwma_backtest.market.quality.recent import latest
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, follow_targets, hold_sum, value_of_sum
from rwma_backtest.trading.books import Books, Flows
from rwma_backtest.trading.fills import in_any_symbol
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.money import Terms
from rwma_backtest.trading.targets import Targets


@dataclass(frozen=True)
class MixtureRun(LearnerRun):
    shares: np.ndarray  # of the starting cash
    # On the days of the learning, and on the learner's own terms:
    account: Account
    flows: Flows

    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        whole = self.window.learning
        days = [self.window.lead_in + row for row in rows]
        fee_free = replace(whole, terms=_sum_terms(whole.terms))
        wealth = np.hstack([curves[days] for curves in fee_free.expert_curves()])
        is_bound = _is_bound(whole, self.terms)
        for day, of_experts in zip(days, wealth, strict=True):
            yield _snapshot(
                self.shares, of_experts, self.account.equity[day], self.flows.shortfall[: day + 1], is_bound
            )

    def calls(self, seed: int) -> np.ndarray:
        return self._side_of_the_mean()

    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        is_as_run = terms == self.terms and not late
        if is_as_run and not self.window.lead_in:
            return self.account
        flows = self.flows if is_as_run else _experts_books(self.window.learning, self.shares, terms, late).flows
        return _account(flows, self.window, terms)

    def final_equity(self, seed: int, terms: Terms, late: bool = False) -> float:
        if not _holds_the_sum(self.window, terms):
            return super().final_equity(seed, terms, late)
        equity, _ = value_of_sum(_experts_books(self.window, self.shares, terms, late).flows, self.window.market, terms)
        return float(equity[-1])


def run_mixture(window: Window, settings: Settings) -> MixtureRun:
    whole, terms = window.learning, replace(window.terms, band=settings.band)
    shares = prior_weights(whole.experts, settings)
    books = _experts_books(whole, shares, terms, late=False)
    flows = books.flows
    account = _account(flows, whole, terms)

    wealth = np.where(account.equity * flows.equity > 0, flows.equity, np.inf)  # nobody has a share after ruin
    if isinstance(whole.votes, Targets):
        weights = books.curves / wealth[:, np.newaxis]
        weights *= shares
        longs, shorts = whole.votes.weighted(weights)
        p_up, p_down = longs.sum(axis=1), shorts.sum(axis=1)
        expected_call = np.subtract(longs, shorts, out=longs)
    else:
        p_up, p_down, expected_call = flows.voting_up / wealth, flows.voting_down / wealth, flows.voting / wealth

    days = slice(window.lead_in, None)
    return MixtureRun(
        window=window,
        terms=terms,
        name=WEALTH,
        draw="fractional",
        regret_unit="log wealth",
        p_up=p_up[days],
        p_down=p_down[days],
        expected_call=expected_call[days],
        last=_snapshot(shares, books.tally.equity, account.equity[-1], flows.shortfall, _is_bound(whole, terms)),
        shares=shares,
        account=account,
        flows=flows,
    )


def _sum_terms(terms: Terms) -> Terms:
    """The experts inside the mixture place no orders of their own, so they pay no fee and keep no band."""
    return replace(terms, order_fee=0.0, band=0.0)


def _experts_books(whole: Window, shares: np.ndarray, terms: Terms, late: bool) -> Books:
    if _sum_terms(terms) == whole.terms and not late:
        return whole.books_with_flows(shares)
    votes = delayed(whole.votes) if late else whole.votes
    return keep_books(votes, whole.market, _sum_terms(terms), whole.full, shares=shares, with_risk=False)


def _holds_the_sum(window: Window, terms: Terms) -> bool:
    """With a fee, a band or a later start it cannot hold the very sum, so it follows the sum's share of equity."""
    return terms == _sum_terms(terms) and not window.lead_in


def _account(flows: Flows, window: Window, terms: Terms) -> Account:
    summed = hold_sum(flows, window.learning.market, _sum_terms(terms))
    if _holds_the_sum(window, terms):
        return summed
    # Between the experts' orders the sum's share drifts with the price, as that of an account that holds it does.
    latest_order = latest(in_any_symbol(summed.has_order[window.lead_in :]))
    targets = summed.position[window.lead_in :]
    account = follow_targets(targets if terms.band else targets[latest_order], window.market, terms)
    return replace(account, position=(targets.T * (account.equity > 0)).T)


def _is_bound(whole: Window, terms: Terms) -> bool:
    """The guarantee needs the very sum, and cash that loses nothing: the sum can hold more of it than its parts."""
    return terms == _sum_terms(terms) and not np.any(whole.market.interest < 0)


def _snapshot(
    shares: np.ndarray, wealth: np.ndarray, equity: float, shortfalls: np.ndarray, is_bound: bool
) -> Snapshot:
    """Its regret is the log of how many times richer the best expert is. `wealth` is each one's own equity."""
    held, shortfall = shares * wealth, float(shortfalls.sum())
    best, guaranteed = wealth.max(), held.max() - shortfall
    return Snapshot(
        weights=held / held.sum() if held.any() else held,
        regret=math.log(best / equity) if equity > 0 and best > 0 else math.nan,
        bound=math.log(best / guaranteed) if is_bound and equity > 0 and guaranteed > 0 else None,
        shortfall=shortfall,
    )
