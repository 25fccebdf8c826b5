"""What each chart over time shows, for a run and for a portfolio."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.symbols import held_most, holdings_over_time, rebased_prices
from rwma_backtest.analysis.timeline import Timeline, rolling_hit_rates
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.report.rows import distinct_rows
from rwma_backtest.report.series import DASH_DOT, DASHED, DOTTED, SOLID, Series, TimeChart
from rwma_backtest.results.summary import Evaluation, Summary
from rwma_backtest.trading.metrics import drawdowns

# The label, colour and dashes of the summary's rows.
LINES = {
    "learner": ("Learner", "blue", SOLID),
    "buy_and_hold": ("Holding", "ink", SOLID),
    "best_by_return": ("Best return", "vermilion", DASHED),
    "best_by_hit_rate": ("Best hit rate", "green", DOTTED),
    "wealth_mixture": ("Wealth mix", "purple", SOLID),
    "best_across_all": ("Best for all", "vermilion", DASHED),
    "benchmark": ("Benchmark", "orange", DASH_DOT),
    "own_best": ("Own bests", "green", DOTTED),
}
LAYER_COLOURS = ("blue", "orange", "green", "purple", "sky", "grey1", "grey2", "grey3", "grey4")
PRICE_COLOURS = ("blue", "orange", "ink", "purple", "sky")  # as the layers, but green marks a purchase
NAMED_SYMBOLS = 5  # as many as there are colours before the greys


def run_time_charts(findings: Findings) -> dict[str, TimeChart]:
    """Those of one account, by name, in the order of the page."""
    backtest, evaluation = findings.backtest, findings.evaluation
    charts = {"equity": _with_seeds(_equity_chart(evaluation), findings)}
    if backtest.window.market.is_joint:
        named = held_most(findings.positions, NAMED_SYMBOLS)
        charts["positions"] = _holdings_chart(findings.positions)
        charts["prices"] = _prices_chart(backtest, named, findings.latest_trades)
    else:
        charts["positions"] = _price_chart(backtest, findings.latest_trades)
    charts["drawdowns"] = _drawdown_chart(evaluation)
    if not findings.summary.only_strategy:
        charts["weights"] = _weights_chart(findings.timeline)
        charts["regret"] = _regret_chart(findings.timeline, backtest.learner.regret_unit)
        charts["hit_rate"] = _hit_rate_chart(backtest, findings.summary)
    return charts


def portfolio_time_charts(portfolio: Evaluation, positions: pd.DataFrame | None) -> dict[str, TimeChart]:
    """Those of separate accounts. A long list's `positions` are not known."""
    charts = {"equity": _equity_chart(portfolio)}
    if positions is not None:
        charts["positions"] = _holdings_chart(positions)
    return charts | {"drawdowns": _drawdown_chart(portfolio)}


def _equity_chart(evaluation: Evaluation) -> TimeChart:
    """A line for each of the summary's rows. The learner's is the first, and that of holding the second."""
    summary = evaluation.summary
    shown = distinct_rows(summary)
    keys = [key for key in LINES if key in shown]
    curves = {key: evaluation.curves[key] * summary.assumptions.cash for key in keys}
    return TimeChart("Equity after costs, log scale", "money", _lines(summary, evaluation.dates, curves))


def expert_chart(equity: TimeChart) -> TimeChart:
    """The learner and holding, after an empty line that takes the curve of whichever expert is chosen."""
    learner, holding, *_ = equity.series
    chosen = Series("This expert", learner.dates, np.full(len(learner.dates), np.nan), "vermilion", width=1.5)
    return TimeChart("Its equity beside the learner's, log scale", "money", (chosen, learner, holding))


def _holdings_chart(positions: pd.DataFrame) -> TimeChart:
    """Longs are stacked above zero, and shorts below."""
    dates = positions.index.to_numpy().astype("datetime64[D]")
    holdings = holdings_over_time(positions, NAMED_SYMBOLS)
    layers: list[Series] = []
    for side in (holdings.longs, holdings.shorts):
        if any(values.any() for values in side.values()) or not layers:
            layers += [replace(layer, values=holdings.net[layer.label]) for layer in _stacked(dates, side)]
    return TimeChart("Holdings, as shares of equity", "share", tuple(layers), level=0)


def _lines(summary: Summary, dates: np.ndarray, values: Mapping[str, np.ndarray]) -> tuple[Series, ...]:
    """`values` is by the keys of the summary's rows."""
    lines = []
    for key in values:
        label, colour, dashes = LINES[key]
        if key == "learner" and summary.only_strategy:
            label = "Strategy"
        lines.append(Series(label, dates, values[key], colour, dashes=dashes, width=1.5 if key == "learner" else 0.9))
    return tuple(lines)


def _stacked(dates: np.ndarray, parts: Mapping[str, np.ndarray]) -> list[Series]:
    layers, below = [], np.zeros(len(dates))
    for (label, values), colour in zip(parts.items(), LAYER_COLOURS, strict=False):
        layers.append(Series(label, dates, values, colour, "layer", edges=(below, below + values)))
        below = below + values
    return layers


def _with_seeds(equity: TimeChart, findings: Findings) -> TimeChart:
    if findings.summary.band.seeds == 1:
        return equity
    low, median, high = findings.equity_band * findings.summary.assumptions.cash
    band = Series("9 seeds in 10", findings.evaluation.dates, median, "blue", "band", edges=(low, high))
    return replace(equity, title=f"{equity.title} (band: 5-95% of seeds)", series=(*equity.series, band))


def _price_chart(backtest: Backtest, trades: pd.DataFrame) -> TimeChart:
    market = backtest.window.market
    price = Series("Price", market.dates, market.close, "ink")
    position = Series("Position", market.dates, backtest.account.position, "blue", "shade")
    return TimeChart("Price, with the position shaded", "price", (price, *_trade_marks(trades), position))


def _prices_chart(backtest: Backtest, symbols: list[str], trades: pd.DataFrame) -> TimeChart:
    """A joint run has no one price, so this shows the symbols that it held most."""
    closes, trades = rebased_prices(backtest.window, symbols, trades)
    lines = [
        Series(symbol, backtest.window.dates, closes[symbol], colour)
        for symbol, colour in zip(symbols, PRICE_COLOURS, strict=False)
    ]
    whose = "Prices" if len(symbols) == len(backtest.window.symbols) else f"Prices of the {len(symbols)} held most"
    return TimeChart(f"{whose}, each from 100", "index", (*lines, *_trade_marks(trades)))


def _trade_marks(trades: pd.DataFrame) -> tuple[Series, Series]:
    dates, prices = trades.index.to_numpy().astype("datetime64[D]"), trades.price.to_numpy()
    bought = trades.units.to_numpy() > 0
    return (
        Series("Bought", dates[bought], prices[bought], "green", "buys"),
        Series("Sold", dates[~bought], prices[~bought], "vermilion", "sells"),
    )


def _drawdown_chart(evaluation: Evaluation) -> TimeChart:
    falls = {key: drawdowns(evaluation.curves[key]) for key in ("learner", "buy_and_hold")}
    return TimeChart("Drawdown from the last peak", "share", _lines(evaluation.summary, evaluation.dates, falls))


def _weights_chart(timeline: Timeline) -> TimeChart:
    return TimeChart("Weights of the experts", "share", tuple(_stacked(timeline.dates, timeline.weights)))


def _regret_chart(timeline: Timeline, unit: str) -> TimeChart:
    regret = Series("Regret", timeline.dates, timeline.regret, "blue", width=1.5)
    bound = Series("Bound", timeline.dates, timeline.bound, "muted", dashes=DASHED)
    return TimeChart(f"Regret against its bound, in {unit}", "number", (regret, bound))


def _hit_rate_chart(backtest: Backtest, summary: Summary) -> TimeChart:
    recent = rolling_hit_rates(backtest)
    lines = _lines(summary, backtest.window.dates[1:], recent.rates)
    return TimeChart(f"Hit rate over the last {recent.span} bars", "share", lines, level=0.5)
