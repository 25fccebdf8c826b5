"""`rwma orders` and `rb.orders`."""

import csv
import os
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import rwma_backtest as rb
from tests import fake_yahoo
from tests.daily.helpers import FOLLOW, JOURNAL, records
from tests.helpers import ROOT, bars, cli, cli_json, walk, write

MORNING = "2024-03-08 08:00"
# The one expert follows the last move. Both accounts are in cash until the order of today's call.
UP, DOWN = [50, 50, 50, 51], [90, 90, 90, 88]


def save(name, closes):
    Path(name).parent.mkdir(exist_ok=True)
    bars(closes, open=[close + 0.01 for close in closes]).to_csv(name)


def hold(*rows):
    write("holdings.csv", "\n".join(["Symbol,Quantity", *rows]))


def lines(*words, status=0):
    return [" ".join(line.split()) for line in cli(*words, status=status).stdout.splitlines()]


@pytest.fixture(autouse=True)
def workspace(set_clock):
    set_clock(MORNING)
    save("SPY.csv", UP)
    save("TLT.csv", DOWN)
    write("rwma.toml", 'sources = ["SPY.csv", "TLT.csv"]\nholdings = "holdings.csv"\nstrategies = ["momentum:days=1"]')
    hold("TLT,100", "AAPL,7", "CASH,1400")  # 8,800 + 1,400 = 10,200


def test_the_table_has_sales_first_and_then_the_cash():
    assert lines("orders", "--long-only") == [
        "Orders after the close of 2024-03-07, for an account of $10,200",
        "Symbol Held Target Share Order",
        "TLT 100 0 0.0% SELL 100 TLT at the open, about $8,800",
        "SPY 0 100 50.0% BUY 100 SPY at the open, about $5,100",
        "Cash left: about $5,093 after costs, from $1,400.",  # 1,400 + 8,800 - 5,100 - 0.05% of 13,900
        "Not in the run, and left alone: AAPL.",
    ]
    assert [len(record["calls"]) for record in records()] == [1, 1]


def test_json_csv_and_python_give_the_same():
    found = cli_json("orders", "--csv", "orders.csv")
    short = {"symbol": "TLT", "side": "SELL", "units": 158, "price": 88, "held": 100, "target": -58}
    assert found["orders"][0] == short | {
        "value": 158 * 88,
        "sold_short": 58,
        "share": -0.5,
        "instruction": "SELL 158 TLT at the open, about $13,900: opens a short of 58",
    }
    assert found["cash_after"] == pytest.approx(1400 + 158 * 88 * 0.9995 - 5100 * 1.0005)
    written = [{key: str(value) for key, value in each.items() if key != "instruction"} for each in found["orders"]]
    assert list(csv.DictReader(Path("orders.csv").read_text().splitlines())) == written
    assert rb.orders(["SPY.csv", "TLT.csv"], "holdings.csv", strategies="momentum:days=1", workspace=".") == found


def test_after_the_fills_there_are_none():
    hold("SPY,100", "CASH,5021.10")
    assert lines("orders", "--long-only")[0].startswith("No orders after")
    assert cli_json("orders", "--long-only")["unchanged"] == {"SPY": 100, "TLT": 0}


def test_weights_lots_and_fees_count():
    flags = ["--long-only", "--weight", "SPY=1", "--weight", "TLT=3", "--lot", 20, "--fee", 2, "--cost-bps", 0]
    found = cli_json("orders", *flags, "--cash", 2000)
    assert [each["units"] for each in found["orders"]] == [100, 60]  # a quarter of 10,800 is 52.9 shares
    assert found["cash_after"] == 2000 + 8800 - 60 * 51 - 4


def test_the_backtests_starting_cash_is_never_taken_for_the_accounts():
    write("rwma.toml", Path("rwma.toml").read_text() + "\ncash = 50000")
    assert cli_json("orders")["cash"] == 1400
    hold("TLT,100")
    assert "no row CASH" in cli("orders", status=1).stderr
    assert cli_json("orders", "--cash", 0)["equity"] == 8800
    for cash in (-9000, 1e308):
        assert "cannot be invested" in cli("orders", "--cash", cash, status=1).stderr


def test_units_are_counted_at_the_unadjusted_close():
    bars(UP, adj_close=[close / 2 for close in UP]).to_csv("SPY.csv")
    for source in ("SPY.csv", rb.load_prices("SPY.csv")):
        (order,) = rb.orders(source, {"CASH": 1100}, strategies="always_up")["orders"]
        assert (order["price"], order["instruction"]) == (51, "BUY 21 SPY at the close, about $1,070")


@pytest.mark.parametrize(
    ("spoil", "flags", "reason"),
    [
        (lambda: save("TLT.csv", DOWN[:3]), [], "TLT: OLD DATA"),
        (lambda: save("TLT.csv", DOWN[:3]), ["--joint"], "TLT: OLD DATA"),
        (lambda: write("TLT.csv", "nonsense"), [], "Left out TLT"),
        (lambda: save("TLT.csv", [90, 90, 90, 0]), [], "TLT: its last close is 0"),
        (lambda: None, ["--end", "2024-03-06"], "NOT TODAY'S CALL"),
        (lambda: None, ["--weight", "SPY=1"], "no entry for TLT"),
    ],
    ids=["old", "old in a joint run", "failed", "bankrupt", "cut short", "a weight missing"],
)
def test_one_doubtful_symbol_stops_all_orders_and_empties_yesterdays_file(spoil, flags, reason):
    cli("orders", "--csv", "orders.csv")
    spoil()
    shown = cli("orders", *flags, "--csv", "orders.csv", status=3)
    assert shown.stdout.startswith("NO ORDERS") and reason in shown.stderr
    assert len(Path("orders.csv").read_text().splitlines()) == 1
    found = cli_json("orders", *flags, status=3)
    assert (found["orders"], found["cash_after"]) == ([], None) and reason in found["objections"][0]


def test_python_raises_instead(set_clock):
    set_clock("2024-03-12 08:00")
    with pytest.raises(rb.DataError, match=r"No orders\. SPY: OLD DATA"):
        rb.orders("SPY.csv", {"CASH": 1000}, strategies="always_up")


def test_a_file_that_was_not_updated_with_the_others_is_old_on_that_evening(set_clock):
    set_clock("2024-03-07 20:00")
    save("TLT.csv", DOWN[:3])
    assert "no bar for 2024-03-07, as other symbols have" in cli("orders", status=3).stderr
    write("rwma.toml", Path("rwma.toml").read_text() + '\n[symbols.TLT]\ncalendar = "XNYS"')
    assert cli_json("orders")["orders"]


def test_a_download_that_failed_gives_none(monkeypatch, tmp_path):
    server = fake_yahoo.install(monkeypatch, tmp_path)
    assert cli_json("orders", "QQQ", "-s", "always_up")["orders"][0]["price"] == pytest.approx(
        server.bars.close.iloc[-1]
    )
    server.now += pd.Timedelta(days=1)
    server.fault = "outage"
    assert "could not be refreshed" in cli_json("orders", "QQQ", "-s", "always_up", status=3)["objections"][0]


def test_a_replay_gives_that_mornings_orders_and_records_nothing(set_clock):
    then = cli_json("orders")
    JOURNAL.unlink()
    save("SPY.csv", [*UP, 40, 30])
    save("TLT.csv", [*DOWN, 99, 100])
    set_clock("2025-01-01 08:00")
    assert cli_json("orders", "--replay", "2024-03-07") == then | {"replay": True}
    assert lines("orders", "--replay", "2024-03-07")[0].startswith("REPLAY")
    assert "OLD DATA" in cli("orders", "--replay", "2024-06-03", status=3).stderr
    assert not JOURNAL.exists()


@pytest.mark.parametrize(
    "words",
    [
        "orders --csv holdings.csv",
        "orders --holdings other.csv --csv holdings.csv",
        "orders --csv link.csv",
        "orders --csv SPY.csv",
        "signal --history --csv holdings.csv",
        "run --no-report --daily holdings.csv",
    ],
)
def test_no_output_replaces_the_holdings_or_the_prices(words):
    Path("link.csv").symlink_to("holdings.csv")
    before = Path("holdings.csv").read_text(), Path("SPY.csv").read_text()
    assert "will not be overwritten" in cli(*words.split(), status=1).stderr
    assert (Path("holdings.csv").read_text(), Path("SPY.csv").read_text()) == before


def test_a_symbol_that_is_a_formula_stays_text_in_the_csv():
    save("=1+1.csv", UP)
    cli("orders", "=1+1.csv", "--csv", "orders.csv")
    assert Path("orders.csv").read_text().splitlines()[1].startswith("'=1+1,BUY,")


def test_an_order_has_the_brokers_symbol_if_that_was_given():
    save("tlt_us_d.csv", DOWN)
    assert "--held-as tlt_us_d=TLT" in cli("orders", "tlt_us_d.csv", status=1).stderr
    (order,) = cli_json("orders", "tlt_us_d.csv", "--long-only", "--held-as", "tlt_us_d=TLT")["orders"]
    assert (order["symbol"], order["units"]) == ("TLT", 100)


def test_what_may_make_the_orders_wrong_is_noted(set_clock):
    write("holdings.csv", "Symbol,Quantity,Last Price\nTLT,400,€25.00\nCASH,1400,")
    os.utime("holdings.csv", (0, pd.Timestamp("2024-03-07 08:00").timestamp()))
    set_clock("2024-03-08 20:00")
    found = cli_json("orders")
    price, saved, late, uncounted = found["notes"]
    assert "will not count" in uncounted and "--calendar" in uncounted
    assert "price it at 25, and its last close is 88" in price
    assert "saved on 2024-03-07" in saved and "past noon" in late
    assert "about €" in found["orders"][0]["instruction"]


def test_the_morning_of_a_split_gives_no_orders():
    write("holdings.csv", "Symbol,Quantity,Price\nSPY,40,12.75\nCASH,1000,")
    assert "morning of a split" in cli("orders", status=1).stderr


def test_an_overdraft_is_mended():
    hold("SPY,105", "CASH,-255")  # 5,355 - 255 = 5,100
    found = cli_json("orders", "SPY.csv", "-s", "always_up")
    assert [(each["side"], each["units"]) for each in found["orders"]] == [("SELL", 6)]
    assert found["cash_after"] > 0


def test_a_lot_that_is_too_dear_is_named():
    assert "One lot of SPY costs more" in cli_json("orders", "--long-only", "--lot", 1000)["notes"][0]


@pytest.mark.parametrize(("at", "is_open"), [("2024-03-07 20:30", True), ("2024-03-07 21:30", False)])
def test_todays_bar_is_doubted_until_the_close(set_clock, at, is_open):
    set_clock(at)  # New York closes at 21:00 in UTC
    assert any("still open" in note for note in cli_json("orders", "--calendar", "XNYS")["notes"]) == is_open


def test_shares_that_have_drifted_are_explained_on_the_first_morning():
    save("SPY.csv", [50, 60, 80, 130])
    flags = ("-s", "always_up", "--fill", "close", "--cost-bps", 0)
    found = cli_json("orders", *flags)
    assert found["orders"][1]["share"] == pytest.approx(2.6 / (2.6 + 88 / 90))
    assert "grown to since 2024-03-04" in found["notes"][0]


def test_mistakes_in_the_command_are_named():
    assert "--holdings FILE" in cli("orders", "SPY.csv", "--ignore-config", status=1).stderr
    assert "lot must be" in cli("orders", "--lot", -1, status=1).stderr
    assert "cash must be" in cli("orders", "--cash", "nan", status=1).stderr
    assert "lost.csv: cannot read it" in cli("orders", "--holdings", "lost.csv", status=1).stderr
    assert "would pass for a symbol" in cli("orders", ".", status=1).stderr
    assert not JOURNAL.exists()


def test_the_manuals_routine_runs_from_cron(monkeypatch, tmp_path):
    manual = (ROOT / "docs" / "daily-use.md").read_text(encoding="utf-8")
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL)))
    write("trading/rwma.toml", blocks["toml"])
    write("trading/holdings.csv", blocks["csv"])
    fake_yahoo.install(monkeypatch, tmp_path)
    *_, program, words = blocks["crontab"].replace("$HOME", str(tmp_path)).split(maxsplit=6)
    cli(*shlex.split(words))
    assert program.endswith("/rwma") and Path("trading/journal/journal.sqlite").exists()
    assert set(pd.read_csv("trading/orders.csv").symbol) >= {"QQQ", "EFA", "GLD", "VNQ"}  # which it lacks


def test_thirty_symbols_fit_a_screen_with_the_changes_first(set_clock):
    for number in range(30):
        save(f"many/S{number:02}.csv", [50, 51, 52, 51 if number == 17 else 53])
    cli("signal", "many", *FOLLOW, "--long-only", "--seed", 1)
    shown = lines("signal", "many", *FOLLOW, "--long-only")
    assert len(shown) <= 36
    assert shown[2] == "S17 SELL 3.2% 0.0% 0.0% was long since 2024-03-06"  # 51 of 51 + 29 x 53
    assert shown[3] == "S00 hold 3.3% 3.3% 100.0% long since 2024-03-06"
    assert "S00: no trade: keep 3.3% of the account." in lines("signal", "many", *FOLLOW, "--long-only", "--details")


def test_the_signals_shares_are_those_of_the_whole_backtest(set_clock):
    prices = {name: walk(400, seed) for seed, name in enumerate("ABC")}
    options = {"draw": "fractional", "long_only": True, "weights": {"A": 1, "B": 2, "C": 3}}
    set_clock(prices["A"].index[-1] + pd.Timedelta(hours=20))
    found = rb.signal(prices, workspace=".", **options)
    held = {each["symbol"]: each["share"] * each["held"] for each in found["signals"]}
    assert held == pytest.approx(rb.backtest(prices, **options).positions.iloc[-1].to_dict())
    assert found["sound"] and 0 < sum(found["targets"].values()) <= 1


@pytest.mark.parametrize("flags", [[], ["--joint"]])
def test_workers_give_the_same_signals_and_journal(flags):
    for number in range(20):
        walk(300, number).to_csv(write(f"many/S{number}.csv", ""))
    alone = cli_json("signal", "many", *flags, "--jobs", 1, status=3), records()
    JOURNAL.unlink()
    assert (cli_json("signal", "many", *flags, "--jobs", 2, status=3), records()) == alone
