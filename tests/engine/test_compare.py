"""`rwma compare`, against separate backtests."""

import re

import pandas as pd
import pytest

import rwma_backtest as rb
from tests.engine.setups import prices_of
from tests.figures import longhand
from tests.figures.cases import POOL
from tests.figures.reading import assert_holds, percent, printed_row, signed
from tests.helpers import cli, cli_json, walk, write

START, TEST_FROM = "2015-03-02", "2015-08-03"
OPTIONS = {"strategies": POOL, "cost_bps": 10, "seed": 3, "jobs": 1}
PERIODS = {
    "whole": {"start": START},
    "before": {"start": START, "end": TEST_FROM},
    "after": {"start": TEST_FROM, "learn_from": START},
}
FIGURES = ("hit_rate", "mistakes", "total_return", "cagr", "sharpe", "sortino", "max_drawdown", "trades")
SOURCES = {
    "one": prices_of(1, 260, lag=-0.2),
    "watchlist": {"A": prices_of(1, 260, lag=-0.2), "B": prices_of(2, 240, lag=0.2)},
}


@pytest.fixture(scope="module", params=SOURCES)
def source(request):
    return SOURCES[request.param]


@pytest.fixture(scope="module")
def compared(source):
    return rb.compare_learners(source, start=START, test_from=TEST_FROM, **OPTIONS)


def options_of(row):
    chosen = {key: row[key] for key in ("learner", "objective", "draw", "prior")}
    return {key: value for key, value in chosen.items() if value not in ("money", "none")}


def alone(source, **options):
    summary = rb.backtest(source, **OPTIONS | options).summary()
    return summary.get("portfolio", summary), list(summary.get("symbols", {"": summary}).values())


def figures(row):
    return {key: row[key] for key in FIGURES}


@pytest.mark.parametrize("period", PERIODS)
def test_each_row_is_a_backtest_of_that_period(source, compared, period):
    rows = compared["rows"]
    for row in rows[::5] + [row for row in rows if row["textbook"] or row["draw"] == "none"]:
        summary, members = alone(source, **options_of(row), **PERIODS[period])
        found, dates = row.get(period, row), pd.to_datetime([summary["start"], summary["end"]])
        assert_holds(found, figures(summary["learner"]))
        band = [longhand.cagr(summary["learner"]["band"][key], dates) for key in ("p5", "median", "p95")]
        mistakes = sum(each["learner"]["expected_mistakes"] for each in members)
        rate = 1 - mistakes / sum(each["scored_days"] for each in members)
        assert_holds(found, {"cagr_band": band, "expected_hit_rate": rate})
    assert_holds(compared["buy_and_hold"].get(period, compared["buy_and_hold"]), figures(summary["buy_and_hold"]))


def test_the_best_expert_is_picked_before_the_test(source, compared):
    before, _ = alone(source, **PERIODS["before"])
    best = before.get("best_across_all") or before["best_by_return"]
    assert compared["best_expert"]["name"] == best["name"]
    assert_holds(compared["best_expert"]["before"], figures(best))
    after, _ = alone(source, strategies=[best["name"]], start=TEST_FROM)
    assert_holds(compared["best_expert"]["after"], figures(after["learner"]))


def test_the_earlier_winners_later_rank(compared):
    winner = max(compared["rows"], key=lambda row: row["before"]["cagr_band"][1])
    later = sorted((row["after"]["cagr_band"][1] for row in compared["rows"]), reverse=True)
    rank = 1 + later.index(winner["after"]["cagr_band"][1])
    assert_holds(compared["earlier_winner"], options_of(winner) | {"later_rank": rank})


@pytest.mark.parametrize("own", [{}, {"band": 0.2, "sleeping": True, "prior": "family"}])
def test_the_textbook_row_takes_none_of_our_additions(own):
    (row,) = [row for row in rb.compare_learners(SOURCES["one"], **OPTIONS, **own)["rows"] if row["textbook"]]
    textbook = {"learner": "rwma", "objective": "hits", "draw": "independent", "prior": "equal"}
    assert options_of(row) == textbook
    assert_holds(row, figures(alone(SOURCES["one"], **textbook)[0]["learner"]))


@pytest.mark.parametrize("day", ["2014-01-01", START, "2030-01-01"])
def test_a_test_outside_the_window_is_refused(source, day):
    with pytest.raises(rb.RwmaError, match="inside the window"):
        rb.compare_learners(source, start=START, test_from=day, **OPTIONS)


def test_a_test_with_no_day_in_it_is_refused():
    """The prices end on a Monday, and the test would begin on the Saturday before."""
    with pytest.raises(rb.RwmaError, match="test_from"):
        rb.compare_learners(SOURCES["one"][:"2015-12-28"], test_from="2015-12-26", **OPTIONS)


@pytest.mark.parametrize("test", [[], ["--test-from", "2016-06-01"]], ids=["whole", "test"])
@pytest.mark.parametrize("files", [["A.csv"], ["A.csv", "B.csv"]], ids=["one", "watchlist"])
def test_it_fits_one_screen(files, test):
    for seed, file in enumerate(files):
        walk(500, seed).to_csv(file)
    lines = cli("compare", *files, *test, "--jobs", 1).stdout.splitlines()
    assert len(lines) <= 24, "\n".join(lines)
    assert max(map(len, lines)) <= 80
    assert all(word in "\n".join(lines) for word in ("Sharpe", "textbook RWMA", "Best expert"))


def test_the_screen_of_a_test_has_both_periods():
    SOURCES["one"].to_csv("A.csv")
    words = ["compare", "A.csv", "-s", "always_up", "-s", "momentum:days=1,5", "--test-from", TEST_FROM]
    printed, found = cli(*words).stdout, cli_json(*words)
    (row,) = [row for row in found["rows"] if row["textbook"]]
    cells, ranks = [], []
    for period in ("before", "after"):
        own = row[period]
        cells += [percent(own["expected_hit_rate"]), signed(own["cagr_band"][1]), f"{own['sharpe']:z.2f}"]
        ranks.append(str(1 + sum(each[period]["cagr_band"][1] > own["cagr_band"][1] for each in found["rows"])))
    assert printed_row(printed, "textbook RWMA") == [*cells, ranks[0], "to", ranks[1]]
    assert f"ranked {found['earlier_winner']['later_rank']} of {len(found['rows'])}" in " ".join(printed.split())


def test_a_rank_that_is_shared_says_so():
    """With one expert every choice is the same."""
    SOURCES["one"].to_csv("A.csv")
    printed = " ".join(cli("compare", "A.csv", "-s", "always_up", "--test-from", TEST_FROM).stdout.split())
    assert re.search(r"\b(tie|tied|joint|shared|level)\b", printed)


@pytest.mark.parametrize(
    "learner",
    ["mlpoly", "rwma:beta=0.5", "fixed_share:alpha=0.2"],
)
def test_the_row_marked_as_your_own_is_your_own_run(learner):
    SOURCES["one"].to_csv("A.csv")
    write("rwma.toml", f'learner = "{learner}"\nstrategies = ["always_up", "momentum:days=1,5"]')
    own = cli_json("run", "A.csv", "--no-report")["learner"]
    (line,) = [line for line in cli("compare", "A.csv").stdout.splitlines() if " * " in line]
    cells = line.partition(" * ")[2].split()
    assert (cells[0], cells[-1]) == (percent(own["expected_hit_rate"]), str(own["trades"]))
