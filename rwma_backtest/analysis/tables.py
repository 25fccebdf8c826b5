"""A backtest's tables, as pandas frames. Each call makes a new one, which the caller may change."""

import numpy as np
import pandas as pd

from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.market.prices import date_index
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.trading.draws import ACTIONS
from rwma_backtest.trading.fills import FILL_NAMES


def daily_table(backtest: Backtest) -> pd.DataFrame:
    """A row per bar: the decision taken after its close, and the equity at that close."""
    columns = {
        "close": backtest.window.market.close,
        "p_up": backtest.learner.p_up,
        "action": ACTIONS[backtest.calls],
        "position": backtest.account.position,
        "equity": backtest.account.equity * backtest.settings.cash,
    }
    return pd.DataFrame(columns, index=date_index(backtest.window.dates))


def votes_table(backtest: Backtest) -> pd.DataFrame:
    window = backtest.window
    return pd.DataFrame(window.votes, date_index(window.dates), window.experts.names, copy=True)


def experts_table(backtest: Backtest) -> pd.DataFrame:
    """A row per expert."""
    window, last = backtest.window, backtest.learner.last
    columns = {
        "hit_rate": window.expert_hits.hit_rate,
        "mistakes": window.expert_hits.mistakes,
        **vars(window.expert_money),
        "voting_rate": window.expert_hits.voting_rate,
        "weight": last.weights,
        **last.by_expert,
    }
    return pd.DataFrame(columns, index=pd.Index(window.experts.names, name="name"))


def trades_table(backtest: Backtest) -> pd.DataFrame:
    """A row per trade of the learner, on the day that it was booked."""
    market, account, cash = backtest.window.market, backtest.account, backtest.settings.cash
    rows = np.flatnonzero(account.bought)
    units = account.bought[rows] * cash
    columns = {
        "signal_date": market.dates[rows - 1].astype(str),
        "action": ACTIONS[backtest.calls[rows - 1]],
        "position": account.position[rows - 1],
        "filled_at": np.array(FILL_NAMES)[market.fill_kind[rows]],
        "price": market.fill[rows],
        "units": units,
        "cost": backtest.window.terms.cost_of(units, market.fill[rows]),
        "equity": account.equity[rows] * cash,
    }
    return pd.DataFrame(columns, index=date_index(market.dates[rows]))


def portfolio_daily_table(portfolio: Evaluation) -> pd.DataFrame:
    """A row per day on which any symbol traded, with the equity of each of the summary's rows."""
    table = pd.DataFrame(portfolio.curves, index=date_index(portfolio.dates)) * portfolio.summary.assumptions.cash
    return table.rename(columns={"learner": "equity"})


def symbols_table(portfolio: Summary) -> pd.DataFrame:
    """A row per symbol of a portfolio."""
    rows = {}
    for name, member in portfolio.members.items():
        assert member.next_call
        rows[name] = {
            "weight": portfolio.weights[name],
            "hit_rate": member.learner.hit_rate,
            "total_return": member.learner.total_return,
            "sharpe": member.learner.sharpe,
            "max_drawdown": member.learner.max_drawdown,
            "buy_and_hold_return": member.buy_and_hold.total_return,
            "best_return": member.rows["best_by_return"].total_return,
            "action": member.next_call.action,
            "start": str(member.start),
            "as_of": str(member.end),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("symbol")
