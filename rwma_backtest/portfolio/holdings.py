"""The positions and trades of separate accounts. They are not kept, so every symbol is run again for them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rwma_backtest.analysis.figures import carried
from rwma_backtest.analysis.tables import trades_table
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices, date_index
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio.run import PortfolioRun
from rwma_backtest.portfolio.tasks import Member
from rwma_backtest.settings import Settings

IN_MONEY = ["units", "cost", "equity"]  # the columns of a trade that grow with the account


@dataclass(frozen=True)
class Holdings:
    positions: pd.DataFrame
    trades: pd.DataFrame


@dataclass(frozen=True)
class _OwnAccount:
    dates: np.ndarray
    value: np.ndarray  # that is held at each close, for starting cash of 1
    trades: pd.DataFrame


def holdings_of(run: PortfolioRun, pool: Pool, settings: Settings) -> Holdings:
    evaluation, summary = run.evaluation, run.evaluation.summary
    dates, equity = evaluation.dates, evaluation.curves["learner"]
    positions, trades = {}, []
    with Workers(pool, settings) as workers:
        for member, own in run.members.map(workers, _own_account, None, "Trades"):
            weight = summary.weights[member.name]
            value = weight * carried(own.value, own.dates, dates) * (dates <= own.dates[-1])
            positions[member.name] = np.divide(value, equity, out=np.zeros(len(dates)), where=equity > 0)
            own.trades[IN_MONEY] *= weight * settings.cash / member.cash
            own.trades.insert(0, "symbol", member.name)
            trades.append(own.trades)
    return Holdings(pd.DataFrame(positions, date_index(dates)), pd.concat(trades).sort_index(kind="stable"))


def _own_account(prices: Prices, wanted: tuple[Member, None], pool: Pool, settings: Settings) -> _OwnAccount:
    backtest = wanted[0].run_again(prices, pool, settings)
    return _OwnAccount(backtest.window.dates, backtest.account.held * backtest.account.equity, trades_table(backtest))
