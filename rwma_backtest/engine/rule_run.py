"""A rule as the learner: it weighs the experts by their losses, and then follows one or holds their mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.engine.learner_run import BAND_SEEDS, LearnerRun, Snapshot, delayed
from rwma_backtest.engine.objectives import make_rounds
from rwma_backtest.engine.priors import prior_weights
from rwma_backtest.engine.window import Window
from rwma_backtest.errors import RwmaError
from rwma_backtest.learners.player import TIE, Played, Player
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rounds import Rounds
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, follow_targets
from rwma_backtest.trading.draws import Stack, draw_targets, uniforms
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.money import Terms


@dataclass(frozen=True)
class _Learning:
    """A rule on all the days that it learns from, which may begin before the accounts do."""

    window: Window
    rule: Rule
    rounds: Rounds
    settings: Settings

    def new_player(self) -> Player:
        prior = prior_weights(self.window.experts, self.settings)
        return Player(self.rule, prior, self.settings.seed, self.settings.sleeping)

    def snapshot(self, player: Player, row: int, extra_losses: np.ndarray) -> Snapshot:
        """`player` has played the days before `row`. On each, the backtest lost `extra_losses` more than it did."""
        regret, bound = player.regret()
        regret = (regret + float(extra_losses[:row].sum())) * self.rounds.scale
        if self.settings.band and self.settings.objective == "pnl":
            bound = None  # it is about returns that an account with a band does not earn
        if bound is not None:
            bound *= self.rounds.scale
        if not player.sleeping:
            return Snapshot(player.weights(), regret, bound)
        by_expert = {}
        bounds = player.bounds()
        if bound is not None and bounds is not None:
            by_expert["regret_awake"] = (player.loss_while_awake - player.expert_losses) * self.rounds.scale
            by_expert["regret_bound"] = bounds * self.rounds.scale
        return Snapshot(player.weights(self.window.votes[row]), regret, bound, by_expert=by_expert)


@dataclass(frozen=True)
class RuleRun(LearnerRun):
    learning: _Learning
    stack: Stack  # on the days of the learning
    extra_losses: np.ndarray

    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        player, played = self.learning.new_player(), 0
        for row in rows:
            stop = self.window.lead_in + row
            player.play(self.learning.rounds, played, stop)
            played = stop
            yield self.learning.snapshot(player, stop, self.extra_losses)

    def calls(self, seed: int) -> np.ndarray:
        return self._draw([seed])[0][:, 0] if self._is_drawn else self._side_of_the_mean()

    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        if self.draw == "fractional":
            allowed = np.maximum(self.stack.targets / self.window.full, terms.floor)
            targets = _mean_target(self.stack, allowed)[self.window.lead_in :]
        else:
            targets = self.calls(seed) / self.window.full
        return follow_targets(delayed(targets) if late else targets, self.window.market, terms)

    def equity_over_seeds(self, terms: Terms, every_day: bool = False) -> np.ndarray:
        if not (self._is_drawn and self.stack.is_split):
            return super().equity_over_seeds(terms, every_day)
        targets, _ = self._draw(range(BAND_SEEDS))
        books = keep_books(targets, self.window.market, terms, self.window.full, curves=every_day, with_risk=False)
        return books.curves if every_day else books.tally.equity

    def random_points(self, seed: int) -> np.ndarray | None:
        return self._draw([seed])[1][:, 0] if self._is_drawn else None

    @property
    def _is_drawn(self) -> bool:
        return self.draw in ("lazy", "independent")

    def _draw(self, seeds: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Days x seeds of targets, and of the points that picked them. The draws begin with the learning."""
        points = uniforms(np.array(seeds), self.learning.window.dates)
        targets = draw_targets(self.stack, points, lazy=self.draw == "lazy")
        return targets[self.window.lead_in :], points[self.window.lead_in :]


def run_rule(window: Window, rule: Rule, settings: Settings) -> RuleRun:
    if rule.majority and window.full > 1:
        raise RwmaError(f"The learner {rule.name} takes no sized strategy: it counts wrong votes. Choose another.")
    whole = window.learning
    learning = _Learning(whole, rule, make_rounds(whole, rule, settings), settings)
    player = learning.new_player()
    played = player.play(learning.rounds)
    stack = _stack(played, whole.full)
    p_up = _weighted_sum(stack, stack.targets > 0)
    p_down = _weighted_sum(stack, stack.targets < 0)

    expected_call = _mean_target(stack, stack.targets / whole.full)
    extra_losses = np.zeros(len(whole))
    if rule.majority:
        expected_call = _majority(p_up, p_down)
        if not settings.sleeping and len(whole.experts) > 1:
            # The rule must say up or down, but the backtest holds cash where no weight says either.
            extra_losses = (np.abs(whole.outcomes) - whole.outcomes * expected_call) / 2 - played.losses

    days = slice(window.lead_in, None)
    return RuleRun(
        window=window,
        terms=replace(window.terms, band=settings.band),
        name=rule_spec(rule),
        draw="none" if rule.majority else settings.draw,
        regret_unit=learning.rounds.unit,
        p_up=p_up[days],
        p_down=p_down[days],
        expected_call=expected_call[days],
        last=learning.snapshot(player, len(whole) - 1, extra_losses),
        learning=learning,
        stack=stack,
        extra_losses=extra_losses,
    )


def _stack(played: Played, full: int) -> Stack:
    """The targets that ever have weight, and cash. Cash takes it all on a day when every expert sleeps."""
    targets = np.arange(full, -full - 1, -1, dtype=np.int8)
    weights = played.by_vote
    weights[~weights.any(axis=1), full] = 1
    used = weights.any(axis=0) | (targets == 0)
    return Stack(targets[used], weights[:, used])


def _weighted_sum(stack: Stack, values: np.ndarray) -> np.ndarray:
    """Of a value for each target. It is added in one order, so that no later day changes an earlier one's digits."""
    total = np.zeros(len(stack.weights))
    for weight, value in zip(stack.weights.T, values, strict=True):
        total += weight * value
    return total


def _mean_target(stack: Stack, shares: np.ndarray) -> np.ndarray:
    """Each day's weighted mean of the stack's targets, given as `shares` of equity. Rounding must not break a tie."""
    mean = _weighted_sum(stack, shares)
    return np.where(np.abs(mean) <= TIE, 0.0, np.clip(mean, -1, 1))


def _majority(p_up: np.ndarray, p_down: np.ndarray) -> np.ndarray:
    """The heavier side. A tie goes up, but never to a side that nobody takes."""
    says_up = (p_up > 0) & (p_up >= p_down - TIE)
    return np.where(says_up, 1.0, -np.sign(p_down))
