"""Every built-in strategy votes as its description says, by formulas that do not use TA-Lib."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.experts.builtin import ALLOCATIONS
from tests.helpers import cli_json, walk

PRICES = walk(900, volatility=0.02)
SETTLED = 450  # bars, by which an average has forgotten how it was begun
high, low, close, volume = (PRICES[column] for column in ("high", "low", "close", "volume"))
typical = (high + low + close) / 3
true_range = np.fmax(high, close.shift()) - np.fmin(low, close.shift())
money_flow = volume * ((close - low) - (high - close)) / (high - low)


def sma(values, days):
    return values.rolling(days).mean()


def ema(values, days):
    return values.ewm(span=days).mean()


def wilder(values, days):
    return values.ewm(alpha=1 / days).mean()


def fade(values, lower, upper):
    return np.select([values < lower, values > upper], [1, -1])


def breakout(lower, upper):
    return pd.Series(np.select([close > upper, close < lower], [1, -1], np.nan)).ffill()


def rsi(days):
    return 100 * wilder(close.diff().clip(lower=0), days) / wilder(close.diff().abs(), days)


def place_in_range(days):
    lowest, highest = low.rolling(days).min(), high.rolling(days).max()
    return 100 * (close - lowest) / (highest - lowest)


def macd():
    line = ema(close, 12) - ema(close, 26)
    return line - ema(line, 9)


def adx_dmi():
    up, down = high.diff(), -low.diff()
    plus = wilder(up.where((up > down) & (up > 0), 0), 14)
    minus = wilder(down.where((down > up) & (down > 0), 0), 14)
    adx = wilder(100 * (plus - minus).abs() / (plus + minus), 14)
    return (plus - minus).where(adx >= 25, 0)


def parabolic_sar():
    side, stop, extreme, pace, stops = 1, low.iloc[0], high.iloc[0], 0.02, [np.nan]
    for day in range(1, len(close)):
        highs, lows = high.to_numpy()[day - 1 : day + 1], low.to_numpy()[day - 1 : day + 1]
        ahead, behind = (highs, lows) if side == 1 else (lows, highs)
        if side * behind[1] <= side * stop:
            side, ahead, behind = -side, behind, ahead
            stop, extreme, pace = side * min(side * extreme, *(side * behind)), ahead[1], 0.02
        elif side * ahead[1] > side * extreme:
            extreme, pace = ahead[1], min(pace + 0.02, 0.2)
        stops.append(stop)
        stop = side * min(side * (stop + pace * (extreme - stop)), *(side * behind))
    return close - stops


def supertrend():
    middle, reach = (high + low) / 2, 3 * wilder(true_range, 10)
    side, floor, ceiling, before, sides = 1, -np.inf, np.inf, close.iloc[0], []
    for price, lower, upper in zip(close, middle - reach, middle + reach, strict=True):
        floor = lower if before < floor else max(floor, lower)
        ceiling = upper if before > ceiling else min(ceiling, upper)
        if price > ceiling:
            side = 1
        elif price < floor:
            side = -1
        sides.append(side)
        before = price
    return sides


def ultimate_oscillator():
    pressure = close - np.fmin(low, close.shift())
    short, medium, long = (sma(pressure, days) / sma(true_range, days) for days in (7, 14, 28))
    return (4 * short + 2 * medium + long) / 7 - 0.5


def keltner():
    middle, reach = ema(typical, 20), 2 * wilder(true_range, 10)
    return breakout(middle - reach, middle + reach)


def cci():
    deviation = typical.rolling(20).apply(lambda days: np.abs(days - days.mean()).mean(), raw=True)
    return fade((typical - sma(typical, 20)) / (0.015 * deviation), -100, 100)


def obv_trend():
    balance = (np.sign(close.diff()) * volume).cumsum()
    return balance - sma(balance, 20)


def mfi():
    flow = typical * volume
    return fade(100 * sma(flow.where(typical.diff() > 0, 0), 14) / sma(flow, 14), 20, 80)


# Each spec, and a series whose sign is its vote.
FORMULAS = {
    "always_up": lambda: np.ones(len(close)),
    "always_down": lambda: -np.ones(len(close)),
    "sma_cross:fast=5:slow=20": lambda: sma(close, 5) - sma(close, 20),
    "ema_cross:fast=12:slow=26": lambda: ema(close, 12) - ema(close, 26),
    "price_vs_sma:days=50": lambda: close - sma(close, 50),
    "macd:fast=12:slow=26:signal=9": macd,
    "adx_dmi:days=14:strength=25": adx_dmi,
    "aroon:days=25": lambda: high.rolling(26).apply(np.argmax, raw=True) - low.rolling(26).apply(np.argmin, raw=True),
    "parabolic_sar": parabolic_sar,
    "trix:days=15": lambda: ema(ema(ema(close, 15), 15), 15).diff(),
    "regression_slope:days=20": lambda: close.rolling(20).cov(pd.Series(range(len(close)), close.index)),
    "momentum:days=21": lambda: close.diff(21),
    "rsi_momentum": lambda: rsi(14) - 50,
    "ultimate_oscillator": ultimate_oscillator,
    "donchian:days=20": lambda: breakout(low.rolling(20).min().shift(), high.rolling(20).max().shift()),
    "keltner:width=2": keltner,
    "supertrend": supertrend,
    "rsi_reversion:days=14": lambda: fade(rsi(14), 30, 70),
    "bollinger_reversion:days=20": lambda: fade((close - sma(close, 20)) / close.rolling(20).std(ddof=0), -2, 2),
    "stochastic:days=14": lambda: fade(sma(place_in_range(14), 3), 20, 80),
    "williams_r:days=14": lambda: fade(place_in_range(14) - 100, -80, -20),
    "cci:days=20": cci,
    "reversal:days=1": lambda: -close.diff(),
    "obv_trend:days=20": obv_trend,
    "mfi": mfi,
    "chaikin_oscillator": lambda: ema(money_flow.cumsum(), 3) - ema(money_flow.cumsum(), 10),
    "chaikin_money_flow": lambda: sma(money_flow, 20),
}
# These have no formula, but learn. Each spec is a small, quick version.
LEARNING = (
    "pattern:days=1",
    "bagging:trees=5",
    "random_forest:trees=10",
    "stacking",
    "adaboost:trees=5",
    "gradient_boosting:trees=10",
    "sliding_window:refit=50",
    "rwma_forest:trees=10",
)


@pytest.mark.parametrize("spec", FORMULAS)
def test_votes_follow_the_formula(spec):
    votes = rb.backtest(PRICES, strategies=spec, start=PRICES.index[SETTLED]).votes.squeeze()
    expected = np.sign(np.asarray(FORMULAS[spec]()))[SETTLED:]
    assert expected.any()
    assert votes.tolist() == expected.tolist()


@pytest.mark.parametrize("spec", LEARNING)
def test_a_learning_strategy_bets_against_yesterday_where_prices_turn_back(spec):
    prices = walk(800, lag=-0.8)
    votes = rb.backtest(prices, strategies=spec, start=prices.index[600]).votes.squeeze()
    assert np.mean(votes == -np.sign(prices.close.diff())[600:]) > 0.75


def test_no_built_in_is_left_out():
    listed = {each["name"] for each in cli_json("strategies")["strategies"]} - {each.name for each in ALLOCATIONS}
    assert listed == {spec.split(":")[0] for spec in [*FORMULAS, *LEARNING]}
