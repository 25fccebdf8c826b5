"""A backtest's tables, as pandas frames. Each call makes a new one, which the caller may change."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from rwma_backtest.engine.backtest import Backtest, Trader
from rwma_backtest.engine.window import Window
from rwma_backtest.market.prices import date_index
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.trading.draws import ACTIONS, sides_of
from rwma_backtest.trading.fills import AT_LAST_CLOSE, FILL_NAMES, by_symbol
from rwma_backtest.trading.metrics import daily_returns
from rwma_backtest.trading.round_trips import measure_trips
from rwma_backtest.trading.targets import Targets


def daily_table(trader: Trader) -> pd.DataFrame:
    """A row per bar: the decision taken after its close, and the equity at that close."""
    window, equity, cash = trader.window, trader.account.equity, trader.settings.cash
    columns: dict[str, object] = {} if window.market.is_joint else {"close": window.market.close}
    if isinstance(trader, Backtest):
        columns |= {"p_up": trader.learner.p_up, "p_down": trader.learner.p_down}
        followed = trader.learner.followed(trader.settings.seed)
        if followed is not None:
            columns["following"] = _texts([*window.experts.names, ""], followed)
    columns |= {
        "action": _texts(ACTIONS, sides_of(trader.calls)),
        "position": by_symbol(trader.account.position).sum(axis=1),
        "equity": equity * cash,
        "return": _returns(equity),
        "buy_and_hold": window.holding_equity * cash,
        "buy_and_hold_return": _returns(window.holding_equity),
    }
    return _frame(columns, date_index(window.dates))


def positions_table(trader: Trader, copy: bool = True) -> pd.DataFrame:
    """Dates x symbols: the share of equity that is held at each close. One who only reads it needs no `copy`."""
    return _by_date_and_symbol(trader.window, trader.account.held, copy)


def targets_table(trader: Trader) -> pd.DataFrame:
    """Dates x symbols: the share of equity to hold after each close."""
    return _by_date_and_symbol(trader.window, trader.account.position)


def _by_date_and_symbol(window: Window, values: np.ndarray, copy: bool = True) -> pd.DataFrame:
    return pd.DataFrame(by_symbol(values), date_index(window.dates), list(window.symbols), copy=copy)


def parts_table(trader: Trader) -> pd.DataFrame:
    """A row per symbol. The parts, with the interest on the cash, add up to the net return."""
    window, account = trader.window, trader.account
    parts = trader.round_trips.profits_by_symbol(len(window.symbols))
    columns = {
        "part": parts,
        "profit": parts * trader.settings.cash,
        "trades": np.count_nonzero(by_symbol(account.bought), axis=0),
        "mean_held": by_symbol(account.held)[1:].mean(axis=0),
        "held": by_symbol(account.held)[-1],
        "position": by_symbol(account.position)[-1],
    }
    return pd.DataFrame(columns, index=pd.Index(window.symbols, name="symbol"))


def votes_table(window: Window) -> pd.DataFrame:
    """In a joint run, the sum of each expert's targets."""
    if isinstance(window.votes, Targets):
        votes = window.votes.times(np.ones_like(window.outcomes))
    else:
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
    return _frame(columns, pd.Index(window.experts.names, name="name"))


def trades_table(trader: Trader, latest: int | None = None) -> pd.DataFrame:
    """A row per trade, on the day of its fill: all of them, or those of the last days that have at most so many."""
    if latest is None:
        return trades_on(trader, slice(0, None))
    still_to_come = np.count_nonzero(by_symbol(trader.account.bought), axis=1)[::-1].cumsum()[::-1]
    return trades_on(trader, slice(int(np.count_nonzero(still_to_come[:-1] > latest)), None))


def trades_on(trader: Trader, days: slice) -> pd.DataFrame:
    """The trades of some rows of the window."""
    window, account, cash = trader.window, trader.account, trader.settings.cash
    market = window.market
    rows, symbols = np.nonzero(by_symbol(account.bought)[days])
    rows += days.start
    units, prices = by_symbol(account.bought)[rows, symbols], by_symbol(market.fill)[rows, symbols]
    kinds = by_symbol(market.fill_kind)[rows, symbols]
    columns = {"symbol": np.array(window.symbols, object)[symbols]} if market.is_joint else {}
    columns |= {
        "signal_date": market.dates.astype(str).astype(object)[rows - 1],
        "action": ACTIONS.astype(object)[np.sign(units).astype(int)],
        "position": np.where(kinds == AT_LAST_CLOSE, 0.0, by_symbol(account.position)[rows - 1, symbols]),
        "filled_at": np.array(FILL_NAMES, object)[kinds],
        "price": prices,
        "units": units * cash,
        "cost": window.terms.cost_of(units, prices) * cash,
        "equity": account.equity[rows] * cash,
    }
    return pd.DataFrame(columns, index=date_index(market.dates[rows]))


def round_trips_table(trader: Trader) -> pd.DataFrame:
    """A row per round trip. One that is still open has no exit, and its figures run to the last close."""
    window = trader.window
    trips, dates = trader.round_trips, date_index(window.dates)
    columns = {"symbol": _texts(window.symbols, trips.symbol)} if window.market.is_joint else {}
    columns |= {
        "entry": dates[trips.entry],
        "exit": dates[trips.exit].where(trips.is_closed),
        "side": _texts(["short", "long"], (trips.side > 0).astype(int)),
        "days": trips.exit - trips.entry,
        "return": trips.returns,
        "profit": (trips.at_exit - trips.at_entry) * trader.settings.cash,
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(trips.entry) + 1, name="trip"), copy=False)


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
            "hit_rate": portfolio.shown_hit_rate(member.learner),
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


def _frame(columns: Mapping[str, Any], index: pd.Index) -> pd.DataFrame:
    """pandas would join the columns of each type into one block, which takes longer than all the rest."""
    return pd.DataFrame({name: values.copy() for name, values in columns.items()}, index, copy=False)


def _texts(choices: Iterable[str], picks: np.ndarray) -> ExtensionArray:
    """A column of text, which is quicker made by picking among the few that there are."""
    return pd.Index(list(map(str, choices))).take(picks).array


def _column_of(values: list[object]) -> object:
    """pandas is slow to find out by itself that a long list holds only whole numbers."""
    return np.array(values) if set(map(type, values)) == {int} else values


def _returns(equity: np.ndarray) -> np.ndarray:
    """Each day's return up to its close. The first day has none, and gets zero."""
    return np.append(0.0, daily_returns(equity))
