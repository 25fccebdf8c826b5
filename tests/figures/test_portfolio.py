"""A portfolio's figures, from the longhand of each of its symbols."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.figures import longhand
from tests.figures.cases import Case, case, flags, made_up_prices
from tests.figures.reading import Page, assert_holds, assert_in_order, brief_call, cells, percent, printed_row, signed
from tests.helpers import cli

SHARES = {"first": 0.25, "second": 0.75}
LABELS = {
    "learner": "Learner",
    "buy_and_hold": "Buy-and-hold",
    "best_across_all": "Best across all",
    "own_best": "Each one's best",
}


@pytest.fixture(scope="module")
def runs():
    """The second symbol ends earlier, and has a holiday of its own."""
    prices = made_up_prices(250, seed=2)
    return {"first": case("lazy"), "second": Case(prices.drop(prices.index[120]), seed=3)}


@pytest.fixture(scope="module")
def portfolio(runs):
    frames = {name: run.prices for name, run in runs.items()}
    return rb.backtest(frames, weights={"first": 1, "second": 3}, jobs=1, **runs["first"].options)


@pytest.fixture(scope="module")
def expected(runs):
    """Each row's figures, and its equity curve."""
    best = sum(SHARES[name] * run.experts.total_return for name, run in runs.items()).idxmax()
    parts = {key: {} for key in LABELS}
    for name, run in runs.items():
        for key, own in (("learner", "learner"), ("buy_and_hold", "buy_and_hold"), ("own_best", "best_by_return")):
            parts[key][name] = run.rows[own], run.curves[own]
        parts["best_across_all"][name] = run.experts.loc[best], run.accounts[run.names.index(best)].equity

    rows, curves = {}, {}
    for key, members in parts.items():
        shares = pd.DataFrame({name: SHARES[name] * equity for name, (_, equity) in members.items()})
        curves[key] = shares.ffill().sum(axis=1)
        mistakes = sum(row["mistakes"] for row, _ in members.values())
        rows[key] = longhand.money_figures(curves[key]) | {
            "mistakes": mistakes,
            "hit_rate": 1 - mistakes / sum(run.scored_days for run in runs.values()),
            "trades": sum(row["trades"] for row, _ in members.values()),
        }
    rows["best_across_all"]["name"] = best
    seeds = sum(SHARES[name] * run.seeds[-1] for name, run in runs.items())
    rows["learner"]["band"] = longhand.band(seeds - 1, rows["buy_and_hold"]["total_return"])
    return rows, curves


def test_the_summary(runs, portfolio, expected):
    summary, (rows, _) = portfolio.summary(), expected
    whole = summary["portfolio"]
    assert len({round(row["total_return"], 3) for row in rows.values()}) == len(rows)
    assert_holds(whole, {"start": "2015-03-02", "end": "2016-04-20", "bars": 298, "experts": 7, "weights": SHARES})
    for key, row in rows.items():
        assert_holds(whole[key], row)
    for name, run in runs.items():
        for key, row in run.rows.items():
            assert_holds(summary["symbols"][name][key], row)
    won = sum(run.rows["learner"]["total_return"] > run.rows["buy_and_hold"]["total_return"] for run in runs.values())
    returns = [signed(rows[key]["total_return"]) for key in ("learner", "buy_and_hold")]
    assert_in_order(whole["verdict"], *returns, f"{won} of 2")


def test_daily(portfolio, expected):
    _, curves = expected
    daily = portfolio.daily.rename(columns={"equity": "learner"})
    assert list(daily.index) == list(curves["learner"].index)
    for key, equity in curves.items():
        np.testing.assert_allclose(daily[key], 5000 * equity, err_msg=key)
    for column, key in (("return", "learner"), ("buy_and_hold_return", "buy_and_hold")):
        np.testing.assert_allclose(daily[column], curves[key].pct_change().fillna(0), atol=1e-12)


def test_symbols(runs, portfolio):
    for name, run in runs.items():
        own = {key: run.rows["learner"][key] for key in ("hit_rate", "total_return", "sharpe", "max_drawdown")}
        others = {
            "weight": SHARES[name],
            "buy_and_hold_return": run.rows["buy_and_hold"]["total_return"],
            "best_return": run.rows["best_by_return"]["total_return"],
            "action": run.result.daily.action.iloc[-1],
            "position": run.call(-1)["position"],
            "start": run.days[0],
            "as_of": run.days[-1],
        }
        assert portfolio.symbols.loc[name].to_dict() == pytest.approx(own | others)


def symbol_cells(run):
    return {
        "Hit rate": percent(run.rows["learner"]["hit_rate"]),
        "Net return": signed(run.rows["learner"]["total_return"]),
        "Holding": signed(run.rows["buy_and_hold"]["total_return"]),
        "Its best": signed(run.rows["best_by_return"]["total_return"]),
        "Next": brief_call(run.call(-1)),
        "As of": run.days[-1],
    }


def test_the_page(runs, portfolio, expected):
    page, (rows, _) = Page(portfolio.report("reports", pages=False).html), expected
    for shown, (key, label) in zip(page.table("CAGR"), LABELS.items(), strict=True):
        assert shown[""].startswith(label)
        assert_holds(shown, cells(rows[key]))
    for shown, (name, run) in zip(page.table("Symbol"), runs.items(), strict=True):
        assert_holds(shown, symbol_cells(run) | {"Symbol": name, "Share": percent(SHARES[name])})


def test_the_terminal(runs, expected):
    for name, run in runs.items():
        run.prices.to_csv(f"{name}.csv")
    weights = ["--weight", "first=1", "--weight", "second=3"]
    options = flags(runs["first"].options)
    printed = cli("run", "first.csv", "second.csv", *weights, *options, "--jobs", 1, "--no-report").stdout
    rows, _ = expected
    for key, label in LABELS.items():
        assert printed_row(printed, label) == list(cells(rows[key]).values())
    for name, run in runs.items():
        assert printed_row(printed, name) == " ".join(symbol_cells(run).values()).split()
