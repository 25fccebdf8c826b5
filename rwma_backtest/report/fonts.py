"""Finding fonts for names in scripts that matplotlib's own font lacks."""

from collections.abc import Sequence
from functools import cache

from matplotlib import font_manager

from rwma_backtest.results.summary import Summary

OWN_FONT = "DejaVu Sans"  # it comes with matplotlib


def names_in(summary: Summary, experts: Sequence[str] = ()) -> list[str]:
    """The user's own words that the pictures of a result may show."""
    symbols = [summary.symbol, *summary.universe, *summary.members]
    rows = [row.name for row in summary.rows.values()]
    return [*symbols, *rows, *experts, *summary.plugins, *summary.warnings, summary.command or ""]


def fonts_for(text: str) -> list[str]:
    """The families with which to draw `text`: our own, and then installed ones that have the letters it lacks."""
    families = [OWN_FONT]
    if text.isascii():
        return families
    missing = set(map(ord, text)) - _letters(font_manager.findfont(OWN_FONT))
    # Regular sans fonts look most like ours, so they are tried first.
    installed = sorted(
        font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.weight != 400, font.name)
    )
    for font in installed:
        is_placeholder = font.name.replace(" ", "").lstrip(".").startswith("LastResort")  # a box for every letter
        if missing and not is_placeholder and missing & _letters(font.fname):
            families.append(font.name)
            missing -= _letters(font.fname)
    return families


@cache
def _letters(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except OSError, RuntimeError:  # matplotlib's list still has fonts that were removed since it was made
        return frozenset()
