"""The rows of a comparison: the learner's figures, and those of the rivals that learn nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rwma_backtest.analysis.figures import figures_at
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.priors import HOLDER
from rwma_backtest.engine.window import Table, Window
from rwma_backtest.results.summary import Figures, Guarantee
from rwma_backtest.trading.books import Tally
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.metrics import count_hits, wilson_interval

RIVALS = ("best_by_hit_rate", "best_by_return", "buy_and_hold", "equal_vote")


def learner_figures(backtest: Backtest, with_gross: bool = True) -> Figures:
    """The return before costs takes another pass of the ledger, so a caller may leave it out."""
    window, learner = backtest.window, backtest.learner
    (figures,) = _rows(window, [learner.name], window.as_table(backtest.calls), backtest.account.tally)
    if with_gross:
        figures = replace(figures, gross_return=learner.final_equity(backtest.settings.seed, learner.terms.free()) - 1)

    expected_mistakes = float(np.sum(window.scored - window.leads(learner.expected_call))) / 2
    shortfall = learner.last.shortfall
    guarantee = Guarantee(
        expected_mistakes=expected_mistakes,
        expected_hit_rate=1 - expected_mistakes / window.scored_days if window.scored_days else np.nan,
        regret=learner.last.regret,
        regret_bound=learner.last.bound,
        regret_unit=learner.regret_unit,
        shortfall=None if shortfall is None else shortfall * backtest.settings.cash,
    )
    return replace(figures, guarantee=guarantee)


def vote_figures(
    window: Window, names: list[str], votes: Table, with_gross: bool = True
) -> tuple[list[Figures], np.ndarray]:
    """The row of each column of `votes`, and days x columns of their equity."""
    books = keep_books(votes, window.market, window.terms, window.full, curves=True)
    rows = _rows(window, names, votes, books.tally)
    if with_gross:
        gross = keep_books(votes, window.market, window.terms.free(), window.full, with_risk=False).tally.equity
        rows = [replace(row, gross_return=equity - 1) for row, equity in zip(rows, gross.tolist(), strict=True)]
    return rows, books.curves


def rival_figures(
    window: Window, keys: Sequence[str], with_gross: bool = True
) -> tuple[dict[str, Figures], dict[str, np.ndarray]]:
    """The rows of some of the `RIVALS`, and their equity."""
    names, tables = zip(*(_rival(window, key) for key in keys), strict=True)
    if not window.market.is_joint:  # the ledger takes several columns in the time of one
        tables = (np.hstack(tables),)
    rows: list[Figures] = []
    curves: list[np.ndarray] = []
    for votes in tables:
        own_names = list(names[len(rows) : len(rows) + votes.shape[1]])
        more_rows, more_curves = vote_figures(window, own_names, votes, with_gross)
        rows += more_rows
        curves += list(more_curves.T)
    return dict(zip(keys, rows, strict=True)), dict(zip(keys, curves, strict=True))


def _rival(window: Window, key: str) -> tuple[str, Table]:
    """Its name, and its votes as one column."""
    if key == "buy_and_hold":
        return HOLDER, window.holding_table()
    if key == "equal_vote":
        return key, window.as_table(window.equal_vote())
    column = window.best_by_return if key == "best_by_return" else window.best_by_hit_rate
    return window.experts.names[column], window.votes[:, [column]]


def _rows(window: Window, names: list[str], calls: Table, tally: Tally) -> list[Figures]:
    """A row for each column of `calls`."""
    hits, money = count_hits(calls, window.outcomes, window.full), window.measure(tally)
    rows = []
    for column, name in enumerate(names):
        shared = figures_at(name, float(hits.mistakes[column]), window.scored_days, money, column)
        row = replace(
            shared,
            voting_rate=float(hits.voting_rate[column]),
            hit_rate_when_voting=float(hits.hit_rate_when_voting[column]),
            hit_rate_interval=wilson_interval(shared.hit_rate, window.scored_days),
            exposure=float(window.exposure(tally)[column]),
        )
        rows.append(row)
    return rows
