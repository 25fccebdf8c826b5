"""Made-up pools, every way to set a learner up, and the losses that each objective defines."""

import numpy as np
from hypothesis import strategies as st

import rwma_backtest as rb
from tests.figures import longhand
from tests.helpers import walk

DAYS = 130
RULES = ["rwma", "rwma:beta=0.7", "adahedge", "fixed_share", "mlpoly", "exp3"]
CAN_SLEEP = [rule for rule in RULES if rule != "exp3"]
seeds = st.integers(0, 10_000)
priors = st.sampled_from(["holding", "equal", "family", {"rule0": 20}])
objectives = st.sampled_from(["hits", "net", "pnl"])
rules = st.one_of(
    st.fixed_dictionaries({"learner": st.sampled_from(RULES), "objective": objectives}),
    st.fixed_dictionaries({"learner": st.sampled_from(CAN_SLEEP), "objective": objectives, "sleeping": st.just(True)}),
)


def prices_of(seed, days=DAYS, **pattern):
    return walk(days, seed, **pattern)[["open", "close"]]


def told(votes, name, sized=False):
    return rb.strategy(lambda bars: np.array(votes, float)[: len(bars)], name=name, sized=sized)


def pool_of(seed, sized=False, holder=True, sides=(-1, 0, 1), days=DAYS):
    """Four rules that keep a random target for 1, 2, 5 and 13 days."""
    generator = np.random.default_rng(seed)
    pool = []
    for number, span in enumerate((1, 2, 5, 13)):
        votes = generator.choice(sides, days)
        if sized and number:
            votes = votes * generator.integers(1, 101, days) / 100
        pool.append(told(np.repeat(votes, span)[:days], f"rule{number}", sized))
    return ["always_up", *pool] if holder else pool


def weights_of(result):
    """Days x experts: the weights behind each day's call, as `explain` gives them."""
    return np.array([day.weights for day in result._backtest.learner.replay(range(len(result.daily)))])


def mistakes(votes, close):
    moves = longhand.outcomes(close)[:, None]
    return (abs(moves) - votes * moves) / 2


def net_losses(votes, close, cost, long_only):
    """Mistakes plus the charge for trading, and the charge's cap. `close` may begin before the votes do."""
    cap = min(cost / 0.002, 1)
    moved = weight = 0.0
    typical = [0.0]
    for move in close.pct_change().abs().iloc[1:]:
        moved, weight = moved * 0.5 ** (1 / 60) + move, weight * 0.5 ** (1 / 60) + 1
        typical.append(moved / weight)
    losses, before = mistakes(votes, close[-len(votes) :]), np.zeros(votes.shape[1])
    for day, move in enumerate(typical[-len(votes) :]):
        now = longhand.targets(votes[day], long_only)
        for expert in np.flatnonzero(now != before):
            losses[day, expert] += min(cost * abs(now - before)[expert] / (2 * move), cap) if move else cap
        before = now
    return losses, cap


def losses_of(votes, prices, options):
    """Days x experts, in the unit of the regret. The votes are those of the last days of `prices`."""
    cost, long_only = options["cost_bps"] / 1e4, options.get("long_only", False)
    window = prices.assign(fill=prices.open)[-len(votes) :]
    if options["objective"] == "hits":
        return mistakes(votes, window.close)
    if options["objective"] == "net":
        return net_losses(votes, prices.close, cost, long_only)[0]
    returns = longhand.pnl_returns(votes, window, longhand.Terms(options["cost_bps"], 0, long_only))
    if options["learner"] == "adahedge":
        return -returns
    typical = np.sqrt((prices.close.pct_change() ** 2).ewm(halflife=20).mean()).fillna(0)[window.index].to_numpy()
    return (1 - (returns / (3 * typical + 2 * cost)[:, None]).clip(-1, 1)) / 2
