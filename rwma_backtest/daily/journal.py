"""The journal of daily calls: one SQLite file, in which rows are added and never changed."""

import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import date, datetime
from pathlib import Path

import platformdirs

from rwma_backtest.daily.batches import Batch, Seal, assemble, pack, unpack
from rwma_backtest.daily.entries import BacktestDay, Call, Decision, Outcome, Record, Revision
from rwma_backtest.daily.overlap import Scale
from rwma_backtest.daily.plugin_code import PluginCode
from rwma_backtest.daily.schema import FORMAT, insert, upgrade
from rwma_backtest.daily.setup import Setup, Subject
from rwma_backtest.errors import RwmaError
from rwma_backtest.market.prices import Prices

WAIT_SECONDS = 60  # for another run's write

_RECORDS = """
    SELECT records.*, coalesce(digest, code) AS digest FROM records LEFT JOIN digests ON byte_digest = code"""
_REVISIONS = """
    SELECT revisions.* FROM revisions JOIN records USING (symbol, source)
    WHERE records.id = ? AND (
        record = records.id OR (record IS NULL AND datetime(revisions.recorded_at) >= datetime(records.recorded_at))
    ) ORDER BY revisions.id"""


def journal_path(workspace: Path | None) -> Path:
    folder = workspace / "journal" if workspace else platformdirs.user_data_path("rwma-backtest", False)
    return folder / "journal.sqlite"


class Journal:
    """The journal within one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def records(self, subject: Subject | None = None) -> list[Record]:
        """All records, or those of one subject, oldest first."""
        if subject is None:
            rows = self._select(f"{_RECORDS} ORDER BY id")
        else:
            rows = self._select(f"{_RECORDS} WHERE symbol = ? AND source = ? ORDER BY id", *asdict(subject).values())
        return [_record(row) for row in rows]

    def calls(self, record: Record, since: date = date.min) -> list[Call]:
        """Every call of a record, in the order in which they were made."""
        return [_call(row) for row in self._days("calls", record, since)]

    def standing_calls(self, record: Record, since: date = date.min) -> dict[date, Call]:
        """The call that counts for each day."""
        return {call.as_of: call for call in self.calls(record, since) if not call.misdated}

    def outcomes(self, record: Record, since: date = date.min) -> dict[date, Outcome]:
        """The outcome that counts for each day's call."""
        outcomes = map(_outcome, self._days("outcomes", record, since))
        return {outcome.as_of: outcome for outcome in outcomes if not outcome.misdated}

    def backtest_days(self, record: Record, since: date = date.min) -> dict[date, BacktestDay]:
        """The backtest as last seen, on each day from the record's first call."""
        return {day.as_of: day for day in map(_backtest_day, self._days("backtest_days", record, since))}

    def called_days(self, record: Record) -> tuple[date, date] | None:
        """The first and the last day that have a call."""
        (days,) = self._select("SELECT min(as_of), max(as_of) FROM calls WHERE record = ?", record.number)
        return None if days[0] is None else (date.fromisoformat(days[0]), date.fromisoformat(days[1]))

    def revisions(self, record: Record) -> list[Revision]:
        rows = self._select(_REVISIONS, record.number)
        return [Revision(row["text"], datetime.fromisoformat(row["recorded_at"])) for row in rows]

    def prices(self, record: Record) -> Prices | None:
        """The record's whole history of prices, as last seen."""
        rows = self._select("SELECT * FROM batches WHERE record = ? ORDER BY id DESC", record.number)
        return assemble(map(_batch, rows))

    def seal(self, record: Record) -> Seal | None:
        """That of the prices as last seen. Those from before format 3 have none."""
        query = "SELECT last_bar, digest FROM batches WHERE record = ? ORDER BY id DESC LIMIT 1"
        for last_bar, digest in self._select(query, record.number):
            if digest:
                return Seal(date.fromisoformat(last_bar), digest)
        return None

    def add_record(
        self, subject: Subject, setup: Setup, first_bar: date, start: date, now: datetime, account: int | None
    ) -> Record:
        """`account` is the number of an earlier record whose joint account this one shares."""
        number = self._add(
            "records",
            **asdict(subject),
            settings=json.dumps(setup.options),
            pool=json.dumps(setup.experts),
            code=setup.code,
            columns=json.dumps(setup.columns),
            method=setup.method,
            first_bar=first_bar,
            start=start,
            recorded_at=now,
            universe=setup.universe,
            weight=setup.weight,
            account=account,
        )
        return Record(number, subject, setup, first_bar, start, now, account or number)

    def add_call(self, record: Record, call: Call) -> None:
        row = dict(vars(call))
        decision = row.pop("decision")
        self._add("calls", record=record.number, **vars(decision), **row)

    def add_outcome(self, record: Record, outcome: Outcome) -> None:
        row = dict(vars(outcome))
        row["date"] = row.pop("next_day")
        self._add("outcomes", record=record.number, **row)

    def add_revision(self, record: Record, revision: Revision) -> None:
        self._add("revisions", record=record.number, **asdict(record.subject), **asdict(revision))

    def add_backtest_day(self, record: Record, day: BacktestDay) -> None:
        self._add("backtest_days", record=record.number, **vars(day))

    def add_batch(self, record: Record, batch: Batch, seal: Seal) -> None:
        """`seal` is that of all the prices, this batch included."""
        self._add(
            "batches",
            record=record.number,
            price_scale=batch.scale.price if batch.scale else None,
            volume_scale=batch.scale.volume if batch.scale else None,
            columns=json.dumps(list(batch.bars.columns)),
            bars=pack(batch.bars),
            **vars(seal),
        )

    def recognise(self, code: PluginCode) -> None:
        """Let the records of format 1 that were made with these very files be known by their syntax from now on."""
        if code.digest == code.byte_digest:  # as without plugins
            return
        self._connection.execute(
            "INSERT OR IGNORE INTO digests SELECT code, ? FROM records WHERE code = ? LIMIT 1",
            [code.digest, code.byte_digest],
        )

    def _days(self, table: str, record: Record, since: date) -> list[sqlite3.Row]:
        """A record's rows for the days from `since` on, in the order in which they were added."""
        query = f"SELECT * FROM {table} INDEXED BY days_of_{table} WHERE record = ? AND as_of >= ? ORDER BY id"
        return self._select(query, record.number, since.isoformat())

    def _select(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._connection.execute(query, values).fetchall()

    def _add(self, table: str, **row: object) -> int:
        days = {column: value.isoformat() for column, value in row.items() if isinstance(value, date)}
        return insert(self._connection, table, row | days)


@contextmanager
def writing(path: Path) -> Iterator[Journal]:
    """One transaction: all that is added within it is kept, or none. An older format is migrated within it."""
    with _explaining_failure("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(path)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            upgrade(connection, _format_of(connection, path))
            yield Journal(connection)
            connection.execute("COMMIT")


@contextmanager
def reading(path: Path) -> Iterator[Journal]:
    """The journal as it is now. The file is left as it is: an older format is migrated in memory."""
    if not path.exists():
        with scratch() as journal:
            yield journal
        return
    with _explaining_failure("read", path), closing(_connect(path)) as connection:
        connection.execute("BEGIN")
        found = _format_of(connection, path)
        if found == FORMAT:
            yield Journal(connection)
            return
        with closing(_connect(":memory:")) as copy:
            connection.backup(copy)
            upgrade(copy, found)
            yield Journal(copy)


@contextmanager
def scratch() -> Iterator[Journal]:
    """An empty journal, of which nothing is kept."""
    with closing(_connect(":memory:")) as connection:
        upgrade(connection, 0)
        yield Journal(connection)


def warn_if_empty(path: Path, consequence: str) -> None:
    if path.is_file() and not path.stat().st_size:
        logging.getLogger(__name__).warning(
            "Warning: The journal %s is an empty file. %s If it held calls, they are lost: restore it from a backup.",
            path,
            consequence,
        )


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)
    connection.row_factory = sqlite3.Row
    return connection


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise RwmaError(f"The journal {path} has format {found}, from a newer rwma. Upgrade to open it.")
    return int(found)


@contextmanager
def _explaining_failure(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, zlib.error) as error:
        raise RwmaError(f"Cannot {verb} the journal {path}: {error}. It is left as it was.") from error


def _record(row: sqlite3.Row) -> Record:
    setup = Setup(
        options=json.loads(row["settings"]),
        experts=tuple(json.loads(row["pool"])),
        code=row["digest"],
        columns=tuple(json.loads(row["columns"])),
        method=row["method"],
        universe=row["universe"],
        weight=row["weight"],
    )
    return Record(
        number=row["id"],
        subject=Subject(row["symbol"], row["source"]),
        setup=setup,
        first_bar=date.fromisoformat(row["first_bar"]),
        start=date.fromisoformat(row["start"]),
        recorded_at=datetime.fromisoformat(row["recorded_at"]),
        account=row["account"] or row["id"],
    )


def _call(row: sqlite3.Row) -> Call:
    decision = Decision(
        as_of=date.fromisoformat(row["as_of"]),
        action=row["action"],
        p_up=row["p_up"],
        p_down=row["p_down"],
        position=row["position"],
        has_order=None if row["has_order"] is None else bool(row["has_order"]),
    )
    return Call(
        decision=decision,
        close=row["close"],
        data_hash=row["data_hash"],
        had_later_bars=bool(row["had_later_bars"]),
        version=row["version"],
        recorded_at=datetime.fromisoformat(row["recorded_at"]),
    )


def _outcome(row: sqlite3.Row) -> Outcome:
    return Outcome(
        as_of=date.fromisoformat(row["as_of"]),
        next_day=date.fromisoformat(row["date"]),
        move=row["move"],
        direction=row["direction"],
        late=bool(row["late"]),
        recorded_at=datetime.fromisoformat(row["recorded_at"]),
    )


def _backtest_day(row: sqlite3.Row) -> BacktestDay:
    return BacktestDay(date.fromisoformat(row["as_of"]), row["position"], bool(row["has_order"]), row["equity"])


def _batch(row: sqlite3.Row) -> Batch:
    scale = None if row["price_scale"] is None else Scale(row["price_scale"], row["volume_scale"])
    return Batch(unpack(row["bars"], json.loads(row["columns"])), scale)
