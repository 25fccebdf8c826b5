"""A learner's way through a contest: its daily chances, its regret, and how its calls become trades."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rwma_backtest.analysis.contest import Contest
from rwma_backtest.analysis.gains import gain_rounds
from rwma_backtest.analysis.metrics import curve_accounts
from rwma_backtest.errors import RwmaError
from rwma_backtest.jit import blocks
from rwma_backtest.learners.player import Player, vote_share
from rwma_backtest.learners.registry import WEALTH, make_rule, rule_spec
from rwma_backtest.learners.rounds import mistakes
from rwma_backtest.learners.rule import Rule
from rwma_backtest.settings import Settings
from rwma_backtest.trading.draws import draw_calls, positions, uniforms
from rwma_backtest.trading.ledger import Accounts, Terms, keep_books
from rwma_backtest.trading.mixture import Mixture, mix_wealth, wealth_shares


class Standing(NamedTuple):
    """After one day's close."""

    weights: np.ndarray
    regret: float
    bound: float | None


class Traded(NamedTuple):
    """One account, for starting cash of 1."""

    position: np.ndarray
    equity: np.ndarray
    bought: np.ndarray  # units, at each day's fill
    accounts: Accounts


@dataclass(frozen=True)
class Play:
    name: str
    p_up: np.ndarray
    draw: str
    unit: str  # of the regret
    last: Standing
    replay: Callable[[Sequence[int]], Iterator[Standing]]  # the standing on each of some rising rows
    shares: np.ndarray | None = None  # of the starting cash, for the wealth mixture alone
    mixture: Mixture | None = None  # its account on the contest's terms
    waking: dict[str, np.ndarray] | None = None  # per expert, in sleeping mode


def choose_rule(settings: Settings) -> Rule | None:
    """The rule that the settings name; None for the wealth mixture."""
    if not (isinstance(settings.learner, str) and settings.learner.lower() == WEALTH):
        return make_rule(settings.learner, beta=settings.beta)
    misfits = {
        "beta": settings.beta is not None,
        "sleeping": settings.sleeping,
        "objective pnl": settings.objective == "pnl",
        "draw independent": settings.draw == "independent",
    }
    for option in filter(misfits.get, misfits):
        raise RwmaError(f"The learner wealth has no option {option}: it follows the experts' money and draws nothing.")
    return None


def play(contest: Contest, settings: Settings) -> Play:
    rule = choose_rule(settings)
    if rule is None:
        return play_wealth(contest, settings)
    if settings.objective == "hits":
        rounds = mistakes(contest.votes, contest.outcomes, settings.sleeping)
    else:
        rounds = gain_rounds(contest, rule.any_losses, settings.sleeping)

    def standing(player: Player, row: int) -> Standing:
        regret, bound = player.regret()
        if rule.majority and not settings.sleeping and len(contest.names) > 1:
            # When all abstain WMA says up, but the backtest holds cash, for half a mistake.
            regret += float(contest.outcomes[:row][contest.idle[:row]].sum()) / 2
        return Standing(player.weights(contest.votes[row] if settings.sleeping else None), regret, bound)

    def replay(rows: Sequence[int]) -> Iterator[Standing]:
        player = Player(rule, contest.prior, settings.seed, settings.sleeping)
        for done, row in zip([0, *rows], rows, strict=False):
            player.play(rounds, done, row)
            yield standing(player, row)

    player = Player(rule, contest.prior, settings.seed, settings.sleeping)
    p_up = np.where(contest.idle, 0.5, player.play(rounds)[0])
    waking = None
    if settings.sleeping and (bounds := player.bounds()) is not None:
        waking = {"regret_awake": player.loss_while_awake - player.expert_losses, "regret_bound": bounds}
    return Play(
        rule_spec(rule),
        p_up,
        settings.draw,
        rounds.unit,
        standing(player, len(p_up) - 1),
        replay,
        waking=waking,
    )


def play_wealth(contest: Contest, settings: Settings) -> Play:
    by_default = settings.prior in ("equal", "family") and "always_up" in contest.names
    shares = wealth_shares(contest.prior, contest.names.index("always_up") if by_default else None)
    mixture = mix_wealth(contest.votes, shares, contest.market, contest.terms)

    def standing(wealth: np.ndarray, row: int) -> Standing:
        """Regret is the log of how many times richer the best expert is."""
        best, held, own = wealth.max(), shares * wealth, mixture.equity[row]
        floor = held.max() - mixture.shortfall[row]
        regret = math.log(best / own) if own > 0 and best > 0 else math.nan
        bound = math.log(best / floor) if own > 0 and floor > 0 else None
        return Standing(held / held.sum() if held.any() else held, regret, bound)

    def replay(rows: Sequence[int]) -> Iterator[Standing]:
        picked = [curves[list(rows)] for curves in expert_curves(contest)]
        return (standing(np.concatenate([part[at] for part in picked]), row) for at, row in enumerate(rows))

    last = standing(mixture.final_wealth, len(mixture.equity) - 1)
    return Play(WEALTH, vote_share(mixture.lead), "fractional", "log wealth", last, replay, shares, mixture)


def expert_curves(contest: Contest) -> Iterator[np.ndarray]:
    """Days x experts of equity, in blocks that bound the memory."""
    for columns in blocks(len(contest.names), max(5_000_000 // len(contest.votes), 16)):
        yield keep_books(contest.votes[:, columns], contest.market, contest.terms, curves=True).curves


def calls_of(contest: Contest, played: Play, seeds: Sequence[int]) -> np.ndarray:
    """Days x seeds."""
    return draw_calls(played.p_up, contest.idle, uniforms(np.array(seeds), contest.market.dates), played.draw)


def trade(contest: Contest, played: Play, calls: np.ndarray, terms: Terms, late: bool = False) -> Traded:
    """The learner's account on some terms, from one seed's calls. If `late`, each trade waits a bar more."""
    market = contest.market
    if played.shares is not None:
        known = played.mixture if terms == contest.terms and not late else None
        mixture = known or mix_wealth(_delayed(contest.votes, late), played.shares, market, terms)
        accounts = curve_accounts(mixture.equity, market.dates, int(np.count_nonzero(mixture.bought)))
        return Traded(mixture.position, mixture.equity, mixture.bought, accounts)
    position = _delayed(positions(calls, played.p_up, played.draw, terms.long_only), late)
    books = keep_books(position[:, None], market, terms, curves=True, shares=np.ones(1))
    return Traded(position.astype(float), books.curves[:, 0], books.flows.bought, books.accounts)


def _delayed(targets: np.ndarray, late: bool) -> np.ndarray:
    return np.concatenate([np.zeros_like(targets[:1]), targets[:-1]]) if late else targets
