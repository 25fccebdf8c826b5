"""What vendors call their columns. To support another vendor or language, add its names here."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Within a role, an earlier name wins over a later one: "Close" over "Last", "Date" over "Unix".
_NAMES = {
    "date": """date tradedate tradingdate tradingday exchangedate pricedate observationdate datetime day dates
        fecha data datum dato datums tarih tanggal ngay paivamaara дата 日期 交易日期 日付 データ日付 날짜 일자
        timestamp opentime datetimeutc dateutc time gmttime localtime timeopen snappedat unixtimestamp
        unix period windowstart dtyyyymmdd dtyymmdd""",
    "open": """open openprice openingprice opening priceopen pxopen first apertura abertura ouverture ouv
        eroffnung eroffnungskurs erster otwarcie acilis acılıs eroffn eroeffnung oppen abrir mo openprc
        pembukaan открытие откр 开盘 开盘价 開盤價 始値 시가""",
    "high": """high highprice pricehigh pxhigh dayhigh max maximum maximo maxima massimo plushaut haut hoch
        tageshoch hochstkurs hoog najwyzszy yuksek hogst cao askhi
        tertinggi максимум макс 最高 最高价 高 最高價 高値 고가""",
    "low": """low lowprice pricelow pxlow daylow min minimum minimo minima plusbas bas tief tagestief tiefstkurs
        laag najnizszy dusuk lagst thap bidlo terendah минимум мин 最低 最低价 低 最低價 安値 저가""",
    "close": """close closeprice closingprice closing priceclose closelast closeclosepriceadjustedforsplits
        pxlast cierre fechamento cloture chiusura schluss schlusskurs slot slotkoers zamkniecie kapanis
        закрытие 收盘 收盘价 收盤價 終値 종가 settle settlement settlementprice last lastprice latest ltp ultimo
        dernier zuletzt letzter laatste ostatnio simdi terakhir senaste lancuoi fermer clot prc price kurs cours precio
        preco цена nav navpershare netassetvalue obsvalue""",
    "adj_close": """adjclose adjustedclose closeadj closeadjusted adjusted adjcloseprice adjustedcloseprice
        adjustedclosingprice adjprice adjustedprice cierreajustado fechamentoajustado clotureajustee
        adjschluss 調整後終値 adjcloseadjustedclosepriceadjustedforsplitsanddividendandorcapitalgaindistributions
        """,
    "volume": """volume tickvol tickvolume vol pxvolume totalvolume sharestraded totaltradedquantity
        volumefrom volumebtc volumeeth noofshares numberofshares stuck stuecke volumen volumes wolumen wol
        hacim hac объем 成交量 交易量 成交股數 出来高 거래량""",
    "adj_volume": "adjvolume adjustedvolume",
    "symbol": "symbol ticker tickersymbol stock tic ric instrument code simbolo name",
    # Known not to be the close, so never taken for a series that is named after its symbol.
    "other": """change changepercent chg pctchange var net return returns dividend dividends stocksplits
        splits capitalgains bid ask vwap turnover openint openinterest prevclose previousclose spread
        marketcap adjopen adjhigh adjlow closetime sharesoutstanding notes note comment comments
        前收盘 总市值 流通市值""",
}
PRICE_ROLES = ("open", "high", "low", "close", "adj_close", "volume", "adj_volume")
CLOSES = frozenset({"close", "adj_close"})

# How each month's name begins, in English and the larger European languages.
_MONTH_NAMES = (
    "jan ene gen janv",
    "feb fev fevr",
    "mar mrz mars mrt",
    "apr abr avr",
    "may mai mag mei",
    "jun juin giu",
    "jul juil lug",
    "aug ago aou",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec dez dic",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()}
CURRENCIES = "USD|EUR|GBP|GBX|JPY|CHF|CAD|AUD|INR|CNY|HKD|BRL|SEK|NOK|DKK|PLN|KRW"

# What vendors write for a value that they do not have.
_BLANKS = "nan NaN null none na n/a n.a. n/d nd #n/a <na> nat . - -- --- — –"
MISSING = frozenset({"", *_BLANKS.split(), *_BLANKS.upper().split(), *_BLANKS.title().split()})


class _Meaning(NamedTuple):
    role: str | None
    rank: int = 0


def fold(name: str) -> str:
    """`name` without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


_UNKNOWN = _Meaning(None)
_MEANINGS = {
    fold(name): _Meaning(role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())
}
_EXTRAS = re.compile(
    rf"""^\s*\d+[a-z]?\.                      # numbering: "4. close"
      | (?<=[a-z]{{3}})\.\d+$                 # what pandas adds to a repeated name: "Close.1"
      | [(\[][^)\]]*[)\]]                     # a unit in brackets
      | [ _](?:in[ ])?(?:{CURRENCIES})\s*$    # a currency: "Close in EUR"
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ADJUSTED = re.compile(
    r"(?<![a-z])(?:adj(?:usted|ustment)?|a(?:j|ggi)us[a-zé]*|bereinigt(?:er?)?|ber\.)", re.IGNORECASE
)
_ADJUSTED_ROLES = {"close": "adj_close", "volume": "adj_volume"}
_TICKER = re.compile(r"[\^$]?[A-Z0-9][A-Z0-9.&=_/:!-]{0,19}")
_LONGEST_NAME = 200


def role_of(name: str) -> str | None:
    """What a column of this name holds, or None if the name is unknown.

    >>> role_of("4. close"), role_of("Schluss (bereinigt)"), role_of("Mine")
    ('close', 'adj_close', None)
    """
    if len(name) > _LONGEST_NAME:
        return None
    return _meaning(name).role


def rank_of(name: str) -> int:
    """Of two names with one role, the one of lower rank is used."""
    return _meaning(name).rank


@lru_cache(maxsize=4096)
def _meaning(name: str) -> _Meaning:
    if "%" in name:
        return _Meaning("other")
    if fold(name) in _MEANINGS:
        return _MEANINGS[fold(name)]
    meaning = _without_extras(name)
    if meaning.role == "adj_close" or not _ADJUSTED.search(name):
        return meaning
    unadjusted = _without_extras(_ADJUSTED.sub("", name))
    if unadjusted.role is None:
        return _UNKNOWN
    return _Meaning(_ADJUSTED_ROLES.get(unadjusted.role, "other"))


def _without_extras(name: str) -> _Meaning:
    return _MEANINGS.get(fold(_EXTRAS.sub("", name)), _UNKNOWN)


def looks_like_ticker(name: str) -> bool:
    return bool(_TICKER.fullmatch(name)) and not re.fullmatch(CURRENCIES, name)
