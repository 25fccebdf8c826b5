"""One day's call, and all that led to it and came of it."""

from datetime import date

import numpy as np

from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.tables import trades_table
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.errors import RwmaError
from rwma_backtest.results.explanation import Explanation, Outcome, PreviousCall, Trade
from rwma_backtest.results.summary import Call, Leader
from rwma_backtest.trading.draws import ACTIONS, uniforms
from rwma_backtest.trading.metrics import result_of

LEADERS = 3


def call_on(backtest: Backtest, row: int, weights: np.ndarray, leaders: int | None = LEADERS) -> Call:
    """The call after the close on `row`, on which the experts had these `weights`."""
    window = backtest.window
    heaviest = np.argsort(-weights, kind="stable")[:leaders].tolist()
    return Call(
        as_of=window.dates[row].item(),
        action=str(ACTIONS[backtest.calls[row]]),
        p_up=float(backtest.learner.p_up[row]),
        position=float(backtest.account.position[row]),
        leaders=tuple(
            Leader(window.experts.names[column], float(weights[column]), int(window.votes[row, column]))
            for column in heaviest
        ),
    )


def explain(backtest: Backtest, day: date) -> Explanation:
    window, learner = backtest.window, backtest.learner
    row = _row_of(day, window.dates)
    (snapshot,) = learner.replay([row])
    previous = None
    if row > 0:
        previous = PreviousCall(str(ACTIONS[backtest.calls[row - 1]]), float(learner.p_up[row - 1]))
    random_number = None
    if learner.draw != "fractional":
        random_number = uniforms(np.array([backtest.settings.seed]), window.dates[row : row + 1]).item()
    return Explanation(
        symbol=window.prices.origin.symbol,
        close=float(window.market.close[row]),
        equity=float(backtest.account.equity[row] * backtest.settings.cash),
        learner=learner.name,
        call=call_on(backtest, row, snapshot.weights, leaders=None),
        previous=previous,
        draw=learner.draw,
        random_number=random_number,
        trade=_trade_after(backtest, day),
        outcome=_outcome(backtest, row),
        warnings=tuple(notice.text for notice in notices_on(backtest)),
    )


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
        result=result_of(int(backtest.calls[row]), int(window.outcomes[row])),
        equity=float(backtest.account.equity[row + 1] * backtest.settings.cash),
    )
