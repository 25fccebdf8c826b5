"""Making and recording calls."""

import json
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import rwma_backtest as rb
from rwma_backtest.daily import signal as daily_signal
from tests.daily.helpers import FOLLOW, JOURNAL, PRICES, records, results, tables
from tests.helpers import bars, cli, cli_json, command


def test_sixty_real_days_replayed_give_the_backtests_actions(signal):
    prices = rb.load_prices("sample:nasdaq")[-900:]
    signals = [signal(prices[:days]) for days in range(841, 901)]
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


def test_the_start_stays_pinned_as_the_history_grows(signal):
    first, later = signal(PRICES[:300]), signal(PRICES)
    assert first["start"] == later["start"] != rb.backtest(PRICES).summary()["start"]


def test_running_twice_records_once_and_no_day_is_filled_in(signal):
    for days in (600, 600, 605):
        signal(PRICES[:days])
    unrecorded = signal(PRICES[:603], status=3)
    assert "Not recorded" in unrecorded["notes"][-1] and unrecorded["recorded_action"] is None
    assert [call["as_of"] for call in records()[0]["calls"]] == [str(PRICES.index[at].date()) for at in (599, 604)]


@pytest.mark.parametrize("at", ["2024-03-06 20:00", "2024-03-07 08:00"])
def test_the_last_call_made_in_time_counts_and_the_earlier_one_is_kept(signal, at):
    assert signal(bars([100, 101, 102]), *FOLLOW, at="2024-03-06 12:00")["action"] == "BUY"
    night = signal(bars([100, 101, 99]), *FOLLOW, at=at)
    assert night["recorded_action"] == "SELL"
    assert (
        len(night["notes"]) == 1 and "replaces" in night["notes"][0] and "BUY at 2024-03-06 12:00" in night["notes"][0]
    )
    assert not signal(bars([100, 101, 99]), *FOLLOW, at=at)["notes"]
    assert signal(bars([100, 101, 99, 98]), *FOLLOW)["previous"] == {"as_of": "2024-03-06", "action": "SELL"}
    assert results() == ["replaced", "hit", "pending"]
    assert (records()[0]["scored"], records()[0]["hit_rate"]) == (1, 1)


def test_an_outcome_seen_at_noon_is_scored_again_at_night(signal):
    signal(bars([100, 101, 102]), *FOLLOW)
    for close, hour, result in ((103.02, 12, "hit"), (104.04, 14, "hit"), (96.9, 20, "miss")):
        signal(bars([100, 101, 102, close]), *FOLLOW, at=f"2024-03-07 {hour}:00")
        first = records()[0]["calls"][0]
        assert (first["result"], first["move"]) == (result, pytest.approx(close / 102 - 1))


def test_no_call_is_replaced_once_its_outcome_can_be_known(signal):
    signal(bars([100, 101, 102]), *FOLLOW)
    late = signal(bars([100, 101, 99]), *FOLLOW, at="2024-03-07 12:00", status=3)
    assert (late["action"], late["recorded_action"]) == ("SELL", "BUY")
    assert "Not recorded" in late["notes"][0] and "2024-03-06" in late["notes"][1]
    assert (results(), len(records()[0]["revisions"])) == (["pending"], 1)


def test_nor_when_the_option_end_hides_the_outcome(signal):
    signal(bars([100, 101, 102]), *FOLLOW)
    hidden = signal(bars([100, 101, 99, 90]), *FOLLOW, "--end", "2024-03-06", at="2024-03-07 09:00", status=3)
    assert "NOT TODAY'S CALL" in hidden["notes"][0] and hidden["recorded_action"] == "BUY"


def test_a_revision_is_named_once_and_a_rescaling_is_none(signal):
    cents = PRICES.round(2)
    signal(cents[:600])
    rescaled = (cents * 0.987).round(2)
    assert not signal(rescaled[:601])["notes"]
    rescaled.iloc[300, :4] += 0.5
    (note,) = signal(rescaled[:602])["notes"]
    assert f"on 2 days ({PRICES.index[300].date()}, {PRICES.index[301].date()})" in note
    assert not signal(rescaled[:603])["notes"]
    assert records()[0]["revisions"] == [f"{PRICES.index[601].date()}: {note}"]


def test_it_never_falls_back_on_a_sample_and_keeps_its_journal_out_of_caches():
    assert "no source" in cli("signal", status=1).stderr
    PRICES.to_csv("A.csv")
    assert "OLD DATA" in cli("signal", "A.csv", "lost.csv", status=3).stdout
    assert Path("user-data/journal.sqlite").exists()


def test_runs_at_once_record_one_call(signal):
    PRICES.to_csv("A.csv")
    processes = [subprocess.Popen(command("signal", "--json"), stdout=subprocess.PIPE) for _ in range(3)]
    assert [json.loads(process.communicate()[0])["signals"][0]["record"] for process in processes] == [1, 1, 1]
    assert [len(record["calls"]) for record in records()] == [1]


def test_a_run_that_another_overtakes_goes_on_from_that_ones_start(signal, monkeypatch):
    draft_alone = daily_signal.draft_alone

    def overtaken(*arguments, **keywords):
        draft = draft_alone(*arguments, **keywords)
        monkeypatch.setattr(daily_signal, "draft_alone", draft_alone)
        PRICES[:300].to_csv("A.csv")
        rb.signal("A.csv", workspace=".")
        return draft

    monkeypatch.setattr(daily_signal, "draft_alone", overtaken)
    assert signal(PRICES)["start"] == rb.backtest(PRICES[:300]).summary()["start"]
    assert [len(record["calls"]) for record in records()] == [2]


def test_a_kill_in_mid_write_loses_nothing(signal):
    signal(PRICES[:600])
    before = records()
    PRICES[:601].to_csv("A.csv")
    script = """
import os
from rwma_backtest.cli.main import rwma
from rwma_backtest.daily import signal
from rwma_backtest.daily.entries import Revision
def die(journal, record, prices, timing, since):
    journal.add_revision(record, Revision("x" * 9_000_000, timing.now))  # too much for memory, so the file is changed
    os._exit(9)
signal.score_calls = die
rwma(["signal"])
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert records() == before
    signal(PRICES[:601])
    assert len(records()[0]["calls"]) == 2


def test_a_full_disk_loses_nothing(signal, monkeypatch):
    signal(PRICES[:100])
    before, connect = records(), sqlite3.connect

    def without_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(sqlite3, "connect", without_room)
    assert "disk is full" in signal(PRICES, status=1)
    assert records() == before


def test_the_journal_refuses_rewriting_and_a_newer_format(signal):
    signal(PRICES[:600])
    signal(PRICES)
    with closing(sqlite3.connect(JOURNAL)) as connection:
        for table in [name for name, rows in tables().items() if rows]:
            for statement in (f"UPDATE {table} SET rowid = 99", f"DELETE FROM {table}"):
                with pytest.raises(sqlite3.IntegrityError, match="never rewritten"):
                    connection.execute(statement)
        connection.rollback()
        connection.execute("PRAGMA user_version = 4")
    assert "newer rwma" in signal(PRICES, status=1)


def test_a_journal_of_no_bytes_is_said_to_be_so(signal):
    signal(PRICES)
    JOURNAL.write_bytes(b"")
    assert "is an empty file" in cli("signal", "--history").stderr
    assert "is an empty file" in cli("signal").stderr
    assert "empty file" not in cli("signal").stderr
    JOURNAL.unlink()
    assert "empty file" not in cli("signal").stderr


def test_a_damaged_journal_is_left_as_it_is(signal):
    signal(PRICES)
    damaged = JOURNAL.read_bytes()[:5000]
    JOURNAL.write_bytes(damaged)
    assert "left as it was" in signal(PRICES, status=1)
    assert JOURNAL.read_bytes() == damaged
