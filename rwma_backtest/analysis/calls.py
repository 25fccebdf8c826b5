"""One day's call, and all that led to it and came of it."""

from dataclasses import replace
from datetime import date

import numpy as np

from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.tables import trades_on
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.errors import RwmaError
from rwma_backtest.learners.player import TIE
from rwma_backtest.results.explanation import Explanation, Outcome, PreviousCall, Trade
from rwma_backtest.results.summary import Call, Leader
from rwma_backtest.trading.draws import actions_of, uniforms
from rwma_backtest.trading.fills import by_symbol
from rwma_backtest.trading.metrics import result_of
from rwma_backtest.trading.orders import shares_after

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
        symbol=window.name,
        close=None if window.market.is_joint else float(window.market.close[row]),
        equity=float(backtest.account.equity[row] * backtest.settings.cash),
        learner=learner.name,
        sleeping=backtest.settings.sleeping,
        call=_call(backtest, row, snapshot.weights, leaders=None),
        previous=previous,
        random_number=None if points is None else uniforms(np.array([seed]), window.dates[row : row + 1]).item(),
        point=None if points is None else float(points[row]),
        trades=_trades_after(backtest, row),
        outcome=_outcome(backtest, row),
        warnings=tuple(notice.text for notice in notices_on(backtest)),
    )


def _call(backtest: Backtest, row: int, weights: np.ndarray, leaders: int | None) -> Call:
    """The call after the close on `row`, on which the experts had these `weights`."""
    window, learner = backtest.window, backtest.learner
    calls = _symbols_calls(backtest, row, weights)
    whole = replace(
        calls[0],
        p_up=float(learner.p_up[row]),
        p_down=float(learner.p_down[row]),
        leaders=_leaders(backtest, row, weights, leaders),
    )
    if not window.market.is_joint:
        return whole
    followed = learner.followed(backtest.settings.seed)
    return replace(
        whole,
        action=_action(backtest, row),
        position=sum(call.position for call in calls),
        held=sum(call.held for call in calls),
        held_target=sum(call.held_target for call in calls),
        since=max(call.since for call in calls),
        order="REBALANCE" if any(call.order for call in calls) else None,
        targets={name: call.position for name, call in zip(window.symbols, calls, strict=True)},
        following=None if followed is None or followed[row] < 0 else window.experts.names[followed[row]],
        by_symbol=dict(zip(window.symbols, calls, strict=True)),
    )


def _symbols_calls(backtest: Backtest, row: int, weights: np.ndarray) -> list[Call]:
    """Each symbol's own, without the leaders."""
    window, account, so_far = backtest.window, backtest.account, slice(row + 1)
    positions, sides = by_symbol(account.position), np.sign(by_symbol(account.held)[so_far])
    targets, is_listed = window.targets_on(row), ~np.isnan(by_symbol(window.market.close)[row])
    last_fills = _last_rows(by_symbol(account.bought)[so_far] != 0)
    sides_taken = _last_rows(np.diff(sides, axis=0, prepend=sides[:1]) != 0)
    actions = actions_of(np.sign(by_symbol(backtest.calls)[row]).astype(int) * is_listed)
    ups, downs = weights @ (targets > 0), weights @ (targets < 0)
    has_order = by_symbol(account.has_order)[row] & (by_symbol(window.market.close)[row] > 0)
    if window.market.is_joint:  # under a band, the other positions may leave no money for an order
        now_held = account.held[row]
        has_order &= shares_after(now_held, positions[row], has_order) != now_held
    calls = []
    for s, symbol in enumerate(window.symbols):
        position = float(positions[row, s]) if is_listed[s] else 0.0  # a target outside the universe stays in cash
        held = float(by_symbol(account.held)[row, s])
        side = "BUY" if position > held else "SELL"
        call = Call(
            as_of=window.dates[row].item(),
            action=str(actions[s]),
            p_up=float(ups[s]),
            p_down=float(downs[s]),
            draw=backtest.learner.draw,
            position=position,
            held=held,
            held_target=float(positions[max(last_fills[s] - 1, 0), s]),
            since=window.dates[sides_taken[s]].item(),
            order=side if has_order[s] else None,
            ruined=bool(account.equity[row] == 0),
            leaders=(),
            targets={symbol: position},
        )
        calls.append(call)
    return calls


def _last_rows(flags: np.ndarray) -> np.ndarray:
    """For each column, the row of its last flag; 0 if it has none."""
    return np.where(flags.any(axis=0), len(flags) - 1 - flags[::-1].argmax(axis=0), 0)


def _leaders(backtest: Backtest, row: int, weights: np.ndarray, count: int | None) -> tuple[Leader, ...]:
    """The heaviest experts, each with its own net return up to that day."""
    window = backtest.window
    so_far = window if row == len(window) - 1 else window.until(row)
    equities, targets = so_far.expert_books.tally.equity, window.targets_on(row)
    leaders = []
    for column in np.argsort(-weights, kind="stable")[:count].tolist():
        own = targets[column].tolist()
        vote = float(sum(own))
        leader = Leader(
            name=window.experts.names[column],
            weight=float(weights[column]),
            vote=int(vote) if vote.is_integer() else vote,
            total_return=float(equities[column] - 1),
        )
        if window.market.is_joint:
            leader = replace(
                leader, targets={name: each for name, each in zip(window.symbols, own, strict=True) if each}
            )
        leaders.append(leader)
    return tuple(leaders)


def _action(backtest: Backtest, row: int) -> str:
    return str(actions_of(backtest.calls[row : row + 1])[0])


def _row_of(day: date, dates: np.ndarray) -> int:
    row = min(int(np.searchsorted(dates, np.datetime64(day))), len(dates) - 1)
    if dates[row].item() != day:
        raise RwmaError(f"{day} is not a trading day of the window, {dates[0]} to {dates[-1]}. Try {dates[row]}.")
    return row


def _trades_after(backtest: Backtest, row: int) -> tuple[Trade, ...]:
    return tuple(Trade(**trade) for trade in trades_on(backtest, slice(row + 1, row + 2)).to_dict("records"))


def _outcome(backtest: Backtest, row: int) -> Outcome | None:
    window = backtest.window
    if row + 1 == len(window):
        return None
    if window.market.is_joint:
        lead = window.leads(backtest.calls)[row]
        result = result_of(int(np.sign(lead)) * (abs(lead) > TIE), int(window.scored[row]))
        before, after = window.holding_equity[row : row + 2].tolist()
    else:
        result = result_of(int(np.sign(backtest.calls[row])), int(window.outcomes[row]))
        before, after = window.market.close[row : row + 2].tolist()
    return Outcome(
        date=window.dates[row + 1].item(),
        close=None if window.market.is_joint else after,
        move=after / before - 1 if before else 0.0,
        result=result,
        equity=float(backtest.account.equity[row + 1] * backtest.settings.cash),
    )
