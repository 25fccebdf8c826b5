"""yfinance's repair mends Yahoo's faults, and leaves good prices alone."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.market.yahoo import parsing
from rwma_backtest.market.yahoo.cache import yahoo_prices
from rwma_backtest.settings import Settings
from tests.fake_yahoo import made_up
from tests.helpers import SHARED, needs_shared

PRICES = ["open", "high", "low", "close", "adj_close"]
GOOD_FILES = sorted(path for folder in ("stocks", "etfs", "prices") for path in (SHARED / folder).glob("*.csv*"))


def read(path):
    """A file as bars to serve. If it lists no dividends, they are worked out from its adjusted close."""
    bars = pd.read_csv(path, index_col=0).rename(columns=lambda name: name.lower().replace(" ", "_"))
    bars = bars.rename(columns={"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume"})
    bars.index = pd.to_datetime(bars.index.str[:10])
    bars["adj_close"] = bars.get("adj_close", bars.close)
    if "dividends" not in bars:
        factor = bars.adj_close / bars.close
        paid = 1 - factor.shift() / factor
        bars["dividends"] = (paid * bars.close.shift()).where(paid > 1e-4, 0)
    return bars


def served(server, bars, ticker="X", **meta):
    """The downloaded prices, and what they say of the repair."""
    server.serve(bars)
    server.meta |= meta
    prices = yahoo_prices(ticker, Settings())
    return prices, [warning for warning in prices.origin.warnings if "repair" in warning]


def growth(prices):
    prices = np.asarray(prices)
    return prices[1:] / prices[:-1]


def paying(bars, rows, dividend, gain=0.0):
    """The bars with payouts, as shares of the price, by which the price falls and the adjusted close does not."""
    bars = bars.assign(dividends=0.0, capital_gains=0.0)
    for row in rows:
        bars.loc[bars.index[row], ["dividends", "capital_gains"]] = bars.close.iloc[row - 1] * np.array(
            [dividend, gain]
        )
        bars.loc[bars.index[row:], PRICES] *= 1 - dividend - gain
        bars.loc[bars.index[:row], "adj_close"] *= 1 - dividend - gain
    return bars


def assert_untouched(server, bars, **meta):
    prices, said = served(server, bars, **meta)
    assert said == []
    for name in set(PRICES) & set(bars):
        np.testing.assert_allclose(prices.columns[name], bars[name], rtol=1e-12)


@needs_shared
@pytest.mark.parametrize(
    ("name", "meta", "day"),
    [
        ("ADIG-L-1d-bad-div", {"currency": "GBp", "instrumentType": "EQUITY"}, "2022-03-03"),
        ("JENYX-1d-cg-double-count", {"instrumentType": "MUTUALFUND"}, "2025-11-13"),
    ],
)
def test_real_bad_adjustments_give_the_returns_of_the_fixed_files(server, name, meta, day):
    _, (warning,) = served(server, read(SHARED / "awkward" / f"{name}.csv"), **meta)
    assert day in warning
    fixed = read(SHARED / "awkward" / f"{name}-fixed.csv")
    assert growth(rb.load_prices("X").close) == pytest.approx(growth(fixed.adj_close), abs=1e-6)


@needs_shared
@pytest.mark.parametrize("path", GOOD_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_real_good_prices_are_untouched(server, path):
    bars = read(path)
    if path.name == "HD.csv.gz":  # Yahoo lists one dividend on both 2001-11-27 and 28, which is rightly repaired
        bars = bars.loc["2002":]
    assert_untouched(server, bars, instrumentType="EQUITY")


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        (slice(200, 201), PRICES),
        (slice(0, 200), PRICES),
        (slice(200, 201), ["close", "adj_close"]),
        (slice(200, 201), ["open"]),
    ],
)
def test_a_100_fold_error_is_repaired_and_named_in_the_cache_too(server, rows, columns, factor):
    good = made_up()
    bad = good.copy()
    bad.loc[bad.index[rows], columns] *= factor
    prices, (warning,) = served(server, bad, currency="GBp")
    for name in ("open", "close", "adj_close"):
        assert prices.columns[name] == pytest.approx(good[name].to_numpy())
    assert f"{good.index[200]:%Y-%m-%d}" in warning
    assert yahoo_prices("X", Settings(offline=True)).origin.warnings == (warning,)


def test_a_dividend_that_the_adjusted_close_lacks_is_put_in(server):
    good = paying(made_up(), [100, 200, 300], 0.02)
    prices, _ = served(server, good.assign(adj_close=good.close))
    assert growth(prices.columns["adj_close"]) == pytest.approx(growth(good.adj_close))


def test_a_capital_gain_that_is_counted_twice_is_counted_once(server):
    good = paying(made_up(), [100, 300], 0.002, gain=0.08)
    bad = good.assign(dividends=good.dividends + good.capital_gains)
    for row in (100, 300):
        bad.loc[bad.index[:row], "adj_close"] *= (1 - 0.162) / (1 - 0.082)
    prices, _ = served(server, bad, instrumentType="MUTUALFUND")
    assert growth(prices.columns["adj_close"]) == pytest.approx(growth(good.adj_close))


def test_a_crash_on_the_day_of_a_dividend_stays(server):
    bars = paying(made_up(), [200], 0.003)
    bars.loc[bars.index[200:], PRICES] *= 0.7
    assert_untouched(server, bars)


@pytest.mark.parametrize(("dividend", "gain"), [(0.002, 0.03), (0.03, 0.02)])
def test_a_fund_whose_gains_are_right_is_untouched(server, dividend, gain):
    assert_untouched(server, paying(made_up(), range(30, 400, 60), dividend, gain), instrumentType="MUTUALFUND")


def test_odd_bars_are_not_rebuilt_and_cost_no_requests(server):
    bars = made_up(date.today() - timedelta(days=3))
    bars.loc[bars.index[::7], "volume"] = 0
    bars.loc[bars.index[::11], "open"] = bars.high * 1.01
    assert_untouched(server, bars)
    assert len(server.asked) == 1


def recent_jump():
    """Bars, and the same with the first 300 five times too high. yfinance checks by the real clock."""
    good = made_up(date.today() - timedelta(days=3))
    good["volume"] = 50_000.0 + good.volume
    bad = good.copy()
    bad.loc[bad.index[:300], PRICES] *= 5
    bad.loc[bad.index[:300], "volume"] /= 5
    return good, bad


@pytest.mark.parametrize("real", [True, False])
def test_a_recent_jump_is_checked_against_hourly_bars_in_one_request(server, real):
    good, bad = recent_jump()
    truth = bad if real else good
    server.hourly = truth.set_axis(truth.index + server.opens)
    prices, said = served(server, bad)
    assert prices.close == pytest.approx(truth.close.to_numpy())
    assert (len(said), len(server.asked)) == (0 if real else 1, 2)


@pytest.mark.parametrize("fault", ["limit", "outage"])
def test_a_repair_that_fails_says_so(server, fault):
    _, bad = recent_jump()
    server.hourly_fault = fault
    prices, (warning,) = served(server, bad)
    assert "repair failed" in warning
    assert prices.close == pytest.approx(bad.close.to_numpy())


def test_extra_requests_are_bounded(server, monkeypatch):
    monkeypatch.setattr(parsing, "MOST_EXTRA_REQUESTS", 0)
    _, (warning,) = served(server, recent_jump()[1])
    assert "more than 0 extra requests" in warning
    assert len(server.asked) == 1


def test_a_split_that_earlier_prices_lack_is_put_in(server):
    good, bad = recent_jump()
    bad["stock_splits"] = 0.0
    bad.loc[bad.index[300], "stock_splits"] = 5
    prices, (warning,) = served(server, bad)
    assert prices.close == pytest.approx(good.close.to_numpy())
    assert f"1 day: {good.index[300]:%Y-%m-%d}" in warning
