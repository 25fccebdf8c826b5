from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rwma_backtest as rb
from rwma_backtest.experts.builtin.breakout import donchian
from tests.experts.polling import prices_of, votes_of
from tests.helpers import bars, cli, plugin, walk


def bars_of(close):
    return rb.Bars(prices_of(bars(close)))


def longhand(close, enter, leave, short, percents, days):
    """In exact fractions. `percents` has a whole percent per bar, or None while unknown, for each limit in use."""
    side, votes, entry = -1 if short else 1, [], None
    for day, price in enumerate(close):
        if entry is None:
            if enter[day] and not leave[day] and all(each[day] is not None for each in percents.values()):
                entry = day
        else:
            best = min(close[entry : day + 1]) if short else max(close[entry : day + 1])
            gain = side * (Fraction(price, close[entry]) - 1)
            moved = {"stop": -gain, "target": gain, "trail": -side * (Fraction(price, best) - 1)}
            reached = any(100 * moved[name] >= each[entry] for name, each in percents.items())
            if leave[day] or reached or day - entry == days:
                entry = None
        votes.append(0 if entry is None else side)
    return votes


@settings(max_examples=400)
@given(st.data())
def test_hold_equals_a_longhand_loop(data):
    size = data.draw(st.integers(1, 30))

    def per_bar(values):
        return data.draw(st.lists(values, min_size=size, max_size=size))

    close = per_bar(st.sampled_from([80, 90, 95, 99, 100, 105, 110, 120]))  # round, so that limits are met exactly
    enter, leave = per_bar(st.booleans()), per_bar(st.sampled_from([False] * 5 + [True]))
    short, days = data.draw(st.booleans()), data.draw(st.none() | st.integers(1, 8))
    percents, limits = {}, {}
    for name in data.draw(st.lists(st.sampled_from(["stop", "trail", "target"]), unique=True)):
        if data.draw(st.booleans()):
            percents[name] = per_bar(st.sampled_from([5, 10, 20, None]))
            limits[name] = np.array(percents[name], float) / 100
        else:
            percents[name] = [data.draw(st.sampled_from([5, 10, 20]))] * size
            limits[name] = percents[name][0] / 100
    votes = rb.hold(bars_of(close), np.array(enter), np.array(leave), short=short, days=days, **limits)
    assert votes.tolist() == longhand(close, enter, leave, short, percents, days)


def test_days_count_votes_and_the_bar_of_an_exit_enters_nothing():
    assert rb.hold(bars_of([1] * 7), [True] * 7, days=2).tolist() == [1, 1, 0, 1, 1, 0, 1]


@pytest.mark.parametrize(
    "shifted",
    [
        lambda rose: rose.shift(),
        lambda rose: rose.shift().to_numpy(),
        lambda rose: rose.shift(fill_value=False),
        lambda rose: rose.astype("boolean").shift(),
        lambda rose: rose.astype("boolean").shift().array,
        lambda rose: rose.astype("Int64").shift(),
        lambda rose: rose.astype(float).shift(),
        lambda rose: rose.shift(fill_value=False).astype(int),
        lambda rose: [None, *rose[:-1]],
    ],
)
def test_a_missing_condition_is_false(shifted):
    history = bars_of([1, 2, 1, 1, 2, 1])
    condition = shifted(history.close.diff() > 0)
    assert rb.hold(history, condition, days=1).tolist() == [0, 0, 1, 0, 0, 1]
    assert rb.hold(history, [True] * 6, condition).tolist() == [1, 1, 0, 1, 1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("up[1:]", "enter has the wrong length: 49 values for 50 bars"),
        ("up, up.to_numpy()[1:]", "leave has the wrong length"),
        ("up[::-1]", "index is not the bars' dates"),
        ("up.reset_index(drop=True)", "index is not the bars' dates"),
        ("up.to_frame()", "not the type DataFrame"),
        ("up.iloc[-1]", "a value per bar"),
        ("bars.close.diff()", "enter must be true or false"),
        ("np.sign(bars.close.diff())", "not -1.0"),
        ("~up.astype(int).astype(object)", "fill_value=False"),
        ("up.astype(str)", "enter must be true or false"),
        ("up, stop=5", "like 0.05 for 5%, not 5."),
        ("up, stop=-0.05", "stop must be a share"),
        ("up, stop=0", "stop must be a share"),
        ("up, stop=np.nan", "stop must be a share"),
        ("up, stop='5%'", "not '5%'"),
        ("up, stop=up", "not boolean values"),
        ("up, trail=True", "trail must be a share"),
        ("up, target=10", "target must be a share"),
        ("up, trail=bars.close * 0 + 95", "not 95 (at the entry on 2015-01-0"),
        ("up, trail=np.full(3, 0.1)", "trail has the wrong length"),
        ("up, days=0", "days must be a whole number"),
        ("up, days=2.5", "days must be a whole number"),
        ("up, short=up", "short must be True or False"),
    ],
)
def test_what_would_be_misread_is_refused_with_the_users_line(arguments, message):
    walk(50).to_csv("prices.csv")
    path = plugin("mine.py", f"up = bars.close.diff() > 0\n    return rb.hold(bars, {arguments})")
    told = " ".join(cli("run", "prices.csv", "--plugins", path, "-s", "mine", status=1).stderr.split())
    assert message in told
    assert "mine.py, line 6" in told


def test_donchian_keeps_the_side_of_its_last_break_and_is_not_ready_before_the_first():
    prices = walk(400)
    above = prices.close > prices.high.rolling(55).max().shift()
    below = prices.close < prices.low.rolling(55).min().shift()
    sides = pd.Series(np.select([above, below], [1, -1], np.nan)).ffill()
    votes = votes_of(prices_of(prices), donchian)
    assert votes.table[:, -1].tolist() == sides.fillna(0).tolist()
    assert votes.ready[-1] == sides.first_valid_index()
