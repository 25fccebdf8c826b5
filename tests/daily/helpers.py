import sqlite3
from contextlib import closing
from pathlib import Path

from tests.helpers import cli_json, walk

PRICES = walk(620)
JOURNAL = Path("journal/journal.sqlite")
FOLLOW = ("-s", "momentum:days=1")  # BUY after a rise, SELL after a fall


def records():
    return cli_json("signal", "--history")["records"]


def results(record=0):
    return [call["result"] for call in records()[record]["calls"]]


def restore(name):
    """Make the workspace's journal from a frozen dump."""
    JOURNAL.parent.mkdir()
    with closing(sqlite3.connect(JOURNAL)) as connection:
        connection.executescript(Path(__file__).with_name(name).read_text())


def tables():
    """Every row of the journal, by table."""
    with closing(sqlite3.connect(JOURNAL)) as connection:
        connection.row_factory = sqlite3.Row
        names = [row["name"] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: [dict(row) for row in connection.execute(f"SELECT * FROM {name}")] for name in names}
