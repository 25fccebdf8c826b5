from pathlib import Path

import pytest

import rwma_backtest as rb
from rwma_backtest.market.readers.signals import read_signals
from rwma_backtest.settings import make_settings
from tests.helpers import walk
from tests.market.readers.quoted import FAULTS, quoted

HEADERS = {
    "gbk": ["日期", "开盘价", "最高价", "最低价", "收盘价", "成交量"],
    "cp932": ["日付", "始値", "高値", "安値", "終値", "出来高"],
    "cp1251": ["Дата", "Открытие", "Максимум", "Минимум", "Закрытие", "Объем"],
    "cp1250": ["Data", "Otwarcie", "Najwyższy", "Najniższy", "Kurs", "Wolumen"],
    "cp1254": ["Tarih", "Açılış", "Yüksek", "Düşük", "Close", "Hacim"],
    "utf-8": ["Fecha", "Apertura", "Máximo", "Mínimo", "Cierre", "Volumen"],
    "utf-8-sig": ["Date", "Open", "High", "Low", "Close", "Volume"],
    "utf-16": ["Date", "Open", "High", "Low", "Close", "Volume"],
}


def test_other_bytes_are_refused_with_the_row_and_the_option():
    with pytest.raises(rb.DataError, match=r"row 1 is not UTF-8.*--encoding.*cp1252.*gbk"):
        quoted(FAULTS / "french_cp1252.csv")
    with pytest.raises(rb.DataError, match="row 3 is not UTF-8"):
        quoted("Date,Close,Note\r\n2024-03-04,1,\r\n2024-03-05,2,é\r\n".encode("cp1252"))


def test_the_named_encoding_keeps_the_adjusted_close():
    adjusted = quoted(FAULTS / "french_cp1252.csv", encoding="cp1252").columns["adj_close"]
    assert adjusted[-1] / adjusted[0] - 1 == pytest.approx(0.117, abs=0.0005)


@pytest.mark.parametrize("named", [None, "cp1252", "latin-1", "cp1251", "gbk", "utf-16"])
@pytest.mark.parametrize("actual", HEADERS)
def test_a_wrong_encoding_gives_the_right_prices_or_names_the_option(actual, named):
    known = walk(80).round(2)
    data = known.reset_index().set_axis(HEADERS[actual], axis=1).to_csv(index=False).encode(actual)
    assert quoted(data, encoding=actual).columns.keys() == set(known)
    try:
        prices = quoted(data, encoding=named)
    except rb.DataError as error:
        assert "--encoding" in str(error)
    else:
        assert {role: values.tolist() for role, values in prices.columns.items()} == known.to_dict("list")


def test_a_garbled_adjusted_close_is_not_lost():
    with pytest.raises(rb.DataError, match=r"adjusted close.*--encoding.*--column adj_close=6"):
        quoted(FAULTS / "french_cp1252.csv", encoding="cp1251")


def test_signals_follow_the_option():
    data = "Date,Modèle\n2024-03-04,buy\n".encode("cp1252")
    with pytest.raises(rb.DataError, match="--encoding"):
        read_signals(Path("signals.csv"), data, make_settings())
    assert read_signals(Path("signals.csv"), data, make_settings(encoding="cp1252")).columns["Modèle"].tolist() == [1]
