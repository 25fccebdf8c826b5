"""The wealth mixture: split the cash among the experts once, and hold the sum of their units."""

from dataclasses import dataclass

import numpy as np

from rwma_backtest.trading.fills import Market
from rwma_backtest.trading.ledger import Terms, keep_books


@dataclass(frozen=True)
class Mixture:
    """One row per day, for starting cash of 1. Unless it is ruined, equity >= experts_equity - shortfall."""

    equity: np.ndarray
    experts_equity: np.ndarray  # the experts' own ledgers, each times its share
    shortfall: np.ndarray  # what ruined experts have lost below zero so far, each times its share
    lead: np.ndarray  # the mean vote, weighted by wealth
    position: np.ndarray
    bought: np.ndarray  # the net units traded at the day's fill
    final_wealth: np.ndarray  # of each expert's own ledger


def wealth_shares(prior: np.ndarray, holder: int | None) -> np.ndarray:
    """Half to the expert `holder` that always buys, if there is one, and the rest by `prior`."""
    if holder is None or len(prior) == 1:
        return prior
    shares = prior / (2 * (prior.sum() - prior[holder]))
    shares[holder] = 0.5
    return shares


def mix_wealth(votes: np.ndarray, shares: np.ndarray, market: Market, terms: Terms) -> Mixture:
    """Only the net change in units is traded, so costs can only be lower than the experts' own."""
    accounts, _, flows = keep_books(votes, market, terms, shares=shares)
    units = np.cumsum(flows.bought + flows.closed_out)
    held = units - flows.closed_out  # from the fill to the close
    at_fill = (flows.bought + terms.cost * np.abs(flows.bought)) * market.fill
    fee = terms.short_fee * market.years_held * np.maximum(-held, 0)
    at_close = (flows.closed_out + terms.cost * np.abs(flows.closed_out) + fee) * market.close
    cash = 1 - np.cumsum(at_fill + at_close)
    equity = cash + units * market.close
    # At a fill only the experts that trade can be ruined, and their losses reach the mixture by the close.
    alive = ~np.logical_or.accumulate((equity <= 0) | (flows.equity == 0))

    def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
        return np.divide(top, bottom, out=np.zeros(len(top)), where=alive)

    return Mixture(
        equity=np.where(alive, equity, 0.0),
        experts_equity=flows.equity,
        shortfall=np.cumsum(flows.shortfall),
        lead=ratio(flows.voting, flows.equity),
        position=ratio(flows.exposure, equity),
        bought=flows.bought * np.concatenate([[True], alive[:-1]]),
        final_wealth=accounts.equity,
    )
