"""Journals that earlier releases wrote, where only the format differs. test_upgrade.py has the change of method."""

import sqlite3

import pytest

from rwma_backtest.daily import setup
from tests.daily.helpers import FOLLOW, JOURNAL, records, restore, results, tables
from tests.helpers import bars, plugin

CLOSES = [100, 101, 99, 98, 102, 103, 101]
FULL = bars(CLOSES, open=[close - 0.25 for close in CLOSES], volume=[1000] * 7)
MINE = ("-s", "mine", "--plugins", "a.py")
BODY = "return bars.close.diff()"


@pytest.fixture(autouse=True)
def as_when_frozen(monkeypatch):
    """The frozen records go on only under the method that made their calls."""
    monkeypatch.setattr(setup, "METHOD_CHANGES", ())


@pytest.fixture
def signal(signal):
    return lambda prices, *flags, **options: signal(prices, *flags, "--prior", "equal", **options)


def test_a_record_of_format_1_goes_on(signal):
    restore("journal-format-1.sql")
    found = signal(bars(CLOSES[:5]), *FOLLOW)
    assert (found["previous"], found["notes"]) == ({"as_of": "2024-03-07", "action": "SELL"}, [])
    assert results() == ["hit", "miss", "pending"]


def test_its_closes_serve_for_revisions_and_for_joining(signal):
    restore("journal-format-1.sql")
    assert "1 day (2024-03-07)" in signal(bars([100, 101, 99, 97, 102]), *FOLLOW)["notes"][0]
    assert signal(bars([100, 101, 99, 97, 102, 103])[2:], *FOLLOW)["record"] == 1


@pytest.mark.parametrize("name", ["journal-format-1.sql", "journal-format-1-spoiled.sql", "journal-format-2.sql"])
def test_every_row_survives_the_migration(signal, name):
    restore(name)
    old, shown = tables(), records()
    signal(bars(CLOSES), "-s", "always_up", "--end", "2024-03-06", status=3)
    new = tables()
    assert "backtest_days" in new
    for table in old.keys() - {"seen"}:
        for before, after in zip(old[table], new[table][: len(old[table])], strict=True):
            before.pop("fingerprint", None)
            assert before.items() <= after.items()
    assert records()[:-1] == shown


@pytest.mark.parametrize("name", ["journal-format-1.sql", "journal-format-2.sql"])
def test_an_older_format_is_read_without_writing(signal, monkeypatch, name):
    restore(name)
    before, connect = JOURNAL.read_bytes(), sqlite3.connect

    def read_only(path, **options):  # a file's permissions would not stop root
        return connect(path if path == ":memory:" else f"file:{path}?mode=ro", uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert (results()[0], results()[-1]) == ("hit", "pending")
    assert JOURNAL.read_bytes() == before


def test_a_journal_spoiled_by_a_date_in_2032_goes_on_recording(signal):
    restore("journal-format-1-spoiled.sql")
    assert results() == ["hit", "pending", "misdated"]
    assert len(records()[0]["revisions"]) == 1
    plugin("a.py", BODY)
    found = signal(FULL[:6], *MINE)
    assert (found["record"], found["recorded_action"], found["previous"]["as_of"]) == (1, "BUY", "2024-03-07")
    plugin("a.py", f"{BODY}  # a comment, which format 1 would have counted")
    assert not signal(FULL, *MINE)["notes"]
    assert results() == ["hit", "miss", "misdated", "miss", "pending"]


def test_a_record_of_format_1_knows_other_code_and_other_columns(signal):
    restore("journal-format-1-spoiled.sql")
    plugin("a.py", "return -bars.close.diff()")
    assert ": the plugins' code changed." in signal(FULL, *MINE)["notes"][0]
    plugin("a.py", BODY)
    assert ": the prices lost volume." in signal(FULL.drop(columns="volume"), *MINE)["notes"][0]


def test_format_1_kept_too_little_to_join_other_columns(signal):
    restore("journal-format-1-spoiled.sql")
    plugin("a.py", BODY)
    assert "no full copy" in signal(FULL[1:6], *MINE, status=1)
    signal(FULL[:6], *MINE)
    assert signal(FULL[1:], *MINE)["record"] == 1


def test_a_record_of_format_2_goes_on_from_its_kept_prices(signal):
    restore("journal-format-2.sql")
    plugin("a.py", BODY)
    found = signal((FULL * [0.5, 0.5, 2])[2:], *MINE)
    assert (found["record"], found["notes"]) == (1, [])
    assert results() == ["hit", "replaced", "miss", "hit", "miss", "pending"]
