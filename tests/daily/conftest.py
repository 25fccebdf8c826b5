import time as system_time
from datetime import datetime, time

import pytest

from rwma_backtest import clock
from tests.helpers import cli_json, write


@pytest.fixture(autouse=True)
def user_zone(monkeypatch):
    """The user lives in UTC, until a test calls this with another zone."""

    def move_to(zone):
        patch.setenv("TZ", zone)
        system_time.tzset()

    with monkeypatch.context() as patch:
        move_to("UTC")
        yield move_to
    system_time.tzset()


@pytest.fixture
def set_clock(monkeypatch):
    """Set the time, by the user's clock unless it names a zone."""

    def set_to(moment):
        monkeypatch.setattr(clock, "now", lambda: datetime.fromisoformat(str(moment)).astimezone())

    return set_to


@pytest.fixture
def signal(set_clock):
    """Save some prices as A.csv and run the signal, by default on the evening of the last bar.

    The result is the signal's JSON, or the reason why there is none.
    """
    write("rwma.toml", 'sources = ["A.csv"]')

    def run(prices, *flags, status=0, at=None):
        prices.to_csv("A.csv")
        set_clock(at or datetime.combine(prices.index[-1], time(20)))
        found = cli_json("signal", *flags, status=status)
        return found["failed"].get("A") or found["signals"][0]

    return run
