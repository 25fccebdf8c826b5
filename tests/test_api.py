"""The Python API's keywords, and the command that repeats a run."""

import inspect
import os
import shlex
import subprocess
import sys

import pandas as pd
import polars
import pytest

import rwma_backtest as rb
from rwma_backtest.settings.keywords import BacktestOptions
from rwma_backtest.settings.options import OPTIONS
from tests.helpers import ROOT, cli_json, walk, write

TYPED = """
import rwma_backtest as rb

prices = rb.load_prices("spy.csv", start="2018")
print(rb.backtest(prices, cost_bps=2).experts, rb.backtest("SPY").trades, rb.backtest(["SPY", "QQQ"]).failed)
rb.backtest(prices, cost_bsp=2)
rb.load_prices("spy.csv", cost_bps=2)
rb.backtest("SPY", draw="lasy")
rb.bactest
"""


def test_mypy_accepts_the_manuals_calls_and_rejects_mistakes():
    words = [sys.executable, "-m", "mypy", "--follow-imports=silent", write("mine.py", TYPED)]
    found = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"MYPYPATH": str(ROOT)}).stdout
    assert {line.split(":")[1] for line in found.splitlines() if ": error" in line} == {"6", "7", "8", "9"}


def test_every_option_is_a_typed_and_documented_keyword():
    assert BacktestOptions.__optional_keys__ == {*OPTIONS, "alpha"}
    docstrings = rb.backtest.__doc__ + rb.load_prices.__doc__
    listed = {name for line in docstrings.splitlines() if " : " in line for name in line.split(" : ")[0].split(",")}
    assert BacktestOptions.__optional_keys__ <= {name.strip() for name in listed}
    manual = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    assert [name for name in BacktestOptions.__optional_keys__ if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("name", [name for name in rb.__all__ if name != "__version__"])
def test_every_public_name_has_an_example(name):
    assert ">>>" in inspect.getdoc(getattr(rb, name))


def test_an_option_that_a_function_would_not_use_is_an_error():
    with pytest.raises(rb.RwmaError, match="load_prices has no option cost_bps"):
        rb.load_prices(walk(), cost_bps=2)
    with pytest.raises(rb.RwmaError, match="compare_learners has no option learner"):
        rb.compare_learners(walk(), learner="wma")
    with pytest.raises(rb.RwmaError, match="Did you mean 'cost_bps'"):
        rb.backtest(walk(), cost_bsp=2)


def test_a_polars_frame_gives_the_result_of_a_pandas_one():
    prices = walk(300)
    assert rb.backtest(polars.from_pandas(prices.reset_index())).summary() == rb.backtest(prices).summary()


def test_the_repeat_command_does_not_depend_on_rwma_toml():
    walk(300).to_csv("a.csv")
    write("rwma.toml", "cost_bps = 1\n[symbols.a]\ncolumns = { close = 'open' }")
    first = cli_json("run", "a.csv", "--no-report")
    write("rwma.toml", "cost_bps = 9\nlong_only = true\nstrategies = ['momentum']")
    assert cli_json(*shlex.split(first["command"])[1:], "--no-report") == first


def test_there_is_no_repeat_command_where_it_would_give_another_result():
    pd.concat({"A": walk(300), "B": walk(300, 1)}, names=["symbol", "date"]).to_csv("two.csv")
    walk(300).to_csv("one.csv")
    assert rb.backtest(rb.load_prices("two.csv", symbol="B")).summary()["command"] is None
    assert rb.backtest(rb.load_prices("one.csv", columns={"close": "open"})).summary()["command"] is None
    assert rb.backtest(rb.load_prices("one.csv")).summary()["command"].startswith("rwma run one.csv")
