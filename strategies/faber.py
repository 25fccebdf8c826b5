"""A rule that decides once a month."""

import pandas as pd

import rwma_backtest as rb


@rb.strategy
def faber(bars: rb.Bars, months: int = 10) -> pd.Series:
    """Faber's rule: hold while the month's last close is above the average of `months` such closes."""
    monthly = bars.close[bars.month_ends]
    lead = monthly - monthly.rolling(months).mean()
    # Below the average it holds cash, and each decision stands until the next month's end.
    return lead.clip(lower=0).reindex(bars.index).ffill()
