"""Writing files safely: whole or not at all, never over an input, and with users' text kept as text."""

import csv
import io
import json
import math
import os
import re
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from datetime import date
from pathlib import Path
from typing import Any

lazy import pandas as pd

from rwma_backtest.errors import RwmaError

ROWS_AT_ONCE = 2_000  # of a table, which take many times their room as Python's own values


def check_writable(folder: Path) -> None:
    """Fail now, before any work is done, if files cannot be made in `folder`."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise RwmaError(f"Cannot write in {folder}: {error.strerror}. Choose another folder.") from error


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise RwmaError(f"{path} is an input of this run and will not be overwritten. Choose another name.")


def write_file(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> Path:
    """Replace `path` in one step, so that no reader and no crash ever sees half a file."""
    check_not_input(path, inputs)
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise RwmaError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def file_stem(name: str) -> str:
    """`name` as a harmless part of a file name."""
    return re.sub(r"[\W_]+", "-", name).strip("-")[:40] or "prices"


def printable(text: str) -> str:
    """`text` without the control characters that would steer a terminal or break a picture."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", "?", text)


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """A CSV table in which a spreadsheet will run no cell as a formula."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return stream.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    if isinstance(value, float) and math.isnan(value):
        return None
    return value


def frame_csv(frame: pd.DataFrame) -> str:
    """A frame with its index, dates as YYYY-MM-DD."""
    arrays = [frame.index.to_numpy(), *(frame[name].to_numpy() for name in frame)]
    columns = [values.astype("datetime64[D]") if values.dtype.kind == "M" else values for values in arrays]

    def rows() -> Iterator[tuple[object, ...]]:
        for first in range(0, len(frame), ROWS_AT_ONCE):
            yield from zip(*(values[first : first + ROWS_AT_ONCE].tolist() for values in columns), strict=True)

    return csv_text([frame.index.name, *frame], rows())


def plain(value: object) -> Any:
    """`value` in the types of strict JSON. Dataclasses become dicts, dates text, and NaN and infinity None."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return plain(value.tolist())
    return plain(vars(value)) if is_dataclass(value) else value


def json_text(value: object) -> str:
    return json.dumps(plain(value), indent=2, allow_nan=False)
