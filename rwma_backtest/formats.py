"""How figures are written for people, the same in every output."""

import math

BLANK = "n/a"


def _known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def share(value: float | None, digits: int = 1) -> str:
    return f"{value:.{digits}%}" if _known(value) else BLANK


def change(value: float | None, digits: int = 1) -> str:
    """A return with its sign. Only a total loss is written as -100%."""
    if value is None or not _known(value):
        return BLANK
    if value >= 1e5:
        return f"x{1 + value:.1e}"
    if -1 < value < -0.999:
        value = -0.999
    return f"{value:+,.0%}" if value >= 10 else f"{value:+z.{digits}%}"


def points(value: float | None) -> str:
    """A difference between two rates, in percentage points."""
    return f"{100 * value:+z,.1f}" if value is not None and _known(value) else BLANK


def figure(value: float | None, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}" if _known(value) else BLANK
