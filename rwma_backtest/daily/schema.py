"""The journal's tables, and the migrations from formats 1 and 2. Dates and times are ISO text."""

import hashlib
import itertools
import json
import sqlite3
from collections.abc import Mapping

import numpy as np

from rwma_backtest.daily.batches import pack
from rwma_backtest.market.prices import Origin, Prices

FORMAT = 3

# The tables of format 2. A new journal begins with these, and then takes the same step as an old one.
TABLES = {
    # settings, pool and columns are JSON. With code and method they are the record's Setup.
    "records": """id INTEGER PRIMARY KEY, symbol TEXT NOT NULL, source TEXT NOT NULL, settings TEXT NOT NULL,
        pool TEXT NOT NULL, code TEXT NOT NULL, columns TEXT NOT NULL, method INTEGER NOT NULL,
        first_bar TEXT NOT NULL, start TEXT NOT NULL, recorded_at TEXT NOT NULL""",
    "calls": """id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        action TEXT NOT NULL, p_up REAL NOT NULL, p_down REAL, position REAL NOT NULL, close REAL NOT NULL,
        data_hash TEXT NOT NULL, had_later_bars INTEGER NOT NULL, version TEXT NOT NULL, recorded_at TEXT NOT NULL""",
    "outcomes": """id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
        date TEXT NOT NULL, move REAL NOT NULL, direction INTEGER NOT NULL, late INTEGER NOT NULL,
        recorded_at TEXT NOT NULL""",
    # A revision of format 1 has no record. It belongs to all that its source had then.
    "revisions": """id INTEGER PRIMARY KEY, record INTEGER REFERENCES records, symbol TEXT NOT NULL,
        source TEXT NOT NULL, text TEXT NOT NULL, recorded_at TEXT NOT NULL""",
    # The prices as last seen: see batches.py.
    "batches": """id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, price_scale REAL,
        volume_scale REAL, columns TEXT NOT NULL, bars BLOB NOT NULL""",
    # The code of a record of format 1 is a digest of bytes. This gives the digest of the same files' syntax.
    "digests": "byte_digest TEXT PRIMARY KEY, digest TEXT NOT NULL",
}
INDEXES = {"records": "symbol, source", "calls": "record", "outcomes": "record", "batches": "record"}

# What format 3 adds.
MORE_COLUMNS = {
    "records": ("universe TEXT", "weight REAL", "account INTEGER REFERENCES records"),  # of a joint account
    "calls": ("has_order INTEGER",),
    "batches": ("last_bar TEXT", "digest TEXT"),  # of all the prices, as they were seen then
}
BACKTEST_DAYS = """id INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, as_of TEXT NOT NULL,
    position REAL NOT NULL, has_order INTEGER NOT NULL, equity REAL NOT NULL"""


def upgrade(connection: sqlite3.Connection, found: int) -> None:
    """Bring a database of the format `found` up to date, within the caller's transaction. An empty one has 0."""
    if found == 0:
        _create_tables(connection)
    elif found == 1:
        _migrate_format_1(connection)
    if found < 3:
        _migrate_format_2(connection)


def insert(connection: sqlite3.Connection, table: str, row: Mapping[str, object]) -> int:
    """Add a row, and return its id."""
    places = ", ".join("?" * len(row))
    cursor = connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places})", list(row.values()))
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def _create_tables(connection: sqlite3.Connection) -> None:
    for table, columns in TABLES.items():
        _create_table(connection, table, columns, INDEXES.get(table))


def _create_table(connection: sqlite3.Connection, table: str, columns: str, index: str | None) -> None:
    connection.execute(f"CREATE TABLE {table} ({columns})")
    for change in ("update", "delete"):
        connection.execute(
            f"CREATE TRIGGER no_{change}_of_{table} BEFORE {change} ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'the journal is never rewritten'); END"
        )
    if index:
        connection.execute(f"CREATE INDEX index_of_{table} ON {table} ({index})")


def _migrate_format_2(connection: sqlite3.Connection) -> None:
    """No row changes: the new columns are empty in those that exist."""
    for table, columns in MORE_COLUMNS.items():
        for column in columns:
            connection.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    _create_table(connection, "backtest_days", BACKTEST_DAYS, index=None)
    for table in ("calls", "outcomes", "backtest_days"):  # a morning reads only the last few days
        connection.execute(f"CREATE INDEX days_of_{table} ON {table} (record, as_of)")
    connection.execute("PRAGMA user_version = 3")


def _migrate_format_1(connection: sqlite3.Connection) -> None:
    """Move every row into the new tables. The closes that were last seen become each record's first batch."""
    old = {}
    for table in ("records", "calls", "outcomes", "revisions", "seen"):
        old[table] = connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
        connection.execute(f"DROP TABLE {table}")
    _create_tables(connection)

    seen = {(row["symbol"], row["source"]): row for row in old["seen"]}
    for record in old["records"]:
        row = dict(record, columns=json.dumps(_columns_behind_fingerprint(record)), method=0)
        del row["fingerprint"]
        insert(connection, "records", row)
        closes = seen.get((record["symbol"], record["source"]))
        if closes:
            dates = np.frombuffer(closes["dates"], "<M8[D]")
            bars = Prices(dates, {"close": np.frombuffer(closes["closes"], "<f8")}, Origin())
            insert(connection, "batches", {"record": record["id"], "columns": '["close"]', "bars": pack(bars)})
    for table in ("calls", "outcomes", "revisions"):
        for each in old[table]:
            insert(connection, table, dict(each))


def _columns_behind_fingerprint(record: sqlite3.Row) -> list[str]:
    """Format 1 kept the prices' columns only inside a hash. There are few enough choices to try them all."""
    setup = {key: record[key] for key in ("settings", "pool", "code")}
    for count in range(1, 6):
        for columns in itertools.combinations(("open", "high", "low", "close", "volume"), count):
            if hashlib.sha256(json.dumps([setup, columns]).encode()).hexdigest()[:16] == record["fingerprint"]:
                return sorted(columns)
    return []
