"""A rule as the learner: it weighs the experts by their losses, and then follows one or holds their mean."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rwma_backtest.engine.learner_run import LearnerRun, Snapshot, band_seeds, delayed
from rwma_backtest.engine.priors import prior_weights
from rwma_backtest.engine.window import Table, Window
from rwma_backtest.learners.player import Player
from rwma_backtest.learners.rounds import Rounds
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.accounts import Account, follow_targets
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.money import Terms


@dataclass(frozen=True)
class Learning:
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
        assert self.rounds.awake is not None
        return Snapshot(player.weights(self.rounds.awake[row]), regret, bound, by_expert=by_expert)


@dataclass(frozen=True)
class RuleRun(LearnerRun):
    """How the weights become targets differs between one symbol and several. Each has a file of its own."""

    learning: Learning
    extra_losses: np.ndarray

    @property
    @abstractmethod
    def has_a_choice(self) -> bool:
        """Whether two seeds can draw differently."""

    @abstractmethod
    def drawn(self, seeds: Sequence[int]) -> Table:
        """Days x seeds, in the units of the votes. The draws begin with the learning."""

    @abstractmethod
    def targets(self, seed: int) -> Table:
        """What the learner's account is to hold: one column, in shares of equity."""

    @property
    def is_drawn(self) -> bool:
        return self.draw in ("lazy", "independent")

    def replay(self, rows: Sequence[int]) -> Iterator[Snapshot]:
        player, played = self.learning.new_player(), 0
        for row in rows:
            stop = self.window.lead_in + row
            player.play(self.learning.rounds, played, stop)
            played = stop
            yield self.learning.snapshot(player, stop, self.extra_losses)

    def trade(self, seed: int, terms: Terms, late: bool = False) -> Account:
        targets = self.targets(seed)
        return follow_targets(delayed(targets) if late else targets, self.window.market, terms)

    def final_equity(self, seed: int, terms: Terms, late: bool = False) -> float:
        targets = self.targets(seed)
        books = keep_books(delayed(targets) if late else targets, self.window.market, terms, with_risk=False)
        return float(books.tally.equity[0])

    def equity_over_seeds(self, terms: Terms, every_day: bool = False, seeds: int | None = None) -> np.ndarray:
        if not (self.is_drawn and self.has_a_choice):
            return super().equity_over_seeds(terms, every_day)
        targets = self.drawn(range(seeds or band_seeds(len(self.window.symbols))))
        books = keep_books(targets, self.window.market, terms, self.window.full, curves=every_day, with_risk=False)
        return books.curves if every_day else books.tally.equity
