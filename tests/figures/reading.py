"""Reading figures back out of results, pages and the terminal, and writing them as a user should see them."""

import base64
import gzip
import json
import math
import re
from html.parser import HTMLParser

import pytest

LABELS = {
    "learner": "Learner",
    "best_by_hit_rate": "Best by hit rate",
    "best_by_return": "Best by net return",
    "buy_and_hold": "Buy-and-hold",
    "equal_vote": "Equal vote",
    "wealth_mixture": "Wealth mixture",
}
VOTES = {1: "up", -1: "down", 0: "abstains"}


def assert_holds(found, expected):
    """`found` has every key of `expected`, with the same value."""
    for key, value in expected.items():
        if isinstance(value, str | bool | None):
            assert found[key] == value, key
        elif isinstance(value, dict):
            assert found[key].keys() == value.keys(), key
            assert_holds(found[key], value)
        elif isinstance(value, float) and math.isnan(value):  # JSON has null for a figure that is undefined
            assert found[key] is None or math.isnan(found[key]), key
        elif key == "hit_rate_interval":  # it takes 1.96 for the normal quantile, where statsmodels has 1.959964
            assert found[key] == pytest.approx(value, abs=1e-5), key
        else:
            assert found[key] == pytest.approx(value, abs=1e-8), key


def assert_in_order(text, *pieces):
    """The pieces come in this order within a sentence or two, whatever the words between them."""
    whole = [rf"(?<![\d.+-]){re.escape(piece)}(?!\d)" for piece in pieces]
    assert re.search(".{0,120}?".join(whole), " ".join(text.split())), f"{pieces} not in {text}"


def signed(value):
    return f"{value:+z.1%}"


def percent(value):
    return f"{value:.1%}"


def weight(value):
    """A small weight gets more digits."""
    return f"{value:.3%}" if value < 0.01 else percent(value)


def points(value):
    return f"{100 * value:+z.1f}"


def cells(row):
    """The columns that every table of metrics has."""
    return {
        "Hit rate": percent(row["hit_rate"]),
        "Net return": signed(row["total_return"]),
        "CAGR": signed(row["cagr"]),
        "Sharpe": f"{row['sharpe']:z.2f}",
        "Drawdown": percent(row["max_drawdown"]),
        "Trades": f"{row['trades']:,}",
    }


def brief_call(call):
    """A whole position's next step, as a table of symbols gives it."""
    side = {1: "long", 0: "cash", -1: "short"}[call["position"]]
    if call["order"]:
        return f"{call['order']} to {side}"
    return "stay in cash" if side == "cash" else f"stay {side}"


def printed_row(output, label):
    """The words after `label` on the first line that begins with it."""
    line = next(line.strip() for line in output.splitlines() if line.strip().startswith(label + " "))
    return line.removeprefix(label).split()


class Page(HTMLParser):
    """A page's visible text, and its tables as rows of cells."""

    def __init__(self, path):
        super().__init__()
        self.text, self.tables = "", []
        self._in_cell = self._hidden = False
        self._source = path.read_text(encoding="utf-8")
        self.feed(self._source)

    @property
    def packed_tables(self):
        """What the page's script is given of each sortable table."""
        packed = re.findall(r'<script type="text/plain">([^<]*)', self._source)
        return [json.loads(gzip.decompress(base64.b64decode(each))) for each in packed]

    def handle_starttag(self, tag, attrs):
        self._hidden = tag in ("script", "style")
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self._in_cell = False

    def handle_data(self, data):
        if not self._hidden:
            self.text += data + " "
        if self._in_cell:
            self.tables[-1][-1][-1] += data

    def table(self, title):
        """The rows of the first table with this column, each as a dict by column."""
        header, *rows = next(table for table in self.tables if title in table[0])
        return [dict(zip(header, map(str.strip, row), strict=True)) for row in rows]
