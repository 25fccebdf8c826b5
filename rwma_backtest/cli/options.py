"""The options that commands share. None has a default here, so that rwma.toml can supply it."""

from collections.abc import Callable
from typing import Any

import click

from rwma_backtest.settings import DRAWS, FILLS, OBJECTIVES

Decorator = Callable[[Any], Any]


def group(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _pairs(convert: Callable[[str], Any], at_last: bool) -> Callable[..., dict[str, Any]]:
    """NAME=VALUE, repeated. Tickers and specs hold an = of their own, and so may a column's name."""

    def callback(_: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, Any]:
        try:
            pairs = [text.rsplit("=", 1) if at_last else text.split("=", 1) for text in texts]
            return {name.strip(): convert(value) for name, value in pairs}
        except ValueError:
            raise click.BadParameter(f"write it as {option.metavar}.") from None

    return callback


def _prior(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> Any:
    return texts[0] if len(texts) == 1 and "=" not in texts[0] else _pairs(float, True)(context, option, texts)


def switch(name: str, text: str) -> Decorator:
    return click.option(f"--{name}/--no-{name}", default=None, help=text)


workspace = click.option("--workspace", metavar="DIR", help="The folder with rwma.toml.  [the current one]")
as_json = switch("json", "Print one JSON document.")
plugins = click.option("--plugins", multiple=True, metavar="PATH", help="A .py file or a folder of them; repeatable.")
out = group(
    click.option("--out", metavar="DIR", help="The folder for reports.  [reports]"),
    switch("report", "Write the report files.  [yes]"),
)
downloading = group(
    switch("offline", "Use only cached downloads."),
    switch("refresh", "Download even if the cache is current."),
)
reading = group(
    click.option("--symbol", metavar="NAME", help="Pick one symbol from a file of several."),
    click.option("--date-format", metavar="FORMAT", help="The layout of the dates, like %d/%m/%Y."),
    click.option("--decimal", metavar=".|,", help="The decimal mark."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="ROLE=NAME",
        callback=_pairs(str, False),
        help="Name a column, like close=Last; repeatable.",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of a text file, like cp1252.  [UTF-8]"),
    click.option("--timezone", metavar="ZONE", help="The market's time zone, for dates written in UTC."),
    click.option(
        "--split",
        "splits",
        multiple=True,
        metavar="DATE=RATIO|none",
        callback=lambda c, o, t: t[0] if len(t) == 1 and "=" not in t[0] else _pairs(str, True)(c, o, t),
        help="A split that the prices do not allow for; repeatable. none: every jump is real.",
    ),
    switch("raw-close", "Use the raw close, and not the adjusted one."),
    click.option("--calendar", metavar="NAME", help="The exchange whose holidays a file follows, like XNYS."),
    downloading,
)
pool = group(
    click.option(
        "-s",
        "--strategy",
        "strategies",
        multiple=True,
        metavar="SPEC",
        help="Like momentum:days=5,21; repeatable. Replaces the pool, which is the spec `default`.",
    ),
    plugins,
    click.option("--signals", multiple=True, metavar="FILE", help="A dated table of votes; repeatable."),
    click.option("--start", metavar="DATE", help="The first day.  [when every expert is ready]"),
    click.option("--end", metavar="DATE", help="The last day; later bars are dropped."),
)
one_learner = group(
    click.option("--learner", metavar="SPEC", help="rwma, wma, adahedge, fixed_share, mlpoly, exp3 or wealth.  [rwma]"),
    click.option("--objective", metavar="|".join(OBJECTIVES), help="Learn from mistakes or from returns.  [hits]"),
    click.option("--draw", metavar="|".join(DRAWS), help="How the vote becomes a call.  [lazy]"),
)
learning = group(
    click.option("--beta", type=float, metavar="B", help="A fixed penalty between 0 and 1.  [the anytime rate]"),
    switch("sleeping", "Abstaining experts sit the day out."),
    click.option(
        "--prior",
        multiple=True,
        metavar="equal|family|NAME=W",
        callback=_prior,
        help="The starting weights; NAME=W is repeatable.  [equal]",
    ),
    click.option("--seed", type=int, metavar="N", help="The seed of the draws.  [0]"),
)
trading = group(
    click.option("--cost-bps", type=float, metavar="X", help="The cost of a trade, in basis points a side.  [5]"),
    click.option("--short-bps", type=float, metavar="X", help="The yearly fee on a short.  [0]"),
    click.option("--fill", metavar="|".join(FILLS), help="The price that trades get.  [auto]"),
    switch("long-only", "SELL goes to cash instead of short."),
    click.option("--cash", type=float, metavar="X", help="The starting cash.  [10000]"),
)
jobs = click.option("--jobs", type=int, metavar="N", help="The cores to use.  [all]")
portfolio = group(
    click.option(
        "--weight",
        "weights",
        multiple=True,
        metavar="SYMBOL=W",
        callback=_pairs(float, True),
        help="A symbol's share of a portfolio; repeatable.  [equal]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run a portfolio on this Dask cluster."),
    switch("pages", "A page per symbol of a portfolio.  [up to 5 symbols]"),
)
backtest = group(pool, one_learner, learning, trading, reading, jobs)
