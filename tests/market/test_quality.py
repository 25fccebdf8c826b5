"""Faults in prices give the right result, or an error that names the day and the remedy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.helpers import FAULTS, SHARED, bars, cli, cli_json, follow, needs_shared, scripted, walk, write

PRICES = ["open", "high", "low", "close"]
REAL = sorted([*SHARED.glob("stocks/*"), *SHARED.glob("etfs/*")])


def run(source, strategy="always_up", **options):
    return rb.backtest(source, strategies=strategy, cost_bps=0, **options).summary()


def gain(source, strategy="always_up", **options):
    return run(source, strategy, **options)["learner"]["total_return"]


def warnings_of(source, **options):
    return " ".join(run(source, **options)["warnings"])


def day(prices, row):
    return str(prices.index[row].date())


def scaled(prices, rows, factor, columns=PRICES):
    changed = prices.copy()
    changed.loc[changed.index[rows], [name for name in columns if name in prices]] *= factor
    return changed


@pytest.mark.parametrize(
    ("name", "strategy"),
    [
        ("bad_open", "always_down"),
        ("bad_open_no_range", "always_up"),
        ("halted", "always_up"),
        ("limit_up", "always_up"),
    ],
)
def test_no_money_comes_from_a_price_that_nobody_got(name, strategy):
    summary = run(FAULTS / f"{name}.csv", strategy, start="2023-03-17")
    assert summary["learner"]["total_return"] == pytest.approx(0, abs=1e-12)
    assert "2023-03-20" in summary["warnings"][0]
    assert "2023-03-20" in cli("inspect", FAULTS / f"{name}.csv").stdout


def test_a_waiting_order_is_booked_when_it_trades():
    trades = rb.backtest(FAULTS / "halted.csv", strategies="always_up", start="2023-03-17").trades
    assert trades.price.to_dict() == {pd.Timestamp("2023-03-24"): 25}


def test_a_lock_holds_only_the_side_that_finds_nobody_to_trade_with():
    up = rb.load_prices(FAULTS / "limit_up.csv")
    down = (400 / up[PRICES]).rename(columns={"high": "low", "low": "high"})
    assert gain(up, "always_down", start="2023-03-17") == pytest.approx(1 - 25 / 22)
    assert gain(down, "always_down", start="2023-03-17") == pytest.approx(0)
    assert gain(down, "always_up", start="2023-03-17") == pytest.approx(22 / 25 - 1)


def test_a_signal_on_a_locked_close_is_not_filled_there():
    assert gain(FAULTS / "limit_up.csv", start="2023-03-20", fill="close") == pytest.approx(25 / 25.2 - 1)


def test_a_holder_cannot_leave_during_a_halt():
    prices = rb.load_prices(FAULTS / "halted.csv")
    sells_before_the_halt = scripted(np.where(prices.index < "2023-03-17", 1, 0))
    assert gain(prices, sells_before_the_halt, start="2023-03-16") == pytest.approx(25 / 20.02 - 1)


def test_the_pnl_objective_pays_no_expert_for_a_trade_that_had_to_wait():
    prices = rb.load_prices(FAULTS / "halted.csv")
    pool = [scripted(np.where(prices.index < "2023-03-17", 0, 1), "buys"), scripted([0] * len(prices), "waits")]
    learner = run(prices, pool, start="2023-03-17", learner="adahedge", objective="pnl")["learner"]
    assert abs(learner["regret"]) < 0.02  # the gap of 25% across the halt is not in it


def test_funds_indices_and_thin_shares_are_neither_halted_nor_locked():
    prices = walk(volatility=0.03).round(0)
    fund = prices.assign(open=prices.close, high=prices.close, low=prices.close, volume=0.0)
    thin = prices.copy()
    thin.iloc[::7] = fund.iloc[::7].assign(volume=100.0)
    for each in (fund, thin, prices.assign(volume=0.0)):
        assert "wait" not in warnings_of(each)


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


def test_a_bankruptcy_is_a_total_loss():
    summary = run(FAULTS / "bankrupt.csv", fill="close")
    assert summary["portfolio"]["learner"]["total_return"] == pytest.approx(-0.4)
    assert summary["symbols"]["BBB"]["learner"]["ruined"]
    assert summary["symbols"]["BBB"]["next"]["action"] == "CASH"
    assert "falls to zero on 2023-02-09" in " ".join(summary["portfolio"]["alarms"])
    assert rb.backtest(FAULTS / "bankrupt.csv", strategies="momentum:days=1").report().html.exists()


def test_nothing_is_bought_at_a_price_of_zero():
    assert follow([0, 1, 1], [10, 10, 0], fill="auto").daily.equity.tolist() == [1, 1, 1]


def test_rows_of_zeros_are_days_without_trading():
    prices = walk(100)
    suspended = prices.copy()
    suspended.iloc[40:45] = 0
    assert run(suspended)["learner"] == run(prices.drop(prices.index[40:45]))["learner"]
    assert "gone bankrupt since" in run(suspended[:45])["alarms"][0]


@pytest.mark.parametrize("price", [-36.98, 0])
def test_a_price_of_zero_or_less_is_refused_only_inside_the_window(price):
    prices = bars([20, 21, price, 10, 11])
    with pytest.raises(rb.DataError, match="2024-03-06"):
        run(prices)
    for window in ({"end": "2024-03-05"}, {"start": "2024-03-07"}):
        assert run(prices, **window)["bars"] == 2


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


@pytest.mark.parametrize("absent", [[], ["open"]])
def test_a_high_and_low_from_after_the_close_are_not_used(absent):
    true = walk(1500)
    late = true.assign(close=true.open * 1.00001).drop(columns=absent)
    middle = rb.strategy(lambda bars: (bars.high + bars.low) / 2 - bars.close, name="middle")
    assert (np.sign((late.high + late.low) / 2 - late.close) == np.sign(late.close.diff().shift(-1))).mean() > 0.75
    assert run(late, middle)["learner"]["hit_rate"] == pytest.approx(0.5, abs=0.04)


def test_the_window_begins_with_the_daily_bars():
    daily = walk(600)
    weekly = walk(100, 1).set_axis(pd.date_range(end="2014-12-26", periods=100, freq="W-FRI"))
    summary = run(pd.concat([weekly * (100 / weekly.close.iloc[-1]), daily]), "momentum")
    assert summary["learner"] == run(daily, "momentum")["learner"]
    assert "daily bars begin on 2015-01-01" in summary["warnings"][0]


@pytest.mark.parametrize("price", [100.0, 100.1, 33.33, 0.007, 61234.56])
def test_on_constant_prices_only_the_baselines_vote(price):
    votes = rb.backtest(walk() * 0 + ([price] * 4 + [1000])).votes
    assert list(votes.columns[votes.any()]) == ["always_up", "always_down"]


def test_indicators_recover_from_a_hole_in_the_highs():
    clean, holed = walk(900), walk(900)
    holed.iloc[300, 1] = np.nan
    votes = rb.backtest(holed).votes
    assert votes.shape == rb.backtest(clean).votes.shape
    assert votes[-200:].equals(rb.backtest(clean).votes[-200:])


def test_gaps_and_weekly_bars_draw_warnings():
    prices = walk(200)
    assert warnings_of(prices) == ""
    assert "long gap" in warnings_of(prices.drop(prices.index[50:90]))
    assert "weekly" in warnings_of(prices[::5])


def test_weekly_bars_after_daily_ones_are_named():
    prices = walk(400)
    mixed = pd.concat([prices[:300], prices[304::5]])
    assert f"Between {day(prices, 299)} and {day(prices, 399)} there are weekly" in warnings_of(mixed)


def test_one_fault_does_not_hide_another():
    prices = scaled(walk(900), slice(800, None), 100)
    both = prices.assign(adj_close=scaled(prices, slice(100), 0.6).close)
    for options in ({"start": day(prices, 700)}, {"splits": {day(prices, 100): 1}}):
        with pytest.raises(rb.DataError, match=day(prices, 800)):
            run(both, **options)


@pytest.mark.parametrize(("factor", "ratio"), [(1 / 2.5, "2.5"), (1 / 9, "9"), (3.5, "1:3.5"), (13.5, "1:13.5")])
def test_a_split_of_an_unusual_ratio_is_named_with_that_ratio(factor, ratio):
    prices = walk(200)
    with pytest.raises(rb.DataError, match=f"--split {day(prices, 100)}={ratio} "):
        run(scaled(prices, slice(100, None), factor))


def test_a_reverse_split_that_the_adjusted_close_missed_stops_the_run():
    prices = scaled(walk(200), slice(100, None), 5)
    with pytest.raises(rb.DataError, match=f"{day(prices, 100)}=1:5 "):
        run(prices.assign(adj_close=prices.close))


def test_a_collapse_that_the_days_range_bears_out_is_a_loss():
    clean = walk(200)
    collapsed = scaled(scaled(clean, slice(100, None), 0.05), [100], 20, ["open", "high"])
    assert 1 + gain(collapsed) == pytest.approx(0.05 * (1 + gain(clean)))


def test_a_close_that_is_wrong_for_two_days_stops_the_run():
    prices = walk(200)[["close"]]
    with pytest.raises(rb.DataError, match=f"close of {day(prices, 100)}"):
        run(scaled(prices, [100, 101], 0.2))


@pytest.mark.parametrize("row", [0, 100])
def test_a_close_outside_its_own_bar_stops_the_run_though_every_jump_is_real(row):
    prices = walk(200)
    with pytest.raises(rb.DataError, match=f"close of {day(prices, row)}"):
        run(scaled(prices, [row], 0.8, ["close"]), splits="none")


def test_a_false_open_in_the_first_bars_stops_the_run():
    prices = walk(200)[["open", "close"]]
    with pytest.raises(rb.DataError, match=f"open of {day(prices, 1)}"):
        run(scaled(prices, [1], 0.7, ["open"]))


def test_a_low_that_was_stretched_does_not_vouch_for_an_open():
    prices = scaled(walk(200), [100], 0.7, ["open", "low"])
    assert gain(prices, start=day(prices, 99)) == pytest.approx(prices.close.iloc[-1] / prices.close.iloc[100] - 1)


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_a_halt_is_known_where_only_its_close_is_written(nothing):
    prices = scaled(walk(200), slice(103, None), 1.2)
    prices.iloc[100:103] = [nothing, nothing, nothing, prices.close.iloc[99], 0]
    assert gain(prices, start=day(prices, 99)) == pytest.approx(prices.close.iloc[-1] / prices.open.iloc[103] - 1)


def test_one_quiet_day_does_not_make_a_share_thin():
    prices = scaled(walk(200), slice(100, None), 1.1)
    prices.iloc[50, :4] = prices.close.iloc[49] * 1.001
    prices.iloc[100, :4] = prices.close.iloc[99] * 1.1
    assert gain(prices, start=day(prices, 99)) == pytest.approx(prices.close.iloc[-1] / prices.open.iloc[101] - 1)


def halt(prices, row):
    halted = prices.copy()
    halted.iloc[row] = [prices.close.iloc[row - 1] if name in PRICES else 0 for name in prices]
    return halted


PLANTERS = {
    "open": lambda prices, row, factor: scaled(prices, [row], factor, ["open"]),
    "open and range": lambda prices, row, factor: scaled(
        prices, [row], factor, ["open", "high" if factor > 1 else "low"]
    ),
    "high": lambda prices, row, factor: scaled(prices, [row], factor, ["high"]),
    "low": lambda prices, row, factor: scaled(prices, [row], factor, ["low"]),
    "close": lambda prices, row, factor: scaled(prices, [row], factor, ["close"]),
    "bar": lambda prices, row, factor: scaled(prices, [row], factor),
    "split": lambda prices, row, factor: scaled(prices, slice(row), factor),
    "adjustment": lambda prices, row, factor: prices.assign(adj_close=scaled(prices, slice(row), factor).close),
    "zeros": lambda prices, row, factor: scaled(prices, [row], 0, prices.columns),
    "halt": lambda prices, row, factor: halt(prices, row),
}


def check_planted(prices, fault, row, factor, side):
    """An expert that trades on the very day of the fault, and so gains most from it, gains only that day's move."""
    faulty = PLANTERS[fault](prices, row, factor)
    eve = prices.index[row - 1]
    turns = rb.strategy(lambda bars: np.where(bars.index < eve, 0, side), name="turns")
    window = {"start": prices.index[row - 2], "end": prices.index[row + 5]}
    try:
        found = gain(faulty, turns, **window)
    except rb.DataError as error:
        assert day(prices, row) in str(error)
        return
    around = prices.iloc[row - 1 : row + 2].filter(PRICES).to_numpy()
    assert abs(found - gain(prices, turns, **window)) <= 1.2 * (around.max() / around.min() - 1)


planted = {
    "fault": st.sampled_from(list(PLANTERS)),
    "row": st.integers(30, 290),
    "factor": st.sampled_from([0.01, 0.1, 0.25, 0.5, 2, 3, 10, 100]),
    "side": st.sampled_from([-1, 1]),
}


@settings(max_examples=300)
@given(
    st.integers(0, 999),
    st.sampled_from([[*PRICES, "volume"], ["open", "close"], ["close"]]),
    st.fixed_dictionaries(planted),
)
def test_a_planted_fault_never_makes_a_fortune(seed, columns, planted):
    check_planted(walk(300, seed)[columns], **planted)


@needs_shared
@settings(max_examples=150)
@given(st.sampled_from(REAL or [None]), st.integers(3000, 4500), st.fixed_dictionaries(planted))
def test_a_fault_planted_in_real_prices_never_makes_a_fortune(path, first, planted):
    prices = rb.load_prices(path)[first : first + 300]
    prices.attrs = {}
    check_planted(prices, **planted)


@settings(max_examples=60)
@given(st.integers(0, 999), st.sampled_from(["open", "high", "low", "halt"]), st.integers(30, 290), st.integers(0, 4))
def test_no_later_bar_changes_what_a_fault_does(seed, fault, row, after):
    prices = PLANTERS[fault](walk(300, seed), row, 10)
    options = {"strategies": ["momentum:days=1", "williams_r:days=5"], "start": prices.index[20]}
    whole, early = (rb.backtest(part, **options).daily for part in (prices, prices[: row + after]))
    pd.testing.assert_frame_equal(early, whole[: len(early)], check_exact=True)


@needs_shared
@pytest.mark.parametrize("path", REAL, ids=lambda path: path.name)
def test_real_stocks_and_funds_draw_no_false_warning(path):
    prices = rb.load_prices(path)
    for warning in rb.backtest(path).summary()["warnings"]:
        if warning.startswith("Nothing traded"):
            assert (prices.volume == 0).any()
        elif warning.startswith("Opens are missing or stale"):
            assert np.isclose(prices.open, prices.close.shift()).sum() > 100
        else:
            assert "was ruined" in warning


@needs_shared
def test_real_faults():
    samsung = SHARED / "awkward" / "yahoo_bad_adj_005930.csv"
    with pytest.raises(rb.DataError, match=r"2006-12-27.*--raw-close"):
        run(samsung)
    assert gain(samsung, raw_close=True, fill="close") == pytest.approx(46_650 / 6_110 - 1)

    middle = rb.strategy(lambda bars: (bars.high + bars.low) / 2 - bars.close, name="middle")
    euro = run(SHARED / "awkward" / "yahoo_fx_EURUSD.csv", middle, start="2011")
    assert euro["learner"]["hit_rate"] == pytest.approx(0.5, abs=0.02)

    assert run(SHARED / "awkward" / "netease_600519.csv", encoding="gbk", splits="none")["bars"] == 4742 - 74
    assert "open does not fit" in warnings_of(SHARED / "prices" / "VIX.csv")
