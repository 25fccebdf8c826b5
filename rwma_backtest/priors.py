from collections import Counter
from typing import Any

import numpy as np

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.experts.strategy import Experts


def prior_weights(experts: Experts, prior: Any) -> Any:
    """Relative starting weights; None for equal ones."""
    if prior == "equal":
        return None
    if prior == "family":
        sizes = Counter(expert.strategy.name for expert in experts)
        return np.array([1 / sizes[expert.strategy.name] for expert in experts])
    if not isinstance(prior, dict):
        return prior
    return np.array([prior.get(expert.name, prior.get(expert.strategy.name, 1.0)) for expert in experts])


def check_prior(experts: Experts, prior: Any) -> None:
    if isinstance(prior, dict):
        names = {name for expert in experts for name in (expert.name, expert.strategy.name)}
        for name in prior.keys() - names:
            raise RwmaError(unknown("expert in the prior", name, sorted(names)[:2000]))
