"""The track record in money, against hand arithmetic and the backtest."""

from pathlib import Path

import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.daily import setup
from tests.daily.helpers import FOLLOW, PRICES, records, restore
from tests.helpers import bars, cli, cli_json, plugin, walk

# The one expert follows the last move: BUY after 100 and 110, SELL after 99, and BUY after 108.9.
CLOSES = [100, 80, 100, 110, 99, 108.9, 98.01]
FLAGS = (*FOLLOW, "--long-only", "--fill", "close", "--cost-bps", 100)
BOUGHT, SOLD = 1 / 1.01, 0.99
EVERY_DAY = BOUGHT * 0.99 * SOLD * BOUGHT * 0.9
HELD = BOUGHT * 0.9801


def money():
    return records()[0]["money"]


def test_with_every_call_it_is_the_backtest(signal):
    for days in range(3, 8):
        signal(bars(CLOSES[:days]), *FLAGS)
    assert money() == {
        "start": "2024-03-06",
        "end": "2024-03-12",
        "missed_days": 0,
        "followed": pytest.approx(EVERY_DAY - 1),
        "backtest": pytest.approx(EVERY_DAY - 1),
        "buy_and_hold": pytest.approx(HELD - 1),
    }


@pytest.mark.parametrize("is_late", [False, True], ids=["skipped", "late"])
def test_a_missed_day_keeps_the_last_position(signal, is_late):
    for days in range(3, 8):
        if days != 5:
            signal(bars(CLOSES[:days]), *FLAGS)
        elif is_late:
            signal(bars(CLOSES[:days]), *FLAGS, "--calendar", "XNYS", at="2024-03-11 20:00")
    found = money()
    assert (found["followed"], found["backtest"]) == pytest.approx((HELD - 1, EVERY_DAY - 1))
    shown = [" ".join(line.split()) for line in cli("signal", "--history", "--cash", 50_000).stdout.splitlines()]
    assert "Recorded calls 48,519.80 -1,480.20 -2.96%" in shown  # 50,000 / 1.01 x 0.9801
    assert "Backtest 43,235.47 -6,764.53 -13.53%" in shown
    assert "On 1 day without a call in time, the last position was kept." in shown
    assert shown[-1] == "Chart: reports/track-record-1.png"
    assert Path("reports/track-record-1.png").read_bytes().startswith(b"\x89PNG")


def test_revised_prices_change_the_backtest_and_not_the_recorded_calls(signal):
    for days in range(3, 7):
        signal(bars(CLOSES[:days]), *FLAGS)
    signal(bars([100, 80, 100, 102, 104, 108.9, 98.01]), *FLAGS)  # which never fell before the last day
    assert money()["backtest"] == pytest.approx(HELD - 1)
    assert money()["followed"] == pytest.approx(BOUGHT * 1.04 * SOLD * BOUGHT * 0.9 - 1)


def test_there_is_no_money_before_a_call_has_had_a_day(signal):
    signal(bars(CLOSES), *FLAGS)
    assert money() is None and "No money to show yet" in cli("signal", "--history").stdout
    assert not Path("reports").exists()


@pytest.mark.parametrize(
    "options",
    [{"short_bps": 300, "interest_pct": 4}, {"draw": "fractional", "band": 0.05, "fee": 3}],
    ids=["shorts and interest", "a band and a fee"],
)
def test_the_records_terms_apply(signal, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    for days in range(590, 621):
        start = signal(PRICES[:days], *flags)["start"]
    same_days = rb.backtest(PRICES, learn_from=start, start=PRICES.index[589], **options).summary()
    found = cli_json("signal", "--history", "--no-report", "--fee", options.get("fee", 0))["records"][0]["money"]
    assert found["followed"] == found["backtest"] == pytest.approx(same_days["learner"]["total_return"])
    assert found["buy_and_hold"] == pytest.approx(same_days["buy_and_hold"]["total_return"])


def test_separate_accounts_are_added_up_by_their_shares(set_clock):
    prices = {"A": bars([50, 100, 110, 121]), "B": bars([100, 100, 90, 81])}
    for day in prices["A"].index[1:]:
        set_clock(day + pd.Timedelta(hours=20))
        so_far = {name: each[:day] for name, each in prices.items()}
        rb.signal(so_far, strategies="always_up", fill="close", cost_bps=0, workspace=".")
    (portfolio,) = cli_json("signal", "--history", "--workspace", ".", "--weight", "A=1", "--weight", "B=3")[
        "portfolios"
    ]
    assert portfolio["money"]["followed"] == pytest.approx((2 * 1.21 + 3 * 0.81) / 5 - 1)  # A had doubled by then
    assert (portfolio["hit_rate"], portfolio["chart"]) == (0.5, "reports/track-record-1.png")


def test_a_chart_that_cannot_be_written_is_a_warning(signal):
    for days in (50, 51):
        signal(walk(days), *FOLLOW)
    Path("reports").touch()
    shown = cli("signal", "--history")
    assert "Recorded calls" in shown.stdout and "There is no chart" in shown.stderr


@pytest.mark.parametrize("name", ["journal-format-1-spoiled.sql", "journal-format-2.sql"])
def test_an_older_journal_has_money_but_no_backtest(signal, name):
    restore(name)
    assert money()["backtest"] is None and money()["end"] < "2025"
    assert "Recorded calls" in cli("signal", "--history", "--no-report").stdout


def test_an_older_record_that_goes_on_gains_its_backtest(signal, monkeypatch):
    monkeypatch.setattr(setup, "METHOD_CHANGES", ())
    restore("journal-format-2.sql")
    plugin("a.py", "return bars.close.diff()")
    closes = [100, 101, 99, 98, 102, 103, 101]
    prices = bars(closes, open=[close - 0.25 for close in closes], volume=[1000] * 7) * [0.5, 0.5, 2]
    signal(prices, "-s", "mine", "--plugins", "a.py", "--prior", "equal")
    assert money()["backtest"] == pytest.approx(money()["followed"])
