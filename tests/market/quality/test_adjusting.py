"""Splits and dividends are put in, or the run stops and names the day and the remedy."""

import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import FAULTS, cli, cli_json, walk, write
from tests.market.quality.runs import day, gain, run, scaled, warnings_of


def test_raw_opens_beside_an_adjusted_close_are_never_traded():
    summary = run(FAULTS / "raw_open_adjusted_close.csv")
    assert list(summary["fills"]) == ["next close"]
    assert abs(summary["learner"]["total_return"]) < 0.02
    prices = walk(200)
    with pytest.raises(rb.DataError, match="one side of the closes"):
        run(scaled(prices[["open", "close"]], slice(None), 1.02, ["open"]))
    with pytest.raises(rb.DataError, match="outside the day's range"):
        run(scaled(prices, slice(None), 0.985, ["close"]).rename(columns={"close": "Adj Close"}))


def test_an_adjusted_close_scales_every_price():
    path = write("a.csv", "Date,Open,Close,Adj Close\n2024-03-04,98,100,50\n2024-03-05,50,50,50\n")
    for columns in ({}, {"close": "Adj Close"}):
        assert rb.load_prices(path, columns=columns).to_numpy().tolist() == [[49, 50], [50, 50]]
    assert rb.load_prices(path, raw_close=True).to_numpy().tolist() == [[98, 100], [50, 50]]


def test_an_unadjusted_split_stops_the_run_and_its_advice_mends_it():
    words = ["run", FAULTS / "unadjusted_split.csv", "-s", "always_up", "--cost-bps", 0, "--no-report"]
    assert "--split 2023-04-03=3 " in cli(*words, status=1).stderr
    mended = cli_json(*words, "--split", "2023-04-03=3")
    assert mended["learner"]["total_return"] == pytest.approx(20 / 19.97 - 1)
    assert cli_json(*mended["command"].split()[1:], "--no-report")["learner"] == mended["learner"]
    for real in ("none", "2023-04-03=1"):
        assert cli_json(*words, "--split", real)["learner"]["total_return"] == pytest.approx(20 / 59.91 - 1)


@pytest.mark.parametrize("wrong", [{"2023-04-03": 2}, {"2023-04-03": "1:3"}, {"2023-03-31": 3}])
def test_a_split_that_does_not_fit_is_refused(wrong):
    with pytest.raises(rb.DataError, match="does not fit"):
        run(FAULTS / "unadjusted_split.csv", splits=wrong)


def test_a_frame_remembers_what_was_settled_when_it_was_loaded():
    for splits in ("none", {"2023-04-03": 1}, {"2023-04-03": "3:1"}):
        path = FAULTS / "unadjusted_split.csv"
        assert gain(rb.load_prices(path, splits=splits)) == gain(path, splits=splits)


def test_each_symbol_has_its_own_options():
    write("a.csv", (FAULTS / "unadjusted_split.csv").read_text())
    walk(50).set_axis(pd.bdate_range("2023-02-06", periods=50)).to_csv("b.csv")
    words = ["run", "a.csv", "b.csv", "-s", "always_up", "--no-report"]
    assert "[symbols" in cli(*words, status=3).stdout
    assert "[symbols" in cli(*words, "--split", "2023-04-03=3", status=1).stderr
    write("rwma.toml", "[symbols.a]\nsplits = { 2023-04-03 = 3 }\n")
    assert abs(cli_json(*words)["symbols"]["a"]["learner"]["total_return"]) < 0.01


def test_a_crash_in_adjusted_prices_is_no_split():
    halved = scaled(walk(200), slice(100, None), 0.5)
    assert warnings_of(halved.assign(adj_close=halved.close)) == ""


def test_volume_is_counted_in_todays_shares():
    given = pd.read_csv(FAULTS / "split_volume.csv")
    already = given.drop(columns="volume").rename(columns={"adjVolume": "volume"})
    for source in (FAULTS / "split_volume.csv", given.drop(columns="adjVolume"), already):
        assert rb.load_prices(source).volume.tolist() == [2000] * 4
    assert rb.load_prices(FAULTS / "unadjusted_split.csv", splits={"2023-04-03": 3}).volume.iloc[0] == 27_000


def test_a_wrong_adjusted_close_stops_the_run():
    prices = walk(200)
    wrong = prices.assign(adj_close=scaled(prices, slice(100), 0.6).close)
    for source in (wrong, rb.load_prices(wrong)):
        with pytest.raises(rb.DataError, match=f"{day(prices, 100)}.*--raw-close"):
            run(source, splits="none")
    assert gain(wrong, raw_close=True) == gain(prices)
    assert gain(wrong, end=day(prices, 99)) == pytest.approx(gain(prices[:100]))


def test_the_assumptions_say_when_dividends_may_be_missing():
    prices = walk(50)
    assert "only if the source" in " ".join(run(prices)["assumptions"])
    assert "only if the source" not in " ".join(run(prices.assign(adj_close=prices.close))["assumptions"])


@pytest.mark.parametrize(("factor", "ratio"), [(1 / 2.5, "2.5"), (1 / 9, "9"), (3.5, "1:3.5"), (13.5, "1:13.5")])
def test_a_split_of_an_unusual_ratio_is_named_with_that_ratio(factor, ratio):
    prices = walk(200)
    with pytest.raises(rb.DataError, match=f"--split {day(prices, 100)}={ratio} "):
        run(scaled(prices, slice(100, None), factor))


def test_a_reverse_split_that_the_adjusted_close_missed_stops_the_run():
    prices = scaled(walk(200), slice(100, None), 5)
    with pytest.raises(rb.DataError, match=f"{day(prices, 100)}=1:5 "):
        run(prices.assign(adj_close=prices.close))
