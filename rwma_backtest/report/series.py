"""The description of a chart over time. matplotlib draws it for a picture, and Bokeh for the page."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

# Okabe and Ito's palette, which colour-blind readers can tell apart. style.css has these names for a dark page too.
COLOURS = {
    "ink": "#1c2430",
    "muted": "#5b6675",
    "rule": "#dfe3e8",
    "blue": "#0072b2",
    "vermilion": "#d55e00",
    "green": "#009e73",
    "purple": "#cc79a7",
    "orange": "#e69f00",
    "sky": "#56b4e9",
    "grey1": "#8d97a3",
    "grey2": "#aeb6c0",
    "grey3": "#cdd3da",
    "grey4": "#e7eaee",
}
# Lengths of dash and gap. Lines differ in more than colour, for print.
SOLID, DASHED, DOTTED, DASH_DOT = (), (4, 1), (1, 1), (5, 1, 1, 1)


@dataclass(frozen=True)
class Series:
    """One thing that a chart shows. Those with the same label share an entry of the legend.

    Its `kind` is one of these:

    - line: the values, joined.
    - band: a pale area between the `edges`.
    - layer: a part of a stack. It lies between the `edges`, and its values are its own size.
    - buys, sells: a mark at each value.
    - shade: the chart's background, blue where the value is 1 and vermilion where it is -1.
    """

    label: str
    dates: np.ndarray
    values: np.ndarray
    colour: str  # a key of COLOURS
    kind: Literal["line", "band", "layer", "buys", "sells", "shade"] = "line"
    dashes: tuple[int, ...] = SOLID
    width: float = 0.9  # in points
    edges: tuple[np.ndarray, ...] = ()  # the lower and the upper one

    @property
    def heights(self) -> tuple[np.ndarray, ...]:
        """What the y axis must have room for."""
        if self.kind == "shade":
            return ()
        return self.edges or (self.values,)


@dataclass(frozen=True)
class TimeChart:
    """The first series matters most, and is drawn on top. Money, prices and indices have a log scale."""

    title: str
    unit: Literal["money", "price", "index", "share", "number"]
    series: tuple[Series, ...]
    level: float | None = None  # where a horizontal rule is drawn

    @property
    def heights(self) -> np.ndarray:
        return np.concatenate([values for each in self.series for values in each.heights])

    @property
    def floor(self) -> float | None:
        """The lowest height on a log scale. Zero has no place there, so ruin is drawn below all else."""
        if self.unit in ("share", "number"):
            return None
        heights = self.heights
        lowest = float(heights[heights > 0].min())
        return lowest / 2 if (heights == 0).any() else lowest

    @property
    def shows_ruin(self) -> bool:
        return self.floor is not None and bool((self.heights == 0).any())
