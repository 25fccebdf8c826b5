"""What begins a new record, and what does not."""

import hashlib
from dataclasses import replace

import pytest

from rwma_backtest.daily import setup
from rwma_backtest.daily.plugin_code import outline
from rwma_backtest.settings import Settings
from tests.daily.helpers import FOLLOW, PRICES, results
from tests.helpers import bars, plugin, write

SAMPLE = b"""
import rwma_backtest as rb
class Limits(object):
    low: float = -1e-3
@rb.strategy(grid={"days": [1, 2]})
def mine(bars, days: int = 3, *rest, flag=None, **more):
    try:
        name = f"{days!r:>{days}} of {bars:.2f} \\N{DEGREE SIGN}" "more"
    except (KeyError, ValueError) as error:
        raise
    return [lambda x: x[1:, ...] for _ in b"ab" if not flag]
"""


def test_a_changed_option_begins_a_new_record_and_is_named_once(signal):
    assert signal(PRICES)["record"] == 1
    changed = signal(PRICES, "--seed", 1, "--long-only")
    assert changed["record"] == 2
    assert changed["notes"] == [
        "This call begins a new record beside the old one: seed changed from 0 to 1; "
        "long_only changed from false to true."
    ]
    assert not signal(PRICES, "--seed", 1, "--long-only")["notes"]
    assert signal(PRICES, "--seed", 0, "--cash", 5)["record"] == 1


def test_so_does_another_pool_or_other_columns(signal):
    signal(PRICES, *FOLLOW)
    assert "the pool gained always_up." in signal(PRICES, *FOLLOW, "-s", "always_up")["notes"][0]
    assert ": the prices lost volume." in signal(PRICES.drop(columns="volume"), *FOLLOW)["notes"][0]


def test_comments_docstrings_and_layout_of_a_plugin_do_not_count(signal):
    bodies = [
        "return bars.close.diff(days)",
        '"""Follow the move."""\n    return bars.close.diff(days)  # a comment',
        "return (\n        bars.close.diff( days, )\n    )\n\n",
        "return -bars.close.diff(days)",
    ]
    found = [signal(PRICES[:300], "-s", "mine", "--plugins", plugin("a.py", body)) for body in bodies]
    assert [each["record"] for each in found] == [1, 1, 1, 2]
    assert "the plugins' code changed" in found[-1]["notes"][0]


@pytest.mark.parametrize("head", ["from _b import SIGN\n", "lazy from _b import SIGN\n"])
def test_a_file_that_a_plugin_imports_counts(signal, head):
    flags = ("-s", "mine", "--plugins", plugin("a.py", "return SIGN * bars.close.diff()", head=head))
    numbers = []
    for text in ("SIGN = 1", "SIGN = 1  # follow", "SIGN = -1"):
        write("_b.py", text)
        numbers.append(signal(PRICES[:300], *flags)["record"])
    assert numbers == [1, 1, 2]


def test_the_outline_of_code_is_the_same_in_every_version_of_python():
    """Users' records hold such digests, so this value must never change."""
    assert hashlib.sha256(outline(SAMPLE)).hexdigest()[:16] == "8ee391b300b7ebdf"


@pytest.mark.parametrize(
    ("one", "other"),
    [("x = 1", "x = 1.0"), ("x = 1", "x = '1'"), ("f(None)", "f()"), ("x[1:]", "x[:1]"), ("x = 'a '", "x = 'a'")],
)
def test_the_outline_tells_code_apart(one, other):
    assert outline(one.encode()) != outline(other.encode())


def test_a_new_option_that_acts_as_before_begins_no_record(signal, monkeypatch):
    signal(PRICES)
    monkeypatch.setattr(setup, "RECORDED", {**setup.RECORDED, "cash": 10_000})
    assert signal(PRICES)["record"] == 1
    assert "cash changed from 10000 to 5" in signal(PRICES, "--cash", 5)["notes"][0]


def test_a_changed_default_is_a_change():
    today = setup.make_setup(Settings(prior="family"), [], "", [])
    stored = replace(today, options={**today.options, "prior": "equal"})
    assert setup.differences(stored, today) == ["prior changed from equal to family"]


def test_a_new_method_begins_a_record_and_the_open_call_is_still_scored(signal, monkeypatch):
    prices = bars([100, 101, 102, 103, 104])
    signal(prices[:3], *FOLLOW)
    monkeypatch.setattr(setup, "METHOD_CHANGES", (*setup.METHOD_CHANGES, "the draw is another"))
    assert signal(prices[:4], *FOLLOW)["notes"] == [
        "This call begins a new record beside the old one: the draw is another."
    ]
    assert not signal(prices, *FOLLOW)["notes"]
    assert results(0) == ["hit"]


def test_a_new_split_goes_on_and_a_symbols_raw_close_does_not(signal):
    signal(PRICES[:600], *FOLLOW)
    day, split = PRICES.index[600].date(), PRICES.copy()
    split.iloc[600:, :4] /= 2
    own = f'sources = ["A.csv"]\n[symbols.A]\nsplits = {{{day} = 2}}\n'
    write("rwma.toml", own)
    assert signal(split[:601], *FOLLOW)["record"] == 1
    write("rwma.toml", own + "raw_close = true")
    (note,) = signal(split[:602], *FOLLOW)["notes"]
    assert "raw_close changed from false to true" in note
