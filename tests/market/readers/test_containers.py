import gzip
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

import rwma_backtest as rb
from rwma_backtest.market.readers import files
from rwma_backtest.market.readers.frames import as_frame
from tests.helpers import walk, write
from tests.market.readers.quoted import days_of, quoted

PRICES = walk(30).round(4)


def zipped(name, members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, text in members.items():
            archive.writestr(member, text)
    return Path(name)


def assert_same(source):
    prices = quoted(source)
    assert days_of(prices) == PRICES.index.strftime("%Y-%m-%d").tolist()
    assert {role: values.tolist() for role, values in prices.columns.items()} == PRICES.to_dict("list")


def test_containers():
    PRICES.to_excel("a.xlsx")
    PRICES.to_parquet("a.parquet")
    Path("a.csv.gz").write_bytes(gzip.compress(PRICES.to_csv().encode()))
    zipped("a.zip", {"data/a.csv": PRICES.to_csv(), "__MACOSX/data/._a.csv": "\0", "README.txt": "Our prices"})
    for name in ("a.xlsx", "a.parquet", "a.csv.gz", "a.zip"):
        assert_same(Path(name))
    assert_same(PRICES.rename(columns=str.title).reset_index())


@pytest.mark.parametrize(("members", "message"), [({"a.csv": "", "b.csv": ""}, "several"), ({"a.pdf": ""}, "no .csv")])
def test_a_zip_must_hold_one_table(members, message):
    with pytest.raises(rb.DataError, match=message):
        quoted(zipped("a.zip", members))


def test_a_file_past_the_limit_is_refused_also_when_compressed(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2000)
    Path("a.csv.gz").write_bytes(gzip.compress(b"0" * 9000))
    for source in (Path("a.csv.gz"), write("a.csv", "0" * 9000), zipped("a.zip", {"a.csv": "0" * 9000})):
        with pytest.raises(rb.DataError, match="limit"):
            rb.load_prices(source)


def test_polars_frames_need_no_pyarrow(monkeypatch):
    frame = pl.DataFrame({"date": PRICES.index.to_pydatetime().tolist(), **PRICES.to_dict("list")})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert_same(frame)
    assert_same(frame.lazy().with_columns(pl.col("date").dt.date()))
    assert_same(frame.with_columns(pl.col("date").dt.replace_time_zone("Pacific/Auckland")))


def test_a_series_holds_closes_and_other_things_are_refused():
    series = PRICES.open.copy()
    series.attrs["note"] = "kept"
    assert (list(as_frame(series)), as_frame(series).attrs) == (["close"], {"note": "kept"})
    with pytest.raises(rb.RwmaError, match=r"prices must be.*not list"):
        as_frame([1, 2])


def workbook_with(cell, **properties):
    PRICES.to_excel("a.xlsx")
    workbook = openpyxl.load_workbook("a.xlsx")
    for name, value in properties.items():
        setattr(workbook.active[cell], name, value)
    workbook.save("a.xlsx")
    return Path("a.xlsx")


@pytest.mark.parametrize("row", [5000, 1048576])
def test_a_far_stray_cell_is_refused_with_its_place(row):
    with pytest.raises(rb.DataError, match=f"column XFD and row {row}"):
        quoted(workbook_with(f"XFD{row}", value=1))


@pytest.mark.filterwarnings("error")
def test_a_near_stray_cell_and_a_far_format_do_no_harm():
    assert_same(workbook_with("Z100", value="checked"))
    assert_same(workbook_with("XFD5000", number_format="0.00"))


def test_a_far_stray_cell_in_an_open_document():
    content = """<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><t:table>
        <t:table-row t:number-rows-repeated="4999"><t:table-cell/></t:table-row>
        <t:table-row><t:table-cell t:number-columns-repeated="16383"/><t:table-cell><p>1</p></t:table-cell>
        </t:table-row></t:table></d>"""
    with pytest.raises(rb.DataError, match="column XFD and row 5000"):
        quoted(zipped("a.ods", {"content.xml": content}))


def test_a_list_of_contents_is_passed_over():
    with pd.ExcelWriter("a.xlsx") as workbook:
        contents = pd.DataFrame({"Sheet": ["Data"], "Series": [1], "Latest": ["10/21/2024"]})
        contents.to_excel(workbook, sheet_name="Contents", index=False)
        PRICES.to_excel(workbook, sheet_name="Data")
    assert_same(Path("a.xlsx"))
