"""The signal of a joint account."""

import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.daily import setup
from tests.daily.helpers import JOURNAL, records, restore
from tests.helpers import cli, cli_json, walk, write

PRICES = {name: walk(400, seed) for seed, name in enumerate("ABC")}
DAYS = PRICES["A"].index
SHORT = {
    "A": pd.DataFrame({"close": [100.0, 101, 99, 98, 102, 103]}, DAYS[:6]),
    "B": pd.DataFrame({"close": [50.0, 49, 52, 53, 51, 54]}, DAYS[:6]),
}
POOL = ["rotation:days=5:top=1", "fixed_mix:every=day", "momentum:days=2"]
FLAGS = [word for spec in POOL for word in ("-s", spec)]


@pytest.fixture
def morning(set_clock):
    """Save so many bars of each symbol, and run the signal on that evening."""
    write("rwma.toml", "")

    def run(bars, *flags, symbols="ABC", status=0, prices=PRICES, since=0):
        for name, each in prices.items():
            each[DAYS[since] : DAYS[bars - 1]].to_csv(f"{name}.csv")
        set_clock(DAYS[bars - 1] + pd.Timedelta(hours=20))
        return cli_json("signal", *(f"{name}.csv" for name in symbols), *flags, status=status)

    return run


def numbers(found):
    return [each["record"] for each in found["signals"]]


def test_each_day_is_the_last_row_of_the_joint_backtest(morning):
    found = [morning(bars, *FLAGS) for bars in range(370, 401)]
    backtest = rb.backtest(PRICES, strategies=POOL)
    assert [each["targets"] for each in found] == backtest.targets[-31:].to_dict("records")
    assert found[-1]["joint"] == backtest.summary()["next"]
    assert all(numbers(each) == [1, 2, 3] and each["sound"] for each in found)
    assert rb.signal(["A.csv", "B.csv", "C.csv"], strategies=POOL, workspace=".") == found[-1]

    (portfolio,) = cli_json("signal", "--history", "B.csv", "--no-report")["portfolios"]
    same_days = rb.backtest(PRICES, strategies=POOL, learn_from=backtest.summary()["start"], start=DAYS[369]).summary()
    assert (portfolio["symbols"], portfolio["joint"], portfolio["scored"]) == (["A", "B", "C"], True, 30)
    assert portfolio["hit_rate"] == pytest.approx(same_days["learner"]["hit_rate"])
    money = portfolio["money"]
    assert money["followed"] == money["backtest"] == pytest.approx(same_days["learner"]["total_return"])
    assert money["buy_and_hold"] == pytest.approx(same_days["buy_and_hold"]["total_return"])
    shown = cli("signal", "--history", "--no-report").stdout
    assert shown.count("Joint account of A, B, C, records 1 to 3") == 1 and "and 1 earlier call" in shown


def test_no_other_account_or_universe_shares_its_records(morning):
    pool = ("-s", "momentum:days=2")
    assert numbers(morning(400, *pool)) == [1, 2, 3]
    joint = morning(400, *pool, "--joint")
    assert numbers(joint) == [4, 5, 6] and "now in a joint account" in joint["signals"][0]["notes"][0]
    fewer = morning(400, *pool, "--joint", symbols="AB")
    assert numbers(fewer) == [7, 8]
    assert numbers(morning(400, *pool, "--joint", "--weight", "A=2", "--weight", "B=1", symbols="AB")) == [9, 10]
    assert numbers(morning(400, *pool, "--joint", symbols="CBA")) == [6, 5, 4]
    assert numbers(morning(400, *pool, symbols="B")) == [2]
    without_volume = PRICES | {"B": PRICES["B"].drop(columns="volume")}
    assert numbers(morning(400, *pool, "--joint", prices=without_volume)) == [11, 12, 13]
    portfolios = cli_json("signal", "--history")["portfolios"]
    assert [each["records"] for each in portfolios] == [[1, 2, 3], [4, 5, 6], [7, 8], [9, 10], [11, 12, 13]]


def test_the_order_of_the_symbols_counts_for_an_allocation_of_ones_own(morning):
    code = "import rwma_backtest as rb\n@rb.allocation\ndef first(u):\n    return (u.close * 0 + 1).iloc[:, :1]\n"
    flags = ("--plugins", write("a.py", code), "-s", "first")
    assert numbers(morning(400, *flags, symbols="AB")) == [1, 2]
    assert numbers(morning(400, *flags, symbols="BA")) == [3, 4]


def test_its_records_begin_anew_together(morning):
    morning(390, *FLAGS)
    shorter = PRICES | {"B": PRICES["B"][100:]}
    for _ in range(2):
        assert numbers(morning(391, *FLAGS, "--anew", prices=shorter)) == [4, 5, 6]


def test_it_goes_on_when_the_sources_drop_their_early_bars(morning):
    morning(390, *FLAGS)
    found = morning(400, *FLAGS, since=300)
    assert numbers(found) == [1, 2, 3] and found["signals"][0]["command"] is None
    assert found["joint"]["p_up"] == pytest.approx(rb.backtest(PRICES, strategies=POOL).summary()["next"]["p_up"])


def test_without_one_symbol_none_has_a_call(morning):
    split = PRICES["B"].copy()
    split.iloc[350:, :4] /= 3
    for found in (
        morning(400, *FLAGS, symbols="ABX", status=1),
        morning(400, *FLAGS, prices=PRICES | {"B": split}, status=1),
    ):
        assert (found["signals"], len(found["failed"]), found["sound"]) == ([], 1, False)
    assert not JOURNAL.exists()


def test_a_symbol_that_lags_is_old_and_its_bar_replaces_the_call(morning):
    found = morning(400, *FLAGS, prices=PRICES | {"B": PRICES["B"][:-1]}, status=3)
    assert [each["old"] for each in found["signals"]] == [False, True, False]
    targets = morning(400, *FLAGS)["targets"]
    assert {each["symbol"]: each["calls"][-1]["position"] for each in records()} == targets


def test_a_symbol_that_ended_over_a_year_ago_is_delisted(morning):
    found = morning(400, *FLAGS, prices=PRICES | {"B": PRICES["B"][:100]})
    assert found["targets"]["B"] == 0 and "delisted" in found["signals"][1]["notes"][0]
    ticket = rb.orders(["A.csv", "B.csv", "C.csv"], {"B": 5, "CASH": 9000}, strategies=POOL, workspace=".")
    assert ticket["left_alone"] == ["B"] and ticket["orders"]


def test_a_market_that_is_shut_on_weekends_is_scored_once(set_clock):
    every_day = walk(120, seed=5).set_axis(pd.date_range(end="2015-04-30", periods=120))
    prices, pool = {"A": PRICES["A"][:"2015-04-30"], "COIN": every_day}, {"strategies": "fixed_mix:every=month"}
    for day in every_day.index[-15:]:
        set_clock(day + pd.Timedelta(hours=20))
        assert rb.signal({name: each[:day] for name, each in prices.items()}, workspace=".", **pool)["sound"]
    (portfolio,) = cli_json("signal", "--history", "--workspace", ".", "--no-report")["portfolios"]
    same_days = rb.backtest(prices, start=every_day.index[-15], **pool).summary()["learner"]
    assert portfolio["scored"] == 14
    assert portfolio["hit_rate"] == pytest.approx(same_days["hit_rate"])
    assert portfolio["money"]["followed"] == pytest.approx(same_days["total_return"])


def test_a_joint_account_of_format_3_goes_on(morning, monkeypatch):
    monkeypatch.setattr(setup, "METHOD_CHANGES", setup.METHOD_CHANGES[:1])
    restore("journal-format-3.sql")
    found = morning(6, "-s", "fixed_mix:every=day", symbols="AB", prices=SHORT)
    assert numbers(found) == [1, 2] and not found["signals"][0]["notes"]
    (portfolio,) = cli_json("signal", "--history", "--no-report")["portfolios"]
    same_days = rb.backtest(SHORT, strategies="fixed_mix:every=day", start=DAYS[3]).summary()["learner"]
    assert portfolio["money"]["followed"] == portfolio["money"]["backtest"] == pytest.approx(same_days["total_return"])
