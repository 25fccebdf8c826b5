"""Which of the changes that yfinance's repair makes are kept.

It corrects dividend and split adjustments, and prices that are 100 times too high or low. It works by guessing, so
its changes are checked here. Each function takes the bars as Yahoo quoted them and as repaired, on the same days.
"""

import numpy as np
import pandas as pd

from rwma_backtest.errors import counted, some

PRICES = ["Open", "High", "Low", "Close", "Adj Close"]
NOTICEABLE = 1e-4  # a smaller relative change is rounding
FAR_OFF = 10  # a ratio past this is a mix-up of units, not noise
PATTERN = 3  # so many dividends with one fault are no coincidence


def checked(quoted: pd.DataFrame, repaired: pd.DataFrame, latest_price: float | None) -> tuple[pd.DataFrame, list[str]]:
    """The bars to use, and a warning that names the days on which they differ from Yahoo's."""
    bars = repaired.reindex(quoted.index)
    bars[PRICES] = bars[PRICES].where(quoted[PRICES] > 0, quoted[PRICES])  # fill in no hole
    bars[PRICES] /= _wrong_unit(quoted, bars, latest_price)
    bars["Adj Close"] = _adjusted_like_neighbours(quoted, bars)
    doubtful = _crashes_taken_for_dividends(quoted, bars) | _gains_that_were_right(quoted, bars)
    bars["Adj Close"] = _with_quoted_payouts(quoted, bars, doubtful)

    days = _changed_days(quoted, bars)
    if not days:
        return quoted, []
    return bars, [
        f"yfinance repaired a wrong adjustment or a 100-fold error in Yahoo's prices, which changes "
        f"{counted(len(days), 'day')}: {some(days, 40)}."
    ]


def _differs(one: pd.Series, other: pd.Series) -> pd.Series:
    return (one / other - 1).abs() > NOTICEABLE


def _growth(prices: pd.Series) -> pd.Series:
    """Each price as a multiple of the one before."""
    return prices / prices.shift()


def _payout(bars: pd.DataFrame) -> pd.Series:
    """What the adjusted close adds to each day's growth: 1.02 for a dividend of about 2%, and 1 for none."""
    return _growth(bars["Adj Close"] / bars["Close"])


def _wrong_unit(quoted: pd.DataFrame, bars: pd.DataFrame, latest_price: float | None) -> float:
    """The repair may scale the right prices to match the wrong ones. This is by how much, going by Yahoo's quote."""
    quoted_close, repaired_close = quoted["Close"].iloc[-1], bars["Close"].iloc[-1]
    if latest_price and 1 / FAR_OFF < quoted_close / latest_price < FAR_OFF:
        scale = repaired_close / quoted_close
        if not 1 / FAR_OFF < scale < FAR_OFF:
            return scale
    return 1.0


def _adjusted_like_neighbours(quoted: pd.DataFrame, bars: pd.DataFrame) -> pd.Series:
    """Where the repair rescales a lone close, it leaves the adjusted close 100 times off. Bring that along."""
    factor = bars["Adj Close"] / bars["Close"]
    usual = factor.rolling(5, center=True, min_periods=1).median()
    left_behind = _differs(bars["Close"], quoted["Close"]) & ~(factor / usual).between(1 / FAR_OFF, FAR_OFF)
    return bars["Adj Close"].mask(left_behind, bars["Adj Close"] * bars["Close"] / quoted["Close"])


def _crashes_taken_for_dividends(quoted: pd.DataFrame, bars: pd.DataFrame) -> pd.Series:
    """The days on which the repair explains a fall by making a dividend 100 times larger, if it does so rarely.

    A real fall of 20% on the day of a 0.2% dividend looks just the same, and erasing it would flatter a backtest.
    """
    listed = quoted["Dividends"] / bars["Close"].shift()
    paid = 1 - 1 / _payout(bars)
    enlarged = _differs(_payout(bars), _payout(quoted)) & (listed > 0) & (paid > FAR_OFF * listed)
    return enlarged & (enlarged.sum() < PATTERN)


def _gains_that_were_right(quoted: pd.DataFrame, bars: pd.DataFrame) -> pd.Series:
    """The days of a fund's capital gains, unless the repair makes their moves smaller on the whole.

    The repair leans towards finding that a gain was counted twice. One that really was shows as a jump.
    """
    if "Capital Gains" not in quoted:
        return pd.Series(False, quoted.index)
    days = quoted["Capital Gains"] > 0
    moves_before = np.log(_growth(quoted["Adj Close"])[days])
    moves_after = np.log(_growth(bars["Adj Close"])[days])
    return days & ((moves_after**2).sum() >= (moves_before**2).sum())


def _with_quoted_payouts(quoted: pd.DataFrame, bars: pd.DataFrame, days: pd.Series) -> pd.Series:
    """The repaired adjusted close, with Yahoo's own payouts put back on `days`. A payout scales all earlier days."""
    undo = (_payout(bars) / _payout(quoted)).where(days).fillna(1.0)
    from_later_days = undo[::-1].cumprod()[::-1].shift(-1, fill_value=1.0)
    return bars["Adj Close"] * from_later_days


def _changed_days(quoted: pd.DataFrame, bars: pd.DataFrame) -> list[str]:
    """The days whose return or shape has changed. Rescaling all the days before them changes neither."""
    changed = _differs(_growth(bars["Adj Close"]), _growth(quoted["Adj Close"]))
    for name in ("Open", "High", "Low"):
        changed |= _differs(bars[name] / bars["Close"], quoted[name] / quoted["Close"])
    return [f"{day:%Y-%m-%d}" for day in bars.index[changed]]
