"""What a backtest of several symbols returns."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from rwma_backtest.analysis.figures import growth_lead
from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.tables import portfolio_daily_table, symbols_table
from rwma_backtest.analysis.timeline import yearly_returns
from rwma_backtest.experts.pool import Pool
from rwma_backtest.market.prices import Prices
from rwma_backtest.output import check_writable, plain
from rwma_backtest.parallel.workers import Workers
from rwma_backtest.portfolio.holdings import Holdings, holdings_of
from rwma_backtest.portfolio.run import PortfolioRun
from rwma_backtest.portfolio.tasks import Member
from rwma_backtest.report import sentences
from rwma_backtest.report.documents import Document, portfolio_document
from rwma_backtest.settings import Settings, as_path
from rwma_backtest.settings.keywords import PathName
lazy from rwma_backtest.report.files import (
    MOST_FILED_SYMBOLS,
    Draft,
    PortfolioReport,
    Report,
    draft_portfolio,
    draft_run,
    write_report,
)
lazy from rwma_backtest.report.pages import in_notebook

SHORT_LIST = 20  # symbols, each of which gets its own page unasked


class Portfolio:
    """A finished backtest of several symbols, each with its own learner and its own share of the cash.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> portfolio = rb.backtest({"A": "sample:sp500", "B": "sample:nasdaq"}, weights={"A": 3, "B": 1})
    >>> portfolio.symbols.weight.to_dict()
    {'A': 0.75, 'B': 0.25}
    >>> portfolio.failed
    {}
    """

    def __init__(self, run: PortfolioRun, inputs: list[Path], pool: Pool, settings: Settings) -> None:
        self._run = run
        self._summary = run.evaluation.summary
        self._inputs = inputs  # no output may replace these
        self._pool = pool
        self._settings = settings

    def summary(self) -> Document:
        """The dict that `rwma run --json` prints: `portfolio`, `symbols` and `failed`."""
        return portfolio_document(self._summary)

    @property
    def failed(self) -> dict[str, str]:
        """The reason for each symbol that could not be run. Its share stays in cash."""
        return dict(self._summary.failed)

    @cached_property
    def daily(self) -> pd.DataFrame:
        """A row per day on which any symbol traded: the learner's `equity`, and that of its three rivals."""
        return portfolio_daily_table(self._run.evaluation)

    @cached_property
    def symbols(self) -> pd.DataFrame:
        """A row per symbol: its share of the cash, its figures and its next call."""
        return symbols_table(self._summary)

    @cached_property
    def positions(self) -> pd.DataFrame:
        """Dates x symbols: the share of the whole portfolio's equity that is held at each close."""
        return self._holdings.positions.copy()

    @cached_property
    def trades(self) -> pd.DataFrame:
        """A row per trade, as in a `Result`, with its `symbol`. `position` and `equity` are that symbol's own."""
        return self._holdings.trades.copy()

    @cached_property
    def _holdings(self) -> Holdings:
        return holdings_of(self._run, self._pool, self._settings)

    @cached_property
    def yearly(self) -> pd.DataFrame:
        """A row per calendar year: the net return of each of the summary's rows."""
        return yearly_returns(None, self._run.evaluation)

    def analysis(self) -> Document:
        """The test of luck, as in a `Result`: under `luck`, the `growth_lead` over holding all, with its interval."""
        evaluation = self._run.evaluation
        return plain({"luck": {"growth_lead": growth_lead(evaluation.curves, evaluation.dates)}})

    def report(self, folder: PathName = "reports", charts: bool = False, pages: bool | None = None) -> Report:
        """Write the overview, and return its paths.

        Parameters
        ----------
        folder : path
            It is made if it is missing.
        charts : bool
            Also save each chart as a PNG of its own.
        pages : bool, optional
            Also write each symbol's own report. By default that is done for up to 20 symbols.

        Examples
        --------
        >>> import rwma_backtest as rb
        >>> rb.backtest(["sample:sp500", "sample:nasdaq"], start="2018").report(pages=False).html.exists()
        True
        """
        folder = as_path("folder", folder)
        check_writable(folder)
        if pages is None:
            pages = len(self._summary.members) <= SHORT_LIST
        content = self._report_content()
        links = self._write_pages(folder, f"{content.stem(with_pages=True)}.html") if pages else {}
        return write_report(folder, draft_portfolio(content, links, charts), self._inputs)

    def __repr__(self) -> str:
        return f"<Portfolio: {sentences.verdict(self._summary)}>"

    def _repr_html_(self) -> str:
        return in_notebook(draft_portfolio(self._report_content(), pages={}, each_chart=False, in_folder=False).page)

    def _report_content(self) -> PortfolioReport:
        """Positions and trades take another run of every symbol, so a long list's report goes without."""
        if len(self._summary.members) > MOST_FILED_SYMBOLS:
            return PortfolioReport(self._run.evaluation, positions=None, trades=None)
        return PortfolioReport(self._run.evaluation, self._holdings.positions, self._holdings.trades)

    def _write_pages(self, folder: Path, overview: str) -> dict[str, str]:
        """Write each symbol's report, with a link to the `overview`. Returns the name of each one's page."""
        links = {}
        with Workers(self._pool, self._settings) as workers:
            for member, draft in self._run.members.map(workers, _draft_page, overview, "Drawing pages"):
                links[member.name] = write_report(folder, draft, self._inputs, as_latest=False).html.name
        return links


def _draft_page(prices: Prices, wanted: tuple[Member, str], pool: Pool, settings: Settings) -> Draft:
    member, overview = wanted
    return draft_run(Findings(member.run_again(prices, pool, settings)), each_chart=False, portfolio=overview)
