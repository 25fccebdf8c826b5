"""A rule on one symbol. Its experts' weights are stacked by target, and a target is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.engine.objectives import make_rounds
from rwma_backtest.engine.rule_run import Learning, RuleRun
from rwma_backtest.engine.symbol_window import SymbolWindow
from rwma_backtest.errors import RwmaError
from rwma_backtest.learners.player import TIE, Played
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.draws import Drawn, Stack, draw_targets, heavier_side, uniforms


@dataclass(frozen=True)
class _StackedRun(RuleRun):
    stack: Stack  # on the days of the learning

    @property
    def has_a_choice(self) -> bool:
        return self.stack.is_split

    def drawn(self, seeds: Sequence[int]) -> np.ndarray:
        return self._draw(seeds).targets

    def calls(self, seed: int) -> np.ndarray:
        return self.drawn([seed])[:, 0] if self.is_drawn else self._side_of_the_mean()

    def targets(self, seed: int) -> np.ndarray:
        if self.draw != "fractional":
            return self.calls(seed)[:, np.newaxis] / self.window.full
        allowed = np.maximum(self.stack.targets / self.window.full, self.terms.floor)
        return _mean_target(self.stack, allowed)[self.window.lead_in :, np.newaxis]

    def random_points(self, seed: int) -> np.ndarray | None:
        return self._draw([seed]).points if self.is_drawn else None

    def _draw(self, seeds: Sequence[int]) -> Drawn:
        numbers = uniforms(np.array(seeds), self.learning.window.dates)
        drawn = draw_targets(self.stack, numbers, lazy=self.draw == "lazy")
        return Drawn(*(values[self.window.lead_in :] for values in drawn))


def run_on_symbol(window: SymbolWindow, rule: Rule, settings: Settings) -> RuleRun:
    if rule.majority and window.full > 1:
        raise RwmaError(f"The learner {rule.name} takes no sized strategy: it counts wrong votes. Choose another.")
    whole = window.learning
    learning = Learning(whole, rule, make_rounds(whole, rule, settings), settings)
    player = learning.new_player()
    played = player.play(learning.rounds)
    stack = _stack(played, whole.full)
    p_up = _weighted_sum(stack, stack.targets > 0)
    p_down = _weighted_sum(stack, stack.targets < 0)

    expected_call = _mean_target(stack, stack.targets / whole.full)
    extra_losses = np.zeros(len(whole))
    if rule.majority:
        expected_call = heavier_side(p_up, p_down)
        if not settings.sleeping and len(whole.experts) > 1:
            # The rule must say up or down, but the backtest holds cash where no weight says either.
            extra_losses = (np.abs(whole.outcomes) - whole.outcomes * expected_call) / 2 - played.losses

    days = slice(window.lead_in, None)
    return _StackedRun(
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
    by_target = played.by_vote.T.copy()  # NumPy is slow along short rows
    by_target[full, ~by_target.any(axis=0)] = 1
    used = by_target.any(axis=1) | (targets == 0)
    return Stack(targets[used], by_target[used].T)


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
