"""What we know of the exchanges that Yahoo names: their holidays, and when a day's bar is finished."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from rwma_backtest.market.calendars import close_of

MIDNIGHT = 86_400  # seconds

# How long after the session's end a bar may still change. Sao Paulo trades on for 55 minutes, and quotes are delayed.
SETTLE = timedelta(minutes=80)
SETTLE_IF_PUNCTUAL = timedelta(minutes=20)
PUNCTUAL = ("XNYS", "24/7")

# Each calendar of exchange_calendars, with Yahoo's codes for the exchanges that keep its holidays.
_CODES = {
    "24/5": "CCY",
    "24/7": "CCC",
    "ASEX": "ATH",
    "BVMF": "SAO",
    "XAMS": "AMS",
    "XASX": "ASX CXA",
    "XBKK": "SET",
    "XBOG": "BVC",
    "XBOM": "BSE NSI",
    "XBRU": "BRU",
    "XBSE": "BVB",
    "XBUD": "BUD",
    "XBUE": "BUE",
    "XCSE": "CPH",
    "XDUB": "ISE",
    "XDUS": "DUS",
    "XETR": "GER",
    "XFRA": "FRA BER MUN",
    "XHAM": "HAM HAN",
    "XHEL": "HEL",
    "XHKG": "HKG",
    "XICE": "ICE",
    "XIDX": "JKT",
    "XIST": "IST",
    "XJSE": "JNB",
    "XKAR": "KAR",
    "XKLS": "KLS",
    "XKRX": "KSC KOE",
    "XLIS": "LIS",
    "XLIT": "LIT",
    "XLON": "LSE IOB AQS FGI",
    "XMAD": "MCE MAD",
    "XMEX": "MEX",
    "XMIL": "MIL",
    "XNYS": "NYQ NMS NGM NCM NAS ASE PCX BTS PNK OQB OQX OEM SNP DJI NIM WCB CXI",
    "XNZE": "NZE",
    "XOSL": "OSL",
    "XPAR": "PAR",
    "XPHS": "PHS",
    "XPRA": "PRA",
    "XRIS": "RIS",
    "XSAU": "SAU",
    "XSES": "SES",
    "XSGO": "SGO",
    "XSHG": "SHH SHZ",
    "XSTO": "STO",
    "XSTU": "STU",
    "XSWX": "EBS",
    "XTAE": "TLV",
    "XTAI": "TAI TWO",
    "XTAL": "TAL",
    "XTKS": "JPX OSA FKA SAP",
    "XTSE": "TOR VAN CNQ NEO",
    "XWAR": "WSE",
    "XWBO": "VIE",
}
CALENDARS = {code: calendar for calendar, codes in _CODES.items() for code in codes.split()}


@dataclass(frozen=True)
class Exchange:
    zone: str
    closes_at: int  # seconds after local midnight
    calendar: str | None  # its name in exchange_calendars, if we know it

    def close(self, day: date) -> datetime:
        return close_of(day, self.zone, self.closes_at)

    def finished_at(self, day: date) -> datetime:
        """The moment from which a day's bar is used."""
        if self.calendar in PUNCTUAL:
            return self.close(day) + SETTLE_IF_PUNCTUAL
        return self.close(day) + SETTLE

    def last_finished_day(self, moment: datetime) -> date:
        """The last day whose bar, if it has one, was finished at `moment`."""
        day = moment.date() + timedelta(days=1)  # the exchange's date may be ahead
        while self.finished_at(day) > moment:
            day -= timedelta(days=1)
        return day


def calendar_of(code: str | None, zone: str, instrument: str | None) -> str | None:
    """The calendar for one of Yahoo's exchange codes. Shares and funds in New York keep the same days on any venue."""
    if code in CALENDARS:
        return CALENDARS[code]
    if zone == "America/New_York" and instrument in ("EQUITY", "ETF", "MUTUALFUND"):
        return "XNYS"
    return None
