"""Votes straight from the experts, without a backtest around them."""

import numpy as np

import rwma_backtest as rb
from rwma_backtest.experts.strategy import Experts
from rwma_backtest.experts.voting import collect_votes
from rwma_backtest.market.prices import Origin, Prices


def prices_of(frame, symbol="prices"):
    columns = {name: frame[name].to_numpy(float) for name in frame}
    return Prices(frame.index.to_numpy().astype("datetime64[D]"), columns, Origin(symbol=symbol))


def on_days(dates, close=None):
    close = np.ones(len(dates)) if close is None else np.array(close, float)
    return Prices(np.array(dates, "datetime64[D]"), {"close": close}, Origin())


def votes_of(prices, *strategies, **others):
    return collect_votes(Experts.joined(each.experts() for each in strategies), rb.Bars(prices, others))
