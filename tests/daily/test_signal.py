import csv
import json
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, time
from pathlib import Path

import pytest

import rwma_backtest as rb
from rwma_backtest import clock
from rwma_backtest.daily import journal
from tests.helpers import bars, cli, cli_json, command, plugin, walk, write

PRICES = walk(620)
JOURNAL = Path("journal/journal.sqlite")


@pytest.fixture
def evening(monkeypatch):
    """Run the signal on the evening of the last of some prices."""
    write("rwma.toml", 'sources = ["A.csv"]')

    def signal(prices, *flags, status=0, on=None):
        prices.to_csv("A.csv")
        monkeypatch.setattr(clock, "now", lambda: datetime.combine(on or prices.index[-1], time(20)).astimezone())
        found = cli_json("signal", *flags, status=status)
        return found["failed"]["A"] if status else found["signals"][0]

    return signal


def records():
    return cli_json("signal", "--history")["records"]


def test_sixty_real_days_replayed_give_the_backtests_actions(evening):
    prices = rb.load_prices("sample:nasdaq")[-900:]
    signals = [evening(prices[:days]) for days in range(841, 901)]
    daily = rb.backtest(prices).daily[-60:]
    assert [(each["action"], each["p_up"]) for each in signals] == list(zip(daily.action, daily.p_up, strict=True))
    assert [each["changed"] for each in signals] == [None, *(daily.action != daily.action.shift())[1:]]
    assert not any(each["old"] or each["notes"] for each in signals)
    (record,) = records()
    hits = ((daily.action == "BUY") == (daily.close.shift(-1) > daily.close))[
        daily.close.pct_change().shift(-1).abs() >= 1e-6
    ]
    assert (record["scored"], record["hit_rate"], record["late"]) == (len(hits), pytest.approx(hits.mean()), 0)
    again = cli_json(*shlex.split(signals[-1]["command"])[1:], "--no-report")["next"]
    assert again == {key: signals[-1][key] for key in again}


def test_the_start_stays_pinned_as_the_history_grows(evening):
    first, later = evening(PRICES[:300]), evening(PRICES)
    assert first["start"] == later["start"] != rb.backtest(PRICES).summary()["start"]


def test_running_twice_records_once_and_no_day_is_filled_in(evening):
    for days in (600, 600, 605, 603):
        last = evening(PRICES[:days])
    assert "Not recorded" in last["notes"][-1]
    assert [call["as_of"] for call in records()[0]["calls"]] == [str(PRICES.index[at].date()) for at in (599, 604)]


def test_lost_history_is_an_error_that_says_how_to_begin_anew(evening):
    evening(PRICES[:600])
    assert "--anew" in evening(PRICES[30:601], status=1)
    for flags in (["--anew"], ["--anew"], []):
        evening(PRICES[30:601], *flags)
    assert [len(record["calls"]) for record in records()] == [1, 1]


def test_revised_prices_are_reported_and_the_recorded_call_stands(evening):
    revised = PRICES[:600].copy()
    recorded = evening(revised, "-s", "momentum:days=1")["action"]
    assert not evening(revised * 0.97, "-s", "momentum:days=1")["notes"]  # a dividend's adjustment
    revised.iloc[-1, 3] *= 0.9 if recorded == "BUY" else 1.1
    signal = evening(revised, "-s", "momentum:days=1")
    assert "revised" in signal["notes"][0] and signal["as_of"] in signal["notes"][0]
    assert signal["recorded_action"] == records()[0]["calls"][0]["action"] == recorded != signal["action"]
    assert len(records()[0]["revisions"]) == 1


def test_changed_settings_or_code_begin_a_new_record(evening):
    numbers = [
        evening(PRICES)["record"],
        evening(PRICES, "--seed", 1)["record"],
        evening(PRICES, "--seed", 0)["record"],
    ]
    for sign in ("", "", "-"):
        numbers.append(evening(PRICES, "--plugins", plugin("a.py", f"return {sign}bars.close.diff()"))["record"])
    assert numbers == [1, 2, 1, 3, 3, 4]


def test_late_calls_are_marked_and_left_out(evening):
    assert evening(PRICES[:600], on=PRICES.index[603])["old"]
    evening(PRICES[:604])
    evening(PRICES[:605])
    (record,) = records()
    assert ([call["late"] for call in record["calls"]], record["scored"]) == ([True, False, False], 1)
    assert "(late)" in cli("signal", "--history", "A.csv", "--csv", "calls.csv").stdout
    rows = list(csv.DictReader(Path("calls.csv").read_text().splitlines()))
    assert [row["late"] for row in rows] == ["True", "False", "False"]
    assert "is an input" in cli("signal", "--history", "--csv", "A.csv", status=1).stderr


def test_it_never_falls_back_on_a_sample_and_keeps_its_journal_out_of_caches():
    assert "no source" in cli("signal", status=1).stderr
    PRICES.to_csv("A.csv")
    assert "OLD DATA" in cli("signal", "A.csv", "lost.csv", status=3).stdout
    assert Path("user-data/journal.sqlite").exists()


def test_runs_at_once_record_one_call(evening):
    PRICES.to_csv("A.csv")
    processes = [subprocess.Popen(command("signal", "--json"), stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(process.communicate()[0])["signals"][0]["record"] for process in processes] == [1, 1, 1]
    assert [len(record["calls"]) for record in records()] == [1]


def test_a_kill_in_mid_write_loses_nothing(evening):
    evening(PRICES[:600])
    before = records()
    PRICES[:601].to_csv("A.csv")
    script = """
import os
from rwma_backtest.cli.main import rwma
from rwma_backtest.workspace import daily
def die(journal, *_):
    journal.add("seen", symbol="", source="", dates=bytes(9_000_000))  # too much for memory, so the file is changed
    os._exit(9)
daily.note_outcomes = die
rwma(["signal"])
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert records() == before
    evening(PRICES[:601])
    assert len(records()[0]["calls"]) == 2


def test_a_full_disk_loses_nothing(evening, monkeypatch):
    evening(PRICES[:100])
    before, connect = records(), sqlite3.connect

    def without_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(journal.sqlite3, "connect", without_room)
    assert "disk is full" in evening(PRICES, status=1)
    assert records() == before


def test_the_journal_refuses_rewriting_and_a_newer_format(evening):
    evening(PRICES)
    with closing(sqlite3.connect(JOURNAL)) as connection:
        with pytest.raises(sqlite3.IntegrityError, match="never rewritten"):
            connection.execute("UPDATE calls SET action = 'BUY'")
        connection.rollback()
        connection.execute("PRAGMA user_version = 2")
    assert "newer rwma" in evening(PRICES, status=1)


def test_a_journal_of_format_1_opens_and_its_record_continues():
    JOURNAL.parent.mkdir()
    with closing(sqlite3.connect(JOURNAL)) as connection:
        connection.executescript(Path(__file__).with_name("journal-format-1.sql").read_text())
    write("rwma.toml", 'sources = ["A.csv"]\nstrategies = ["momentum:days=1"]')
    bars([100, 101, 99, 98, 102]).to_csv("A.csv")
    assert cli_json("signal")["signals"][0]["previous"] == {"as_of": "2024-03-07", "action": "SELL"}
    (record,) = records()
    assert [call["result"] for call in record["calls"]] == ["hit", "miss", "pending"]
