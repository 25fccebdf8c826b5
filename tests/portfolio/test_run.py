import json
import math
import shlex
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.market import sources
from tests.helpers import cli, cli_json, plugin, walk, write

POOL = ["momentum:days=1,5,20", "always_up", "always_down"]


def calendars():
    crypto = walk(200, 1).set_axis(pd.date_range("2015-04-01", periods=200))
    return {"A": walk(300), "B": crypto, "C": walk(100, 2)}


def summed(curves, weights):
    table = pd.concat(curves, axis=1, sort=True).ffill().fillna(10_000)
    return (table * weights).sum(axis=1).to_numpy() / sum(weights)


def test_a_portfolio_is_the_sum_of_its_single_runs():
    frames = calendars()
    portfolio = rb.backtest(frames, strategies=POOL, weights={"A": 2, "b": 1, "C": 1})
    singles = {name: rb.backtest(frame, strategies=POOL) for name, frame in frames.items()}
    for name, single in singles.items():
        assert portfolio.summary()["symbols"][name] == json.loads(
            json.dumps(single.summary()).replace('"prices"', f'"{name}"')
        )
    curves = [single.daily.equity for single in singles.values()]
    assert portfolio.daily.equity.to_numpy() == pytest.approx(summed(curves, [2, 1, 1]))

    whole = portfolio.summary()["portfolio"]
    returns = pd.concat([single.experts.total_return for single in singles.values()], axis=1)
    across = returns @ [0.5, 0.25, 0.25]
    assert whole["best_across_all"]["name"] == across.idxmax()
    assert whole["best_across_all"]["total_return"] == pytest.approx(across.max())
    assert whole["own_best"]["total_return"] == pytest.approx(returns.max() @ [0.5, 0.25, 0.25])
    assert whole["buy_and_hold"]["total_return"] == pytest.approx(across["always_up"])
    assert "Currencies are not converted" in whole["assumptions"][0]


def test_positions_trades_years_and_luck_are_those_of_the_summed_accounts():
    frames, weights = calendars(), {"A": 0.5, "B": 0.25, "C": 0.25}
    portfolio = rb.backtest(frames, strategies=POOL, weights=weights)
    equity, holding = portfolio.daily.equity, portfolio.daily.buy_and_hold
    for name, frame in frames.items():
        single = rb.backtest(frame, strategies=POOL)
        value = weights[name] * single.positions.iloc[:, 0] * single.daily.equity
        value = value.reindex(equity.index).ffill(limit_area="inside").fillna(0)
        assert portfolio.positions[name].to_numpy() == pytest.approx((value / equity).to_numpy())
        own = portfolio.trades.query("symbol == @name")
        assert own.units.to_dict() == pytest.approx((weights[name] * single.trades.units).to_dict())
    first_year = equity["2015"].iloc[-1] / 10_000
    assert portfolio.yearly.learner.tolist() == pytest.approx(
        [first_year - 1, equity.iloc[-1] / 10_000 / first_year - 1]
    )
    lead, years = portfolio.analysis()["luck"]["growth_lead"], (equity.index[-1] - equity.index[0]).days / 365.25
    assert lead["lead"] == pytest.approx(math.log(equity.iloc[-1] / holding.iloc[-1]) / years)
    assert lead["low"] < lead["lead"] < lead["high"]


def test_the_band_is_that_of_the_whole_portfolio():
    frames = {"A": walk(40), "B": walk(40, 1)}
    runs = [
        [rb.backtest(frame, strategies=POOL, seed=seed, cash=1).daily.equity.iloc[-1] for frame in frames.values()]
        for seed in range(300)
    ]
    whole = rb.backtest(frames, strategies=POOL).summary()["portfolio"]
    assert whole["learner"]["band"]["median"] == pytest.approx(pd.DataFrame(runs).mean(axis=1).median() - 1)
    assert "seeds" in whole["verdict"] or "luck" in whole["verdict"]


def test_files_a_folder_and_a_file_of_several_agree():
    frames = calendars()
    Path("folder").mkdir()
    for name, frame in frames.items():
        frame.to_csv(f"folder/{name}.csv")
    pd.concat(frames, names=["symbol", "date"]).to_csv("long.csv")
    runs = [
        cli_json("run", *sources, "--no-report")
        for sources in (["folder"], ["long.csv"], sorted(Path("folder").iterdir()))
    ]
    assert runs[0]["portfolio"]["learner"] == runs[1]["portfolio"]["learner"] == runs[2]["portfolio"]["learner"]
    for summary in (runs[1], runs[1]["symbols"]["B"]):
        command = summary.get("portfolio", summary)["command"]
        again = cli_json(*shlex.split(command)[1:], "--no-report")
        assert again.get("portfolio", again)["learner"] == summary.get("portfolio", summary)["learner"]


@pytest.mark.parametrize("good", [2, 20])
def test_a_bad_symbol_is_listed_everywhere_and_sinks_no_other(good):
    write("folder/bad.csv", "Date,Close\n2024-03-04,oops\n")
    for seed in range(good):
        walk(60, seed).to_csv(f"folder/{seed}.csv")
    summary = cli_json("run", "folder", "lost.csv", "-s", "momentum:days=1,2", "--no-pages", status=3)
    assert (len(summary["symbols"]), set(summary["failed"])) == (good, {"bad", "lost.csv"})
    assert "oops" in Path("reports/latest.html").read_text(encoding="utf-8")
    assert "oops" in cli("run", "folder", "--no-report", status=3).stdout


def test_a_share_sits_in_cash_where_the_best_strategy_lacks_its_column():
    plugin("p/heavy.py", "return bars.volume - 1", name="heavy")
    tipped = walk(600)
    tipped["volume"] = 2.0 * (tipped.close.shift(-1) > tipped.close)
    portfolio = rb.backtest({"A": tipped, "B": walk(600, 1).close}, plugins="p", prior="family")
    best = portfolio.summary()["portfolio"]["best_across_all"]
    assert best["name"] == "heavy:days=3"
    alone = rb.backtest(tipped, plugins="p").experts.total_return["heavy:days=3"]
    assert best["total_return"] == pytest.approx(alone / 2)


def test_weights_must_cover_every_symbol():
    with pytest.raises(rb.RwmaError, match="no entry for C"):
        rb.backtest(calendars(), weights={"A": 1, "B": 1})


def test_a_leak_stops_the_whole_portfolio():
    with pytest.raises(rb.LookAheadError):
        rb.backtest(calendars(), plugins=plugin("leak.py", "return bars.close.diff().shift(-1)"))


@pytest.mark.parametrize(("weights", "share"), [(None, 1 / 2), ({"good": 1, "bad": 3}, 1 / 4)])
def test_a_failed_symbols_share_stays_in_cash(weights, share):
    walk(100, drift=0.005).to_csv("good.csv")
    write("bad.csv", "Date,Close\n2024-03-04,oops\n")
    whole = rb.backtest(["good.csv", "bad.csv"], strategies=POOL, weights=weights).summary()["portfolio"]
    alone = rb.backtest("good.csv", strategies=POOL).summary()
    for row, own in {"learner": "learner", "buy_and_hold": "buy_and_hold", "own_best": "best_by_return"}.items():
        assert whole[row]["total_return"] == pytest.approx(share * alone[own]["total_return"])
    assert whole["best_across_all"]["total_return"] == pytest.approx(whole["own_best"]["total_return"])
    assert whole["learner"]["band"]["median"] == pytest.approx(share * alone["learner"]["band"]["median"])
    assert whole["verdict"].startswith(f"bad failed and could not be run, so {1 - share:.0%} of the account stays")


def test_alarms_stand_beside_the_verdict_however_many_warnings_there_are():
    for seed in range(12):
        prices = walk(300, seed)
        prices.drop(prices.index[20 + seed : 60]).to_csv(write(f"folder/{seed}.csv", ""))
    walk(300, lag=-0.9).close.to_csv("folder/leaky.csv")
    printed = cli("run", "folder", "-s", "reversal", "--fill", "close").stdout
    assert printed.index("ALARM: leaky: A hit rate too good") < printed.index("Buy-and-hold")
    assert '<p class="alarm">leaky: A hit rate' in Path("reports/latest.html").read_text(encoding="utf-8")


def test_a_weight_for_an_absent_symbol_is_an_error_unless_it_is_the_workspaces():
    for name in "ABC":
        walk(50).to_csv(f"{name}.csv")
    weights = ["--weight", "A=1", "--weight", "B=3", "--weight", "C=1"]
    assert "names C" in cli("run", "A.csv", "B.csv", *weights, status=1).stderr
    assert "names B, C" in cli("run", "A.csv", *weights, status=1).stderr
    write("rwma.toml", 'sources = ["A.csv", "B.csv"]\nweights = { A = 1, B = 3, C = 1 }\nreport = false')
    assert "names C" in cli("run", status=1).stderr
    whole = cli_json("run", "A.csv", "B.csv")["portfolio"]
    assert whole["weights"] == {"A": 0.25, "B": 0.75}
    assert cli_json(*shlex.split(whole["command"])[1:], "--no-report")["portfolio"]["learner"] == whole["learner"]


@pytest.mark.parametrize("copy", ["SPY (1).csv", "SPY - Copy.csv", "spy copy 2.csv", "SPY.csv.gz"])
def test_a_second_download_of_a_symbol_is_refused(copy):
    for name in ("SPY.csv", "QQQ.csv", copy):
        walk(50).to_csv(write(f"folder/{name}", ""))
    with pytest.raises(rb.RwmaError, match="two copies") as refusal:
        rb.backtest("folder")
    assert copy in str(refusal.value)


def test_our_own_tables_in_a_folder_are_no_symbols():
    for name in "AB":
        walk(50).to_csv(write(f"folder/{name}.csv", ""))
    cli("run", "folder/A.csv", "--daily", "folder/days.csv", "--out", "folder")
    cli("run", "folder", "--out", "folder", "--no-pages")
    assert list(cli_json("run", "folder", "--no-report")["symbols"]) == ["A", "B"]


def test_many_failures_are_counted():
    files = {f"bad{number}": write(f"bad{number}.csv", "no prices") for number in range(11)}
    alarms = rb.backtest({"good": walk(50), **files}, strategies=POOL).summary()["portfolio"]["alarms"]
    assert sum(alarm.startswith("Left out") for alarm in alarms) == 8
    assert any(alarm.startswith("3 more were left out") for alarm in alarms)


@pytest.mark.parametrize("in_memory", [10**7, 100])
def test_each_file_is_read_once(monkeypatch, in_memory):
    files = [f"S{seed}.csv" for seed in range(20)]
    for seed, file in enumerate(files):
        walk(60, seed).to_csv(file)
    read = Mock(wraps=sources.read_bytes)
    monkeypatch.setattr(sources, "read_bytes", read)
    monkeypatch.setattr("rwma_backtest.shelf.IN_MEMORY", in_memory)
    assert rb.backtest(files, strategies=POOL, jobs=1).positions.shape == (40, 20)
    assert read.call_count == 20


@pytest.mark.parametrize(("symbols", "seeds"), [(3, 300), (31, 100)])
def test_the_terminal_says_the_same_with_and_without_a_report(symbols, seeds):
    for seed in range(symbols):
        walk(80, seed).to_csv(write(f"folder/{seed}.csv", ""))
    words = ["run", "folder", "-s", "always_up", "-s", "momentum:days=1,5"]
    brief = cli(*words, "--no-report").stdout
    assert cli(*words, "--no-pages").stdout.startswith(brief)
    assert f"Over {seeds} seeds" in brief
