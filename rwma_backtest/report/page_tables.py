"""The tables of a page that can be sorted, filtered and chosen from. `tables.js` brings them to life."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

import pandas as pd

from rwma_backtest.analysis.experts import own_commands
from rwma_backtest.analysis.findings import LISTED_TRADES, Findings
from rwma_backtest.analysis.tables import symbols_table
from rwma_backtest.formats import change, figure, share
from rwma_backtest.output import printable
from rwma_backtest.report import sentences
from rwma_backtest.report.calls import brief_instruction
from rwma_backtest.report.packing import pack_json
from rwma_backtest.results.summary import Summary

LISTED_EXPERTS = 10_000


@dataclass(frozen=True)
class Column:
    title: str  # empty for one that is shown only when its row is chosen
    write: Callable[[float], str] = str
    searched: bool = False  # by the filter
    minor: bool = False  # left out of a narrow screen's table
    is_name: bool = False  # of the user's choosing, so it may be long and must wrap

    @property
    def is_text(self) -> bool:
        return self.write is str

    @property
    def classes(self) -> str:
        """Of its cells, for style.css."""
        flags = {"text": self.is_text, "minor": self.minor, "name": self.is_name}
        return " ".join(name for name, is_set in flags.items() if is_set)


@dataclass(frozen=True)
class Table:
    noun: str  # for its rows, in the plural
    columns: Mapping[str, Column]  # those with a title
    texts: Mapping[str, list[str]]  # of every column. "link" is where each row leads
    ranks: Mapping[str, list[int]]  # of each row in a column's order, or 0 where it has no value
    listed: int
    total: int  # of rows, with those that the page has no room for

    @property
    def packed(self) -> str:
        """The script gets each figure's text and rank, so it sorts exactly and formats nothing."""
        return pack_json({"texts": self.texts, "ranks": self.ranks})


count = partial(figure, digits=0)

SYMBOL = Column("Symbol", searched=True, is_name=True)
TRIP_FIGURES = {
    "round_trips": Column("Round trips", count, minor=True),
    "win_rate": Column("Won", share, minor=True),
    "profit_factor": Column("Profit factor", figure, minor=True),
}
EXPERT_COLUMNS = {
    "name": Column("Expert", searched=True, is_name=True),
    "hit_rate": Column("Hit rate", share),
    "total_return": Column("Net return", change),
    "cagr": Column("CAGR", change),
    "sharpe": Column("Sharpe", figure),
    "max_drawdown": Column("Drawdown", change),
    "trades": Column("Trades", count),
    **TRIP_FIGURES,
    "voting_rate": Column("Votes on", share, minor=True),
    "weight": Column("Weight", share, minor=True),
    "regret_awake": Column("Regret awake", figure, minor=True),
    "near_duplicate_of": Column("Near-duplicate of", minor=True, is_name=True),
    **{f"{side}_{key}": replace(each, title="") for side in ("long", "short") for key, each in TRIP_FIGURES.items()},
    "command": Column(""),
}
SYMBOL_COLUMNS = {
    "symbol": SYMBOL,
    "weight": Column("Share", share),
    "hit_rate": Column("Hit rate", share),
    "total_return": Column("Net return", change),
    "buy_and_hold_return": Column("Holding", change),
    "best_return": Column("Its best", change),
    "sharpe": Column("Sharpe", figure),
    "max_drawdown": Column("Drawdown", change),
    "instruction": Column("Next"),
    "start": Column("From"),
    "as_of": Column("As of"),
    **dict.fromkeys(("verdict", "call", "warnings", "command"), Column("")),
}
PART_COLUMNS = {
    "symbol": SYMBOL,
    "part": Column("Part of the return", change),
    "profit": Column("Profit", figure),
    "trades": Column("Trades", count),
    "mean_held": Column("Held on average", share),
    "held": Column("Held now", share),
    "position": Column("Target", share),
}
TRADE_COLUMNS = {
    "date": Column("Filled on", searched=True),
    "symbol": SYMBOL,
    "action": Column("Side", searched=True),
    "position": Column("Position", partial(share, digits=0)),
    "price": Column("Price", "{:,.7g}".format),
    "units": Column("Units", partial(figure, digits=4)),
    "signal_date": Column("Signal of"),
    "filled_at": Column("Filled at"),
    "cost": Column("Cost", figure),
    "equity": Column("Equity after", figure),
}
TRIP_COLUMNS = {
    "entry": Column("Entry", searched=True),
    "symbol": SYMBOL,
    "exit": Column("Exit", searched=True),
    "side": Column("Side", searched=True),
    "days": Column("Days", count),
    "return": Column("Return", partial(change, digits=2)),
    "profit": Column("Profit", figure),
}


def experts_board(findings: Findings) -> Table:
    rows = findings.leaderboard.head(LISTED_EXPERTS).reset_index()
    names = rows["name"].tolist()
    if findings.summary.command:
        rows["command"] = own_commands(findings.backtest, names)
    else:  # the run used something that no flag can say
        rows["command"] = [f"result.expert({name!r})" for name in names]
    return _table("experts", rows, EXPERT_COLUMNS, list(map(_link_to_choose, names)), len(findings.leaderboard))


def symbols_board(portfolio: Summary, pages: Mapping[str, str]) -> Table:
    """A symbol leads to its own page if it has one, and else to its details on this page."""
    members = portfolio.members.values()
    rows = symbols_table(portfolio).reset_index()
    rows["instruction"] = [brief_instruction(each.next_call) for each in members if each.next_call]
    rows["verdict"] = [sentences.verdict(each) for each in members]
    rows["call"] = ["\n".join(sentences.call_lines(each)) for each in members]
    rows["warnings"] = [" ".join(each.warnings) for each in members]
    rows["command"] = [each.command or "report(pages=True)" for each in members]
    if portfolio.only_strategy:  # its best is that same one
        rows = rows.drop(columns="best_return")
    links = [quote(pages[name]) if name in pages else _link_to_choose(name) for name in portfolio.members]
    return _table("symbols", rows, SYMBOL_COLUMNS, links, len(rows))


def parts_board(parts: pd.DataFrame) -> Table:
    rows = parts.sort_values("part", ascending=False, kind="stable").reset_index()
    return _table("symbols", rows, PART_COLUMNS, [], len(rows))


def trades_board(trades: pd.DataFrame, total: int) -> Table:
    """The latest first."""
    rows = trades.tail(LISTED_TRADES)[::-1].reset_index()
    rows["date"] = _days(rows["date"])
    return _table("trades", rows, TRADE_COLUMNS, [f"#day={day}" for day in rows["date"].tolist()], total)


def trips_board(trips: pd.DataFrame, summary: Summary) -> Table:
    """The latest first."""
    rows = trips.sort_values("entry", kind="stable").tail(LISTED_TRADES)[::-1]
    entries, exits = _days(rows["entry"]), _days(rows["exit"])
    links = [f"#from={first}&to={last or summary.end}" for first, last in zip(entries, exits, strict=True)]
    rows = rows.assign(entry=entries, exit=[day or "open" for day in exits])
    return _table("round trips", rows, TRIP_COLUMNS, links, len(trips))


def _table(noun: str, rows: pd.DataFrame, columns: Mapping[str, Column], links: Sequence[str], total: int) -> Table:
    present = {key: column for key, column in columns.items() if key in rows}
    titled = {key: column for key, column in present.items() if column.title}
    texts = {key: _written(rows[key], column) for key, column in present.items()}
    ranks = {key: rows[key].rank(method="dense").fillna(0).astype(int).tolist() for key in titled}
    return Table(noun, titled, texts | {"link": list(links)}, ranks, len(rows), total)


def _written(values: pd.Series, column: Column) -> list[str]:
    return list(map(printable if column.is_text else column.write, values.tolist()))


def _days(dates: pd.Series) -> list[str]:
    """Empty where there is no date."""
    return [str(day or "") for day in dates.to_numpy().astype("datetime64[D]").tolist()]


def _link_to_choose(name: str) -> str:
    return f"#chosen={quote(printable(name), safe=':=')}"
