"""Real files that are hard to read, and made-up ones of the same kinds."""

import json

import pytest

import rwma_backtest as rb
from tests.helpers import SHARED, needs_shared, walk
from tests.market.readers.quoted import days_of, quoted

AWKWARD = SHARED / "awkward"
EXPECTED = json.loads((AWKWARD / "expected.json").read_text()) if SHARED.is_dir() else {}


@needs_shared
@pytest.mark.parametrize("name", [name for name in EXPECTED if "rows" in EXPECTED[name]])
def test_real_files(name):
    expected = EXPECTED[name]
    prices = quoted(AWKWARD / name, **expected["options"])
    days = days_of(prices)
    close = prices.columns.get("adj_close", prices.close)
    assert (len(days), days[0], days[-1]) == (expected["rows"], expected["first_date"], expected["last_date"])
    assert [close[0], close[-1]] == pytest.approx([expected["first_close"], expected["last_close"]])
    if "encoding" in expected["options"]:
        for wrong in (None, "cp1252", "latin-1"):
            with pytest.raises(rb.DataError, match="--encoding"):
                quoted(AWKWARD / name, encoding=wrong)


@pytest.mark.parametrize("date_format", [None, "%y%m%d"])
@pytest.mark.parametrize(
    "columns",
    [{}, {"date": "3"}, {"date": "3", "close": "8"}, {"close": "8"}, {"symbol": "SBER"}, {"date": "150101"}],
)
def test_a_row_of_data_is_never_the_header(date_format, columns):
    known = walk(60).round(2)
    known.iloc[[1, 30], 4] = 21_021_110  # a volume that looks like a date
    text = "".join(
        f"SBER;D;{day:%y%m%d};000000;{bar.open};{bar.high};{bar.low};{bar.close};{bar.volume:.0f}\n"
        for day, bar in known.iterrows()
    )
    try:
        prices = quoted(text, date_format=date_format, columns=columns)
    except rb.DataError:
        assert date_format is None or "symbol" in columns
    else:
        assert days_of(prices) == known.index.strftime("%Y-%m-%d").tolist()
        assert prices.close.tolist() == known.close.tolist()


def test_a_mistyped_first_date_is_no_header():
    with pytest.raises(rb.DataError, match="row 1 has '2024-03-0x'"):
        quoted("2024-03-0x,1.5\n2024-03-05,1.6\n2024-03-06,1.7\n")


@pytest.mark.parametrize("date_format", [None, "%y/%m/%d", "%Y/%m/%d"])
def test_taiwanese_years(date_format):
    prices = quoted("日期,收盤價\n99/12/31,71.0\n100/01/03,71.1\n105/11/01,189.5\n", date_format=date_format)
    assert days_of(prices) == ["2010-12-31", "2011-01-03", "2016-11-01"]
