"""What vendors call their columns. To support another vendor or language, add its names here."""

import re
import unicodedata

# Within a role, an earlier name wins over a later one: "Close" over "Last", "Date" over "Unix".
_NAMES = {
    "date": """date tradedate tradingdate tradingday exchangedate pricedate observationdate datetime day dates
        fecha data datum dato datums tarih tanggal ngay paivamaara дата 日期 交易日期 日付 날짜 일자
        timestamp opentime datetimeutc dateutc time gmttime localtime timeopen snappedat unixtimestamp
        unix period windowstart dtyyyymmdd dtyymmdd""",
    "open": """open openprice openingprice opening priceopen pxopen first apertura abertura ouverture ouv
        eroffnung eroffnungskurs erster otwarcie acilis acılıs eroffn eroeffnung oppen abrir mo openprc
        pembukaan открытие откр 开盘 开盘价 開盤價 始値 시가""",
    "high": """high highprice pricehigh pxhigh dayhigh max maximo maxima massimo plushaut haut hoch
        tageshoch hochstkurs hoog najwyzszy yuksek hogst cao askhi
        tertinggi максимум макс 最高 最高价 高 最高價 高値 고가""",
    "low": """low lowprice pricelow pxlow daylow min minimo minima plusbas bas tief tagestief tiefstkurs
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
        hacim hac объем 成交量 交易量 出来高 거래량""",
    "symbol": "symbol ticker tickersymbol stock tic ric instrument code simbolo name",
    # Known not to be the close, so never taken for a series that is named after its symbol.
    "other": """change changepercent chg pctchange var net return returns dividend dividends stocksplits
        splits capitalgains bid ask vwap turnover openint openinterest prevclose previousclose spread
        marketcap adjopen adjhigh adjlow adjvolume closetime sharesoutstanding notes note comment comments""",
}
PRICE_ROLES = ("open", "high", "low", "close", "adj_close", "volume")

MONTHS = {
    name: number
    for number, names in enumerate(
        """jan ene gen janv|feb fev fevr|mar mrz mars mrt|apr abr avr|may mai mag mei|jun juin giu|
        jul juil lug|aug ago aou|sep set|oct okt out ott|nov|dec dez dic""".split("|"),  # noqa: SIM905
        start=1,
    )
    for name in names.split()
}
CURRENCIES = "USD|EUR|GBP|GBX|JPY|CHF|CAD|AUD|INR|CNY|HKD|BRL|SEK|NOK|DKK|PLN|KRW"
MISSING = frozenset(
    spelling
    for word in "nan NaN null none na n/a n.a. n/d nd #n/a <na> nat . - -- --- — –".split()  # noqa: SIM905
    for spelling in (word, word.upper(), word.title())
) | {""}


def fold(name: str) -> str:
    """`name` without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


_ROLES = {fold(name): (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_EXTRAS = re.compile(rf"^\s*\d+[a-z]?\.|(?<=[a-z]{{3}})\.\d+$|[(\[][^)\]]*[)\]]|[ _](?:in )?(?:{CURRENCIES})\s*$", re.I)
_ADJUSTED = re.compile(r"(?<![a-z])(?:adj(?:usted|ustment)?|a(?:j|ggi)us[a-zé]*|bereinigter?|ber\.)", re.I)


def role_of(name: str) -> tuple[str, int] | None:
    """A column's role and the rank of its name. Units in brackets and numbering ("4. close") are ignored."""
    if len(name) > 200:
        return None
    if "%" in name:
        return "other", 0
    if known := _ROLES.get(fold(name)):
        return known
    found = _ROLES.get(fold(_EXTRAS.sub("", name)))
    if not _ADJUSTED.search(name):
        return found
    if found and found[0] == "adj_close":
        return found
    found = _ROLES.get(fold(_EXTRAS.sub("", _ADJUSTED.sub("", name))))
    return found and (("adj_close", 0) if found[0] == "close" else ("other", 0))


def looks_like_ticker(name: str) -> bool:
    return bool(re.fullmatch(r"[\^$]?[A-Z0-9][A-Z0-9.&=_/:!-]{0,19}", name)) and not re.fullmatch(CURRENCIES, name)
