"""Every round trip of many rules, and the figures made of them, beside vectorbt's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import rwma_backtest as rb
from benchmarks import peer

# The crossovers turn from one side straight to the other. The rest wait in cash between their trips.
RULES = ["sma_cross:fast=5..50..5:slow=60..200..20", "rsi_reversion:days=2..11:low=10,30"]


def profit_gap(ours: pd.DataFrame, theirs: pd.DataFrame, cash: float) -> float:
    """The largest difference in a profit, as a share of the starting cash. Days and sides must be the same."""
    is_closed = theirs["Status"] == "Closed"
    assert ours.entry.tolist() == theirs["Entry Timestamp"].tolist()
    assert ours.exit.tolist() == theirs["Exit Timestamp"].where(is_closed).tolist()
    assert ours.side.tolist() == theirs["Direction"].str.lower().tolist()
    return np.abs(ours.profit.to_numpy() / cash - theirs["PnL"].to_numpy()).max(initial=0)


def rows() -> Iterator[str]:
    sp500 = rb.load_prices("sample:sp500")
    result = rb.backtest(sp500, strategies=RULES, fill="open")
    experts, cash = result.experts, result.daily.equity.iloc[0]
    trips, by_side = peer.result("vectorbt_jobs:round_trips", sp500, result.votes)
    gap = max(
        profit_gap(result.expert(name).round_trips, trips[trips["Column"] == name], cash) for name in experts.index
    )
    assert gap < 1e-8, gap
    job = f"Largest difference from vectorbt's profits, {len(trips):,} round trips of {len(experts)} rules"
    yield f"| {job} | {gap:.0e} | | |"

    gaps = []
    for prefix, theirs in zip(("", "long_", "short_"), by_side, strict=True):
        theirs[np.isinf(theirs)] = np.nan  # a profit factor without a loss
        ours = experts[[prefix + name for name in ("round_trips", "win_rate", "profit_factor")]].to_numpy(float)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)
        gaps.append(np.nanmax(np.abs(ours - theirs)))
    yield f"| The same for their counts, win rates and profit factors, by side | {max(gaps):.0e} | | |"
