"""What `rwma explain` prints."""

from rwma_backtest.formats import share
from rwma_backtest.report import sentences
from rwma_backtest.report.terminal.printing import say, table
from rwma_backtest.results.explanation import Explanation


def show_explanation(day: Explanation, most_experts: int | None) -> None:
    call = day.call
    say(f"{day.symbol} after the close of {call.as_of} at {day.close:,.6g}", "", style="bold")
    shown = call.leaders[:most_experts]
    table(
        ["Expert", "Vote", "Weight"],
        ([each.name, sentences.VOTES[each.vote], sentences.weight(each.weight)] for each in shown),
    )
    if len(shown) < len(call.leaders):
        say(f"and {len(call.leaders) - len(shown):,} lighter experts; --all lists them")
    say("", f"Vote: {share(call.p_up)} of the weight of {day.learner} says up (an abstention counts half).")
    say(f"Draw: {_draw(day)} The call is {call.action}.")
    say(f"Trade: {_trade(day)}")
    if day.outcome:
        say(
            f"Next: the close of {day.outcome.date} was {day.outcome.close:,.6g} ({day.outcome.move:+.2%}), scored as "
            f"{day.outcome.result}. Equity went from {day.equity:,.2f} to {day.outcome.equity:,.2f}."
        )


def _draw(day: Explanation) -> str:
    if not any(each.vote for each in day.call.leaders):
        return "none, since every expert abstains."
    if day.random_number is None:
        return "none, since the position is fractional."
    number, before = f"The day's random number is {day.random_number:.4f}", day.previous
    if day.draw == "independent" or before is None or before.action == "CASH":
        return f"{day.draw}. {number}; below {day.call.p_up:.4f} buys."
    return (
        f"lazy. The last call was {before.action} with {share(before.p_up)} for up. {number}; the call flips "
        "only if that is below the share of its support that it has lost."
    )


def _trade(day: Explanation) -> str:
    position, trade = share(day.call.position, 0), day.trade
    if day.outcome is None:
        return "this is the last bar, so the call is not yet traded or scored."
    if trade is None:
        return f"none; the position stays at {position} of equity."
    return (
        f"{trade.units:+,.4f} units at {trade.price:,.6g} (the {trade.filled_at}) for a cost of "
        f"{trade.cost:,.2f}, to hold {position} of equity."
    )
