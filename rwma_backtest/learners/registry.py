"""From a learner's spec to its rule."""

import inspect
from dataclasses import is_dataclass
from functools import cache

from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.learners.adahedge import AdaHedge
from rwma_backtest.learners.exp3 import Exp3
from rwma_backtest.learners.fixed_share import FixedShare
from rwma_backtest.learners.mlpoly import MlPoly
from rwma_backtest.learners.rule import Rule
from rwma_backtest.learners.rwma import Rwma
from rwma_backtest.learners.wma import Wma
from rwma_backtest.settings import fraction
from rwma_backtest.specs import parse_spec


@cache
def _parameters(rule: type[Rule]) -> list[str]:
    """The names of a rule's parameters. Each is a number between 0 and 1."""
    return list(inspect.signature(rule).parameters)


_BUILT_IN: tuple[type[Rule], ...] = (Rwma, Wma, AdaHedge, FixedShare, MlPoly, Exp3)
RULES = {rule.name: rule for rule in _BUILT_IN}
WEALTH = "wealth"  # an allocation over ledgers, so it lives in trading/


def make_rule(learner: object, **keywords: object) -> Rule:
    """The rule for a spec such as `fixed_share:alpha=0.01`, or a user's own, as it is.

    A parameter may come in the spec or as a keyword. A keyword that is None counts as not given.
    """
    given = {key: value for key, value in keywords.items() if value is not None}
    if isinstance(learner, Rule):
        if given:
            raise RwmaError(f"A learner object takes no {', '.join(given)}. Set that where you make it.")
        return learner
    if not isinstance(learner, str):
        raise RwmaError(f"learner must be a name or an instance of rb.Learner, not {learner!r}.")
    spec = parse_spec(learner)
    name = spec.name.lower()
    if name == WEALTH:
        raise RwmaError("The learner wealth takes no parameters, and needs prices: use it in a backtest.")
    if name not in RULES:
        raise RwmaError(unknown("learner", spec.name, [*RULES, WEALTH]))
    for key, values in spec.values.items():
        contradicts_keyword = key in given and given[key] != values[0]
        if len(values) > 1 or contradicts_keyword:
            raise RwmaError(f"The learner {name} takes one value for {key}. Give it once.")
        given[key] = values[0]
    known = _parameters(RULES[name])
    for key in given:
        if key not in known:
            raise RwmaError(f"The learner {name} has no option {key}. It takes: {', '.join(known) or 'none'}.")
    return RULES[name](**{key: fraction(key, value) for key, value in given.items()})


def rule_spec(rule: Rule) -> str:
    """The rule's name with its parameters, as `--learner` takes it."""
    parts = [type(rule).__name__ if rule.name == "custom" else rule.name]
    if is_dataclass(rule):
        parts += [f"{key}={value}" for key, value in vars(rule).items() if value is not None]
    return ":".join(parts)
