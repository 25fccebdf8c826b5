"""All that the daily signal takes from a backtest. No other file here runs one or looks inside one."""

from dataclasses import dataclass
from datetime import date

from rwma_backtest import pipeline
from rwma_backtest.daily.entries import Decision
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.settings import Settings


@dataclass(frozen=True)
class Leader:
    """One of the experts with the most weight."""

    name: str
    weight: float
    vote: int  # +1 up, -1 down, 0 abstain


@dataclass(frozen=True)
class Backtest:
    """The end of a backtest, and what it rests on."""

    decision: Decision  # after the last close
    leaders: tuple[Leader, ...]
    start: date
    prices: Prices  # as the backtest saw them: up to its end, and without the rows on which nothing traded
    data_hash: str
    warnings: tuple[str, ...]
    command: str | None  # that repeats it


def run_backtest(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> Backtest:
    """Run one symbol's backtest, with `cuts` cuts in the look-ahead check."""
    study = pipeline.run(prices, pool, settings, cuts).study
    call = study.next_call
    decision = Decision(
        as_of=date.fromisoformat(call["as_of"]),
        action=call["action"],
        p_up=call["p_up"],
        p_down=call.get("p_down"),
        position=call["position"],
    )
    return Backtest(
        decision=decision,
        leaders=tuple(Leader(each["name"], each["weight"], each["vote"]) for each in call["leaders"]),
        start=study.contest.market.dates[0].item(),
        prices=study.contest.prices,
        data_hash=study.contest.prices.digest(),
        warnings=tuple(study.warnings),
        command=study.command,
    )
