"""The journal of daily calls: one SQLite file, in which rows are added and never changed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from rwma_backtest.errors import RwmaError

FORMAT = 1
WAIT_SECONDS = 60  # for another run's write

_TABLES = {
    # One source under one set of settings. Of those with the same fingerprint, the newest is continued.
    "records": """id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, fingerprint TEXT NOT NULL,
        settings TEXT NOT NULL, pool TEXT NOT NULL, code TEXT NOT NULL, first_bar TEXT NOT NULL,
        start TEXT NOT NULL, recorded_at TEXT NOT NULL""",
    "calls": """record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL, action TEXT NOT NULL,
        p_up REAL NOT NULL, position REAL NOT NULL, close REAL NOT NULL, data_hash TEXT NOT NULL,
        had_later_bars INTEGER NOT NULL, version TEXT NOT NULL, recorded_at TEXT NOT NULL,
        PRIMARY KEY (record, as_of)""",
    # A revised price adds a row, and the last one counts.
    "outcomes": """id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        date TEXT NOT NULL, move REAL NOT NULL, direction INTEGER NOT NULL, late INTEGER NOT NULL,
        recorded_at TEXT NOT NULL""",
    "revisions": """id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, text TEXT NOT NULL,
        recorded_at TEXT NOT NULL""",
}
_SCHEMA = [
    *(f"CREATE TABLE {name} ({columns})" for name, columns in _TABLES.items()),
    *(
        f"CREATE TRIGGER no_{change}_of_{name} BEFORE {change} ON {name} "
        "BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END"
        for name in _TABLES
        for change in ("update", "delete")
    ),
    "CREATE INDEX records_by_source ON records (symbol, source)",
    "CREATE INDEX outcomes_by_call ON outcomes (record, as_of)",
    # Not part of the record: the closes as last seen, to notice revisions by.
    "CREATE TABLE seen (symbol TEXT, source TEXT, dates BLOB, closes BLOB, PRIMARY KEY (symbol, source))",
    f"PRAGMA user_version = {FORMAT}",
]
_CALLS = """
    SELECT calls.*, outcomes.date AS outcome_date, move, direction, late FROM calls
    LEFT JOIN outcomes ON outcomes.id =
        (SELECT max(id) FROM outcomes WHERE record = calls.record AND as_of = calls.as_of)
    WHERE calls.record = ? ORDER BY calls.as_of"""

Row = dict[str, Any]


def journal_path(workspace: Path | None) -> Path:
    folder = workspace / "journal" if workspace else platformdirs.user_data_path("rwma-backtest", False)
    return folder / "journal.sqlite"


class Journal:
    """The journal within one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def find(self, table: str, **equal: Any) -> list[Row]:
        where = " AND ".join(f"{column} = :{column}" for column in equal) or "1"
        return list(map(dict, self._connection.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY rowid", equal)))

    def add(self, table: str, **row: Any) -> int:
        verb = "INSERT" if table in _TABLES else "REPLACE"
        values = ", ".join(f":{column}" for column in row)
        return self._connection.execute(f"{verb} INTO {table} ({', '.join(row)}) VALUES ({values})", row).lastrowid or 0

    def calls(self, record: int) -> list[Row]:
        """A record's calls in date order, each with its outcome where that is known."""
        return list(map(dict, self._connection.execute(_CALLS, [record])))


@contextmanager
def open_journal(path: Path, writing: bool = True) -> Iterator[Journal]:
    """One transaction: all that is added within it is kept, or none."""
    try:
        if writing:
            path.parent.mkdir(parents=True, exist_ok=True)
        absent = not writing and not (path.exists() and path.stat().st_size)
        with closing(
            sqlite3.connect(":memory:" if absent else path, timeout=WAIT_SECONDS, isolation_level=None)
        ) as connection:
            connection.row_factory = sqlite3.Row
            connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise RwmaError(f"The journal {path} has format {version}, from a newer rwma. Upgrade to open it.")
            for statement in _SCHEMA if version == 0 else ():
                connection.execute(statement)
            yield Journal(connection)
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        raise RwmaError(
            f"Cannot {'write' if writing else 'read'} the journal {path}: {error}. It is left as it was."
        ) from error
