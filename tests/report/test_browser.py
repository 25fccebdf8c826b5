"""The page in a browser, on a desk and on a phone. No test may leave a word in the console or make a request."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest import clock
from tests.helpers import follow, scripted, walk, write
from tests.report.browser import BROWSER, DESK, DRIVER, HEIGHT, PHONE, Reader, chromium

pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="Chromium is not installed")

NAMES = ["</script><b>x", "$$x$$", "<img src=x onerror=alert(1)>", "a&b=c #1+2%"]
GOLDEN_CROSS = "sma_cross:fast=50:slow=200"
BOARD = "#board tbody td:first-child"
FILTER = "#board [type=search]"


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture(params=[DESK, PHONE])
def reader(request, driver):
    reader = Reader(driver, request.param)
    reader.faults()
    yield reader
    assert reader.faults() == []
    assert reader.run("return document.documentElement.scrollWidth") <= request.param


@pytest.fixture(scope="module")
def result():
    return rb.backtest("sample:sp500")


@pytest.fixture(scope="module")
def page(result, tmp_path_factory):
    return result.report(tmp_path_factory.mktemp("report")).html


def beside(page, name):
    return pd.read_csv(page.with_name(f"{page.stem}-{name}.csv"), index_col=0)


def day_read(reader):
    return reader.find("#day input").get_property("value")


def test_a_day_of_october_2008_reads_as_in_the_file(reader, page):
    reader.open(page)
    reader.click(".months a[href^='#from=2008-10']")
    reader.wait(lambda: reader.shown_days("equity")[1] == pd.Timestamp("2008-11-02"))
    for chart, day in (("equity", "2008-10-10"), ("positions", "2008-10-13"), ("drawdowns", "2008-10-28")):
        reader.point_at(reader.place_of(chart, day))
        reader.wait(lambda day=day: day_read(reader) == day)
        row = beside(page, "days").loc[day]
        expected = [f"{round(row.close, 2):,g}", row.action, f"{row.position:.1%}", f"{row.equity:,.2f}"]
        assert reader.texts("#day output") == expected
    reader.shown_days("equity")
    legend = [f"{row.equity:,.2f}", f"{row.buy_and_hold:,.2f}"]
    reader.wait(lambda: reader.texts("[data-chart=equity] output")[:2] == legend)
    assert reader.plot("equity", "view.model.center.at(-1).location") == pd.Timestamp(day).timestamp() * 1000


def test_a_typed_date_is_read(driver, page):
    reader = Reader(driver, DESK)
    reader.open(page)
    reader.reach("#day input").send_keys("10102008")
    reader.wait(lambda: reader.texts("#day output")[0] == "899.22")
    assert day_read(reader) == "2008-10-10"


def test_zooming_and_panning_move_every_chart_and_the_y_axis_follows(reader, page):
    reader.open(page)
    whole = reader.shown_days("equity")
    reader.zoom_in(reader.place_of("equity", "2009-06-01"))
    reader.wait(lambda: reader.shown_days("equity")[0] > whole[0])
    reader.click("#charts [data-days=Infinity]")
    reader.click("#charts [data-days='366']")
    start, end = reader.shown_days("equity")
    assert (end, (end - start).days) == (whole[1], 366)
    reader.drag(reader.place_of("equity", "2018-03-01"), right=120)
    reader.wait(lambda: reader.shown_days("equity")[1] < end)
    start, end = reader.shown_days("equity")
    reader.wait(lambda: reader.shown_days("positions") == [start, end])
    closes = beside(page, "days").close[f"{start:%F}" : f"{end:%F}"]
    low, high = reader.shown_heights("positions")
    assert 0.96 * closes.min() < low < closes.min() and closes.max() < high < 1.04 * closes.max()


def test_the_page_scrolls_over_a_chart(reader, page):
    reader.open(page)
    place = reader.place_of("equity", "2009-06-01")
    top, before = reader.run("return scrollY"), reader.shown_days("equity")
    if reader.is_phone:
        reader.drag(place, down=-200)
    else:
        reader.wheel(place, 200)
    reader.wait(lambda: reader.run("return scrollY") > top + 100)
    assert reader.shown_days("equity") == before


def test_a_legend_hides_its_line(reader, page):
    reader.open(page)
    _, before = reader.shown_heights("equity")
    for label in ("Best return", "9 seeds in 10"):
        reader.click(f"[data-chart=equity] [value='{label}']")
    assert reader.plot("equity", "view.model.renderers.filter((each) => !each.visible).length") == 2
    assert reader.shown_heights("equity")[1] < 0.6 * before


def test_choosing_a_trade_zooms_to_its_mark(reader, page):
    trades = beside(page, "trades").loc["2008-10-01":"2008-10-31"]
    reader.open(page)
    assert reader.texts("#trades [aria-live]") == [f"10 of {len(beside(page, 'trades'))}"]
    reader.type("#trades [type=search]", "2008-10")
    assert reader.texts("#trades tbody a") == list(trades.index[::-1][:10])
    reader.click("#trades tbody td:nth-child(3)")
    day, price = trades.index[-1], trades.price.iloc[-1]
    reader.wait(lambda: day_read(reader) == day)
    assert (
        0 < reader.run("return arguments[0].getBoundingClientRect().top", reader.find("[data-chart=positions]")) < 200
    )
    start, end = reader.shown_days("positions")
    assert start < pd.Timestamp(day) < end < start + pd.Timedelta(days=100)
    marks = reader.plot("positions", "view.model.renderers.slice(1, 3).map((each) => each.data_source.data)")
    drawn = {pd.Timestamp(x, unit="ms"): y for side in marks for x, y in zip(side["x"], side["y"], strict=True)}
    assert drawn[pd.Timestamp(day)] == pytest.approx(price)


def test_the_filter_takes_words_and_whole_values(reader):
    pool = ["sma_cross:fast=5,50,55:slow=100,200", "ema_cross:fast=5:slow=100", "rsi_reversion", "bollinger_reversion"]
    result = rb.backtest(walk(), strategies=pool)
    reader.open(result.report().html)
    experts = result.experts
    for typed, wanted in {
        "rsi": experts.strategy == "rsi_reversion",
        "sma cross": experts.strategy == "sma_cross",
        "SMA_cr ": experts.strategy == "sma_cross",
        "fast=50 slow = 200": experts.index == GOLDEN_CROSS,
        GOLDEN_CROSS: experts.index == GOLDEN_CROSS,
        "fast=5": experts.fast == 5,
        "55": experts.fast == 55,
        "(": experts.index != "",
        "nothing": experts.index == "",
    }.items():
        reader.type(FILTER, typed)
        assert set(reader.texts(BOARD)) == set(experts.index[wanted]), typed


def test_choosing_an_expert_and_going_back(reader, result, page):
    reader.open(page)
    reader.click("#board [data-key=trades]")
    assert result.experts.trades[reader.texts(BOARD)[0]] == result.experts.trades.max()
    reader.type(FILTER, "sma cross")
    listed = reader.texts(BOARD)
    reader.click(f"#board a[href$='{GOLDEN_CROSS}']")
    equity, figures = result.expert(GOLDEN_CROSS).daily.equity, result.experts.loc[GOLDEN_CROSS]
    reader.wait(lambda: reader.texts("[data-chart=expert] output")[0].startswith("≈"))
    line = reader.plot("expert", "view.model.renderers.at(-1).data_source.data")
    np.testing.assert_allclose(line["y"], equity[pd.to_datetime(line["x"], unit="ms")], rtol=2e-4)
    trips = [f"{figures.round_trips}", f"{figures.win_rate:.1%}", f"{figures.profit_factor:.2f}"]
    assert reader.texts("#chosen tbody td")[:4] == [*trips, f"{figures.long_round_trips}"]
    assert reader.texts("#chosen .command") == [f"{result.summary()['command']} -s {GOLDEN_CROSS}"]

    reader.driver.back()
    reader.wait(lambda: not reader.find("#chosen").is_displayed())
    assert reader.texts(BOARD) == listed
    assert 0 < reader.run("return arguments[0].getBoundingClientRect().top", reader.find(BOARD)) < HEIGHT


def test_a_portfolio_leads_to_a_symbol_and_back_with_its_filter(reader):
    prices = {"Nestlé": walk(100), "Nestor": walk(100, 1), "7203.T": walk(100, 2)}
    reader.open(rb.backtest(prices, strategies="momentum:days=1,2", jobs=1).report().html)
    reader.type(FILTER, "nest")
    reader.click("#board [data-key=symbol]")
    reader.click("#board [data-key=symbol]")
    reader.click(f"{BOARD} a")
    reader.wait(lambda: reader.texts("h1") == ["Nestor"])
    reader.driver.back()
    reader.wait(lambda: reader.texts(BOARD) == ["Nestor", "Nestlé"])
    reader.driver.forward()
    reader.click("header a")
    reader.wait(lambda: reader.texts("h1") == ["Portfolio of 3"])


def test_a_symbol_without_a_page_has_its_verdict(reader):
    portfolio = rb.backtest({"A": walk(100), "B": walk(100, 1)}, strategies="momentum:days=1,2", jobs=1)
    reader.open(portfolio.report(pages=False).html)
    reader.click("#board a[href$=B]")
    reader.wait(lambda: portfolio.summary()["symbols"]["B"]["verdict"] in reader.find("#chosen").text)


def test_users_names_stay_text(reader):
    pool = [scripted(np.random.default_rng(at).normal(size=200), name) for at, name in enumerate(NAMES)]
    result = rb.backtest({name: walk(200, at) for at, name in enumerate(NAMES)}, strategies=pool, joint=True)
    reader.open(result.report().html)
    for chart in ("positions", "prices", "weights"):
        reader.point_at(reader.place_of(chart, "2015-06-01"))
        for name in NAMES:
            assert name in reader.find(f"[data-chart={chart}] .legend").text
    assert reader.texts("#day output")[-1] == result.daily.following[day_read(reader)]
    for place, name in enumerate(reader.texts(BOARD), 1):
        reader.click(f"#board tbody tr:nth-child({place}) a")
        reader.wait(lambda name=name: reader.texts("#chosen [data-key=name]") == [name])
    assert sorted(reader.texts(BOARD)) == sorted(NAMES)
    assert reader.run("return document.querySelectorAll('[onerror], td b, button b').length") == 0


def test_no_number_needs_scrolling_and_no_text_is_small(reader, page):
    reader.open(page)
    cells = reader.run(
        """return [...document.querySelectorAll("td, th, figcaption, .legend button")]
            .filter((cell) => cell.checkVisibility())
            .map((cell) => [cell.scrollWidth - cell.clientWidth, parseFloat(getComputedStyle(cell).fontSize)])"""
    )
    overflow, size = np.transpose(cells)
    assert overflow.max() <= 1 and size.min() >= 12


def test_dark_mode_reaches_the_charts(reader, page):
    def brightness():
        colour = reader.plot("positions", "view.model.renderers.at(-1).glyph.line_color.value")
        return int(colour[1:3], 16)

    reader.open(page)
    assert brightness() < 60
    reader.prefer("dark")
    reader.wait(lambda: brightness() > 200)
    assert reader.find("body").value_of_css_property("background-color") == "rgba(20, 24, 30, 1)"


@pytest.mark.parametrize(
    "run",
    [lambda: follow([1, 1], [100, 101]), lambda: follow([-1] * 3, [100, 210, 50]), lambda: follow([0] * 9, [5] * 9)],
    ids=["two bars", "ruined", "flat"],
)
def test_awkward_runs_are_drawn(reader, run):
    result = run()
    reader.open(result.report().html)
    for chart in ("equity", "positions", "drawdowns"):
        low, high = reader.shown_heights(chart)
        assert low < high
    assert reader.texts("#day output")[-1] == f"{result.daily.equity.iloc[-1]:.2f}"


def test_a_spike_in_a_century_is_drawn(reader):
    prices = walk(25_000).set_axis(pd.bdate_range("1920-01-01", periods=25_000))
    prices.iloc[12_345, :4] *= 0.7
    reader.open(rb.backtest(prices, strategies="always_up").report().html)
    heights = reader.plot("positions", "view.model.renderers.at(-1).data_source.data.y")
    assert len(heights) < 2000 and pytest.approx(prices.close.iloc[12_345]) in heights


def test_a_call_becomes_old_after_the_page_was_made(reader, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime(2024, 3, 5, tzinfo=UTC))
    page = follow([1, 1], [100, 101]).report().html
    assert " hidden>Old call" in page.read_text(encoding="utf-8")
    reader.open(page)
    assert reader.find("#old").is_displayed()


def test_without_scripts_the_picture_is_shown(reader, page):
    reader.send("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        reader.driver.get("about:blank")
        reader.driver.get(page.as_uri())
        assert reader.reach("#charts img").is_displayed() and not reader.find(".bar").is_displayed()
        assert len(reader.texts(BOARD)) == 25
    finally:
        reader.send("Emulation.setScriptExecutionDisabled", {"value": False})


def test_in_a_notebook_an_expert_can_be_chosen(driver):
    reader = Reader(driver, DESK)
    write("notebook.html", rb.backtest(walk(80), strategies="momentum:days=1,2")._repr_html_())
    driver.get(Path("notebook.html").resolve().as_uri())
    driver.switch_to.frame(0)
    reader.wait(lambda: day_read(reader))
    reader.run("document.querySelector('#board tbody a').click()")
    reader.wait(lambda: reader.texts("[data-chart=expert] output")[0].startswith("≈"))
    driver.switch_to.default_content()
    assert reader.faults() == []
