"""Every learner, objective and draw on the same votes."""

from dataclasses import dataclass

from rwma_backtest.results.summary import Figures, Summary


@dataclass(frozen=True)
class Choice:
    """One way to set the learner up, and how it did."""

    learner: str
    objective: str
    draw: str
    cagr_band: tuple[float, ...]  # 5%, median and 95% over seeds
    figures: Figures  # with the seed of the settings


@dataclass(frozen=True)
class Comparison:
    summary: Summary  # for what the choices share: the window, its best experts and buy-and-hold
    choices: tuple[Choice, ...]
