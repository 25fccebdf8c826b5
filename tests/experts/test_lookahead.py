import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import walk

PRICES = walk(2000)


def on_the_ten_biggest_days(bars):
    moves = bars.close.pct_change().shift(-1)
    return moves.where(moves.abs() >= PRICES.close.pct_change().abs().nlargest(10).min(), 0.0)


LEAKS = {
    "shift": lambda bars: bars.close.shift(-1) - bars.close,
    "centred": lambda bars: bars.close.rolling(5, center=True).mean() - bars.close,
    "whole mean": lambda bars: bars.close.mean() - bars.close,
    "rank": lambda bars: 0.5 - bars.close.rank(pct=True),
    "back fill": lambda bars: bars.close.diff(30).bfill(),
    "month's last close": lambda bars: bars.close.groupby(bars.index.to_period("M")).transform("last") - bars.close,
    "rare": on_the_ten_biggest_days,
    "rare, on an honest rule": lambda bars: 1e6 * on_the_ten_biggest_days(bars) + bars.close.diff(1),
    "rare, on a slow rule": lambda bars: 1e6 * on_the_ten_biggest_days(bars) + bars.close.diff(100),
}
HONEST = {
    "ewm": lambda bars: bars.close - bars.close.ewm(span=30).mean(),
    "expanding": lambda bars: bars.close - bars.close.expanding().mean(),
    "rolling": lambda bars: bars.close.rolling(20).std().diff(),
    "calendar": lambda bars: pd.Series(np.where(bars.index.day_of_week == 4, 1.0, -1.0), bars.index),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_stops_the_run(name):
    with pytest.raises(rb.LookAheadError, match=r"leaky.*\d{4}-\d\d-\d\d it votes \w+ with the whole.*shift\(-1\)"):
        rb.backtest(PRICES, strategies=["default", rb.strategy(LEAKS[name], name="leaky")])


@pytest.mark.parametrize("name", HONEST)
def test_honest_strategies_raise_no_alarm(name):
    honest = rb.strategy(HONEST[name], name="honest")
    rb.check_strategy(honest, PRICES[:200])
    assert rb.backtest(PRICES, strategies=honest).summary()["plugins"] == ["honest"]


def test_one_leaking_variant_in_a_large_grid_is_found():
    @rb.strategy(grid={"lag": [*range(1, 40), -1, *range(40, 200)]})
    def lagged(bars, lag: int):
        return bars.close.diff().shift(lag)

    with pytest.raises(rb.LookAheadError, match="lag=-1"):
        rb.backtest(PRICES, strategies=lagged)


def test_a_leak_from_outside_the_bars_draws_a_warning():
    future = PRICES.close.diff().shift(-1).fillna(0)
    summary = rb.backtest(PRICES, strategies=rb.strategy(lambda bars: future[: len(bars)], name="outside")).summary()
    assert any("too good to be true" in warning for warning in summary["warnings"])


def test_a_strategy_cannot_change_the_prices_for_others():
    @rb.strategy
    def vandal(bars):
        close = bars.close
        close.iloc[:] = 1
        return close

    together = rb.backtest(PRICES, strategies=[vandal, "momentum:days=5"]).votes
    assert together.iloc[:, 1].equals(rb.backtest(PRICES, strategies="momentum:days=5").votes.iloc[:, 0])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda bars: np.random.default_rng().normal(size=len(bars)), "not repeatable"),
        (lambda bars: bars.close - bars.close.iloc[20], "short series"),
        (lambda bars: bars.close.shift(-1) - bars.close, "Look-ahead"),
    ],
)
def test_the_thorough_check_names_the_rule(function, message):
    with pytest.raises(rb.StrategyError, match=message):
        rb.check_strategy(function)


def test_a_leak_of_the_trend_alone_draws_a_warning_too():
    prices = walk(5000)
    trend = prices.close.rolling(60, center=True).mean().diff()
    summary = rb.backtest(prices, strategies=rb.strategy(lambda bars: trend[: len(bars)], name="trend")).summary()
    assert any("return too good to be true" in warning for warning in summary["warnings"])


def test_an_indicator_that_is_always_positive_draws_a_warning():
    summary = rb.backtest(PRICES, strategies=rb.strategy(lambda bars: bars.ta.rsi(14), name="raw")).summary()
    (warning,) = summary["warnings"]
    assert warning.startswith("The position of raw never changes. Only the sign of its value counts")


def test_a_trained_model_is_cut_on_the_day_after_each_early_refit():
    """Its leak shows on that one day alone, on which the votes change no more than on any other."""

    @rb.strategy
    def model(bars, refit: int = 500):
        votes = np.resize([1.0, -1.0], len(bars))
        if len(bars) == 502:
            votes[-1] *= -1
        return votes

    with pytest.raises(rb.LookAheadError):
        rb.check_strategy(model, prices=PRICES)
