"""The report's page: its size, the time to make it, and the time until it can be used."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import quantstats

import rwma_backtest as rb
from benchmarks import inputs
from benchmarks.measure import alone, faster, in_turn
from tests.report.browser import BROWSER, DESK, DRIVER, Reader, chromium

# Calls back with the milliseconds since the page was asked for, once a day is read out on a drawn chart.
UNTIL_USABLE = """
const done = arguments[0];
const isUsable = () => window.Bokeh?.index.roots.some((view) => view.model.renderers && view.has_finished());
const check = () => (isUsable() ? done(performance.now()) : setTimeout(check, 5));
check();
"""


def rows() -> Iterator[str]:
    prices = rb.load_prices("sample:sp500")
    peer_page = Path("quantstats.html")

    def tear_sheet() -> None:
        quantstats.reports.html(prices.close.pct_change().dropna(), output=str(peer_page))

    times = in_turn(lambda: rb.backtest(prices).report(), tear_sheet, rounds=3, repeats=1)
    yield faster("A backtest and its report, in Python", "quantstats", times)
    size, peer_size = (page.stat().st_size / 1e6 for page in (Path("reports/latest.html"), peer_page))
    yield f"| The page of 20 years | {size:.2f} MB | quantstats, {peer_size:.2f} MB | |"
    if not (BROWSER and DRIVER):
        return
    runs = {
        "20 years": rb.backtest(prices),
        "25,000 bars": rb.backtest(inputs.made_up(25_000)),
        "25,000 bars and as many trades": rb.backtest(inputs.made_up(25_000), draw="fractional"),
        "10,000 experts": rb.backtest(prices, strategies=inputs.MIXED[10_000]),
    }
    pages = {name: result.report().html for name, result in runs.items()}
    with chromium(Path("profile").resolve()) as driver:
        reader = Reader(driver, DESK)
        for name, page in pages.items():
            took = median(_seconds_until_usable(reader, page) for _ in range(5))
            yield alone(f"Opening the page of {name} ({page.stat().st_size / 1e6:.1f} MB)", took)


def _seconds_until_usable(reader: Reader, page: Path) -> float:
    reader.driver.get("about:blank")
    time.sleep(0.5)  # for the browser to clear the last page away
    reader.driver.get(page.resolve().as_uri())
    return reader.driver.execute_async_script(UNTIL_USABLE) / 1000
