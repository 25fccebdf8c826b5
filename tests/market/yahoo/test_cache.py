"""The cached copy: when it serves, and what may replace it."""

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.errors import RwmaError
from rwma_backtest.market.yahoo.cache import yahoo_prices
from rwma_backtest.settings import Settings
from tests.fake_yahoo import made_up
from tests.helpers import ROOT, cli, cli_json, write

COPY = Path("user-cache/yahoo/SPY-daily.csv")
FIRST_LINE = '# {"format": 1, "fetched": "2024-03-07T23:00:00+00:00", "zone": "America/New_York", "closes_at": 57600}'
FORMAT_1 = f"{FIRST_LINE}\nDate,Open,High,Low,Close,Adj Close,Volume\n2024-03-06,2,2,2,2,1,5\n2024-03-07,4,4,4,4,4,55\n"


def test_the_cache_serves_until_a_newer_bar_can_exist(server):
    cli("fetch", "SPY")
    server.asked.clear()
    server.now += timedelta(hours=20)
    rb.load_prices("SPY")
    assert not server.asked
    server.now += timedelta(hours=4)
    server.bars = made_up("2024-03-08", days=401, seed=1)
    assert rb.load_prices("SPY").close.to_numpy() == pytest.approx(server.bars.close.to_numpy() / 2)
    server.asked.clear()
    server.now += timedelta(days=2)  # the weekend
    rb.load_prices("SPY")
    assert not server.asked
    rb.load_prices("SPY", refresh=True)
    assert server.asked


def test_a_workspace_keeps_its_own_cache(server):
    cli("init")
    cli("fetch", "spy")
    assert Path("data/yahoo/SPY-daily.csv").exists()
    assert not Path("user-cache").exists()


def test_offline_never_downloads(server):
    assert "rwma fetch SPY" in cli("run", "SPY", "--offline", status=1).stderr
    assert not server.asked


@pytest.mark.parametrize("offline", [True, False])
def test_a_cache_of_format_1_opens(server, offline):
    write(COPY, FORMAT_1)
    prices = yahoo_prices("SPY", Settings(offline=offline))
    assert prices.columns["adj_close"].tolist() == [1, 4]
    assert prices.columns["volume"].tolist() == [5, 55]
    assert (prices.origin.warnings, prices.origin.session) == ((), ("America/New_York", 57_600))
    assert not server.asked


def test_a_newer_format_is_left_alone(server):
    write(COPY, FORMAT_1.replace('"format": 1', '"format": 2'))
    with pytest.raises(RwmaError, match="newer rwma"):
        rb.load_prices("SPY")


def without_last_rows(text, rows):
    return "".join(text.splitlines(keepends=True)[:-rows])


def as_format_1(text):
    return FIRST_LINE + text[text.index("\n") :]


DAMAGE = {
    "empty": lambda text: "",
    "cut in a number": lambda text: text[:-2],
    "cut after a row": lambda text: without_last_rows(text, 1),
    "format 1, cut in a number": lambda text: as_format_1(text)[:-2],
    "format 1, cut after a row": lambda text: without_last_rows(as_format_1(text), 50),
    "no first line": lambda text: text.partition("\n")[2],
    "a list": lambda text: "# []" + text[text.index("\n") :],
    "zone": lambda text: text.replace("America/New_York", "America/Nowhere"),
    "time": lambda text: text.replace("2024-03-07T23", "2024-13-07T23"),
    "time without a zone": lambda text: text.replace("+00:00", ""),
    "close": lambda text: text.replace("57600", '"late"', 1),
    "calendar": lambda text: text.replace('"XNYS"', '"XNY"', 1),
    "warnings": lambda text: text.replace('"warnings": []', '"warnings": [1]'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_copy_is_downloaded_again(server, damage):
    rb.load_prices("SPY")
    good = COPY.read_text(encoding="utf-8")
    write(COPY, DAMAGE[damage](good))
    assert len(rb.load_prices("SPY")) == 400
    assert COPY.read_text(encoding="utf-8") == good


@pytest.mark.parametrize("fault", ["outage", "empty", "truncated"])
def test_a_bad_reply_never_replaces_a_good_copy(server, fault):
    cli("fetch", "SPY")
    good = COPY.read_bytes()
    server.fault, server.bars, server.now = fault, server.bars[-100:], server.now + timedelta(days=5)
    assert "5 days old" in " ".join(cli_json("run", "SPY", "--no-report")["warnings"])
    assert COPY.read_bytes() == good
    cli("signal", "SPY", status=3)


def test_an_offline_copy_is_outdated_once_a_newer_bar_has_finished(server):
    rb.load_prices("SPY")
    assert not yahoo_prices("SPY", Settings(offline=True)).origin.outdated
    server.now += timedelta(days=1)
    origin = yahoo_prices("SPY", Settings(offline=True)).origin
    assert origin.outdated
    assert "1 day old" in origin.warnings[-1]


def test_a_current_copy_and_a_file_load_no_calendar(server):
    cli("init")
    server.bars = server.bars.drop(pd.Timestamp("2024-02-06"))
    cli("fetch", "SPY")
    program = f"""
import datetime, sys
import curl_cffi
curl_cffi.Curl.perform = None
import rwma_backtest as rb
from rwma_backtest import clock
clock.now = lambda: {server.now!r}
assert len(rb.load_prices("SPY", workspace=".")) == 399
rb.load_prices("sample:sp500")
assert not {{"exchange_calendars", "yfinance"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r}){program}"], check=True)
