"""A backtest's summary: the learner beside all that it is compared with, over the same days."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rwma_backtest.analysis.benchmark import hold_benchmark
from rwma_backtest.analysis.calls import next_call
from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.figures import band_of, figures_at, lead_of_a_win
from rwma_backtest.engine.backtest import Backtest, trade_calls
from rwma_backtest.engine.joint_rule import majority_targets
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.mixture_run import run_mixture
from rwma_backtest.engine.priors import HOLDER, prior_used
from rwma_backtest.engine.window import Table, Window
from rwma_backtest.jit import using_threads
from rwma_backtest.learners.registry import WEALTH
from rwma_backtest.market.prices import Prices
from rwma_backtest.results.summary import Assumptions, Evaluation, Figures, Guarantee, Summary, TripSummary
from rwma_backtest.settings.repeat import repeat_command
from rwma_backtest.trading.books import Tally
from rwma_backtest.trading.fills import count_fills
from rwma_backtest.trading.ledger import keep_books
from rwma_backtest.trading.metrics import count_hits, wilson_interval
from rwma_backtest.trading.round_trips import RoundTrips, measure_trips, round_trips_of
from rwma_backtest.trading.targets import Targets

SIDES = {"all": (1, -1), "long": (1,), "short": (-1,)}


def evaluate(backtest: Backtest) -> Evaluation:
    with using_threads(backtest.settings.jobs):
        return _evaluate(backtest)


def _evaluate(backtest: Backtest) -> Evaluation:
    window, settings = backtest.window, backtest.settings
    rival_rows, rival_curves = _rivals(window)
    rows = {"learner": learner_figures(backtest), **rival_rows}
    curves = {"learner": backtest.account.equity, **rival_curves}
    if backtest.learner.name == WEALTH and not settings.band:
        rows["wealth_mixture"], curves["wealth_mixture"] = rows["learner"], curves["learner"]
    else:
        rows["wealth_mixture"], curves["wealth_mixture"] = _wealth_mixture(backtest)
    notices = notices_on(backtest)
    benchmark = hold_benchmark(window.series, window.dates, settings)
    if benchmark:
        rows["benchmark"], curves["benchmark"] = benchmark.figures, benchmark.equity
        notices += benchmark.notices

    over_seeds = backtest.learner.equity_over_seeds(backtest.learner.terms)
    trips = round_trips_of(backtest.account, window.market, window.terms)
    summary = Summary(
        symbol=window.name,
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
        notices=tuple(notices),
        data_hash=window.data_hash,
        command=command_of(backtest),
        next_call=next_call(backtest),
        round_trips={name: _trip_summary(trips, sides) for name, sides in SIDES.items()},
    )
    if isinstance(window, JointWindow):
        summary = _with_symbols(summary, window, trips)
    return Evaluation(summary, window.dates, curves, over_seeds)


def _with_symbols(summary: Summary, window: JointWindow, trips: RoundTrips) -> Summary:
    weights = dict(zip(window.symbols, window.universe.weights, strict=True))
    whole = sum(weights.values())
    return replace(
        summary,
        universe=window.symbols,
        parts=dict(zip(window.symbols, trips.profits_by_symbol(len(window.symbols)).tolist(), strict=True)),
        weights={name: weight / whole for name, weight in weights.items() if name not in window.universe.failed},
        failed=window.failed,
    )


def _wealth_mixture(backtest: Backtest) -> tuple[Figures, np.ndarray]:
    mixture = trade_calls(run_mixture(backtest.window, replace(backtest.settings, band=0.0)), backtest.settings)
    return learner_figures(mixture), mixture.account.equity


def learner_figures(backtest: Backtest) -> Figures:
    window, learner = backtest.window, backtest.learner
    gross = np.array([learner.final_equity(backtest.settings.seed, learner.terms.free())])
    (figures,) = _rows(window, [learner.name], window.as_table(backtest.calls), backtest.account.tally, gross)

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


def vote_figures(window: Window, names: list[str], votes: Table) -> tuple[list[Figures], np.ndarray]:
    """The row of each column of `votes`, and days x columns of their equity."""
    books = keep_books(votes, window.market, window.terms, window.full, curves=True)
    gross = keep_books(votes, window.market, window.terms.free(), window.full, with_risk=False)
    return _rows(window, names, votes, books.tally, gross.tally.equity), books.curves


def command_of(backtest: Backtest) -> str | None:
    """The command that repeats this very window, though the source may grow."""
    window = backtest.window
    settings = replace(backtest.settings, start=window.dates[0].item(), end=window.dates[-1].item())
    return repeat_command(window.sources, settings)


def _rivals(window: Window) -> tuple[dict[str, Figures], dict[str, np.ndarray]]:
    """The rows that learn nothing, and their equity."""
    keys = ["best_by_hit_rate", "best_by_return", "buy_and_hold", "equal_vote"]
    best = [window.best_by_hit_rate, window.best_by_return]
    names = [*(window.experts.names[column] for column in best), HOLDER, "equal_vote"]
    rows: list[Figures] = []
    curves: list[np.ndarray] = []
    for votes in _rivals_votes(window, best):
        more_rows, more_curves = vote_figures(window, names[len(rows) :][: votes.shape[1]], votes)
        rows += more_rows
        curves += list(more_curves.T)
    return dict(zip(keys, rows, strict=True)), dict(zip(keys, curves, strict=True))


def _rivals_votes(window: Window, best: list[int]) -> Iterator[Table]:
    """Those of the `best` experts, of buy-and-hold and of the equal vote, in as few tables as they fit."""
    if isinstance(window.votes, Targets):
        yield window.votes[:, best]
        yield Targets.of(window.holding_targets)
        yield Targets.of(majority_targets(*window.votes.weighted(np.full(window.votes.shape, 1 / len(window.experts)))))
    else:
        majority = np.sign(window.votes.sum(axis=1, dtype=np.int32))
        others = [np.full(len(window), window.full), window.full * majority]
        yield np.column_stack([window.votes[:, best], *others]).astype(np.int8)


def _rows(window: Window, names: list[str], calls: Table, net: Tally, gross: np.ndarray) -> list[Figures]:
    """A row for each column of `calls`. `gross` is each one's final equity without costs."""
    hits, money = count_hits(calls, window.outcomes, window.full), window.measure(net)
    rows = []
    for column, name in enumerate(names):
        shared = figures_at(name, float(hits.mistakes[column]), window.scored_days, money, column)
        row = replace(
            shared,
            voting_rate=float(hits.voting_rate[column]),
            hit_rate_when_voting=float(hits.hit_rate_when_voting[column]),
            hit_rate_interval=wilson_interval(shared.hit_rate, window.scored_days),
            gross_return=float(gross[column]) - 1,
            exposure=float(window.exposure(net)[column]),
        )
        rows.append(row)
    return rows


def _trip_summary(trips: RoundTrips, sides: tuple[int, ...]) -> TripSummary:
    figures = measure_trips(*map(trips.on_side, sides))
    counted = trips.is_closed & np.isin(trips.side, sides)
    has_any = bool(counted.any())
    return TripSummary(
        round_trips=int(figures.round_trips[0]),
        win_rate=float(figures.win_rate[0]),
        profit_factor=float(figures.profit_factor[0]),
        mean_return=float(trips.returns[counted].mean()) if has_any else np.nan,
        mean_days=float((trips.exit - trips.entry)[counted].mean()) if has_any else np.nan,
    )


def _assumptions(backtest: Backtest) -> Assumptions:
    settings, window = backtest.settings, backtest.window
    rates = window.series.rates
    return Assumptions(
        fills=count_fills(window.market),
        cost_bps=settings.cost_bps,
        fee=settings.fee,
        short_bps=settings.short_bps,
        long_only=settings.long_only,
        cash=settings.cash,
        interest=(rates.origin.source or "a frame") if isinstance(rates, Prices) else rates,
        band=settings.band,
        prior=prior_used(window.experts, settings),
        draw=backtest.learner.draw,
        seed=settings.seed,
        sleeping=settings.sleeping,
        learn_from=window.learning.dates[0].item() if window.lead_in else None,
        dividends_known=window.dividends_known,
    )
