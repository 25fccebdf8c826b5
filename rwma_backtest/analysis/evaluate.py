"""A backtest's summary: the learner beside all that it is compared with, over the same days."""

from dataclasses import replace

import numpy as np

from rwma_backtest.analysis.calls import call_on
from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.figures import band_of, figures_at, lead_of_a_win
from rwma_backtest.engine.backtest import Backtest, trade_calls
from rwma_backtest.engine.mixture_run import run_mixture
from rwma_backtest.engine.priors import HOLDER
from rwma_backtest.engine.window import Window
from rwma_backtest.learners.registry import WEALTH
from rwma_backtest.results.summary import Assumptions, Evaluation, Figures, Guarantee, Summary
from rwma_backtest.settings.repeat import repeat_command
from rwma_backtest.trading.fills import count_fills
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.metrics import Hits, Money, count_hits, measure_money, wilson_interval


def evaluate(backtest: Backtest) -> Evaluation:
    window, settings = backtest.window, backtest.settings
    rival_rows, rival_curves = _rivals(window)
    mixture = backtest if backtest.learner.name == WEALTH else trade_calls(run_mixture(window, settings), settings)
    rows = {"learner": learner_figures(backtest), **rival_rows, "wealth_mixture": learner_figures(mixture)}
    curves = {"learner": backtest.account.equity, **rival_curves, "wealth_mixture": mixture.account.equity}
    over_seeds = backtest.learner.equity_over_seeds(window.terms)
    summary = Summary(
        symbol=window.prices.origin.symbol,
        start=window.dates[0].item(),
        end=window.dates[-1].item(),
        bars=len(window),
        scored_days=window.scored_days,
        experts=len(window.experts),
        plugins=tuple(window.plugins),
        rows=rows,
        band=band_of(over_seeds, rows["buy_and_hold"]),
        growth_lead=lead_of_a_win(curves, window.dates),
        assumptions=_assumptions(backtest),
        notices=tuple(notices_on(backtest)),
        data_hash=window.prices.digest(),
        command=command_of(backtest),
        next_call=call_on(backtest, len(window) - 1, backtest.learner.last.weights),
    )
    return Evaluation(summary, window.dates, curves, over_seeds)


def learner_figures(backtest: Backtest) -> Figures:
    window, learner = backtest.window, backtest.learner
    hits = count_hits(backtest.calls[:, np.newaxis], window.outcomes)
    money = measure_money(backtest.account.tally, window.dates)
    gross_equity = learner.trade(backtest.settings.seed, window.terms.free()).equity[-1]

    mean_vote = 2 * learner.p_up - 1
    expected_mistakes = float(np.sum(np.abs(window.outcomes) - window.outcomes * mean_vote)) / 2
    shortfall = learner.last.shortfall
    guarantee = Guarantee(
        expected_mistakes=expected_mistakes,
        expected_hit_rate=1 - expected_mistakes / window.scored_days if window.scored_days else np.nan,
        regret=learner.last.regret,
        regret_bound=learner.last.bound,
        regret_unit=learner.regret_unit,
        shortfall=None if shortfall is None else shortfall * backtest.settings.cash,
    )
    return replace(_row(window, learner.name, hits, money, 0, gross_equity), guarantee=guarantee)


def command_of(backtest: Backtest) -> str | None:
    """The command that repeats this very window, though the source may grow."""
    window = backtest.window
    settings = replace(backtest.settings, start=window.dates[0].item(), end=window.dates[-1].item())
    return repeat_command([window.prices.origin.source], settings)


def _rivals(window: Window) -> tuple[dict[str, Figures], dict[str, np.ndarray]]:
    """The rows that learn nothing, and their equity."""
    by_hits, by_return = window.best_by_hit_rate, window.best_by_return
    rivals = {
        "best_by_hit_rate": (window.experts.names[by_hits], window.votes[:, by_hits]),
        "best_by_return": (window.experts.names[by_return], window.votes[:, by_return]),
        "buy_and_hold": (HOLDER, np.ones(len(window))),
        "equal_vote": ("equal_vote", np.sign(window.votes.sum(axis=1, dtype=np.int32))),
    }
    votes = np.column_stack([votes for _, votes in rivals.values()]).astype(np.int8)
    books = keep_books(votes, window.market, window.terms, curves=True)
    gross_equity = keep_books(votes, window.market, window.terms.free()).tally.equity
    hits, money = count_hits(votes, window.outcomes), measure_money(books.tally, window.dates)
    rows, curves = {}, {}
    for column, (key, (name, _)) in enumerate(rivals.items()):
        rows[key] = _row(window, name, hits, money, column, gross_equity[column])
        curves[key] = books.curves[:, column]
    return rows, curves


def _row(window: Window, name: str, hits: Hits, money: Money, column: int, gross_equity: float) -> Figures:
    figures = figures_at(name, float(hits.mistakes[column]), window.scored_days, money, column)
    return replace(
        figures,
        voting_rate=float(hits.voting_rate[column]),
        hit_rate_interval=wilson_interval(figures.hit_rate, window.scored_days),
        gross_return=float(gross_equity) - 1,
    )


def _assumptions(backtest: Backtest) -> Assumptions:
    settings = backtest.settings
    return Assumptions(
        fills=count_fills(backtest.window.market),
        cost_bps=settings.cost_bps,
        short_bps=settings.short_bps,
        long_only=settings.long_only,
        cash=settings.cash,
        draw=backtest.learner.draw,
        seed=settings.seed,
        sleeping=settings.sleeping,
        dividends_known=backtest.window.prices.origin.adjusted,
    )
