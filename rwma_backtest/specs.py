"""The spec language that names strategies and learners: `sma_cross:fast=5,10:slow=50..200..50`."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from rwma_backtest.errors import RwmaError
from rwma_backtest.limits import MAX_EXPERTS

Value = int | float | str | bool | None

_NUMBER = r"[+-]?(?:[0-9]{1,18}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\.\.({_NUMBER})(?:\.\.({_NUMBER}))?")
_WORDS: dict[str, Value] = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Spec:
    """A name and the values of its parameters. It stands for every combination of them."""

    name: str
    values: dict[str, list[Value]]


def parse_spec(text: str) -> Spec:
    name, *parts = (part.strip() for part in text.split(":"))
    values: dict[str, list[Value]] = {}
    room = MAX_EXPERTS
    for part in parts:
        key, _, listed = (piece.strip() for piece in part.partition("="))
        if not key or not listed:
            raise RwmaError(f"Cannot read {part!r} in {text!r}. Write parameters like momentum:days=5,21.")
        if key in values:
            raise RwmaError(f"{text!r} sets {key} twice. List its values once, like {key}=5,21.")
        values[key] = []
        for item in listed.split(","):
            values[key] += _expand(item.strip(), room - len(values[key]), text)
        room //= len(values[key])
    return Spec(name, values)


def spell(value: object) -> str:
    """A parameter's value as a spec writes it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _expand(item: str, room: int, text: str) -> list[Value]:
    """The values of one list item, counted before they are made."""
    span = _RANGE.fullmatch(item)
    if not item or (".." in item and not span):
        raise RwmaError(f"Cannot read {item!r} in {text!r}. Write a value, or a range like 10..200..5.")
    count = 1
    if span:
        first, last, step = (Decimal(number) for number in span.groups("1"))
        if step <= 0 or last < first:
            raise RwmaError(f"The range {item} in {text!r} is empty. Go upwards, with a step above zero.")
        count = math.floor((last - first) / step) + 1
    if count > room:
        raise RwmaError(
            f"{text!r} stands for more than the limit of {MAX_EXPERTS:,} experts. "
            "Narrow the ranges or give them a step, like 10..200..5."
        )
    if span:
        return [_number(first + index * step) for index in range(count)]
    return [_number(Decimal(item)) if re.fullmatch(_NUMBER, item) else _WORDS.get(item.lower(), item)]


def _number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)
