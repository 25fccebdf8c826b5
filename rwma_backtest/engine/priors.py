"""The experts' starting weights."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.learners.player import starting_weights
from rwma_backtest.settings import Settings

HOLDER = "always_up"  # the expert that is buy-and-hold


def prior_weights(experts: Experts, settings: Settings) -> np.ndarray:
    """A weight for each expert. They sum to 1."""
    prior = settings.prior
    if prior == "family":
        sizes = Counter(each.name for each in experts.strategies)
        return starting_weights([1 / sizes[each.name] for each in experts.strategies], len(experts))
    if isinstance(prior, Mapping):
        weights = [prior.get(expert.name, prior.get(expert.strategy.name, 1.0)) for expert in experts]
        return starting_weights(weights, len(experts))
    return starting_weights(prior, len(experts))


def half_to_holding(weights: np.ndarray, experts: Experts) -> np.ndarray:
    """Half of the weight to buy-and-hold, if the pool has it, and the rest in proportion to `weights`."""
    if HOLDER not in experts.names or len(experts) == 1:
        return weights
    holder = experts.names.index(HOLDER)
    shares = weights / (2 * (weights.sum() - weights[holder]))
    shares[holder] = 0.5
    return shares


def check_prior(experts: Experts, settings: Settings) -> None:
    """A weight for a name that the pool lacks is a typing mistake."""
    if isinstance(settings.prior, Mapping):
        known = {*experts.names, *(each.name for each in set(experts.strategies))}
        for name in settings.prior:
            if name not in known:
                raise RwmaError(unknown("expert in the prior", name, sorted(known)[:2000]))
