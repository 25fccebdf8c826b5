"""What `rwma inspect` says about a source."""

from typing import Any

from rwma_backtest.analysis.cautions import fill_warnings
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.quality.screen import screen
from rwma_backtest.trading.fills import make_market


def describe(prices: Prices) -> dict[str, Any]:
    """How a source was read, its range, and all that a backtest of the whole would warn of or refuse."""
    origin = prices.origin
    screened = screen(prices)
    traded = screened.prices
    warnings = [notice.text for notice in screened.notices(0)]
    warnings += fill_warnings(make_market(screened, "auto"), "auto") + screened.doubts(0)
    return {
        "symbol": origin.symbol,
        "path": str(origin.path),
        "reading": origin.reading,
        "bars": len(prices),
        "first_date": str(prices.dates[0]),
        "last_date": str(prices.dates[-1]),
        "first_close": float(prices.close[0]),
        "last_close": float(prices.close[-1]),
        "data_hash": traded.digest(),
        "warnings": warnings,
    }
