"""Each recipe of the manual is short, passes the thorough check, and votes as its words say."""

import re

import numpy as np
import pandas as pd
import pytest
import talib

import rwma_backtest as rb
from rwma_backtest.experts.check import check_experts
from rwma_backtest.experts.plugins import load_plugins
from tests.experts.polling import prices_of, votes_of
from tests.helpers import ROOT, walk

PAGE = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
BLOCKS = [block for block in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL) if "@rb." in block]
CODE = {re.search(r"def (\w+)", block)[1]: block for block in BLOCKS}
FRAME = walk(900, drift=0.0003)
VIX = walk(900, seed=3, volatility=0.03) / 4


def recipe(name):
    names = {"rb": rb}
    exec(CODE[name], names)
    return names[name]


def votes(strategy):
    found = votes_of(prices_of(FRAME), strategy, VIX=prices_of(VIX))
    assert found.warnings == []
    assert len(set(found.table[:, 0])) > 1
    return found.table[:, 0].tolist()


@pytest.mark.parametrize("name", ["connors", "turtle", "faber", "calm", "steady"])
def test_it_is_short_and_passes_the_thorough_check(name):
    assert len(CODE[name].splitlines()) <= 8
    (checked,) = check_experts(recipe(name).experts(), [prices_of(FRAME[:260])], {"VIX": prices_of(VIX)})
    assert checked.error is None


def test_connors():
    close, rsi, held, expected = FRAME.close, talib.RSI(FRAME.close, 2), 0, []
    for price, strength, slow, fast in zip(close, rsi, close.rolling(200).mean(), close.rolling(5).mean(), strict=True):
        if price > fast:
            held = 0
        elif strength < 10 and price > slow:
            held = 1
        expected.append(held)
    assert votes(recipe("connors")) == expected


def test_turtle():
    high, low, close = FRAME[["high", "low", "close"]].to_numpy().T
    ranges = talib.ATR(high, low, close, 20)
    side, stop, expected = 0, 0.0, [0] * 20
    for day in range(20, len(close)):
        price = close[day]
        if side > 0 and (price <= stop or price < low[day - 10 : day].min()):
            side = 0
        if side < 0 and (price >= stop or price > high[day - 10 : day].max()):
            side = 0
        if side == 0:
            side = int(price > high[day - 20 : day].max()) - int(price < low[day - 20 : day].min())
            stop = price - side * 2 * ranges[day]
        expected.append(side)
    assert votes(recipe("turtle")) == expected


def test_faber():
    monthly, held, expected = [], 0, []
    for day, price in FRAME.close.items():
        if (day + pd.offsets.BDay()).month != day.month:
            monthly.append(price)
            held = int(len(monthly) >= 10 and price > np.mean(monthly[-10:]))
        expected.append(held)
    assert votes(recipe("faber")) == expected


def test_the_vix_filter():
    assert votes(recipe("calm")) == [0, *(VIX.close[:-1] < 25)]


def test_the_volatility_target():
    returns = np.diff(FRAME.close) / FRAME.close.to_numpy()[:-1]
    yearly = [returns[day - 20 : day].std(ddof=1) * 252**0.5 for day in range(20, len(FRAME))]
    assert votes(recipe("steady")) == [0] * 20 + [min(round(10 / each), 100) for each in yearly]


@pytest.mark.parametrize("name", ["connors", "faber"])
def test_the_example_files_are_the_recipes(name):
    (example,), _ = load_plugins([ROOT / "strategies" / f"{name}.py"])
    assert votes(example) == votes(recipe(name))
