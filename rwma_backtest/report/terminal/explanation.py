"""What `rwma explain` prints."""

from rwma_backtest.formats import change, share
from rwma_backtest.report import calls
from rwma_backtest.report.terminal.printing import say, table
from rwma_backtest.results.explanation import Explanation


def show_explanation(day: Explanation, most_experts: int | None) -> None:
    call = day.call
    say(f"{day.symbol} after the close of {call.as_of} at {day.close:,.6g}", "", style="bold")
    shown = call.leaders[:most_experts]
    table(
        ["Expert", "Vote", "Weight", "Net return so far"],
        ([each.name, calls.vote_of(each), calls.weight(each.weight), change(each.total_return)] for each in shown),
    )
    if len(shown) < len(call.leaders):
        say(f"and {len(call.leaders) - len(shown):,} lighter experts; --all lists them")
    sleepers = " An expert that abstains sits the day out, and has no weight." if day.sleeping else ""
    say("", f"Vote: under {day.learner}, {calls.vote(call)}.{sleepers}")
    say(f"Draw: {_draw(day)} The call is {call.action}.")
    say(f"Trade: {_trade(day)}")
    if day.outcome:
        say(
            f"Outcome: the close of {day.outcome.date} was {day.outcome.close:,.6g} ({day.outcome.move:+.2%}), "
            f"scored as {day.outcome.result}. Equity went from {day.equity:,.2f} to {day.outcome.equity:,.2f}."
        )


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


def _trade(day: Explanation) -> str:
    trade = day.trade
    if day.outcome is None:
        return f"{calls.instruction(day.call)}. This is the last bar, so the call is not yet scored."
    if trade is None and day.call.order:
        return f"none yet. The order to {day.call.order} could not trade on the next day, so it waited."
    if trade is None:
        return f"{calls.instruction(day.call)}."
    return (
        f"{trade.action} {abs(trade.units):,.4f} units at {trade.price:,.6g} (the {trade.filled_at}) for a cost of "
        f"{trade.cost:,.2f}, to hold {share(trade.position, 0)} of equity."
    )
