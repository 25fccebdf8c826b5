"""From a file's bytes to the text of a table, or a frame."""

import gzip
import io
import zipfile
from pathlib import Path

import pandas as pd

from rwma_backtest.errors import DataError
from rwma_backtest.limits import MAX_FILE_BYTES
from rwma_backtest.settings import Settings

TEXT = (".csv", ".tsv", ".txt", ".prn", ".dat", ".tab", ".psv")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
SUFFIXES = (*TEXT, ".gz", *SPREADSHEETS, *PARQUET)


def read_bytes(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as stream:
            return stream.read() if path.is_file() else _limited(stream)  # a pipe has no size
    except OSError as error:
        raise DataError(f"cannot read it: {error.strerror}.") from error


def unpack(name: str, data: bytes, settings: Settings) -> list[str | pd.DataFrame]:
    """A file's contents: one text, one per sheet of a spreadsheet, or a frame."""
    suffix = Path(name).suffix.lower()
    try:
        if suffix == ".gz":
            data = _limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
        elif suffix in SPREADSHEETS:
            return [*_sheets(data)]
        elif suffix in PARQUET:
            return [_parquet(data)]
    except DataError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise DataError(f"it is damaged, or not a {suffix} file ({error}). Export it again.") from error
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()
    if "\0" in text:
        raise DataError("it is not UTF-8 text. Save it as CSV UTF-8, .xlsx or .parquet.")
    return [text]


def _sheets(data: bytes) -> list[str]:
    if zipfile.is_zipfile(io.BytesIO(data)):
        _check_size(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    sheets = pd.read_excel(
        io.BytesIO(data), sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
    )
    return [sheet.to_csv(header=False, index=False, lineterminator="\n") for sheet in sheets.values()]


def _parquet(data: bytes) -> pd.DataFrame:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise DataError('Parquet needs the extra parquet: pip install ".[parquet]" in the checkout.') from error
    metadata = parquet.read_metadata(io.BytesIO(data))
    _check_size(8 * metadata.num_rows * metadata.num_columns)
    return pd.read_parquet(io.BytesIO(data))


def _limited(stream: io.BufferedIOBase) -> bytes:
    chunks = []
    while chunk := stream.read(2**24):
        chunks.append(chunk)
        _check_size(2**24 * (len(chunks) - 1) + len(chunk))
    return b"".join(chunks)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it by symbol.")
