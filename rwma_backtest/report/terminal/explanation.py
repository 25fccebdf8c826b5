"""What `rwma explain` prints."""

from rwma_backtest.formats import change, share
from rwma_backtest.report import calls
from rwma_backtest.report.terminal.printing import say, table
from rwma_backtest.results.explanation import Explanation, Outcome, Trade

JOINT_RESULTS = {
    "hit": "More of the call's targets were right than wrong, by their size.",
    "miss": "More of the call's targets were wrong than right, by their size.",
    "cash": "The call's targets were as much right as wrong.",
    "flat": "No symbol moved.",
}


def show_explanation(day: Explanation, most_experts: int | None) -> None:
    call = day.call
    price = "" if day.close is None else f" at {day.close:,.6g}"
    say(f"{day.symbol} after the close of {call.as_of}{price}", "", style="bold")
    shown = call.leaders[:most_experts]
    table(
        ["Expert", "Holds" if call.by_symbol else "Vote", "Weight", "Net return so far"],
        ([each.name, calls.vote_of(each), calls.weight(each.weight), change(each.total_return)] for each in shown),
        left=2 if call.by_symbol else 1,
    )
    if len(shown) < len(call.leaders):
        say(f"and {len(call.leaders) - len(shown):,} lighter experts; --all lists them")
    sleepers = " An expert that abstains sits the day out, and has no weight." if day.sleeping else ""
    say("", f"Vote: under {day.learner}, {calls.vote(call)}.{sleepers}")
    if call.by_symbol:
        say(f"Draw: {_joint_draw(day)} The call is to hold {calls.holdings(call.targets)}.")
    else:
        say(f"Draw: {_draw(day)} The call is {call.action}.")
    trades = _trades(day)
    say(*(f"Trade: {trade}" for trade in trades[:most_experts]))
    if most_experts and len(trades) > most_experts:
        say(f"and {len(trades) - most_experts:,} more trades; --all lists them")
    if day.outcome:
        say(f"Outcome: {_outcome(day.outcome)} Equity went from {day.equity:,.2f} to {day.outcome.equity:,.2f}.")


def _outcome(outcome: Outcome) -> str:
    if outcome.close is None:
        scored = JOINT_RESULTS[outcome.result]
        return f"by the close of {outcome.date}, holding all had made {outcome.move:+.2%}. {scored}"
    return f"the close of {outcome.date} was {outcome.close:,.6g} ({outcome.move:+.2%}), scored as {outcome.result}."


def _joint_draw(day: Explanation) -> str:
    if day.call.following:
        return f"{day.call.draw}. The learner follows {day.call.following}."
    if day.call.draw == "none":
        return "none, since in each symbol the heavier side always wins."
    if day.call.draw == "fractional":
        return "none, since the position is the weighted mean of the experts' targets."
    return "none, since every expert is in cash."


def _draw(day: Explanation) -> str:
    call = day.call
    if not any(each.vote for each in call.leaders):
        return "none, since every expert abstains."
    if call.draw == "none":
        return "none, since the heavier side always wins."
    if day.point is None:
        return "none, since the position is the weighted mean of the experts' targets."
    line = (
        f"On a line from 0 to 1, BUY lies below {call.p_up:.4f}, SELL from {1 - call.p_down:.4f} on, and CASH between."
    )
    number = f"The day's random number is {day.random_number:.4f}"
    if day.point == day.random_number:
        return f"{call.draw}. {line} {number}."
    return f"lazy. {line} {number}. It picks a point in the part of the line that the last call had: {day.point:.4f}."


def _trades(day: Explanation) -> list[str]:
    if day.outcome is None:
        return [f"{calls.instruction(day.call)}. This is the last bar, so the call is not yet scored."]
    if not day.trades and day.call.order:
        return [f"none yet. The order to {day.call.order} could not trade on the next day, so it waited."]
    return [_trade(trade) for trade in day.trades] or [f"{calls.instruction(day.call)}."]


def _trade(trade: Trade) -> str:
    units = f"units of {trade.symbol}" if trade.symbol else "units"
    return (
        f"{trade.action} {abs(trade.units):,.4f} {units} at {trade.price:,.6g} (the {trade.filled_at}) for a cost of "
        f"{trade.cost:,.2f}, to hold {share(trade.position, 0)} of equity."
    )
