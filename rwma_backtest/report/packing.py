"""Data and scripts as compact text within a page. `unpack.js` reads them back."""

import base64
import gzip
import json
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

BOKEH_SCRIPTS = ("bokeh.min.js", "bokeh-api.min.js")


def pack_bytes(data: bytes) -> str:
    """Quickly rather than tightly."""
    return base64.b64encode(gzip.compress(data, compresslevel=4, mtime=0)).decode()


def pack_json(value: object) -> str:
    return pack_bytes(json.dumps(value, separators=(",", ":")).encode())


def pack_numbers(values: np.ndarray, width: int) -> str:
    """Numbers, each rounded to the first `width` of its eight bytes.

    After the width come the first bytes of all numbers, then their second bytes, and so on. Each is given as its
    step from the one before. Neighbouring days differ little, so that leaves much for gzip to find.
    """
    half_of_the_last_byte = np.uint64(1 << (8 * (8 - width) - 1))
    rounded = np.ascontiguousarray(values, float).view(np.uint64) + half_of_the_last_byte
    by_place = rounded.astype(">u8").view(np.uint8).reshape(-1, 8).T[:width].ravel()
    steps = np.diff(by_place, prepend=np.uint8(0))
    return pack_bytes(bytes([width]) + steps.tobytes())


@cache
def packed_bokeh() -> str:
    """Bokeh's script, from the installed package. Importing that would take longer than making the page."""
    folder = Path(str(metadata.distribution("bokeh").locate_file("bokeh/server/static/js")))
    scripts = [(folder / name).read_bytes() for name in BOKEH_SCRIPTS]
    return pack_bytes(b"\n".join(scripts))
