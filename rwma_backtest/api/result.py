"""What the backtest of one account returns."""

from functools import cached_property

import pandas as pd
lazy from matplotlib.figure import Figure

from rwma_backtest.analysis import tables
from rwma_backtest.analysis.calls import explain
from rwma_backtest.analysis.findings import Findings
from rwma_backtest.analysis.timeline import yearly_returns
from rwma_backtest.api.trading import Trading
from rwma_backtest.engine.backtest import Backtest, trade_votes
from rwma_backtest.errors import RwmaError, some, unknown
from rwma_backtest.output import plain
from rwma_backtest.report import sentences
from rwma_backtest.report.documents import Document, explanation_document, summary_document
from rwma_backtest.results.summary import Summary
from rwma_backtest.settings import as_path, parse_day
from rwma_backtest.settings.keywords import Day, PathName
lazy from rwma_backtest.report import canvas
lazy from rwma_backtest.report.charts import run_charts
lazy from rwma_backtest.report.files import Report, draft_run, write_report
lazy from rwma_backtest.report.fonts import names_in
lazy from rwma_backtest.report.pages import in_notebook
lazy from rwma_backtest.report.time_charts import run_time_charts


class Result(Trading):
    """The finished backtest of one symbol, or of several in a joint account, as `backtest` returns it.

    Returns and rates are fractions, and money is in the units of `cash`. The tables are the caller's own:
    changing one changes no other figure. In a notebook, a result shows its report.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> result = rb.backtest("sample:sp500", strategies=["always_up", "always_down"], start="2018")
    >>> result.experts.hit_rate.round(3).to_dict()
    {'always_up': 0.524, 'always_down': 0.476}
    >>> result.summary()["best_by_hit_rate"]["name"]
    'always_up'
    """

    def __init__(self, backtest: Backtest, brief: bool = False) -> None:
        super().__init__(backtest)
        self._backtest = backtest
        self._findings = Findings(backtest, brief)

    @property
    def _summary(self) -> Summary:
        return self._findings.summary

    @cached_property
    def votes(self) -> pd.DataFrame:
        """The rows of `daily`, and a column per expert: +1 up, -1 down, 0 abstain, or a sized one's target.

        In a joint run it is the sum of the expert's targets. `expert(name).targets` has them by symbol.
        """
        return tables.votes_table(self._backtest.window)

    @cached_property
    def experts(self) -> pd.DataFrame:
        """A row per expert, by name: its figures, its `weight` after the last close, and its parameters."""
        return tables.experts_table(self._backtest)

    @cached_property
    def yearly(self) -> pd.DataFrame:
        """A row per calendar year: the net return of each of the summary's rows, and the learner's `hit_rate`."""
        return yearly_returns(self._backtest, self._findings.evaluation)

    @property
    def failed(self) -> dict[str, str]:
        """The reason for each symbol of a joint run that could not be run."""
        return self._backtest.window.failed

    def expert(self, name: str) -> Trading:
        """One expert's own `daily`, `positions`, `trades` and other tables, over the same days and at the same costs.

        Parameters
        ----------
        name : str
            As in the index of `experts`. A strategy's bare name will do if the pool has one variant of it.

        Examples
        --------
        >>> import rwma_backtest as rb
        >>> rb.backtest("sample:sp500").expert("always_up").trades.action.tolist()
        ['BUY']
        """
        backtest = self._backtest
        experts = backtest.window.experts
        variants = [column for column, each in enumerate(experts.strategies) if each.name == name]
        if name in experts.names:
            variants = [experts.names.index(name)]
        if not variants:
            raise RwmaError(unknown("expert", name, experts.names[:2000]))
        if len(variants) > 1:
            raise RwmaError(f"{name} has several variants. Name one: {some([experts.names[at] for at in variants])}.")
        return Trading(trade_votes(backtest.window, variants[0], backtest.settings))

    def summary(self) -> Document:
        """The figures of the first screen, as the dict that `rwma run --json` prints."""
        return summary_document(self._summary)

    def analysis(self) -> Document:
        """The gap to the best strategy, the effect of costs, the tests of luck and the best beta in hindsight."""
        return plain(self._findings.analysis)

    def explain(self, date: Day) -> Document:
        """The votes, weights, draw, trade and outcome of one call, as `rwma explain --json` prints them.

        Parameters
        ----------
        date : str or date
            The trading day after whose close the call was made.

        Examples
        --------
        >>> import rwma_backtest as rb
        >>> rb.backtest("sample:sp500", strategies="always_up").explain("2008-10-10")["outcome"]["result"]
        'hit'
        """
        return explanation_document(explain(self._backtest, parse_day("date", date)))

    def report(self, folder: PathName = "reports", charts: bool = False) -> Report:
        """Write the page, its picture and its tables, and return their paths.

        Parameters
        ----------
        folder : path
            It is made if it is missing.
        charts : bool
            Also save each chart as a PNG of its own.

        Examples
        --------
        >>> import rwma_backtest as rb
        >>> rb.backtest("sample:sp500", start="2018").report("reports").html.exists()
        True
        """
        return write_report(as_path("folder", folder), draft_run(self._findings, charts), self._backtest.window.inputs)

    def chart(self, name: str = "equity") -> Figure:
        """One of the report's charts, as a matplotlib figure.

        Parameters
        ----------
        name : str
            One of equity, regret, weights, costs, drawdowns, hit_rate, months and positions. A pool with a large grid
            also has grid, and grid2 and grid3 for further ones. A pool of one strategy has no regret or weights.
            In a joint run, positions is the holdings, and prices has those of the symbols held most.

        Examples
        --------
        >>> import rwma_backtest as rb
        >>> rb.backtest("sample:sp500", start="2018").chart("drawdowns").savefig("drawdowns.png")
        """
        charts = run_charts(self._findings, run_time_charts(self._findings))
        if name not in charts:
            raise RwmaError(unknown("chart", name, charts))
        with canvas.styled(names_in(self._summary, self._backtest.window.experts.names)):
            return canvas.alone(charts[name], 8, 4.5)

    def __repr__(self) -> str:
        return f"<Result: {sentences.verdict(self._summary)}>"

    def _repr_html_(self) -> str:
        return in_notebook(draft_run(self._findings, each_chart=False, in_folder=False).page)
