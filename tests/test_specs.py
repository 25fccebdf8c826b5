import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from rwma_backtest.experts.pool import make_pool
from rwma_backtest.settings import make_settings
from tests.helpers import walk


def names(*specs):
    return [expert.name for expert in make_pool(make_settings(strategies=specs)).experts]


def test_a_spec_stands_for_every_combination():
    expected = [f"sma_cross:fast={fast}:slow={slow}" for fast in (2, 3, 9) for slow in (10, 15, 20)]
    assert names("sma_cross:fast=2..3,9:slow=10..20..5") == expected


def test_decimal_steps_reach_their_end():
    assert [name.split(":")[1] for name in names("parabolic_sar:step=0.1..0.3..0.1")] == [
        "step=0.1",
        "step=0.2",
        "step=0.3",
    ]


def test_an_experts_name_is_its_spec():
    assert names(*names("default")) == names("default")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("sma_cros", "Did you mean 'sma_cross'"),
        ("sma_cross:fats=3", "Did you mean 'fast'"),
        ("sma_cross:fast=1..1000000:slow=1..1000000", "limit of 200,000"),
        ("momentum:days=9..3", "is empty"),
        ("momentum:days=1.5", "whole number"),
        ("momentum:days", "Write parameters like"),
    ],
)
def test_bad_specs_are_refused(spec, message):
    with pytest.raises(rb.RwmaError, match=message):
        names(spec)


values = st.sampled_from(["0", "-1", "1", "2", "1e9", "1e99", "0.5", "nan", "none", "true", "x", "", "3..5", "..", "٣"])
keys = st.sampled_from(["days", "fast", "slow", "low", "step", "width", ""])
families = st.sampled_from([name.split(":")[0] for name in names("default", "pattern")])
well_formed = st.builds(lambda name, key, value: f"{name}:{key}={value}", families, keys, values)


@settings(max_examples=600)
@given(well_formed | st.text("momentu:days=.,0129e- ", max_size=30) | st.text(max_size=20))
def test_any_spec_ends_in_a_result_or_our_error(spec):
    with contextlib.suppress(rb.RwmaError):
        if len(names(spec)) < 100:
            assert len(rb.backtest(walk(40), strategies=spec).daily) >= 2


def test_each_parameter_is_listed_for_every_expert():
    specs = ["momentum:days=1,2", "always_up", "sma_cross:fast=3:slow=8,9", "keltner:width=1.5", "momentum:days=7"]
    assert make_pool(make_settings(strategies=specs)).experts.parameters() == {
        "days": [1, 2, None, None, None, 20, 7],
        "fast": [None, None, None, 3, 3, None, None],
        "slow": [None, None, None, 8, 9, None, None],
        "atr_days": [None, None, None, None, None, 10, None],
        "width": [None, None, None, None, None, 1.5, None],
    }
