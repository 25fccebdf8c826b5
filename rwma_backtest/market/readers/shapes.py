"""Thousands of cells are written in a few ways. So a pattern is matched once for each way, and not for each cell."""

import numpy as np


def shape_of(text: str) -> str:
    """How a text is written: each digit becomes 1. A leading 0 stays, since 0.125 cannot be meant as thousands.

    >>> shape_of("04 March 2024"), shape_of("$1,234.50")
    ('01 March 1111', '$1,111.11')
    """
    chars = np.frombuffer(text.encode(errors="replace"), np.uint8)
    is_digit = (chars >= ord("0")) & (chars <= ord("9"))
    follows_digit = np.append(False, is_digit)[:-1]
    is_hidden = is_digit & (follows_digit | (chars != ord("0")))
    shape = chars + is_hidden * (ord("1") - chars)  # np.where is several times slower
    return shape.tobytes().decode()


def shapes_of(cells: list[str]) -> list[str]:
    """The shape of each cell."""
    shapes = shape_of("\0".join(cells)).split("\0")
    if len(shapes) != len(cells):  # there are none, or a cell of a frame holds a zero byte
        return [shape_of(cell) for cell in cells]
    return shapes
