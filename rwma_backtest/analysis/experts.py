"""What a report offers of each expert: its equity, and the command for a report of its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rwma_backtest.analysis.evaluate import command_of
from rwma_backtest.engine.backtest import Backtest
from rwma_backtest.engine.joint_window import JointWindow
from rwma_backtest.settings import Settings
from rwma_backtest.settings.repeat import shell_line
from rwma_backtest.trading.ledger import keep_books

MOST_CURVES = 300
MOST_CURVE_DAYS = 2_000_000  # of all curves together, which take about a byte a day in a page
# Options that bear on the learner's account alone, and so not on an expert's.
OF_THE_LEARNER = (
    "strategies",
    "learn_from",
    "learner",
    "beta",
    "objective",
    "sleeping",
    "prior",
    "seed",
    "draw",
    "band",
)


def best_curves(backtest: Backtest) -> dict[str, np.ndarray]:
    """The equity in money of the experts with the highest net returns, by name."""
    window = backtest.window
    count = min(MOST_CURVES, MOST_CURVE_DAYS // len(window))
    best = np.argsort(-window.expert_money.total_return, kind="stable")[:count]
    if isinstance(window, JointWindow):
        curves = window.expert_books.curves[:, best]
    else:
        votes = window.votes[:, best]
        curves = keep_books(votes, window.market, window.terms, window.full, curves=True, with_risk=False).curves
    names = [window.experts.names[column] for column in best]
    return dict(zip(names, curves.T * backtest.settings.cash, strict=True))


def own_commands(backtest: Backtest, names: Sequence[str]) -> list[str]:
    """For each of these experts, the command that runs it alone on the same window and terms."""
    window, defaults = backtest.window, Settings()
    unlearned = {name: getattr(defaults, name) for name in OF_THE_LEARNER}
    settings = replace(backtest.settings, joint=window.market.is_joint, **unlearned)
    with_signals = command_of(replace(backtest, settings=settings))
    # A table of signals joins every pool that names none of its columns.
    without_signals = command_of(replace(backtest, settings=replace(settings, signals=())))
    signals = {each.name for each in set(window.experts.strategies) if Path(each.file) in settings.signals}
    return [f"{with_signals if name in signals else without_signals} {shell_line(['-s', name])}" for name in names]
