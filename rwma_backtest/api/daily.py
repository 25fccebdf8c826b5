"""The morning routine in Python. Like the commands, both functions record the day's calls in the journal."""

from collections.abc import Mapping
from typing import Unpack

from rwma_backtest.api.functions import Sources, settings_for
from rwma_backtest.daily.documents import morning_document
from rwma_backtest.daily.orders.holdings import read_export
from rwma_backtest.daily.orders.output import ticket_document
from rwma_backtest.daily.orders.ticket import Wishes, make_ticket, objections_to
from rwma_backtest.daily.signal import daily_signals
from rwma_backtest.engine.backtest import prepare
from rwma_backtest.errors import DataError, some
from rwma_backtest.market.watchlist import gather
from rwma_backtest.report.documents import Document
from rwma_backtest.settings import checks
from rwma_backtest.settings.keywords import Day, OrderOptions, SignalOptions, Source


def signal(prices: Source | Sources, *, anew: bool = False, **options: Unpack[SignalOptions]) -> Document:
    """Make today's call for each symbol, and record it in the journal.

    Parameters
    ----------
    prices : str, path, frame, list or dict
        As for `backtest`. The journal knows a frame by its name, so give frames in a dict.
    anew : bool, default False
        Begin a new record beside the old one, with a new start.
    **options
        Those of `backtest`, but for `benchmark`, `grid_figure` and `scheduler`. The journal is in `workspace`, or
        else in the user's data folder.

    Returns
    -------
    dict
        What `rwma signal --json` prints. Nothing is raised for old data or for a symbol that failed: act on the
        `targets`, which are shares of the whole account, only if `sound` is true.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> morning = rb.signal("sample:sp500", strategies="always_up", workspace=".")
    >>> morning["targets"], morning["sound"]  # the sample ends in 2018
    ({'sample:sp500': 1.0}, False)
    """
    settings = settings_for("signal", options, SignalOptions.__optional_keys__)
    pool = prepare(settings)
    return morning_document(daily_signals(gather(prices, settings), pool, settings, checks.switch("anew", anew)))


def orders(
    prices: Source | Sources,
    holdings: Source | Mapping[str, float],
    *,
    cash: float | None = None,
    lot: float = 1,
    held_as: Mapping[str, str] | None = None,
    replay: Day | None = None,
    anew: bool = False,
    **options: Unpack[OrderOptions],
) -> Document:
    """Turn today's calls into orders for a real account. The calls are recorded, and no order is placed.

    Parameters
    ----------
    prices : str, path, frame, list or dict
        As for `signal`.
    holdings : str, path, dict or frame
        A broker's export, or the units held by symbol. "CASH" is the money in the account.
    cash : float, optional
        The money in the account, in place of any in `holdings`.
    lot : float, default 1
        Orders are for a multiple of so many units. 0 allows fractions.
    held_as : dict, optional
        The broker's symbol for any of the run's, such as {"spy_daily": "SPY"}.
    replay : str or date, optional
        Give the orders of the morning after this past day, and record nothing.
    anew : bool, default False
        As for `signal`.
    **options
        Those of `signal`.

    Returns
    -------
    dict
        What `rwma orders --json` prints: `orders`, sales first, and `cash_after`.

    Raises
    ------
    DataError
        If any symbol failed or has old prices, or the holdings cannot be read.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> ticket = rb.orders({"SPX": "sample:sp500"}, {"CASH": 50_000}, strategies="always_up", replay="2018-12-31")
    >>> ticket["orders"][0]["instruction"]
    'BUY 19 SPX at the open, about $47,600'
    """
    settings = settings_for("orders", options, OrderOptions.__optional_keys__)
    wishes = Wishes.checked(cash, lot, held_as or {})
    day = None if replay is None else checks.last_day("replay", replay)
    export = read_export(holdings, settings)
    pool = prepare(settings)
    morning = daily_signals(gather(prices, settings), pool, settings, checks.switch("anew", anew), day)
    if objections := objections_to(morning):
        raise DataError(f"No orders. {some(objections, 1)}")
    return ticket_document(make_ticket(morning, export, wishes, settings), morning)
