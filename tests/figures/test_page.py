"""The report's page and files show the right figure in the right place."""

import json

import pandas as pd
import pytest

import rwma_backtest as rb
from tests.figures import longhand
from tests.figures.cases import case
from tests.figures.reading import LABELS, Page, assert_holds, assert_in_order, cells, percent, points, signed
from tests.helpers import scripted, walk


@pytest.fixture(scope="module")
def run():
    return case("lazy")


@pytest.fixture(scope="module")
def report(run, tmp_path_factory):
    return run.result.report(tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def page(report):
    return Page(report.html)


def test_the_comparison(run, page):
    for shown, (key, label) in zip(page.table("Gross return"), LABELS.items(), strict=True):
        row = run.rows[key]
        low, high = row["hit_rate_interval"]
        assert shown[""].startswith(label)
        assert_holds(shown, cells(row))
        assert shown["Gross return"] == signed(row["gross_return"])
        assert shown["95% interval"] == f"{100 * low:.1f} to {high:.1%}"
        if key.startswith("best"):
            assert shown[""].endswith(row["name"])


def test_the_years(run, page):
    years = page.table("Year")
    assert [row["Year"] for row in years] == ["2016", "2015"]
    for shown in years:
        for key in LABELS.keys() - {"equal_vote"}:
            assert shown[LABELS[key]] == signed(longhand.period_returns(run.curves[key], "Y")[shown["Year"]])
        scored = run.dates[1:].year == int(shown["Year"])  # a call counts in the year of its outcome
        assert shown["Learner's hit rate"] == percent(longhand.hit_rate(run.calls[:-1][scored], run.moves[:-1][scored]))


def test_the_months(run, page):
    shown = {(row["Year"], month): text for row in page.table("Jan") for month, text in list(row.items())[1:] if text}
    returns = longhand.period_returns(run.curves["learner"], "M")
    assert shown == {(str(month.year), month.strftime("%b")): points(value) for month, value in returns.items()}


def test_the_latest_round_trips(run, page):
    for shown, (_, trip) in zip(page.table("Entry"), run.result.round_trips[::-1][:10].iterrows(), strict=True):
        assert shown == {
            "Entry": f"{trip.entry:%Y-%m-%d}",
            "Exit": "open" if pd.isna(trip.exit) else f"{trip.exit:%Y-%m-%d}",
            "Side": trip.side,
            "Days": str(trip.days),
            "Return": f"{trip['return']:+z.2%}",
            "Profit": f"{trip.profit:z,.2f}",
        }


def test_the_latest_trades(run, page):
    for shown, trade in zip(page.table("Signal of"), run.trades[::-1][:10].itertuples(), strict=True):
        assert shown == {
            "Filled on": f"{trade.Index:%Y-%m-%d}",
            "Signal of": trade.signal_date,
            "Side": trade.action,
            "Position": f"{trade.position:.0%}",
            "Filled at": trade.filled_at,
            "Price": f"{trade.price:.7g}",
            "Units": f"{trade.units:.4f}",
            "Cost": f"{trade.cost:.2f}",
            "Equity after": f"{trade.equity:,.2f}",
        }


def test_the_leaderboard(run, page):
    ranked = run.experts.sort_values("total_return", ascending=False)
    for shown, (name, row) in zip(page.table("Expert"), ranked.iterrows(), strict=True):
        assert_holds(shown, cells(row))
        assert_holds(shown, {"Expert": name, "Votes on": percent(row.voting_rate), "Weight": percent(row.weight)})


def test_a_near_duplicate_points_at_the_better_expert():
    prices = walk(100)
    right = longhand.outcomes(prices.close)
    nearly, other = right.copy(), right.copy()
    nearly[:3] *= -1
    other[:8] *= -1
    other[-8:] *= -1
    pool = [scripted(nearly, "nearly"), scripted(other, "other"), scripted(right, "right")]
    board = Page(rb.backtest(prices, strategies=pool, fill="close").report("reports").html).table("Expert")
    assert {row["Expert"]: row["Near-duplicate of"] for row in board} == {"right": "", "nearly": "right", "other": ""}


def test_the_sentences_on_the_analysis(run, page):
    """The values are those of `analysis()`, which has tests of its own."""
    gap, costs, beta, luck = (run.analysis[key] for key in ("gap_to_best", "costs", "hindsight_beta", "luck"))
    parts = {"Learning": "learning", "Luck of the draw": "draw", "Costs": "costs", "Whole gap": "total"}
    table = next(table for table in page.tables if table[0][0] == "Learning")
    assert {row[0]: row[1] for row in table} == {label: points(gap[key]) for label, key in parts.items()}

    def interval(key):
        return [points(luck[key][part]) for part in ("lead", "low", "high")]

    def beside_chance(test):
        answer = "Yes" if test["p_value"] <= 0.05 else "No sign"
        return [answer, percent(test["hit_rate"]), percent(test["chance_median"]), f"{test['p_value']:.3f}"]

    halves, spa = luck["halves"], luck["spa_p_value"]
    early = [halves["winner"], halves["split"], signed(halves["first_return"])]
    late = [f"{halves['second_rank']} of 7", signed(halves["second_return"]), signed(halves["second_buy_and_hold"])]
    for pieces in (
        ["a day late", signed(costs["return_a_day_late"]), signed(run.rows["learner"]["total_return"])],
        [f"{beta['tightest_bound']:.3f}", "tightest", f"{beta['fewest_mistakes']:.3g}", percent(beta["hit_rate"])],
        ["more days right", *interval("hit_lead")],
        ["grow faster", *interval("growth_lead")],
        ["really beat", "Yes" if spa <= 0.05 else "No sign", "SPA", f"{spa:.3f}"],
        ["many guesses", *beside_chance(luck["best_by_chance"])],
        ["early winner", *early, *late],
        ["switching sequence", *beside_chance(luck["switching"][5])],
    ):
        assert_in_order(page.text, *pieces)


def test_the_cost_at_which_it_breaks_even():
    run = case("fractional")
    page = Page(run.result.report("reports").html)
    assert_in_order(page.text, "break even", f"{run.analysis['costs']['break_even_bps']:.1f} bps")


def test_the_files_beside_the_page(run, report):
    def beside(suffix):
        return report.html.with_name(report.html.stem + suffix)

    assert json.loads(beside("-summary.json").read_text()) == run.summary
    assert json.loads(beside("-analysis.json").read_text()) == run.analysis
    days, trades, experts = (pd.read_csv(beside(f"-{name}.csv"), index_col=0) for name in ("days", "trades", "experts"))
    assert days.equity.tolist() == pytest.approx((run.curves["learner"] * run.cash).tolist())
    for column in ("price", "units", "cost", "equity"):
        assert trades[column].tolist() == pytest.approx(run.trades[column].tolist())
    for name, row in run.experts.iterrows():
        assert_holds(experts.loc[name], row.drop("ruined").to_dict())
