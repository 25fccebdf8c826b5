"""From a learner's spec to its rule."""

from dataclasses import fields, is_dataclass
from typing import Any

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

RULES: dict[str, Any] = {rule.name: rule for rule in (Rwma, Wma, AdaHedge, FixedShare, MlPoly, Exp3)}
PARAMETERS = frozenset(parameter.name for rule in RULES.values() for parameter in fields(rule))
WEALTH = "wealth"  # an allocation over ledgers, so it lives in trading/


def make_rule(learner: object, **keywords: Any) -> Rule:
    """The rule for a spec such as `fixed_share:alpha=0.01`, or a user's own, as it is."""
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
        if len(values) > 1 or given.setdefault(key, values[0]) != values[0]:
            raise RwmaError(f"The learner {name} takes one value for {key}. Give it once.")
    known = [parameter.name for parameter in fields(RULES[name])]
    for key in given:
        if key not in known:
            raise RwmaError(f"The learner {name} has no option {key}. It takes: {', '.join(known) or 'none'}.")
    return RULES[name](**{key: fraction(key, value) for key, value in given.items()})


def rule_spec(rule: Rule) -> str:
    """The rule's name with its parameters, as `--learner` takes it."""
    values: dict[str, Any] = vars(rule) if is_dataclass(rule) else {}
    name = type(rule).__name__ if rule.name == "custom" else rule.name
    return ":".join([name, *(f"{key}={value}" for key, value in values.items() if value is not None)])
