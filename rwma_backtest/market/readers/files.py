"""From a file's bytes to the text of a table, or a frame."""

import gzip
import io
import zipfile
from pathlib import Path
from typing import IO

import pandas as pd

from rwma_backtest.errors import DataError, some
from rwma_backtest.limits import MAX_FILE_BYTES
from rwma_backtest.market.readers.encoding import decode
from rwma_backtest.market.readers.workbooks import sheets_as_text
from rwma_backtest.settings import Settings

TEXT = (".csv", ".tsv", ".txt", ".prn", ".dat", ".tab", ".psv")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
SUFFIXES = (*TEXT, ".gz", ".zip", *SPREADSHEETS, *PARQUET)

_CHUNK_BYTES = 2**24


def read_bytes(path: Path) -> bytes:
    """The whole of a file or a pipe, if it is within the size limit."""
    try:
        _check_size(path.stat().st_size)
        with path.open("rb") as stream:
            if path.is_file():
                return stream.read()
            return _read_within_limit(stream)  # a pipe has no size
    except OSError as error:
        raise DataError(f"cannot read it: {error.strerror}.") from error


def unpack(name: str, data: bytes, settings: Settings) -> list[str | pd.DataFrame]:
    """A file's contents: one text, one per sheet of a spreadsheet, or a frame. The ending of `name` tells which."""
    suffix = Path(name).suffix.lower()
    try:
        if suffix == ".zip":
            return unpack(*_only_table_in_zip(data), settings)
        if suffix in SPREADSHEETS:
            _check_unzipped_size(data)
            return [*sheets_as_text(data)]
        if suffix in PARQUET:
            return [_parquet(data)]
        if suffix == ".gz":
            data = _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except DataError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise DataError(f"it is damaged, or not a {suffix} file ({error}). Export it again.") from error
    return [decode(data, settings.encoding)]


def _only_table_in_zip(data: bytes) -> tuple[str, bytes]:
    """The name and the bytes of the one table in an archive."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if _may_be_table(Path(name))]
        if not names:
            raise DataError("it holds no .csv file or other table.")
        if len(names) > 1:
            raise DataError(f"it holds several tables ({some(names)}). Unpack it, and name the folder or one file.")
        _check_size(archive.getinfo(names[0]).file_size)
        with archive.open(names[0]) as stream:
            return names[0], _read_within_limit(stream)


def _may_be_table(member: Path) -> bool:
    """macOS adds a hidden twin of each file to an archive, and vendors add their notes."""
    if member.name.lower().startswith((".", "readme", "licen")):
        return False
    return member.suffix.lower() in (*TEXT, *SPREADSHEETS, *PARQUET)


def _parquet(data: bytes) -> pd.DataFrame:
    try:
        from pyarrow import parquet
    except ImportError as error:
        raise DataError('Parquet needs the extra parquet: pip install ".[parquet]" in the checkout.') from error
    metadata = parquet.read_metadata(io.BytesIO(data))
    _check_size(8 * metadata.num_rows * metadata.num_columns)
    return pd.read_parquet(io.BytesIO(data))


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    chunks = []
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        _check_size(size)
        chunks.append(chunk)
    return b"".join(chunks)


def _check_unzipped_size(workbook: bytes) -> None:
    """Every kind of workbook but .xls is a zip archive."""
    if zipfile.is_zipfile(io.BytesIO(workbook)):
        members = zipfile.ZipFile(io.BytesIO(workbook)).infolist()
        _check_size(sum(member.file_size for member in members))


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it by symbol.")
