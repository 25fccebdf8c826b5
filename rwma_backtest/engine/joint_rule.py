"""A rule on several symbols. It follows one expert's whole portfolio, or holds the weighted mean of them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rwma_backtest.engine.joint_losses import scale_of_gains
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.learner_run import Snapshot
from rwma_backtest.engine.objectives import most_charged
from rwma_backtest.engine.rule_run import Learning, RuleRun
from rwma_backtest.learners.player import TIE, Player
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rounds import Rounds, given_losses
from rwma_backtest.learners.rule import Rule
from rwma_backtest.learners.rwma import Rwma
from rwma_backtest.learners.wma import Wma
from rwma_backtest.settings import Settings
from rwma_backtest.trading.draws import draw_experts, majority_targets, uniforms
from rwma_backtest.trading.targets import Targets

LEAST_TARGET = 1e-10  # of equity. What is left of the weight of hopeless experts is no position


@dataclass(frozen=True)
class _JointRun(RuleRun):
    window: JointWindow
    weights: np.ndarray  # the days of the learning x experts. Each row sums to 1, or to 0 if all sleep
    mean: np.ndarray  # days x symbols: what it holds if it draws nothing

    @property
    def has_a_choice(self) -> bool:
        return len(self.window.experts) > 1

    def followed(self, seed: int) -> np.ndarray | None:
        return self._chosen([seed])[:, 0] if self.is_drawn else None

    def drawn(self, seeds: Sequence[int]) -> Targets:
        return self.window.votes.following(self._chosen(seeds))

    def calls(self, seed: int) -> np.ndarray:
        return self.drawn([seed]).of_account() if self.is_drawn else self.expected_call

    def targets(self, seed: int) -> Targets:
        if self.is_drawn:
            return self.drawn([seed])
        has_a_say = self.weights[self.window.lead_in :] > 0
        return Targets.of(self.mean, renewed=(self.window.votes.renewed & has_a_say).any(axis=1))

    def _chosen(self, seeds: Sequence[int]) -> np.ndarray:
        numbers = uniforms(np.array(seeds), self.learning.window.dates)
        return draw_experts(self.weights, numbers, lazy=self.draw == "lazy")[self.window.lead_in :]


@dataclass(frozen=True)
class _MajorityLearning(Learning):
    """WMA has the weights of RWMA. To put a symbol's whole stake on its heavier side at most doubles a day's loss."""

    def snapshot(self, player: Player, row: int, extra_losses: np.ndarray) -> Snapshot:
        snapshot = super().snapshot(player, row, extra_losses)
        if snapshot.bound is None or player.sleeping:
            return replace(snapshot, bound=None, by_expert={})
        return replace(snapshot, bound=2 * snapshot.bound + float(player.expert_losses.min()))


def run_jointly(window: JointWindow, rule: Rule, settings: Settings) -> RuleRun:
    whole = window.learning
    rounds = joint_rounds(whole, settings.objective, settings.sleeping, rule.any_losses)
    learning = Learning(whole, rule, rounds, settings)
    if isinstance(rule, Wma):
        learning = _MajorityLearning(whole, Rwma(rule.beta), rounds, settings)
    player, weights = learning.new_player(), np.empty(whole.votes.shape)
    player.play(rounds, kept=weights)
    if rounds.awake is not None:
        weights *= rounds.awake
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)

    longs, shorts = whole.votes.weighted(weights)
    p_up, p_down = longs.sum(axis=1), shorts.sum(axis=1)
    longs[longs < LEAST_TARGET] = shorts[shorts < LEAST_TARGET] = 0
    expected_call, extra_losses = longs - shorts, np.zeros(len(whole))
    expected_call[np.abs(expected_call) <= TIE] = 0
    mean = longs if window.terms.long_only else expected_call
    if rule.majority:
        mean = majority_targets(longs, shorts)
        extra_losses = whole.leads(expected_call - mean) / 2
        expected_call = mean

    days = slice(window.lead_in, None)
    return _JointRun(
        window=window,
        terms=replace(window.terms, band=settings.band),
        name=rule_spec(rule),
        draw="none" if rule.majority else settings.draw,
        regret_unit=rounds.unit,
        p_up=p_up[days],
        p_down=p_down[days],
        expected_call=expected_call[days],
        last=learning.snapshot(player, len(whole) - 1, extra_losses),
        learning=learning,
        extra_losses=extra_losses,
        weights=weights,
        mean=mean[days],
    )


def joint_rounds(window: JointWindow, objective: str, sleeping: bool, any_losses: bool = False) -> Rounds:
    """Each expert's losses under an objective. Unless a rule takes `any_losses`, they lie from 0 to 1."""
    terms, awake = window.terms, window.awake if sleeping else None
    every_day = np.arange(len(window)) < len(window) - 1  # a flat day counts too, since trading on it costs money
    if objective == "pnl" and any_losses:
        return replace(given_losses(-window.expert_gains, awake), scored=every_day, unit="summed return")
    if objective == "pnl":
        scale = scale_of_gains(window.universe, terms)[-len(window) :, np.newaxis]
        losses = (1 - np.clip(window.expert_gains / scale, -1, 1)) / 2
        return replace(given_losses(losses, awake), scored=every_day, unit="scaled loss")
    mistakes = (window.scored[:, np.newaxis] - window.expert_leads) / 2
    if objective == "net" and terms.cost:
        most = 1 + most_charged(terms.cost)
        losses = (mistakes + window.expert_charges) / most
        return replace(given_losses(losses, awake), scored=every_day, unit="mistakes and charges", scale=most)
    return replace(given_losses(mistakes, awake), scored=window.scored, unit="mistakes")
