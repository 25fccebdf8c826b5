"""A picture of a few accounts over time."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from pathlib import Path

import pandas as pd

from rwma_backtest.output import write_file
from rwma_backtest.report import canvas
from rwma_backtest.report.drawing import drawn
from rwma_backtest.report.series import DASH_DOT, DASHED, DOTTED, SOLID, Series, TimeChart

STYLES = (("blue", SOLID), ("ink", SOLID), ("vermilion", DASHED), ("green", DOTTED), ("orange", DASH_DOT))


def save_curves(path: Path, title: str, curves: Mapping[str, pd.Series], inputs: Iterable[Path] = ()) -> Path:
    """Draw money over time on a log scale, and write it as a PNG.

    Parameters
    ----------
    path : Path
    title : str
    curves : dict
        Each line's amounts of money, indexed by rising dates, under a label of up to 14 letters. The first is on top.
    inputs : iterable of Path
        Files that `path` must not replace.

    Examples
    --------
    >>> equity = pd.Series([100.0, 104.0, 103.0], pd.bdate_range("2024-03-04", periods=3))
    >>> save_curves(Path("record.png"), "The record so far", {"Followed": equity}).exists()
    True
    """
    lines = []
    for (label, curve), (colour, dashes) in zip(curves.items(), cycle(STYLES)):
        dates = pd.DatetimeIndex(curve.index).to_numpy().astype("datetime64[D]")
        lines.append(Series(label, dates, curve.to_numpy(float), colour, dashes=dashes, width=1.3))
    chart = TimeChart(canvas.shortened(title, 80), "money", tuple(lines))
    with canvas.styled([title, *curves]):
        image = canvas.png(canvas.alone(drawn(chart), 8, 4.5))
    return write_file(path, image, inputs)
