"""What `rwma inspect` says about a source."""

from typing import Any

from rwma_backtest.analysis.cautions import fill_warnings
from rwma_backtest.errors import DataError
from rwma_backtest.market.findings import findings, refuse_nonpositive
from rwma_backtest.market.padding import tradable_opens, traded_days
from rwma_backtest.market.prices import Prices
from rwma_backtest.trading.fills import make_market


def describe(prices: Prices) -> dict[str, Any]:
    """How a source was read, its range, and all that a backtest of the whole would warn of or refuse."""
    origin = prices.origin
    traded = traded_days(prices)
    market = make_market(traded.dates, traded.close, tradable_opens(traded, "auto"), "auto")
    warnings = [*traded.origin.warnings, *findings(traded), *fill_warnings(market, "auto")]
    try:
        refuse_nonpositive(prices)
    except DataError as error:
        warnings.append(str(error))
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
