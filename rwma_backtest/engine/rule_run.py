"""A rule as the learner: it weighs the experts by their losses, and its call is drawn from their votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rwma_backtest.engine.learner_run import BAND_SEEDS, LearnerRun, Snapshot, delayed
from rwma_backtest.engine.objectives import make_rounds
from rwma_backtest.engine.priors import prior_weights
from rwma_backtest.engine.window import Window
from rwma_backtest.learners.player import Player
from rwma_backtest.learners.registry import rule_spec
from rwma_backtest.learners.rounds import Rounds
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, follow_targets
from rwma_backtest.trading.draws import positions
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.money import Terms


@dataclass(frozen=True)
class RuleRun(LearnerRun):
    rule: Rule
    rounds: Rounds
    settings: Settings

    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        player = _new_player(self.window, self.rule, self.settings)
        played = 0
        for row in rows:
            player.play(self.rounds, played, row)
            played = row
            yield _snapshot(self.window, player, row)

    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        targets = positions(self.calls([seed])[:, 0], self.p_up, self.draw, terms.long_only)
        return follow_targets(delayed(targets) if late else targets, self.window.market, terms)

    def equity_over_seeds(self, terms: Terms, every_day: bool = False) -> np.ndarray:
        if not self._is_random:
            curves = self.trade(0, terms).equity[:, np.newaxis]
            return curves if every_day else curves[-1]
        books = keep_books(self.calls(range(BAND_SEEDS)), self.window.market, terms, curves=every_day)
        return books.curves if every_day else books.tally.equity

    @property
    def _is_random(self) -> bool:
        p_up = self.p_up[~self.window.nobody_votes]
        return self.draw != "fractional" and bool(np.any((p_up > 0) & (p_up < 1)))


def run_rule(window: Window, rule: Rule, settings: Settings) -> RuleRun:
    rounds = make_rounds(window, rule, settings)
    player = _new_player(window, rule, settings)
    p_up = np.where(window.nobody_votes, 0.5, player.play(rounds).p_up)
    return RuleRun(
        window=window,
        name=rule_spec(rule),
        draw=settings.draw,
        regret_unit=rounds.unit,
        p_up=p_up,
        last=_snapshot(window, player, len(window) - 1),
        rule=rule,
        rounds=rounds,
        settings=settings,
    )


def _new_player(window: Window, rule: Rule, settings: Settings) -> Player:
    return Player(rule, prior_weights(window.experts, settings), settings.seed, settings.sleeping)


def _snapshot(window: Window, player: Player, row: int) -> Snapshot:
    """`player` has played the days before `row`."""
    regret, bound = player.regret()
    if not player.sleeping:
        if player.rule.majority and len(window.experts) > 1:
            # When all abstain WMA says up, but the backtest holds cash, for half a mistake.
            regret += float(window.outcomes[:row][window.nobody_votes[:row]].sum()) / 2
        return Snapshot(player.weights(), regret, bound)
    by_expert = {}
    bounds = player.bounds()
    if bounds is not None:
        by_expert = {"regret_awake": player.loss_while_awake - player.expert_losses, "regret_bound": bounds}
    return Snapshot(player.weights(window.votes[row]), regret, bound, by_expert=by_expert)
