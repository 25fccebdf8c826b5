"""A call in words: what to do, and why."""

from rwma_backtest.formats import change, share
from rwma_backtest.results.summary import Call, Leader

VOTES = {1: "up", -1: "down", 0: "abstains"}


def instruction(call: Call) -> str:
    """What someone who follows the backtest does now."""
    if call.ruined:
        return f"no trade: the backtest's account is ruined and holds nothing. The call is {call.action}"
    target, held = _position(call.position), _position(call.held, target=call.held_target)
    if call.order and held == target:
        return f"{call.order} a little, to stay {target}"
    if call.order:
        return f"{call.order}, to go from {_without_in(held)} to {_without_in(target)}"
    stay = f"stay {held} (since {call.since.day} {call.since:%b %Y}), no trade"
    if held == target or abs(call.position) == 1:
        return stay
    return f"{stay}: the target, {_without_in(target)}, is near enough"


def brief_instruction(call: Call) -> str:
    """The same in a few words, for a table."""
    if call.ruined:
        return "ruined"
    if call.order:
        return f"{call.order} to {_without_in(_position(call.position))}"
    return f"stay {_position(call.held, target=call.held_target)}"


def next_action(call: Call, with_vote: bool = True) -> str:
    """The instruction, and the vote behind it. A pool of one has no vote to speak of."""
    if not with_vote:
        return f"{instruction(call)}. That is after the close of {call.as_of}."
    return (
        f"{instruction(call)}. After the close of {call.as_of}, {vote(call)}.{_minority(call)} "
        "Those are shares of the vote, not chances of a rise."
    )


def vote(call: Call) -> str:
    sides = f"{share(call.p_up)} of the vote says up and {share(call.p_down)} down"
    abstaining = 1 - call.p_up - call.p_down
    return f"{sides}, while {share(abstaining)} abstains" if abstaining >= 0.0005 else sides


def leaders(call: Call) -> str:
    return "; ".join(
        f"{each.name} ({weight(each.weight)} of the weight, {vote_of(each)}, net return {change(each.total_return)})"
        for each in call.leaders
    )


def vote_of(expert: Leader) -> str:
    if expert.vote in VOTES:
        return VOTES[int(expert.vote)]
    return f"{share(abs(expert.vote), 0)} {'up' if expert.vote > 0 else 'down'}"


def weight(value: float) -> str:
    return share(value, 1 if value >= 0.01 else 3)


def _position(size: float, target: float | None = None) -> str:
    """A whole short drifts with the price, but to its holder it is still simply short."""
    if size == 0:
        return "in cash"
    side = "long" if size > 0 else "short"
    is_whole = round(abs(size), 2) == 1 or (size < 0 and target == -1)
    return side if is_whole else f"{share(abs(size), 0)} {side}"


def _without_in(position: str) -> str:
    return position.removeprefix("in ")


def _minority(call: Call) -> str:
    weights = {"BUY": call.p_up, "SELL": call.p_down, "CASH": 1 - call.p_up - call.p_down}
    if call.draw not in ("lazy", "independent") or weights[call.action] >= max(weights.values()):
        return ""
    says = {"BUY": "say up", "SELL": "say down", "CASH": "abstain"}[call.action]
    return f" The learner follows one expert, drawn by weight, and has drawn one of the minority who {says}."
