"""Every figure of `signal --history`, against hand arithmetic."""

import csv
from pathlib import Path

import pytest

from tests.daily.helpers import FOLLOW, records
from tests.helpers import bars, cli, cli_json, walk

# The one expert follows the last move, and abstains after a flat day.
CLOSES = [100, 80, 100, 110, 99, 99, 198, 297, 148.5, 118.8]
ROWS = [
    "2024-03-06 BUY 2024-03-06 20:00 hit 100.0% +10.00%",
    "2024-03-07 BUY 2024-03-07 20:00 miss 100.0% -10.00%",
    "2024-03-08 SELL 2024-03-08 20:00 flat 0.0% +0.00%",
    "2024-03-11 CASH 2024-03-11 20:00 cash 0.0% +100.00%",
    "2024-03-12 BUY 2024-03-13 13:00 hit (late) 100.0% +50.00%",
    "2024-03-13 BUY 2024-03-13 20:00 miss 100.0% -50.00%",
    "2024-03-14 SELL 2024-03-14 20:00 hit 0.0% -20.00%",
    "2024-03-15 SELL 2024-03-15 20:00 pending 0.0% n/a",
]


@pytest.fixture
def eight_days(signal):
    for days in range(3, 11):
        signal(bars(CLOSES[:days]), *FOLLOW, at="2024-03-13 13:00" if days == 7 else None)


def test_the_table_and_the_hit_rate(eight_days):
    lines = [" ".join(line.split()) for line in cli("signal", "--history").stdout.splitlines()]
    assert lines[0] == "A, record 1, begun on 2024-03-06"
    assert lines[1].startswith("A.csv from 2024-03-05; 1 expert, code e3b0c442; band=0, cost_bps=5,")
    assert [line for line in lines if line.startswith("2024")] == ROWS
    assert "Hit rate so far: 50.0% of 5 scored calls." in lines  # two hits, two misses and half for cash
    assert "Left out: 1 late call, recorded after the outcome was known." in lines


def test_json_and_csv_hold_the_same(eight_days, signal):
    signal(bars([*CLOSES, 59.4]), *FOLLOW)  # a third hit
    (record,) = cli_json("signal", "--history", "A.csv", "--csv", "calls.csv")["records"]
    assert (record["scored"], record["hit_rate"], record["late"]) == (6, pytest.approx(3.5 / 6), 1)
    calls = record["calls"]
    assert [call["close"] for call in calls] == [*CLOSES[2:], 59.4]
    assert [call["p_up"] - call["p_down"] for call in calls] == [1, 1, -1, 0, 1, 1, -1, -1, -1]
    assert [call["position"] for call in calls] == [1, 1, -1, 0, 0, 0, 0, 0, 0]  # the short from 99 is ruined at 198
    assert [call["move"] for call in calls] == pytest.approx([0.1, -0.1, 0, 1, 0.5, -0.5, -0.2, -0.5, None])
    assert [call["outcome_date"] for call in calls] == [*(call["as_of"] for call in calls[1:]), None]
    written = [{key: "" if value is None else str(value) for key, value in call.items()} for call in calls]
    rows = list(csv.DictReader(Path("calls.csv").read_text().splitlines()))
    assert rows == [{"record": "1", "symbol": "A", **call} for call in written]
    assert "is an input" in cli("signal", "--history", "--csv", "A.csv", status=1).stderr


def test_a_long_record_shows_its_last_thirty_calls(signal):
    for days in range(3, 35):
        signal(walk(34)[:days], *FOLLOW)
    shown = cli("signal", "--history").stdout
    assert shown.count(" 20:00") == 30 and "and 2 earlier calls" in shown
    assert len(records()[0]["calls"]) == 32
    assert "no such calls" in cli("signal", "--history", "B.csv").stdout
