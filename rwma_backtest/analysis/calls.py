"""One day's call, and all that led to it and came of it."""

from datetime import date

import numpy as np

from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.tables import trades_table
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.errors import RwmaError
from rwma_backtest.market.quality.recent import latest, repeats
from rwma_backtest.results.explanation import Explanation, Outcome, PreviousCall, Trade
from rwma_backtest.results.summary import Call, Leader
from rwma_backtest.trading.draws import ACTIONS, uniforms
from rwma_backtest.trading.metrics import result_of

LEADERS = 3


def next_call(backtest: Backtest) -> Call:
    """The call after the last close."""
    return _call(backtest, len(backtest.window) - 1, backtest.learner.last.weights, LEADERS)


def explain(backtest: Backtest, day: date) -> Explanation:
    window, learner, seed = backtest.window, backtest.learner, backtest.settings.seed
    row = _row_of(day, window.dates)
    (snapshot,) = learner.replay([row])
    previous = None
    if row > 0:
        previous = PreviousCall(
            _action(backtest, row - 1), float(learner.p_up[row - 1]), float(learner.p_down[row - 1])
        )
    points = learner.random_points(seed)
    return Explanation(
        symbol=window.prices.origin.symbol,
        close=float(window.market.close[row]),
        equity=float(backtest.account.equity[row] * backtest.settings.cash),
        learner=learner.name,
        sleeping=backtest.settings.sleeping,
        call=_call(backtest, row, snapshot.weights, leaders=None),
        previous=previous,
        random_number=None if points is None else uniforms(np.array([seed]), window.dates[row : row + 1]).item(),
        point=None if points is None else float(points[row]),
        trade=_trade_after(backtest, day),
        outcome=_outcome(backtest, row),
        warnings=tuple(notice.text for notice in notices_on(backtest)),
    )


def _call(backtest: Backtest, row: int, weights: np.ndarray, leaders: int | None) -> Call:
    """The call after the close on `row`, on which the experts had these `weights`."""
    window, account = backtest.window, backtest.account
    held, position = float(account.held[row]), float(account.position[row])
    order = None
    if account.has_order[row] and window.market.close[row] > 0:
        order = "BUY" if position > held else "SELL"
    last_fill = latest(account.bought != 0)[row]
    side_taken = latest(~repeats(np.sign(account.held)))[row]
    return Call(
        as_of=window.dates[row].item(),
        action=_action(backtest, row),
        p_up=float(backtest.learner.p_up[row]),
        p_down=float(backtest.learner.p_down[row]),
        draw=backtest.learner.draw,
        position=position,
        held=held,
        held_target=float(account.position[max(last_fill - 1, 0)]),
        since=window.dates[side_taken].item(),
        order=order,
        ruined=bool(account.equity[row] == 0),
        leaders=_leaders(backtest, row, weights, leaders),
    )


def _leaders(backtest: Backtest, row: int, weights: np.ndarray, count: int | None) -> tuple[Leader, ...]:
    """The heaviest experts, each with its own net return up to that day."""
    window = backtest.window
    so_far = window if row == len(window) - 1 else window.until(row)
    equities = so_far.expert_books.tally.equity
    leaders = []
    for column in np.argsort(-weights, kind="stable")[:count].tolist():
        vote = int(window.votes[row, column])
        leader = Leader(
            name=window.experts.names[column],
            weight=float(weights[column]),
            vote=vote if window.full == 1 else vote / window.full,
            total_return=float(equities[column] - 1),
        )
        leaders.append(leader)
    return tuple(leaders)


def _action(backtest: Backtest, row: int) -> str:
    return str(ACTIONS[np.sign(backtest.calls[row])])


def _row_of(day: date, dates: np.ndarray) -> int:
    row = min(int(np.searchsorted(dates, np.datetime64(day))), len(dates) - 1)
    if dates[row].item() != day:
        raise RwmaError(f"{day} is not a trading day of the window, {dates[0]} to {dates[-1]}. Try {dates[row]}.")
    return row


def _trade_after(backtest: Backtest, day: date) -> Trade | None:
    trades = trades_table(backtest)
    rows = trades[trades["signal_date"] == str(day)].to_dict("records")
    return Trade(**rows[0]) if rows else None


def _outcome(backtest: Backtest, row: int) -> Outcome | None:
    window = backtest.window
    if row + 1 == len(window):
        return None
    close, next_close = window.market.close[row : row + 2].tolist()
    return Outcome(
        date=window.dates[row + 1].item(),
        close=next_close,
        move=next_close / close - 1,
        result=result_of(int(np.sign(backtest.calls[row])), int(window.outcomes[row])),
        equity=float(backtest.account.equity[row + 1] * backtest.settings.cash),
    )
