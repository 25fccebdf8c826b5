import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rwma_backtest as rb
from tests.helpers import SHARED, bars, cli, cli_json, needs_shared, walk, write
from tests.results.longhand import FREE, assert_tables, keep, ratios, sized, trade

PRICES = walk(130)
DATES = PRICES.index
TARGETS = np.repeat([0, 0.5, -1, 1, 0, -0.3, 0, 1, 0, 0.2, 0, 0, 0], 10).tolist()
POOL = ["always_up", "momentum:days=2,5"]


def rate_file(rates, header="observation_date,DTB3", hole="."):
    rows = [f"{day:%Y-%m-%d},{hole if np.isnan(rate) else rate}" for day, rate in rates.items()]
    return write("rates.csv", "\n".join([header, *rows]))


def test_cash_earns_by_calendar_days():
    equity = trade([0] * 6, bars([100, 101, 102, 101, 100, 99]), interest_pct=3.65).daily.equity
    assert equity.tolist() == approx([1000 * 1.0001**day for day in range(5)] + [1000 * 1.0001**4 * 1.0003], rel=1e-12)


@pytest.mark.parametrize(("target", "earning"), [(1, 0), (0.25, 750), (-1, 1000), (-0.5, 1000)])
def test_only_cash_earns_and_only_up_to_the_equity(target, earning):
    equity = trade([target] * 2, bars([100, 101]), interest_pct=36.5).daily.equity
    assert equity.iloc[1] == approx(1000 + 10 * target + earning / 1000, rel=1e-12)


@pytest.mark.parametrize("fill", ["close", "open", "next close"])
def test_each_fill_rule(fill):
    prices = PRICES[["close"]] if fill == "next close" else PRICES
    result = trade(TARGETS, prices, interest_pct=7, fill=fill.replace("next close", "auto"))
    assert_tables(result, keep(TARGETS, prices, fill, interest_pct=7))


def test_cash_alone_has_no_sharpe_ratio():
    learner = trade([0] * 130, PRICES, interest_pct=5).summary()["learner"]
    assert learner["total_return"] > 0
    assert (learner["sharpe"], learner["sortino"]) == (None, None)


MONTHS = pd.date_range("2014-11-01", periods=10, freq="MS")
TABLES = {
    "daily": pd.Series(np.linspace(1, 5, 130).round(2), DATES),
    "holes": pd.Series(np.where(np.arange(130) % 9 == 4, np.nan, np.linspace(1, 5, 130).round(2)), DATES),
    "zeros": pd.Series(np.repeat([0.5, 0, 0.02, 0, 1], 26), DATES),
    "ends in zeros": pd.Series(np.repeat([2.0, 0], 65), DATES),
    "begins with zeros": pd.Series(np.repeat([0, 2.0], 65), DATES),
    "all zero": pd.Series(0.0, DATES),
    "through zero": pd.Series(np.linspace(1, -1, 130).round(1), DATES),
    "negative": pd.Series(np.linspace(-0.3, -0.8, 130).round(2), DATES),
    "jumps": pd.Series(np.repeat([4, 2, 0.01, 0.25, 5], 26), DATES),
    "monthly": pd.Series(np.arange(10) / 2 + 1, MONTHS),
    "on changes only": pd.Series([1.0, 4.0], pd.to_datetime(["2014-01-15", "2015-03-18"])),
    "one row": pd.Series([3.0], pd.to_datetime(["2014-12-15"])),
}


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_the_rate_known_at_the_previous_close(name, as_file):
    rates = TABLES[name]
    known = rates.dropna().reindex(DATES, method="ffill").to_numpy()
    result = trade(TARGETS, PRICES, interest_pct=rate_file(rates) if as_file else rates)
    book = keep(TARGETS, PRICES, interest_pct=known)
    assert result.daily.equity.tolist() == approx(book.equity, rel=1e-10)
    summary = result.summary()
    for key, equity in (("learner", book.equity), ("buy_and_hold", PRICES.close.to_numpy())):
        expected = ratios(equity, book.rates, DATES)
        assert {figure: summary[key][figure] for figure in expected} == approx(expected)


def test_rates_may_be_written_with_a_percent_sign():
    write("rates.csv", "Date,Rate\n" + "".join(f"{day:%Y-%m-%d},{rate}%\n" for day, rate in TABLES["daily"].items()))
    result = trade(TARGETS, PRICES, interest_pct="rates.csv")
    assert_tables(result, keep(TARGETS, PRICES, interest_pct=TABLES["daily"].to_numpy()))


@needs_shared
def test_real_treasury_bills():
    rates = pd.read_csv(SHARED / "DTB3.csv", index_col=0, parse_dates=True, na_values=".").DTB3.dropna()
    prices = walk(5000).set_axis(pd.bdate_range("2002-01-01", periods=5000))
    book = keep([0] * 5000, prices, interest_pct=rates.reindex(prices.index, method="ffill").to_numpy())
    assert trade([0] * 5000, prices, interest_pct=SHARED / "DTB3.csv").daily.equity.tolist() == approx(book.equity)


def test_rates_that_end_early_are_named():
    warnings = trade(TARGETS, PRICES, interest_pct=rate_file(TABLES["daily"][:20])).summary()["warnings"]
    assert any("rates end on 2015-01-28" in each for each in warnings)


def test_rates_that_begin_late_are_refused_with_a_remedy_that_works():
    PRICES.to_csv("A.csv")
    words = ("run", "A.csv", "-s", "always_up", "--no-report", "--interest-pct", rate_file(TABLES["daily"][20:]))
    message = " ".join(cli(*words, status=1).output.split())
    assert "rates.csv" in message and "--start 2015-01-29" in message and len(message) < 250
    assert cli_json(*words, "--start", "2015-01-29")["start"] == "2015-01-29"


@pytest.mark.parametrize("value", ["nan", "inf", "1000", "-1000", "absent.csv", "A.csv"])
def test_what_is_no_rate_is_refused(value):
    (PRICES * 3).to_csv("A.csv")
    assert "interest" in cli("run", "A.csv", "-s", "always_up", "--interest-pct", value, status=1).output


def test_a_fee_by_hand():
    result = trade([1, -1, 0, 0], bars([100, 110, 99, 99]), fee=10)
    assert result.daily.equity.tolist() == approx([1000, 1089, 1079 * 1.1, 1079 * 1.1 - 10])
    assert result.trades.cost.tolist() == approx([10, 10, 10])
    assert result.trades.units.iloc[0] == approx(9.9)
    assert result.daily.buy_and_hold.iloc[-1] == approx(990 * 0.99)
    assert result.summary()["learner"]["gross_return"] == approx(0.21)


@pytest.mark.parametrize("source", ["files", "frames", "one table"])
def test_each_symbol_pays_fees_out_of_its_own_share(source):
    frames, cash = {"A": walk(130, 1), "B": walk(130, 2)}, {"A": 750, "B": 250}
    for name, frame in frames.items():
        frame.to_csv(f"{name}.csv")
    pd.concat(frames, names=["symbol"]).to_csv("both.csv")
    prices = {"files": ["A.csv", "B.csv"], "frames": frames, "one table": ["both.csv"]}[source]
    portfolio = rb.backtest(prices, strategies=sized(TARGETS), weights={"A": 3, "B": 1}, fee=3, **FREE)
    expected = sum(np.array(keep(TARGETS, frames[name], cash=cash[name], fee=3).equity) for name in frames)
    assert portfolio.daily.equity.tolist() == approx(expected)
    assert portfolio.daily.best_across_all.tolist() == approx(expected)


def test_a_symbols_own_page_pays_the_portfolios_fee(tmp_path):
    portfolio = rb.backtest({"A": walk(130, 1), "B": walk(130, 2)}, strategies=POOL[1], fee=20)
    portfolio.report("out")
    equity = pd.read_csv(next(tmp_path.glob("out/A*days*.csv"))).equity
    assert equity.iloc[-1] / equity.iloc[0] - 1 == approx(portfolio.symbols.total_return["A"], abs=1e-5)


def test_a_share_smaller_than_the_fee_makes_no_profit():
    portfolio = rb.backtest({"A": walk(130, 1), "B": walk(130, 2)}, strategies=POOL, fee=20, weights={"A": 999, "B": 1})
    assert portfolio.symbols.total_return["B"] == 0  # it cannot pay for an order, so it stays in cash


def test_a_portfolios_ratios_are_in_excess_too():
    portfolio = rb.backtest({"A": walk(130, 1), "B": walk(130, 2)}, strategies=sized(TARGETS), interest_pct=9, **FREE)
    books = [keep(TARGETS, walk(130, seed), cash=500, interest_pct=9) for seed in (1, 2)]
    expected = ratios(np.add(books[0].equity, books[1].equity), books[0].rates, DATES)
    assert {key: portfolio.summary()["portfolio"]["learner"][key] for key in expected} == approx(expected)


def test_rates_may_hover_around_zero():
    rates = pd.Series(np.random.default_rng(0).normal(0, 0.02, 130).round(3), DATES)
    result = trade(TARGETS, PRICES, interest_pct=rate_file(rates))
    assert_tables(result, keep(TARGETS, PRICES, interest_pct=rates.to_numpy()))


def test_rates_that_begin_after_the_learning_name_that_option():
    with pytest.raises(rb.RwmaError, match=r"learn.from"):
        trade(TARGETS, PRICES, interest_pct=TABLES["daily"][20:], learn_from=DATES[5], start=DATES[50])
