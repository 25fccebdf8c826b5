"""A backtest's summary: the learner beside all that it is compared with, over the same days."""

from dataclasses import replace

import numpy as np

from rwma_backtest.analysis.benchmark import hold_benchmark
from rwma_backtest.analysis.calls import next_call
from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.figures import band_of, lead_of_a_win
from rwma_backtest.analysis.rows import RIVALS, learner_figures, rival_figures
from rwma_backtest.engine.backtest import Backtest, trade_calls
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.engine.mixture_run import run_mixture
from rwma_backtest.engine.priors import prior_used
from rwma_backtest.jit import using_threads
from rwma_backtest.learners.registry import WEALTH
from rwma_backtest.market.prices import Prices
from rwma_backtest.results.summary import Assumptions, Evaluation, Figures, Summary, TripSummary
from rwma_backtest.settings.repeat import repeat_command
from rwma_backtest.trading.fills import count_fills
from rwma_backtest.trading.round_trips import RoundTrips, measure_trips

SIDES = {"all": (1, -1), "long": (1,), "short": (-1,)}


def evaluate(backtest: Backtest, with_gross: bool = True) -> Evaluation:
    """With all that the report and --json show. The terminal shows no gross returns, which take a third of the time."""
    window, settings = backtest.window, backtest.settings
    with using_threads(settings.jobs):
        own = mixture = learner_figures(backtest, with_gross), backtest.account.equity
        if backtest.learner.name != WEALTH or settings.band:
            mixture = _wealth_mixture(backtest, with_gross)  # first, since it keeps the experts' books on its way
        rival_rows, rival_curves = rival_figures(window, RIVALS, with_gross)
        rows = {"learner": own[0], **rival_rows, "wealth_mixture": mixture[0]}
        curves = {"learner": own[1], **rival_curves, "wealth_mixture": mixture[1]}
        benchmark = hold_benchmark(window.series, window.dates, settings)
        if benchmark:
            rows["benchmark"], curves["benchmark"] = benchmark.figures, benchmark.equity
        evaluation = _evaluation(backtest, rows, curves)

    trips = backtest.round_trips
    summary = replace(
        evaluation.summary,
        growth_lead=lead_of_a_win(curves, window.dates),
        notices=(*evaluation.summary.notices, *(benchmark.notices if benchmark else ())),
        command=command_of(backtest),
        round_trips={name: _trip_summary(trips, sides) for name, sides in SIDES.items()},
    )
    if isinstance(window, JointWindow):
        summary = _with_symbols(summary, window, trips)
    return replace(evaluation, summary=summary)


def outline(backtest: Backtest, seeds: int) -> Evaluation:
    """With only what a portfolio's table shows of one symbol, which takes a fraction of the time."""
    with using_threads(backtest.settings.jobs):
        rival_rows, rival_curves = rival_figures(backtest.window, ("best_by_return", "buy_and_hold"), with_gross=False)
        rows = {"learner": learner_figures(backtest, with_gross=False), **rival_rows}
        return _evaluation(backtest, rows, {"learner": backtest.account.equity, **rival_curves}, seeds)


def _evaluation(
    backtest: Backtest, rows: dict[str, Figures], curves: dict[str, np.ndarray], seeds: int | None = None
) -> Evaluation:
    window = backtest.window
    over_seeds = backtest.learner.equity_over_seeds(backtest.learner.terms, seeds=seeds)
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
        growth_lead=None,
        assumptions=_assumptions(backtest),
        notices=tuple(notices_on(backtest)),
        data_hash=window.data_hash,
        command=None,
        next_call=next_call(backtest),
    )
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


def _wealth_mixture(backtest: Backtest, with_gross: bool) -> tuple[Figures, np.ndarray]:
    mixture = trade_calls(run_mixture(backtest.window, replace(backtest.settings, band=0.0)), backtest.settings)
    return learner_figures(mixture, with_gross), mixture.account.equity


def command_of(backtest: Backtest) -> str | None:
    """The command that repeats this very window, though the source may grow."""
    window = backtest.window
    settings = replace(backtest.settings, start=window.dates[0].item(), end=window.dates[-1].item())
    return repeat_command(window.sources, settings)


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
