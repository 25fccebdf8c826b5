"""What a page says and links to, as far as that needs no browser."""

import html
import re
import shlex
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager

import rwma_backtest as rb
from rwma_backtest import clock
from rwma_backtest.analysis import experts, findings
from rwma_backtest.market.folders import price_files
from rwma_backtest.report import files
from rwma_backtest.report.fonts import fonts_for
from tests.figures import longhand
from tests.figures.reading import Page, assert_in_order, percent, signed
from tests.helpers import cli, cli_json, follow, scripted, walk, write

TWO = ["always_up", "momentum:days=1"]


def text_of(result, **options):
    return " ".join(Page(result.report(**options).html).text.split())


def linked_files(page):
    targets = re.findall(r'<a href="([^#"]+)"', page.read_text(encoding="utf-8"))
    return {page.with_name(unquote(html.unescape(target))) for target in targets}


def symbols(count, days=120):
    return {f"S{number}": walk(days, number) for number in range(count)}


@pytest.mark.parametrize("options", [{}, {"joint": True}], ids=["separate", "joint"])
def test_every_file_is_linked_and_none_is_taken_for_prices(options):
    report = rb.backtest(symbols(2), strategies=TWO, **options).report("out")
    linked = linked_files(report.html)
    assert linked >= set(report.files) - {report.html, Path("out/latest.html")}
    assert all(path.exists() for path in linked)
    assert price_files(Path("out")) == []
    page = report.html.read_text(encoding="utf-8")
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(re.findall(r' id="([\w-]+)"', page))


def test_a_portfolio_of_ten_links_both_ways_and_no_pages_leaves_it_alone():
    portfolio = rb.backtest(symbols(10, days=30), strategies="always_up", jobs=1)
    overview = portfolio.report().html
    pages = [path for path in linked_files(overview) if path.suffix == ".html"]
    assert len(pages) == 10
    assert all(overview in linked_files(page) for page in pages)
    before = overview.read_bytes()
    assert portfolio.report(pages=False).html != overview
    assert overview.read_bytes() == before


def test_separate_accounts_have_their_years_luck_positions_and_trades():
    portfolio = rb.backtest(symbols(2, days=400), strategies=TWO)
    report = portfolio.report(pages=False)
    page, lead = Page(report.html), portfolio.analysis()["luck"]["growth_lead"]
    returns = longhand.period_returns(portfolio.daily.equity, "Y")
    assert {row["Year"]: row["Learner"] for row in page.table("Year")} == {
        str(y): signed(v) for y, v in returns.items()
    }
    assert_in_order(page.text, "grow faster", *(f"{100 * lead[key]:+z.1f}" for key in ("lead", "low", "high")))
    positions, trades = (pd.read_csv(f"{report.png.with_suffix('')}-{name}.csv") for name in ("positions", "trades"))
    np.testing.assert_allclose(positions[["S0", "S1"]], portfolio.positions)
    np.testing.assert_allclose(trades.units, portfolio.trades.units)


def test_a_joint_run_shows_each_symbols_part_and_holdings():
    result = rb.backtest(symbols(7), strategies=[scripted([1, 1, -1] * 40)], joint=True, fill="close")
    shown = {row["Symbol"]: row for row in Page(result.report().html).table("Part of the return")}
    for symbol, part in result.summary()["parts"].items():
        assert shown[symbol]["Part of the return"] == signed(part)
        assert shown[symbol]["Held now"] == percent(result.positions[symbol].iloc[-1])
    axes = result.chart("positions").axes[0]
    assert axes.get_legend().get_texts()[-1].get_text() == "2 other symbols"
    corners = pd.DataFrame(np.concatenate([layer.get_paths()[0].vertices for layer in axes.collections]))
    np.testing.assert_allclose(corners.groupby(0)[1].max(), result.positions.clip(lower=0).sum(axis=1), atol=1e-12)
    np.testing.assert_allclose(corners.groupby(0)[1].min(), result.positions.clip(upper=0).sum(axis=1), atol=1e-12)


def test_a_joint_runs_prices_start_from_100():
    prices = symbols(1) | {"late": walk(120, 5)[40:]}
    axes = rb.backtest(prices, strategies="always_up", joint=True).chart("prices").axes[0]
    for line, frame in zip(axes.lines, prices.values(), strict=True):
        np.testing.assert_allclose(pd.Series(line.get_ydata()).dropna(), 100 * frame.close / frame.close.iloc[0])


def test_a_list_of_trades_that_is_cut_says_so(monkeypatch):
    monkeypatch.setattr(findings, "LISTED_TRADES", 30)
    monkeypatch.setattr(files, "MOST_FILED_TRADES", 60)
    result = rb.backtest(symbols(3), strategies=[scripted([1, -1] * 60)], joint=True)
    report = result.report()
    assert f"first 30 of {len(result.trades)} trades" in Page(report.html).text
    filed = pd.read_csv(next(path for path in report.files if path.name.endswith("-latest-trades.csv")))
    np.testing.assert_allclose(filed.units, result.trades.units[-60:])


def test_a_large_pool_says_how_many_curves_it_carries(monkeypatch):
    monkeypatch.setattr(experts, "MOST_CURVES", 3)
    assert "curves of the best 3 of 5" in text_of(rb.backtest(walk(80), strategies="momentum:days=1..5"))


def test_rows_that_are_one_strategy_are_shown_once():
    result = rb.backtest(walk(drift=0.004), strategies=["always_up", "reversal:days=1"], learner="wealth")
    labels = [row[""] for row in Page(result.report().html).table("CAGR")]
    assert labels == [
        "Learner, wealth mixture wealth",
        "Buy-and-hold, best by net return and hit rate",
        "Equal vote",
    ]


@pytest.mark.parametrize(
    "words",
    [
        ["A.csv", "--signals", "mine.csv", "--band", "0.2", "--draw", "fractional", "--learn-from", "2015-02-02"],
        ["A.csv", "B.csv", "-s", "rotation:days=20:top=1", "--prior", "equal", "--weight", "A=2", "--weight", "B=1"],
    ],
    ids=["signals", "joint"],
)
def test_an_experts_command_gives_its_own_result(words):
    for seed, name in enumerate("AB"):
        walk(200, seed).to_csv(f"{name}.csv")
    write("mine.csv", np.sign(walk(200).close.diff(3)).rename("my view").dropna().to_csv())
    cli("run", *words, "-s", "momentum:days=2,30", "--start", "2015-03-02", "--cost-bps", 20, "--fee", 1)
    board = pd.read_csv(next(Path("reports").glob("*-experts.csv")))
    commands = Page(Path("reports/latest.html")).packed_tables[-1]["texts"]["command"]
    assert len(commands) == 3
    for command, expert in zip(commands, board.itertuples(), strict=True):
        own = cli_json(*shlex.split(command)[1:], "--no-report")
        assert (own["experts"], own["start"], own["best_by_return"]["name"]) == (1, "2015-03-02", expert.name)
        assert own["learner"]["total_return"] == pytest.approx(expert.total_return)


@pytest.mark.parametrize(
    ("right", "others", "conclusion"),
    [
        (1, TWO, "Luck would seldom give the learner such a lead over holding; the best of the 3 strategies did beat"),
        (1, [], "Luck would seldom give the strategy such a lead over holding, but only if it is the one rule"),
        (-1, [], "No: the strategy did worse than holding"),
        (0, ["always_up"], "Luck alone could explain the difference between the learner and holding, and none of"),
    ],
)
def test_the_luck_section_opens_with_its_conclusion(right, others, conclusion):
    prices = walk(400)
    pool = [scripted(right * longhand.outcomes(prices.close)), *others]
    text = text_of(rb.backtest(prices, strategies=pool, fill="close"))
    assert f"more than luck? Contents {conclusion}" in text
    assert others or "Yes" not in text


def test_terms_are_explained_in_the_part_that_uses_them():
    prices = walk(400, volatility=0.05)
    result = rb.backtest(prices, strategies=[scripted(longhand.outcomes(prices.close)), *TWO], fill="close")
    parts = result.report().html.read_text(encoding="utf-8").split("<section")
    first_screen, assumptions = parts[0], next(part for part in parts if part.startswith(' id="assumptions"'))
    assert {"seed", "regret", "x2.1e+09", "CAGR"} <= set(re.findall("<dt>(.*?)</dt>", first_screen))
    assert {"bps", "draw", "seed"} <= set(re.findall("<dt>(.*?)</dt>", assumptions))
    assert "<dt>regret" not in assumptions


@pytest.mark.parametrize(("today", "is_old"), [(6, False), (9, False), (10, True)])
def test_a_call_is_old_once_the_day_that_it_is_for_has_passed(today, is_old, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime(2015, 3, today, 12).astimezone(UTC))
    page = rb.backtest(walk()[:"2015-03-06"], strategies=TWO).report().html.read_text(encoding="utf-8")  # a Friday
    assert ('data-after="2015-03-09">' if is_old else 'data-after="2015-03-09" hidden>') in page


def test_a_name_in_another_script_gets_a_font_that_has_it():
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no font for Japanese is installed")
    assert fonts_for("Nestlé Сбер") == ["DejaVu Sans"]
    figure = rb.backtest(walk(80), strategies=[scripted([1] * 80, "移動平均"), *TWO]).chart("weights")
    (label,) = [text for text in figure.axes[0].get_legend().get_texts() if text.get_text() == "移動平均"]
    fallback = font_manager.get_font(font_manager.findfont(label.get_fontfamily()[-1]))
    assert set(map(ord, "移動平均")) <= fallback.get_charmap().keys()


def test_a_run_without_a_report_loads_no_drawing_library():
    walk(80).to_csv("A.csv")
    words = ["-X", "importtime", "-m", "rwma_backtest", "run", "A.csv", "--no-report"]
    imports = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports and not re.search(r"\| +(matplotlib|bokeh|jinja2)\b", imports)


def test_the_verdict_mentions_risk_where_that_tells_another_story():
    close = np.cumprod(np.tile([1.02, 0.99, 1.02, 1.02, 0.99, 1.02, 0.97, 0.98, 1.0, 1.0], 30)) * 100
    votes = np.tile([0, 0, 0, 0, 0, 0, 0, 0, 0, 1], 30) * (np.arange(300) % 40 < 10)  # only before some rises
    verdict = follow(votes, close).summary()["verdict"]
    fall = 1 - 0.97 * 0.98
    assert_in_order(verdict, "lost to buy-and-hold", "earned more for the risk", "fall was 0%", f"{fall:.0%}")
