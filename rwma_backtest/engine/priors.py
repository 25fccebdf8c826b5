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
    if prior == "holding":
        return _half_to_holding(experts)
    if prior == "family":
        sizes = Counter(each.name for each in experts.strategies)
        return starting_weights([1 / sizes[each.name] for each in experts.strategies], len(experts))
    if isinstance(prior, Mapping):
        weights = [prior.get(expert.name, prior.get(expert.strategy.name, 1.0)) for expert in experts]
        return starting_weights(weights, len(experts))
    return starting_weights(prior, len(experts))


def prior_used(experts: Experts, settings: Settings) -> str:
    """The word for the starting weights: holding, equal, family or given."""
    if not isinstance(settings.prior, str):
        return "given"
    return "equal" if settings.prior == "holding" and not _can_favour_holding(experts) else settings.prior


def _can_favour_holding(experts: Experts) -> bool:
    return len(experts) > 1 and HOLDER in experts.names


def _half_to_holding(experts: Experts) -> np.ndarray:
    """Half of the weight to buy-and-hold, if the pool has it. The others share the rest equally."""
    if not _can_favour_holding(experts):
        return starting_weights(None, len(experts))
    weights = np.full(len(experts), 0.5 / (len(experts) - 1))
    weights[experts.names.index(HOLDER)] = 0.5
    return weights


def check_prior(experts: Experts, settings: Settings) -> None:
    """A weight for a name that the pool lacks is a typing mistake."""
    if isinstance(settings.prior, Mapping):
        known = {*experts.names, *(each.name for each in set(experts.strategies))}
        for name in settings.prior:
            if name not in known:
                raise RwmaError(unknown("expert in the prior", name, sorted(known)[:2000]))
