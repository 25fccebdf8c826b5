"""The learners and the SPA test, beside NumPy versions, river and arch."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from arch.bootstrap import SPA
from river import base, ensemble, optim

import rwma_backtest as rb
from benchmarks.measure import alone, faster, in_turn, seconds
from rwma_backtest.analysis.bootstrap import resample_counts, spa_p_value


def vectorised(votes: np.ndarray, outcomes: np.ndarray, beta: float | None = None) -> np.ndarray:
    losses = (1 - votes * outcomes[:, None]) / 2
    before = np.cumsum(losses, axis=0) - losses
    rates = -math.log(beta) if beta else 2 * np.sqrt(math.log(votes.shape[1]) / np.arange(1, len(votes) + 1))[:, None]
    weights = np.exp(-rates * (before - before.min(axis=1, keepdims=True)))
    return (1 + (weights * votes).sum(axis=1) / weights.sum(axis=1)) / 2


def day_by_day(name: str, votes: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """These rules feed on their own weights, so NumPy can vectorise only across experts."""
    days, experts = votes.shape
    totals, squares, gap, p_up = np.zeros(experts), np.zeros(experts), 0.0, np.empty(days)
    weights, chances = np.full(experts, 1 / experts), np.random.default_rng(0).random(days)
    for day, loss in enumerate((1 - votes * outcomes[:, None]) / 2):
        p_up[day] = (1 + weights @ votes[day]) / 2
        if name == "fixed_share":
            weights = weights * np.exp(math.log(0.9) * loss)
            weights = 0.001 / experts + 0.999 / weights.sum() * weights
        elif name == "mlpoly":
            excess = weights @ loss - loss
            totals, squares = totals + excess, squares + excess**2
            weights = np.maximum(totals, 0) / (1 + squares)
        elif name == "exp3":
            drawn = np.searchsorted(weights.cumsum(), chances[day])
            totals[drawn] += loss[drawn] / weights[drawn]
            weights = np.exp(-math.sqrt(math.log(experts) / (experts * (day + 2))) * (totals - totals.min()))
        else:
            rate = gap and math.log(experts) / gap
            gap += weights @ loss - (-math.log(weights @ np.exp(-rate * loss)) / rate if rate else loss.min())
            totals = totals + loss
            weights = np.exp(-math.log(experts) / gap * (totals - totals.min()))
        weights = weights / weights.sum()
    return p_up


class Column(base.Regressor):
    def __init__(self, column: int) -> None:
        self.column = column

    def learn_one(self, x: dict[int, float], y: float) -> None:
        """It has nothing to learn."""

    def predict_one(self, x: dict[int, float]) -> float:
        return x[self.column]


def with_river(votes: np.ndarray, outcomes: np.ndarray) -> None:
    model = ensemble.EWARegressor([Column(at) for at in range(votes.shape[1])], optim.losses.Absolute(), 0.1)
    for row, outcome in zip(((1 + votes) / 2).tolist(), outcomes.tolist(), strict=True):
        model.learn_predict_one(dict(enumerate(row)), (1 + outcome) / 2)


def rows() -> Iterator[str]:
    generator = np.random.default_rng(1)
    game = generator.choice(np.int8([-1, 1]), (5000, 1000)), generator.choice([-1, 1], 5000)
    peers = {"rwma": partial(vectorised, *game), "wma": lambda: vectorised(*game, beta=0.5) >= 0.5 - 1e-12}
    peers |= {name: partial(day_by_day, name, *game) for name in ("adahedge", "fixed_share", "mlpoly", "exp3")}
    for name, peer in peers.items():
        assert np.allclose(rb.combine(*game, name).p_up, peer()), name
        times = in_turn(partial(rb.combine, *game, name), peer, 9)
        yield faster(f"`combine`, {name}, 5,000 x 1,000", "NumPy", times)
    times = in_turn(partial(rb.combine, *game, beta=math.exp(-0.1)), partial(with_river, *game), 1)
    yield faster("`combine`, a fixed beta", "river", times)

    prices = rb.load_prices("sample:nasdaq")
    setups = [{"learner": name} for name in (*peers, "wealth")]
    setups += [{"draw": "independent"}, {"draw": "fractional"}, {"draw": "fractional", "band": 0.1}]
    setups += [{"objective": "net"}, {"objective": "pnl"}, {"sleeping": True}, {"fee": 1, "interest_pct": 3}]
    for options in setups:
        label = ", ".join(f"`{key}={value!r}`" for key, value in options.items())
        yield alone(f"`backtest` and summary, {label}", seconds(lambda: rb.backtest(prices, **options).summary()))  # noqa: B023

    leads = generator.normal(0, 0.01, (5000, 100))
    times = in_turn(
        lambda: (resample_counts.cache_clear(), spa_p_value([leads])),
        lambda: SPA(np.zeros(5000), -leads, reps=1000, seed=0).compute(),
        1,
    )
    yield faster("SPA, 5,000 x 100 x 1,000 resamples", "arch", times)
