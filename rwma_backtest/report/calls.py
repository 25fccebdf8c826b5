"""A call in words: what to do, and why."""

from collections.abc import Mapping

from rwma_backtest.errors import counted
from rwma_backtest.formats import change, share
from rwma_backtest.results.summary import Call, Leader

VOTES = {1: "up", -1: "down", 0: "abstains"}
NAMED_HOLDINGS = 6


def instruction(call: Call) -> str:
    """What someone who follows the backtest does now."""
    if call.ruined:
        return f"no trade: the backtest's account is ruined and holds nothing. The call is {call.action}"
    if call.by_symbol:
        return _joint_instruction(call)
    target, held = _position(call.position), _position(call.held, target=call.held_target)
    if call.order and held == target:
        return f"{call.order} a little, to stay {target}"
    if call.order:
        return f"{call.order}, to go from {_without_in(held)} to {_without_in(target)}"
    stay = f"stay {held} (since {call.since.day} {call.since:%b %Y}), no trade"
    if held == target or abs(call.position) == 1:
        return stay
    return f"{stay}: the target, {_without_in(target)}, is near enough"


def _joint_instruction(call: Call) -> str:
    orders = sum(each.order is not None for each in call.by_symbol.values())
    if orders:
        return f"trade {counted(orders, 'symbol')}, to hold {holdings(call.targets)}"
    return f"stay as you are ({holdings({name: each.held for name, each in call.by_symbol.items()})}), no trade"


def holdings(shares: Mapping[str, float], most: int = NAMED_HOLDINGS) -> str:
    """Shares of equity by symbol. Too many to name are summed."""
    held = sorted(((name, size) for name, size in shares.items() if size), key=lambda each: -abs(each[1]))
    if not held:
        return "cash"
    if len(held) > most:
        sides = {"long": [size for _, size in held if size > 0], "short": [-size for _, size in held if size < 0]}
        parts = [
            f"{share(sum(sizes), 0)} {side} in {counted(len(sizes), 'symbol')}"
            for side, sizes in sides.items()
            if sizes
        ]
    else:
        parts = [f"{share(abs(size), 0)} {'short ' if size < 0 else ''}{name}" for name, size in held]
    idle = 1 - sum(abs(size) for _, size in held)
    if idle >= 0.005 and all(size > 0 for _, size in held):
        parts.append(f"{share(idle, 0)} cash")
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def brief_instruction(call: Call) -> str:
    """The same in a few words, for a table."""
    if call.ruined:
        return "ruined"
    if call.order:
        return f"{call.order} to {_without_in(_position(call.position))}"
    return f"stay {_position(call.held, target=call.held_target)}"


def next_action(call: Call, with_vote: bool = True) -> str:
    """The instruction, and the vote behind it. A pool of one has no vote to speak of."""
    if with_vote and call.following:
        return f"{instruction(call)}. After the close of {call.as_of}, the learner follows {call.following}."
    if call.by_symbol or not with_vote:
        return f"{instruction(call)}. That is after the close of {call.as_of}."
    return (
        f"{instruction(call)}. After the close of {call.as_of}, {vote(call)}.{minority(call)} "
        "Those are shares of the vote, not chances of a rise."
    )


def vote(call: Call) -> str:
    if call.by_symbol:
        return f"the experts hold on average {share(call.p_up)} of their equity long and {share(call.p_down)} short"
    sides = f"{share(call.p_up)} of the vote says up and {share(call.p_down)} down"
    abstaining = 1 - call.p_up - call.p_down
    return f"{sides}, while {share(abstaining)} abstains" if abstaining >= 0.0005 else sides


def leaders(call: Call) -> str:
    return "; ".join(
        f"{each.name} ({weight(each.weight)} of the weight, {vote_of(each)}, net return {change(each.total_return)})"
        for each in call.leaders
    )


def vote_of(expert: Leader) -> str:
    if expert.targets is not None:
        return holdings(expert.targets, most=2)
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


def minority(call: Call) -> str:
    weights = {"BUY": call.p_up, "SELL": call.p_down, "CASH": 1 - call.p_up - call.p_down}
    if call.draw not in ("lazy", "independent") or weights[call.action] >= max(weights.values()):
        return ""
    says = {"BUY": "say up", "SELL": "say down", "CASH": "abstain"}[call.action]
    return f" The learner follows one expert, drawn by weight, and has drawn one of the minority who {says}."
