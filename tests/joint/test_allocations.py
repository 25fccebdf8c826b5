"""Allocations as plugins: what they see, what they may return, and the check for look-ahead."""

import shlex

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.trading import targets
from tests.helpers import bars, cli, cli_json, walk, write
from tests.joint.ragged import calendar_of, ragged, random_rows, told

UNIVERSE = ragged(5)
THREE = {name: walk(400, seed) for seed, name in enumerate("ABC")}
CLOSES = pd.DataFrame({name: prices.close for name, prices in THREE.items()})
MONTH_ENDS = CLOSES.index[CLOSES.index.is_month_end | (CLOSES.index.month != (CLOSES.index + pd.offsets.BDay()).month)]


def run(function, universe=THREE, **options):
    return rb.backtest(universe, strategies=rb.allocation(function, name="mine"), **options)


def seen(universe, **options):
    """The `Universe` that an allocation is given."""
    given = []
    run(lambda universe: given.append(universe) or universe.shares, universe, **options)
    return given[0]


def test_the_universe_is_on_the_union_of_the_calendars():
    universe = seen({"A": bars([1, 2, 3] + [4] * 12, volume=[9] * 15), "B": bars([5, 6, 7, 8])[1::2]})
    assert universe.symbols == ["A", "B"]
    assert universe.close.B.fillna(0).tolist() == [0, 6, 6] + [8] * 10 + [0, 0]
    assert universe.shares.A.tolist() == [1] + [0.5] * 12 + [1, 1]
    assert universe.volume.B.isna().all()
    assert universe["b"].close.tolist() == [6, 8]


def test_a_day_without_a_bar_has_the_last_close_and_no_volume():
    universe, own = seen(UNIVERSE), UNIVERSE["whole"]
    saturday = pd.Timestamp("2015-01-10")
    assert universe.index.equals(calendar_of(UNIVERSE))
    assert universe.high.whole[saturday] == universe.open.whole[saturday] == own.close["2015-01-09"]
    assert universe.volume.whole[saturday] == 0
    assert universe.low.whole[own.index].tolist() == own.low.tolist()


def test_changing_a_frame_affects_nobody_else():
    universe = seen(THREE)
    frame = universe.close
    frame.iloc[:] = 0
    assert universe.close.equals(CLOSES)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda close: close[5:] * 0 + 0.4, "sum to 1.2 on 2015-01-08"),
        (lambda close: close[5:] * 0 + [0.6, -0.6, 0], "sum to 1.2 on 2015-01-08"),
        (lambda close: (close[5:] * 0).assign(B=np.inf), "infinite target for B on 2015-01-08"),
        (lambda close: (close[5:] * 0).assign(Z=0.5), "on 2015-01-08 for a symbol that is not in the run.*'Z'"),
        (lambda close: close.resample("ME").last() * 0, "row for 2015-01-31, which is not a date"),
        (lambda close: pd.concat([close, close[3:4]]) * 0, "two rows for 2015-01-06"),
        (lambda close: (close * 0).assign(a=0.1), "two columns for a"),
        (lambda close: close.reset_index(drop=True) * 0, "holds no dates"),
        (lambda close: close.A, "Return a DataFrame"),
        (lambda close: close.map(lambda _: "buy"), "not numbers"),
        (lambda close: close["SPY"], "line .*KeyError: 'SPY'"),
    ],
)
def test_a_wrong_answer_is_told_with_the_name_and_date(answer, words):
    with pytest.raises(rb.StrategyError, match=f"allocation mine.*{words}"):
        run(lambda universe: answer(universe.close))


def test_missing_rows_cells_and_symbols():
    rows = pd.DataFrame({"C": [0.5, np.nan, np.nan], "a": [0.25, np.nan, 1]}, CLOSES.index[[2, 3, 4]])
    result = rb.backtest(THREE, strategies=told(rows), start="2015")
    assert result.targets[1:6].to_numpy().tolist() == [[0, 0, 0], [0.25, 0, 0.5], [0.25, 0, 0.5], [1, 0, 0], [1, 0, 0]]
    assert result.trades.signal_date.unique().tolist() == ["2015-01-05", "2015-01-07"]
    assert rb.backtest(THREE, strategies=told(rows)).summary()["start"] == "2015-01-05"


def test_a_schedule_of_fixed_dates_is_no_leak():
    schedule = pd.DataFrame({"A": [0.5, 0.2], "B": [0.5, 0.8]}, CLOSES.index[[3, 350]])
    assert run(lambda universe: schedule).targets.iloc[-1].tolist() == [0.2, 0.8, 0]


def test_thirds_in_32_bits_are_not_too_much():
    assert run(lambda universe: universe.shares.astype("float32")).targets.sum(axis=1).max() == pytest.approx(
        1, abs=1e-12
    )


@pytest.mark.parametrize(("otherwise", "warnings"), [(np.nan, 1), (0, 0)])
def test_nan_that_means_both_sell_and_keep_draws_a_warning(otherwise, warnings):
    summary = run(lambda universe: universe.shares.where(universe.close.diff() > 0, otherwise)).summary()
    assert sum("all NaN trades nothing" in warning for warning in summary["warnings"]) == warnings


def test_a_forgotten_decorator_is_named():
    with pytest.raises(rb.StrategyError, match=r"write @rb\.allocation"):
        rb.backtest(walk(), strategies=lambda universe: universe.shares)


LEAKS = {
    "tomorrow": lambda u: (u.close.shift(-1) > u.close) / 3,
    "next month": lambda u: (u.close[u.month_ends].diff().shift(-1) > 0) / 3,
    "the whole mean": lambda u: ((u.close < u.close.mean()) / 3)[u.month_ends],
    "one symbol's bars": lambda u: (u["whole"].close.diff().shift(-1) > 0).to_frame("whole"),
    "the survivors": lambda u: (u.close.loc[:, u.close.iloc[-1].notna()].notna() / 6)[u.month_ends],
    "the month's last bar": lambda u: u.shares.groupby(u.index.to_period("M")).tail(1),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_every_run_catches_a_leak(leak):
    with pytest.raises(rb.LookAheadError, match=r"allocation mine.* on 201\d-"):
        run(lambda universe: LEAKS[leak](universe) / 2, UNIVERSE)


def test_the_check_cuts_other_series_too():
    def peek(universe):
        return universe.shares.mul(universe.other("X").close.diff().shift(-1) > 0, axis=0)

    with pytest.raises(rb.LookAheadError):
        run(peek, others={"X": walk(400, 9)})


def test_a_leak_in_one_variant_of_a_large_grid_is_caught():
    @rb.allocation(grid={"ahead": [*range(-20, -10), 1, *range(-10, 1)]})
    def shifted(universe, ahead: int):
        return (universe.close.diff().shift(-ahead) > 0) / 3

    with pytest.raises(rb.LookAheadError, match="ahead=1"):
        rb.backtest(THREE, strategies=shifted)


def test_random_targets_are_not_repeatable():
    with pytest.raises(rb.StrategyError, match="not repeatable"):
        run(lambda universe: universe.shares * np.random.default_rng().random())


def test_the_built_in_allocations_pass_the_thorough_check():
    rb.check_strategy("fixed_mix:every=quarter")
    rb.check_strategy("rotation:days=63:top=3")
    rb.check_strategy("inverse_volatility:days=63", UNIVERSE)


def test_the_thorough_check_makes_up_the_symbols_that_are_named():
    def peek(universe):
        return (universe.close[["SPY", "TLT"]].diff().shift(-1) > 0) / 2

    with pytest.raises(rb.LookAheadError, match=r"% in (SPY|TLT)"):
        rb.check_strategy(rb.allocation(peek))


@pytest.mark.parametrize(("every", "months"), [("month", range(1, 13)), ("quarter", [3, 6, 9, 12]), ("year", [12])])
def test_fixed_mix(every, months):
    result = rb.backtest(THREE, strategies=f"fixed_mix:every={every}", weights={"A": 2, "B": 1, "C": 1})
    assert (result.targets == [0.5, 0.25, 0.25]).all(axis=None)
    expected = [CLOSES.index[0], *MONTH_ENDS[MONTH_ENDS.month.isin(months)]]
    assert pd.to_datetime(result.trades.signal_date.unique()).tolist() == expected


def test_rotation():
    targets = rb.backtest(THREE, strategies="rotation:days=40:top=2").targets
    for day in MONTH_ENDS[2:]:
        best = CLOSES.pct_change(40).loc[day].nlargest(2)
        assert targets.loc[day].to_dict() == {name: 0.5 * (best.get(name, 0) > 0) for name in THREE}
    assert set(targets.sum(axis=1)) == {0, 0.5, 1}


def test_inverse_volatility():
    targets = rb.backtest(THREE, strategies="inverse_volatility:days=40").targets
    calm = 1 / CLOSES.pct_change().rolling(40).std().loc[MONTH_ENDS[2:]]
    np.testing.assert_allclose(targets.loc[calm.index], calm.div(calm.sum(axis=1), axis=0))


def test_the_default_pool_has_the_allocations_only_when_joint():
    alone, joint = (set(rb.backtest(THREE["A"]).experts.strategy), set(rb.backtest(THREE, joint=True).experts.strategy))
    assert joint - alone == {"fixed_mix", "rotation", "inverse_volatility"}
    assert set(rb.backtest(THREE, strategies="allocations").experts.strategy) == joint - alone


def test_a_new_allocation_is_listed_checked_and_run():
    for name, prices in THREE.items():
        write(f"data/{name}.csv", prices.to_csv())
    cli("new", "my_mix", "--allocation")
    assert "my_mix:days=200" in cli("strategies").stdout
    assert [each["error"] for each in cli_json("check", "my_mix:days=100")["checks"]] == [None]
    summary = cli_json("run", "data", "--no-report")
    assert (summary["plugins"], summary["universe"]) == (["my_mix"], ["A", "B", "C"])
    again = cli_json(*shlex.split(summary["command"])[1:], "--no-report")
    assert again["learner"] == summary["learner"]


@pytest.mark.parametrize("spec", ["always_up", "fixed_mix", "inverse_volatility"])
def test_a_failed_symbols_share_stays_in_cash(spec):
    THREE["A"].to_csv("good.csv")
    write("bad.csv", "Date,Close\n2024-03-04,oops\n")
    summary = cli_json("run", "good.csv", "bad.csv", "--joint", "-s", spec, "--no-report", status=3)
    assert list(summary["failed"]) == ["bad"]
    assert summary["next"]["targets"] == {"good": 0.5, "bad": 0}
    assert summary["verdict"].startswith("bad failed")
    assert "oops" in cli("explain", "good.csv", "bad.csv", "--joint", status=3).stderr


def test_the_assumptions_name_survivors_and_currencies():
    assumed = " ".join(rb.backtest(THREE, strategies="always_up", joint=True).summary()["assumptions"])
    assert "leaves out those that failed" in assumed
    assert "Currencies are not converted" in assumed


@pytest.mark.parametrize(
    ("limit", "size"), [("MAX_JOINT_SYMBOLS", 3), ("MAX_JOINT_PRICES", 1200), ("MAX_JOINT_LOSSES", 800)]
)
def test_a_universe_past_a_limit_is_refused(monkeypatch, limit, size):
    monkeypatch.setattr(f"rwma_backtest.portfolio.joint.{limit}", size - 1)
    with pytest.raises(rb.RwmaError, match=f"limit of {size - 1:,} .* has {size:,}"):
        rb.backtest(THREE, strategies="momentum:days=1,2", joint=True)


def test_rows_in_a_file_give_the_result_of_rows_in_memory(monkeypatch):
    pool = [told(random_rows(UNIVERSE, seed), f"rows{seed}") for seed in range(3)]
    in_memory = rb.backtest(UNIVERSE, strategies=pool).summary()
    monkeypatch.setattr(targets, "IN_MEMORY", 1000)
    assert rb.backtest(UNIVERSE, strategies=pool).summary() == in_memory
