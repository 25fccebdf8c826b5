"""A backtest's tables, as pandas frames. Each call makes a new one, which the caller may change."""

import numpy as np
import pandas as pd

from rwma_backtest.engine.backtest import Backtest, Trader
from rwma_backtest.engine.window import Window
from rwma_backtest.market.prices import date_index
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.trading.draws import ACTIONS
from rwma_backtest.trading.fills import FILL_NAMES
from rwma_backtest.trading.metrics import daily_returns
from rwma_backtest.trading.round_trips import measure_trips, round_trips_of


def daily_table(trader: Trader) -> pd.DataFrame:
    """A row per bar: the decision taken after its close, and the equity at that close."""
    window, equity, cash = trader.window, trader.account.equity, trader.settings.cash
    columns = {"close": window.market.close}
    if isinstance(trader, Backtest):
        columns |= {"p_up": trader.learner.p_up, "p_down": trader.learner.p_down}
    columns |= {
        "action": trader.actions,
        "position": trader.account.position,
        "equity": equity * cash,
        "return": _returns(equity),
        "buy_and_hold": window.holding.equity * cash,
        "buy_and_hold_return": _returns(window.holding.equity),
    }
    return pd.DataFrame(columns, index=date_index(window.dates))


def votes_table(window: Window) -> pd.DataFrame:
    votes = window.votes if window.full == 1 else window.votes / window.full
    return pd.DataFrame(votes, date_index(window.dates), window.experts.names, copy=True)


def experts_table(backtest: Backtest) -> pd.DataFrame:
    """A row per expert, with its parameters last."""
    window, last = backtest.window, backtest.learner.last
    hits, books = window.expert_hits, window.expert_books
    columns: dict[str, object] = {
        "hit_rate": hits.hit_rate,
        "mistakes": hits.mistakes,
        **vars(window.expert_money),
        "voting_rate": hits.voting_rate,
        "weight": last.weights,
        **last.by_expert,
        "hit_rate_when_voting": hits.hit_rate_when_voting,
        "exposure": window.exposure(books.tally),
        **vars(measure_trips(books.longs, books.shorts)),
    }
    for side, trips in (("long", books.longs), ("short", books.shorts)):
        columns |= {f"{side}_{figure}": values for figure, values in vars(measure_trips(trips)).items()}
    columns["strategy"] = [each.name for each in window.experts.strategies]
    for name, values in window.experts.parameters().items():
        is_taken = name in columns or name in ("name", "near_duplicate_of")
        columns[f"{name}_parameter" if is_taken else name] = _column_of(values)
    return pd.DataFrame(columns, index=pd.Index(window.experts.names, name="name"))


def trades_table(trader: Trader) -> pd.DataFrame:
    """A row per trade, on the day of its fill."""
    market, account, cash = trader.window.market, trader.account, trader.settings.cash
    rows = np.flatnonzero(account.bought)
    units = account.bought[rows]
    columns = {
        "signal_date": market.dates[rows - 1].astype(str),
        "action": ACTIONS[np.sign(units).astype(int)],
        "position": account.position[rows - 1],
        "filled_at": np.array(FILL_NAMES)[market.fill_kind[rows]],
        "price": market.fill[rows],
        "units": units * cash,
        "cost": trader.window.terms.cost_of(units, market.fill[rows]) * cash,
        "equity": account.equity[rows] * cash,
    }
    return pd.DataFrame(columns, index=date_index(market.dates[rows]))


def round_trips_table(trader: Trader) -> pd.DataFrame:
    """A row per round trip. One that is still open has no exit, and its figures run to the last close."""
    trips, dates = round_trips_of(trader.account), date_index(trader.window.dates)
    columns = {
        "entry": dates[trips.entry],
        "exit": dates[trips.exit].where(trips.is_closed),
        "side": np.where(trips.side > 0, "long", "short"),
        "days": trips.exit - trips.entry,
        "return": trips.returns,
        "profit": (trips.at_exit - trips.at_entry) * trader.settings.cash,
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(trips.entry) + 1, name="trip"))


def portfolio_daily_table(portfolio: Evaluation) -> pd.DataFrame:
    """A row per day on which any symbol traded, with the equity of each of the summary's rows."""
    table = pd.DataFrame(portfolio.curves, index=date_index(portfolio.dates)) * portfolio.summary.assumptions.cash
    table["return"] = _returns(portfolio.curves["learner"])
    table["buy_and_hold_return"] = _returns(portfolio.curves["buy_and_hold"])
    return table.rename(columns={"learner": "equity"})


def symbols_table(portfolio: Summary) -> pd.DataFrame:
    """A row per symbol of a portfolio."""
    rows = {}
    for name, member in portfolio.members.items():
        assert member.next_call
        rows[name] = {
            "weight": portfolio.weights[name],
            "hit_rate": member.learner.hit_rate_when_voting if portfolio.only_strategy else member.learner.hit_rate,
            "total_return": member.learner.total_return,
            "sharpe": member.learner.sharpe,
            "max_drawdown": member.learner.max_drawdown,
            "buy_and_hold_return": member.buy_and_hold.total_return,
            "best_return": member.rows["best_by_return"].total_return,
            "action": member.next_call.action,
            "position": member.next_call.position,
            "start": str(member.start),
            "as_of": str(member.end),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("symbol")


def _column_of(values: list[object]) -> object:
    """pandas is slow to find out by itself that a long list holds only whole numbers."""
    return np.array(values) if set(map(type, values)) == {int} else values


def _returns(equity: np.ndarray) -> np.ndarray:
    """Each day's return up to its close. The first day has none, and gets zero."""
    return np.append(0.0, daily_returns(equity))
