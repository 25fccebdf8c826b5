import base64
import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.figures.reading import Page
from tests.helpers import bars, cli, follow, scripted, walk, write

NAMES = ["<script>alert(1)</script>", "$x^$", "=1+1", "../x"]


def test_users_names_stay_text():
    pool = [scripted(np.random.default_rng(at).normal(size=200), name) for at, name in enumerate(NAMES)]
    portfolio = rb.backtest({"../=<script>$x^$": walk(200), "=1+1": walk(200, 1)}, strategies=pool)
    portfolio.report("out/deep")
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert {path.parent for path in files} == {Path("out/deep")}
    for path in files:
        if path.suffix == ".html":
            page = path.read_text(encoding="utf-8")
            assert "<script>alert" not in page and "<script>$x" not in page
            for image in re.findall(r"svg\+xml;base64,([^\"]+)", page):
                assert not list(ElementTree.fromstring(base64.b64decode(image)).iterfind(".//{*}script"))
        if path.suffix == ".csv":
            assert not any(cell.startswith("=") for row in csv.reader(path.read_text().splitlines()) for cell in row)


@pytest.mark.parametrize("draw", ["lazy", "fractional"])
def test_twenty_years_fit_in_two_megabytes_and_load_nothing(draw):
    page = rb.backtest("sample:sp500", draw=draw).report().html.read_text(encoding="utf-8")
    assert len(page.encode()) < 2_000_000
    assert not re.search(r"""src(set)?=["'](?!data:)|href=["'](\w+:)?//|@import|url\(""", page)


def test_a_long_chart_is_thinned_and_keeps_a_spike():
    prices = walk(25_000).set_axis(pd.bdate_range("1920-01-01", periods=25_000))
    prices.iloc[12_345, :4] *= 0.7
    result = rb.backtest(prices, strategies="always_up")
    (line,) = result.chart("positions").axes[0].lines
    assert len(line.get_ydata()) < 2000
    assert prices.close.iloc[12_345] in line.get_ydata()


def test_another_run_overwrites_no_report_and_latest_is_the_newest():
    first, second = (rb.backtest(walk(80), strategies="momentum:days=1,2", seed=seed).report() for seed in (0, 1))
    assert set(first.files) & set(second.files) == {Path("reports/latest.html")}
    assert Path("reports/latest.html").read_bytes() == second.html.read_bytes() != first.html.read_bytes()
    assert first.png.read_bytes().startswith(b"\x89PNG")
    assert {path.name.rpartition("-")[2] for path in first.files} >= {
        "days.csv",
        "trades.csv",
        "experts.csv",
        "summary.json",
    }


@pytest.mark.parametrize(
    "run",
    [
        lambda: follow([1, 1], [100, 101]),
        lambda: follow([-1] * 3, [100, 210, 50]),
        lambda: rb.backtest(bars([5] * 100)),
        lambda: follow([0] * 100, walk(100).close.to_numpy()),
        lambda: rb.backtest(walk(400, volatility=0.3), learner="wealth"),
        lambda: rb.backtest(walk(400), learner="mlpoly", sleeping=True, objective="pnl"),
    ],
    ids=["two bars", "ruined", "flat", "nobody votes", "wild", "sleeping"],
)
def test_awkward_runs_have_a_report(run):
    page = Page(run().report().html).text
    assert not re.search(r"\b(nan|None|inf)\b", page)


def test_each_chart_can_be_a_picture_and_a_result_shows_itself():
    result = rb.backtest(walk(80), strategies="momentum:days=1,2")
    assert sum(path.suffix == ".png" for path in result.report(charts=True).files) == 10  # with the grid's
    assert result._repr_html_().startswith("<iframe")


def test_no_output_replaces_an_input():
    walk().to_csv("prices.csv")
    before = Path("prices.csv").read_bytes()
    assert "is an input" in cli("run", "prices.csv", "--daily", "./prices.csv", status=1).stderr
    write("rwma.toml", 'sources = ["prices.csv"]')
    assert "is an input" in cli("run", "sample:sp500", "--daily", "prices.csv", status=1).stderr
    assert "folder of prices" in cli("run", ".", "--daily", "days.csv", status=1).stderr
    assert Path("prices.csv").read_bytes() == before
