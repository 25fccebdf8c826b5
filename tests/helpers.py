"""Made-up prices, and slow, obvious versions of what the package computes."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rwma_backtest as rb
from rwma_backtest.cli.main import rwma

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
FAULTS = ROOT / "tests" / "data" / "faults"
SERIES = sorted((SHARED / "prices").glob("*.csv"))
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real price files are absent")


def walk(days=600, seed=0, volatility=0.01, drift=0.0, lag=0.0):
    """Coin-flip bars, unless `drift` or the returns' correlation at `lag` one gives them a pattern."""
    generator = np.random.default_rng(seed)
    returns = generator.normal(drift, volatility, days)
    for day in range(1, days):
        returns[day] += lag * returns[day - 1]
    close = 100 * np.exp(returns.cumsum())
    opens = np.append(100, close[:-1]) * np.exp(generator.normal(0, volatility / 3, days))
    reach = np.exp(np.abs(generator.normal(0, volatility / 2, (2, days))))
    columns = {
        "open": opens,
        "high": np.maximum(opens, close) * reach[0],
        "low": np.minimum(opens, close) / reach[1],
        "close": close,
        "volume": generator.integers(1_000, 9_000, days).astype(float),
    }
    return pd.DataFrame(columns, index=pd.bdate_range("2015-01-01", periods=days, name="date"))


def bars(close, **columns):
    return pd.DataFrame({"close": close, **columns}, pd.bdate_range("2024-03-04", periods=len(close)), dtype=float)


def scripted(votes, name="scripted"):
    return rb.strategy(lambda bars: np.array(votes, float)[: len(bars)], name=name)


def follow(votes, close, opens=None, **options):
    """The backtest of one expert that votes as told, by default free of cost and filled at the close."""
    prices = bars(close) if opens is None else bars(close, open=opens)
    defaults = {"cost_bps": 0, "fill": "close" if opens is None else "auto", "cash": 1}
    return rb.backtest(prices, strategies=[scripted(votes)], **defaults | options)


def longhand_ledger(targets, fills, closes, cost, fees=None):
    """Equity at each close and the number of trades. Each trade's size is found by iteration, not algebra."""
    cash, units, held, trades, curve = 1.0, 0.0, 0, 0, [1.0]
    for day in range(1, len(closes)):
        target, price = targets[day - 1], fills[day]
        if curve[-1] > 0 and target != held:
            trades, held, before = trades + 1, target, cash + units * price
            after = before
            for _ in range(100):
                after = before - cost * abs(target * after - units * price)
            units = target * after / price if after > 0 else 0.0
            cash = after - units * price if after > 0 else 0.0
        if fees is not None and units < 0:
            cash += fees[day] * units * closes[day]
        if cash + units * closes[day] <= 0:
            cash = units = 0.0
        curve.append(cash + units * closes[day])
    return np.array(curve), trades


def cli(*words, status=0):
    result = CliRunner().invoke(rwma, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def cli_json(*words, status=0):
    return json.loads(cli(*words, "--json", status=status).stdout, parse_constant=pytest.fail)


def flags_of(options):
    """Keywords of the Python API as words of the command line."""
    flags = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        flags += [f"--{'' if value else 'no-'}{flag}"] if isinstance(value, bool) else [f"--{flag}", value]
    return flags


def command(*words):
    return [sys.executable, "-m", "rwma_backtest", *map(str, words)]


def shell(*words, **options):
    """The real command, in a process of its own."""
    return subprocess.run(command(*words), capture_output=True, text=True, timeout=300, **options)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def plugin(path, body, name="mine", head=""):
    """A plugin file whose strategy's body is on line 5, if there is no `head`."""
    imports = "import numpy as np, pandas as pd\nimport rwma_backtest as rb\n"
    return write(path, f"{imports}{head}@rb.strategy\ndef {name}(bars, days: int = 3):\n    {body}\n")
