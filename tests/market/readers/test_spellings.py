"""Dates and numbers are read a column at a time. Each cell must still come out as it was meant."""

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.market.readers.quoted import days_of, quoted

DAYS = pd.bdate_range("1999-08-02", periods=300)
CLOSES = np.geomspace(2e6, 0.5, len(DAYS)).round(2)
ISO_DATES = DAYS.strftime("%Y-%m-%d").tolist()


def table(dates, closes, separator=";"):
    rows = [("Date", "Close"), *zip(dates, closes, strict=True)]
    return "\n".join(separator.join(row) for row in rows)


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(".,", ",."))


@pytest.mark.parametrize(
    "spelling",
    [
        "{0:%d.%m.%Y}",
        "{0.month}/{0.day}/{0:%y}",
        "{0.day} {0:%B %Y}",
        "{0:%a, %b} {0.day}, {0.year} 4:00 PM",
        "{0:%d%b%y}",
        "{0:%Y%m%d}",
        "{0:%Y%m%d}.0",
        "{0.year}年{0.month}月{0.day}日",
        "{0:%Y-%m-%d} 00:00:00-05:00",
    ],
)
def test_dates_of_every_width(spelling):
    assert days_of(quoted(table(map(spelling.format, DAYS), map(str, CLOSES)))) == ISO_DATES


@pytest.mark.parametrize("cell", ["1999-12", "1999", "1999-31-12", "17000101"])
@pytest.mark.parametrize("row", [0, 100])
def test_a_cell_that_is_no_whole_date_is_not_made_one(cell, row):
    dates = ISO_DATES.copy()
    dates[row] = cell
    with pytest.raises(rb.DataError, match=f"row {row + 2} has '{cell}' where a date belongs"):
        quoted(table(dates, map(str, CLOSES)))


@pytest.mark.parametrize(
    ("spell", "separator"),
    [
        (german, ";"),
        (lambda number: f"{german(number)} €", ";"),
        ('"{:,.2f}"'.format, ","),
        ('"${:,.2f}"'.format, ","),
        (lambda number: f"{number / 1000:.5f}K", ","),
    ],
)
def test_numbers_of_every_size(spell, separator):
    prices = quoted(table(ISO_DATES, map(spell, CLOSES), separator))
    assert prices.close == pytest.approx(CLOSES, rel=1e-15)


@pytest.mark.parametrize("stray", ["1.5", "0.125", "1.2345", "1234.567", "1.2.3"])
def test_a_stray_point_among_grouped_numbers_is_not_taken_for_a_group_mark(stray):
    closes = [german(close) for close in CLOSES]
    closes[200] = stray
    with pytest.raises(rb.DataError, match=f"'{stray}'"):
        quoted(table(ISO_DATES, closes))


def test_grouped_volumes_do_not_settle_the_decimal_mark_of_the_prices():
    with pytest.raises(rb.DataError, match="two styles"):
        quoted("Date,Close,Volume\n2024-03-04,$113.37,310.318.900\n2024-03-05,$115.59,231.925.900\n")
