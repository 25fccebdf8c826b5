"""What `rwma inspect` says about a source."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.trading.fills import fill_warnings, make_market


@dataclass(frozen=True)
class Inspection:
    symbol: str
    path: str
    reading: Mapping[str, str]  # which column has which role, and how dates and numbers are written
    bars: int
    first_date: date
    last_date: date
    first_close: float
    last_close: float
    adjusted: bool  # it has an adjusted close
    data_hash: str
    warnings: list[str]  # all that a backtest of the whole would warn of, or stop at


def inspect_prices(prices: Prices) -> Inspection:
    screened = screen(prices)
    notices = [notice.text for notice in screened.notices(first=0)]
    return Inspection(
        symbol=prices.origin.symbol,
        path=str(prices.origin.path),
        reading=prices.origin.reading,
        bars=len(prices),
        first_date=prices.dates[0].item(),
        last_date=prices.dates[-1].item(),
        first_close=float(prices.close[0]),
        last_close=float(prices.close[-1]),
        adjusted=prices.origin.adjusted,
        data_hash=screened.prices.digest(),
        warnings=[*notices, *fill_warnings(make_market(screened, "auto"), "auto"), *screened.doubts(first=0)],
    )
