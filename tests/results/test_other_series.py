import shlex
from pathlib import Path

import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest import clock
from tests import fake_yahoo
from tests.helpers import cli, cli_json, plugin, walk, write

PRICES, OTHER = walk(300, 1), walk(300, 2)
RUN = ("run", "A.csv", "--plugins", "mine.py", "-s", "mine", "--no-report")
WITH = ("--with", "VIX=vix.csv")
SIGNAL = ("signal", "A.csv", "--plugins", "mine.py", "-s", "mine")


@pytest.fixture(autouse=True)
def files(isolated):
    PRICES.to_csv("A.csv")
    OTHER.to_csv("vix.csv")
    plugin("mine.py", "return bars.other('VIX').close.diff()")


@pytest.fixture
def server(monkeypatch, tmp_path):
    server = fake_yahoo.install(monkeypatch, tmp_path)
    server.serve(OTHER)
    return server


def run(source, prices="A.csv", **options):
    return rb.backtest(prices, plugins="mine.py", strategies="mine", others={"VIX": source}, **options)


def said(*words, status=1):
    return " ".join(cli(*words, status=status).output.split())


@pytest.mark.parametrize("source", ["vix.csv", OTHER, OTHER.close, "OTHER", "sample:nasdaq"], ids=range(5))
def test_any_source_gives_its_votes(source, server):
    closes = rb.load_prices(source).close if str(source).startswith("sample") else OTHER.close
    change = closes.reindex(PRICES.index, method="ffill").diff()
    votes = run(source, start="2015-02").votes.iloc[:, 0]
    assert votes.tolist() == (change.gt(0).astype(int) - change.lt(0))[votes.index].tolist()


@pytest.mark.parametrize("table", ["others", "with"])
def test_the_workspaces_source_is_found_from_another_folder(table):
    expected = cli_json(*RUN, *WITH)
    Path("space").mkdir()
    Path("vix.csv").rename("space/vix.csv")
    write("space/rwma.toml", f'[{table}]\nVIX = "vix.csv"')
    found = cli_json(*RUN, "--workspace", "space")
    assert (found["learner"], found["data_hash"]) == (expected["learner"], expected["data_hash"])


@pytest.mark.parametrize("leak", ["rolling(5, center=True).mean()", "shift(-1)", "mean()"])
def test_reading_its_future_is_refused(leak):
    plugin("mine.py", f"vix = bars.other('VIX').close; return vix.{leak} - vix")
    assert "look" in said(*RUN, *WITH).lower()
    assert "look" in said("check", "mine", "--plugins", "mine.py", *WITH).lower()
    with pytest.raises(rb.RwmaError, match=r"(?i)look"):
        rb.check_strategy("mine", PRICES, plugins="mine.py", others={"VIX": OTHER})


def test_an_honest_rule_passes_the_check():
    assert "mine" in said("check", "mine", "--plugins", "mine.py", *WITH, status=0)


def test_worker_processes_give_the_same_result():
    prices = {name: walk(300, seed) for seed, name in enumerate("ABC")}
    options = {"interest_pct": OTHER.close / 50, "benchmark": "vix.csv", "fee": 1}
    here, there = (run(OTHER, prices, jobs=jobs, **options) for jobs in (1, 2))
    assert not there.failed
    assert there.summary() == here.summary()


def test_the_hash_covers_it_up_to_the_last_bar():
    def digest(other):
        return run(other, PRICES[:200]).summary()["data_hash"]

    revised = OTHER.copy()
    revised.iloc[100, :4] *= 1.001
    assert digest(OTHER) == digest(OTHER[:200]) != digest(revised)


def test_the_hash_tells_which_series_has_which_name():
    def digest(**others):
        return rb.backtest(PRICES, plugins="mine.py", strategies="mine", others=others).summary()["data_hash"]

    assert digest(VIX=OTHER, GOLD=PRICES) == digest(GOLD=PRICES, VIX=OTHER)
    assert digest(VIX=OTHER, GOLD=PRICES) != digest(GOLD=OTHER, VIX=PRICES)


def test_later_bars_change_no_earlier_vote():
    flags = pd.Series([1.0] * 100 + [0.0] * 20 + [1.0] * 180, PRICES.index)
    plugin("mine.py", "return bars.other('VIX').ta.sma(5) - 0.5")
    assert run(flags[:120], PRICES[:120]).votes.equals(run(flags, PRICES[:120]).votes)


def test_a_series_that_ends_in_zeros_is_not_old(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: PRICES.index[-1].to_pydatetime().replace(hour=20).astimezone())
    pd.Series([1.0] * 290 + [0.0] * 10, PRICES.index, name="close").to_csv("vix.csv")
    assert cli_json(*SIGNAL, *WITH)["signals"][0]["action"] == "CASH"


def test_a_series_may_change_its_sign():
    breadth = pd.Series([-120.0, 80.0, 45.0] * 100, PRICES.index)
    plugin("mine.py", "return bars.other('VIX').close")
    assert run(breadth).votes.iloc[:, 0].tolist() == [-1, 1, 1] * 100


def test_a_series_of_flags_keeps_its_zeros():
    flags = pd.Series(([1.0] * 20 + [0.0] * 10) * 10, PRICES.index)
    plugin("mine.py", "return bars.other('VIX').close")
    assert run(flags).votes.iloc[:, 0].tolist() == flags.tolist()


def test_the_repeat_command_repeats():
    (OTHER.close / 50).to_csv("rates.csv")
    first = cli_json(*RUN, *WITH, "--interest-pct", "rates.csv", "--fee", "2", "--benchmark", "vix.csv")
    assert cli_json(*shlex.split(first["command"])[1:], "--no-report") == first
    assert run(OTHER).summary()["command"] is None


@pytest.mark.parametrize("words", [WITH, ("--benchmark", "vix.csv"), ("--interest-pct", "vix.csv")])
@pytest.mark.parametrize("sources", [["A.csv"], ["A.csv", "B.csv"]])
def test_no_output_replaces_it(sources, words):
    walk(300, 3).to_csv("B.csv")
    (OTHER.close / 50).to_csv("vix.csv")
    before = Path("vix.csv").read_bytes()
    assert "vix.csv" in said("run", *sources, "-s", "always_up", "--no-report", *words, "--daily", "vix.csv")
    assert Path("vix.csv").read_bytes() == before


def test_an_old_series_gives_no_call(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: PRICES.index[-1].to_pydatetime().replace(hour=20).astimezone())
    OTHER[:-1].to_csv("vix.csv")
    assert "OLD DATA in VIX" in said(*SIGNAL, *WITH, status=3)
    plugin("mine.py", "return bars.other('VIX', lag=1).close.diff()")
    assert cli_json(*SIGNAL, *WITH)["signals"][0]["as_of"] == str(PRICES.index[-1].date())


def test_the_signal_refreshes_a_ticker(server):
    for days in (299, 300):
        server.serve(OTHER[:days])
        PRICES[:days].to_csv("A.csv")
        (signal,) = cli_json(*SIGNAL, "--with", "VIX=OTHER")["signals"]
        assert signal["action"] == ("BUY" if OTHER.close.diff().iloc[days - 1] > 0 else "SELL")
        assert signal["record"] == 1


def test_a_ticker_that_cannot_be_refreshed_gives_no_call(server):
    server.serve(OTHER[:299])
    rb.load_prices("OTHER")
    server.serve(OTHER)
    server.fault = "outage"
    assert "OLD DATA in VIX" in said(*SIGNAL, "--with", "VIX=OTHER", status=3)


def test_a_split_in_it_stops_the_run_until_it_is_settled():
    unadjusted = OTHER.copy()
    unadjusted.iloc[:150, :4] *= 3
    day = str(OTHER.index[150].date())
    with pytest.raises(rb.DataError, match=rf"--with VIX: .*{day}.*\[symbols.VIX\]"):
        run(unadjusted)
    options = {"plugins": "mine.py", "strategies": "mine", "symbols": {"VIX": {"splits": {day: 3}}}}
    assert rb.backtest(PRICES, others={"VIX": unadjusted}, **options).votes.equals(run(OTHER).votes)
