"""Warnings as objects. Code tells them apart by their kind, never by their words."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    """What a warning is about."""

    SOURCE = auto()  # how the prices were read or downloaded
    PRICES = auto()  # a fault in them, and what was done about it
    FILLS = auto()
    POOL = auto()
    WEIGHTS = auto()
    TOO_GOOD = auto()
    BANKRUPT = auto()  # the symbol's price fell to zero, or may have
    RUIN = auto()  # the learner's account did
    HALT = auto()  # a joint run sold a symbol in a long gap, which nobody could have done
    LEFT_OUT = auto()  # a symbol of a portfolio


GRAVE = frozenset({Kind.TOO_GOOD, Kind.BANKRUPT, Kind.RUIN, Kind.HALT, Kind.LEFT_OUT})


@dataclass(frozen=True)
class Notice:
    """One warning."""

    kind: Kind
    text: str

    @property
    def grave(self) -> bool:
        """Whether it changes how the whole result must be read. Such an alarm stands beside the verdict."""
        return self.kind in GRAVE


def notices_of(kind: Kind, texts: Iterable[str]) -> list[Notice]:
    return [Notice(kind, text) for text in texts]
