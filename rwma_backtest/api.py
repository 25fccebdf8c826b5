"""The Python API for prices. Options are keywords, and no rwma.toml is read."""

from typing import Any

import pandas as pd

from rwma_backtest import compare, pipeline
from rwma_backtest.experts.check import check_experts
from rwma_backtest.experts.pool import make_pool
from rwma_backtest.learners.registry import PARAMETERS, make_rule, rule_spec
from rwma_backtest.portfolio.result import Portfolio
from rwma_backtest.portfolio.run import run_watchlist
from rwma_backtest.portfolio.watchlist import gather, one_symbol
from rwma_backtest.result import Result
from rwma_backtest.settings import Settings, make_settings


def load_prices(source: Any, **options: Any) -> pd.DataFrame:
    """One symbol's adjusted daily prices from a file, a Yahoo ticker, `sample:sp500` or a frame.

    The frame has a date index, `close`, and `open`, `high`, `low` and `volume` where they are known.
    Options: `symbol`, `date_format`, `decimal`, `columns`, `start`, `end`, `offline` and `refresh`.
    """
    settings = make_settings(**options)
    frame = one_symbol(source, settings).until(settings.end).frame()
    return frame if settings.start is None else frame.loc[str(settings.start) :]


def backtest(prices: Any, **options: Any) -> Result | Portfolio:
    """What `rwma run` does, with its options as keywords.

    `prices` is a frame, a Series of closes, or anything that `load_prices` takes. A list or dict of those,
    a folder, or a table of several symbols gives a `Portfolio`.
    """
    settings = _settings(options)
    pool = pipeline.prepare(settings)
    return run_watchlist(gather(prices, settings), pool, settings)


def compare_learners(prices: Any, **options: Any) -> dict[str, Any]:
    """Every learner, objective and draw on the same votes: the dict that `rwma compare --json` prints."""
    settings = _settings(options)
    return compare.compare_learners(one_symbol(prices, settings), pipeline.prepare(settings), settings)


def check_strategy(strategy: Any, prices: Any = None, **options: Any) -> None:
    """Raise `StrategyError` unless a strategy (a function or a spec) passes the thorough check.

    It must not look ahead on any day, must repeat its votes, leave its inputs alone, and cope with flat
    and short series. The default prices are the S&P 500 sample's.
    """
    settings = make_settings(strategies=[strategy], **options)
    given = None if prices is None else one_symbol(prices, settings)
    for checked in check_experts(make_pool(settings).experts, given):
        if checked.error:
            raise checked.error


def _settings(options: dict[str, Any]) -> Settings:
    """A learner's parameters may come as keywords too."""
    parameters = {name: options.pop(name) for name in PARAMETERS - {"beta"} if name in options}
    if parameters:
        options["learner"] = rule_spec(make_rule(options.get("learner") or "rwma", **parameters))
    return make_settings(**options)
