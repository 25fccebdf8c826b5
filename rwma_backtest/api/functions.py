"""The functions of the Python API for prices. Options are keywords, and no rwma.toml is read."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Unpack, overload

import pandas as pd

from rwma_backtest.analysis import compare
from rwma_backtest.api.portfolio import Portfolio
from rwma_backtest.api.result import Result
from rwma_backtest.engine.backtest import Backtest, prepare, run_backtest
from rwma_backtest.errors import RwmaError, unknown
from rwma_backtest.experts.check import check_experts
from rwma_backtest.experts.pool import Pool, make_pool
from rwma_backtest.learners.registry import make_rule, rule_spec
from rwma_backtest.market.prices import Prices
from rwma_backtest.market.sources import load_one, reads_differently
from rwma_backtest.market.watchlist import Watchlist, alone, gather, load_all, none_could_run, refuse_shared_splits
from rwma_backtest.portfolio.compare import compare_on_watchlist
from rwma_backtest.portfolio.joint import is_joint, run_joint
from rwma_backtest.portfolio.run import run_portfolio
from rwma_backtest.portfolio.shares import Shares
from rwma_backtest.report.documents import Document, comparison_document
from rwma_backtest.results.comparison import Comparison
from rwma_backtest.settings import Settings, make_settings, parse_day
from rwma_backtest.settings.keywords import BacktestOptions, CheckOptions, Day, LoadOptions, RunOptions, Source, Spec
from rwma_backtest.settings.options import OPTIONS

Sources = list[Any] | tuple[Source, ...] | Mapping[str, Source]


def load_prices(source: Source, **options: Unpack[LoadOptions]) -> pd.DataFrame:
    """Read one symbol's daily prices, adjusted for splits and dividends where the source allows.

    Parameters
    ----------
    source : str, path or frame
        A file, a Yahoo ticker, "sample:sp500", "sample:nasdaq", or a frame with dates.
    start, end : str or date, optional
        The first and last day to keep. To keep earlier bars as a warm-up, give `start` to `backtest` instead.
    symbol : str, optional
        The one to take from a source of several.
    date_format, decimal, encoding, timezone : str, optional
        How the file is written, such as "%d/%m/%Y", ",", "cp1252" and "Asia/Tokyo". An error names the one it needs.
    columns : dict, optional
        The column for a role, such as {"close": "Last"}.
    splits : dict or "none", optional
        New shares for one old one by date, for splits that the prices do not allow for. A ratio of 1 says that
        the day's jump is real, and "none" that every jump is.
    raw_close : bool
        Use the raw close, and not the adjusted one.
    calendar : str, optional
        The exchange whose holidays the prices follow, such as "XNYS".
    symbols : dict, optional
        Any of the options from `date_format` to `calendar`, by the symbol that they are for.
    offline, refresh : bool
        Never download, or download even if the cache is current.
    workspace : path, optional
        The folder whose data/yahoo holds the cache.

    Returns
    -------
    DataFrame
        On a date index: `close`, and `open`, `high`, `low` and `volume` where they are known.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> prices = rb.load_prices("sample:sp500", start="2018-12-28")
    >>> prices.close.round(2).tolist()
    [2485.74, 2506.85]
    """
    settings = settings_for("load_prices", options, LoadOptions.__optional_keys__)
    prices = load_one(source, settings).until(settings.end)
    if reads_differently(settings):
        prices = prices.noting(source=None)  # a later backtest would not know these options
    frame = prices.frame()
    return frame if settings.start is None else frame.loc[str(settings.start) :]


@overload
def backtest(prices: Source, **options: Unpack[BacktestOptions]) -> Result: ...
@overload
def backtest(prices: Sources, **options: Unpack[BacktestOptions]) -> Any: ...  # the pool decides which it is


def backtest(prices: Source | Sources, **options: Unpack[BacktestOptions]) -> Result | Portfolio:
    """Let a pool of strategies vote on each day, learn which to follow, and trade the calls.

    Parameters
    ----------
    prices : str, path, frame, list or dict
        Anything that `load_prices` takes, or a Series of closes. A list or dict of those gives a `Portfolio`,
        unless the run is joint. So does a folder or a table of several symbols, which a type checker cannot know.
    strategies : spec, function or list of them, default "default"
        The pool, such as ["default", "momentum:days=5,21", my_function].
    plugins : path or list of paths, optional
        Files of strategies, or folders of them. They join the default pool.
    signals : path or list of paths, optional
        Dated tables of votes that were made elsewhere.
    others : dict, optional
        More sources by name, which strategies read as `bars.other(name)`.
    start, end : str or date, optional
        The window. Bars before it warm the indicators up. By default it begins when every expert is ready.
    learn_from : str or date, optional
        The day on which the weights and draws begin, if that is before the accounts do.
    learner : str or Learner, default "rwma"
        Or "wma", "adahedge", "fixed_share", "mlpoly", "exp3" or "wealth".
    beta, alpha : float, optional
        The learner's parameters, between 0 and 1: what a mistake multiplies a weight by, and the share of the
        weight that "fixed_share" hands back each day.
    objective : {"hits", "net", "pnl"}, default "hits"
        Learn from mistakes, from mistakes and the cost of trading, or from returns.
    sleeping : bool, default False
        An expert that abstains sits the day out.
    prior : {"holding", "equal", "family"}, dict or list, default "holding"
        The starting weights: half to buy-and-hold, all equal, or equal for each strategy. A dict gives them by
        name, and a list for each expert in turn.
    draw : {"lazy", "independent", "fractional"}, default "lazy"
        How the vote becomes a call.
    seed : int, default 0
        Of the random draws.
    cost_bps : float, default 5
        The cost of a trade, in basis points (0.01%) of its value.
    fee : float, default 0
        A fixed fee for each order, in money.
    interest_pct : float, str, path or frame, default 0
        What cash earns, in percent a year: a number, or a dated table of them.
    band : float, default 0
        The learner trades only when its share of equity is more than this from the target.
    short_bps : float, default 0
        The yearly fee on a short, in basis points.
    fill : {"auto", "open", "close"}, default "auto"
        The price that trades get: the next real one, the next open, or the signal's own close.
    long_only : bool, default False
        SELL goes to cash instead of short.
    cash : float, default 10000
        The starting cash.
    benchmark : str, path or frame, optional
        Another source to hold, as one more row and line.
    grid_figure : str, default "sharpe"
        The column of `Result.experts` that the report maps over a grid's parameters.
    joint : bool, default False
        One account and one learner for all symbols, which gives a `Result`. A pool with an allocation is always joint.
    weights : dict, optional
        Each symbol's share of a portfolio, in any scale. By default they are equal.
    jobs : int, optional
        The cores to use. By default, all.
    scheduler : str, optional
        The address of a Dask cluster to run a portfolio on.
    **options
        Also those of `load_prices`, from `symbol` on.

    Returns
    -------
    Result or Portfolio

    Raises
    ------
    RwmaError
        For a mistake in the prices, a strategy or an option. Its message names the remedy.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> result = rb.backtest("sample:sp500", strategies="always_up", start="2018", cost_bps=0, fill="close")
    >>> round(result.summary()["learner"]["total_return"], 4)  # from 2,695.81 to 2,506.85
    -0.0701
    """
    settings = settings_for("backtest", options, BacktestOptions.__optional_keys__)
    pool = prepare(settings)
    return run_watchlist(gather(prices, settings), pool, settings)


def compare_learners(prices: Source | Sources, test_from: Day | None = None, **options: Unpack[RunOptions]) -> Document:
    """Run every learner, objective and draw on the same votes.

    Parameters
    ----------
    prices : str, path, frame, list or dict
        As for `backtest`. With several symbols, each choice's figures are those of its portfolio.
    test_from : str or date, optional
        Also give each choice's figures `before` and `after` this day, and the `earlier_winner`'s later rank.
    **options
        Those of `backtest`, but for `learner`, `alpha`, `objective`, `draw`, `benchmark` and `grid_figure`.

    Returns
    -------
    dict
        What `rwma compare --json` prints. Its `rows` hold the figures of each choice.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> rows = rb.compare_learners("sample:sp500", start="2018")["rows"]
    >>> rows[0]["learner"], rows[0]["objective"], rows[0]["draw"]
    ('rwma', 'hits', 'lazy')
    """
    settings = settings_for("compare_learners", options, RunOptions.__optional_keys__)
    pool = prepare(settings)
    day = None if test_from is None else parse_day("test_from", test_from)
    return comparison_document(compare_watchlist(gather(prices, settings), pool, settings, day))


def check_strategy(strategy: Spec, prices: Source | Sources | None = None, **options: Unpack[CheckOptions]) -> None:
    """Put a strategy or an allocation through the thorough check. It suits your own tests.

    The strategy must not look ahead on any day. It must also repeat its votes, leave its inputs alone, and cope
    with flat and very short series.

    Parameters
    ----------
    strategy : spec or function
    prices : str, path, frame, list or dict, optional
        What to check it on: a strategy on the first symbol, and an allocation on all. By default, the samples.
    **options
        `plugins`, `others`, and those of `load_prices` from `symbol` on.

    Raises
    ------
    StrategyError
        At the first rule that it breaks.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> rb.check_strategy("momentum:days=5")
    >>> rb.check_strategy(lambda bars: bars.close.shift(-1) - bars.close)
    Traceback (most recent call last):
    rwma_backtest.errors.LookAheadError: Look-ahead in the strategy <lambda> ...
    """
    allowed = CheckOptions.__optional_keys__
    settings = settings_for("check_strategy", options, allowed, strategies=[strategy])
    symbols = [] if prices is None else load_all(prices, settings)
    pool = make_pool(settings)
    for checked in check_experts(pool.experts, symbols, pool.series.others):
        if checked.error:
            raise checked.error


def run_watchlist(watchlist: Watchlist, pool: Pool, settings: Settings, brief: bool = False) -> Result | Portfolio:
    """What `backtest` and `rwma run` do once they know the symbols. A `brief` result serves the terminal alone."""
    backtest = run_one_account(watchlist, pool, settings)
    if backtest is None:
        run = run_portfolio(watchlist, pool, settings, brief)
        return Portfolio(run, [*watchlist.inputs, *pool.inputs], pool, settings)
    return Result(backtest, brief)


def compare_watchlist(watchlist: Watchlist, pool: Pool, settings: Settings, test_from: date | None) -> Comparison:
    """What `compare_learners` and `rwma compare` do once they know the symbols."""
    backtest = run_one_account(watchlist, pool, settings)
    if backtest is None:
        return compare_on_watchlist(watchlist, pool, settings, test_from)
    return compare.compare_learners(backtest, test_from)


def run_one_account(watchlist: Watchlist, pool: Pool, settings: Settings) -> Backtest | None:
    """The backtest of one symbol, or a joint one. None if each symbol has an account of its own."""
    refuse_shared_splits(watchlist, settings)
    if is_joint(watchlist, pool, settings):
        return run_joint(watchlist, pool, settings)
    if watchlist.is_portfolio and not settings.joint:
        return None
    if not watchlist.entries:
        raise none_could_run(watchlist.failed)
    (prices,) = watchlist.entries
    assert isinstance(prices, Prices)
    shares = Shares(settings)
    shares.weight_of(prices.origin.symbol, prices.names)
    shares.check(failed={})
    return run_backtest(prices, pool, alone(prices, settings))


def settings_for(function: str, options: Mapping[str, object], allowed: frozenset[str], **fixed: object) -> Settings:
    """An option that a function would not use is an error, since the user expects it to have an effect."""
    for name in options:
        if name not in allowed:
            is_known = name in OPTIONS or name == "alpha"
            raise RwmaError(f"{function} has no option {name}." if is_known else unknown("option", name, allowed))
    given = dict(options)
    alpha = given.pop("alpha", None)
    if alpha is not None:
        given["learner"] = rule_spec(make_rule(given.get("learner") or "rwma", alpha=alpha))
    return make_settings(**given, **fixed)
