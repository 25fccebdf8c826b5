"""All that the daily signal takes from a backtest."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from rwma_backtest.analysis.calls import next_call
from rwma_backtest.analysis.cautions import notices_on
from rwma_backtest.analysis.evaluate import command_of
from rwma_backtest.daily.entries import Decision
from rwma_backtest.engine.backtest import run_backtest
from rwma_backtest.engine.symbol_window import SymbolWindow
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.notices import Notice
from rwma_backtest.results.summary import Call
from rwma_backtest.settings import Settings


@dataclass(frozen=True)
class LastDay:
    """The end of a backtest, and what it rests on."""

    call: Call
    start: date
    prices: Prices  # as the backtest saw them: up to its end, and without the rows that are no trading days
    data_hash: str
    experts: int
    lags: Mapping[str, int]  # at which strategies read the other series
    notices: tuple[Notice, ...]
    command: str | None  # that repeats it

    @property
    def decision(self) -> Decision:
        """The part of the call that the journal keeps."""
        return Decision(self.call.as_of, self.call.action, self.call.p_up, self.call.p_down, self.call.position)


def last_day(prices: Prices, pool: Pool, settings: Settings, cuts: int) -> LastDay:
    """Run one symbol's backtest, with `cuts` cuts in the look-ahead check."""
    backtest = run_backtest(prices, pool, settings, cuts)
    window = backtest.window
    assert isinstance(window, SymbolWindow)
    return LastDay(
        call=next_call(backtest),
        start=window.dates[0].item(),
        prices=window.prices,
        data_hash=window.data_hash,
        experts=len(window.experts),
        lags=window.lags,
        notices=tuple(notices_on(backtest)),
        command=command_of(backtest),
    )
