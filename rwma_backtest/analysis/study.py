"""One learner's run, beside the rows that it is compared with. Each figure is computed when first asked for."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rwma_backtest.analysis import cautions
from rwma_backtest.analysis.command import command
from rwma_backtest.analysis.contest import Contest
from rwma_backtest.analysis.metrics import (
    hit_figures,
    money_figures,
    wilson_interval,
)
from rwma_backtest.analysis.plays import Play, Traded, calls_of, play_wealth, trade
from rwma_backtest.analysis.verdict import band_of, growth_lead, verdict
from rwma_backtest.market.prices import date_index
from rwma_backtest.notices import Kind, Notice, notices_of
from rwma_backtest.output import plain
from rwma_backtest.settings import Settings
from rwma_backtest.trading.draws import ACTIONS
from rwma_backtest.trading.ledger import Terms, keep_books

BAND_SEEDS = 300
LEADERS = 3
COMPARED = ("learner", "best_by_hit_rate", "best_by_return", "buy_and_hold", "equal_vote", "wealth_mixture")


class Row(NamedTuple):
    figures: dict[str, Any]
    equity: np.ndarray  # for starting cash of 1


class Study:
    def __init__(self, contest: Contest, played: Play, settings: Settings) -> None:
        self.contest, self.played, self.settings = contest, played, settings
        self.calls = calls_of(contest, played, [settings.seed])[:, 0]
        self.traded = trade(contest, played, self.calls, contest.terms)

    def daily(self) -> pd.DataFrame:
        """Row D: the decision taken after D's close, and the equity at that close."""
        columns = {
            "close": self.contest.market.close,
            "p_up": self.played.p_up,
            "action": ACTIONS[self.calls],
            "position": self.traded.position,
            "equity": self.traded.equity * self.settings.cash,
        }
        return pd.DataFrame(columns, index=date_index(self.contest.market.dates))

    def votes(self) -> pd.DataFrame:
        return pd.DataFrame(self.contest.votes, date_index(self.contest.market.dates), self.contest.names, copy=True)

    def experts(self) -> pd.DataFrame:
        columns = self.contest.figures | {"weight": self.played.last.weights} | (self.played.waking or {})
        return pd.DataFrame(columns, index=pd.Index(self.contest.names, name="name"))

    @property
    def free_terms(self) -> Terms:
        return replace(self.contest.terms, cost=0.0, short_fee=0.0)

    @cached_property
    def learner(self) -> Row:
        return self._played_row(self.played, self.calls, self.traded)

    @cached_property
    def rows(self) -> dict[str, Row]:
        """The learner and all that it is compared with, over the same days."""
        contest = self.contest
        best = [contest.best_by_hit_rate, contest.best_by_return]
        names = [*(contest.names[column] for column in best), "always_up", "equal_vote"]
        majority = np.sign(contest.votes.sum(axis=1, dtype=np.int32))
        votes = np.column_stack([contest.votes[:, best], np.ones_like(majority), majority]).astype(np.int8)
        books = keep_books(votes, contest.market, contest.terms, curves=True)
        gross = keep_books(votes, contest.market, self.free_terms).accounts.equity - 1
        figures = hit_figures(votes, contest.outcomes) | money_figures(books.accounts, contest.market.dates)
        fixed = [Row(self._figures(name, figures, at, gross[at]), books.curves[:, at]) for at, name in enumerate(names)]
        return dict(zip(COMPARED, [self.learner, *fixed, self._wealth_row()], strict=True))

    def _wealth_row(self) -> Row:
        if self.played.shares is not None:
            return self.learner
        played = play_wealth(self.contest, self.settings)
        calls = calls_of(self.contest, played, [0])[:, 0]
        return self._played_row(played, calls, trade(self.contest, played, calls, self.contest.terms))

    def _played_row(self, played: Play, calls: np.ndarray, traded: Traded) -> Row:
        contest = self.contest
        figures = hit_figures(calls[:, None], contest.outcomes) | money_figures(traded.accounts, contest.market.dates)
        gross = trade(contest, played, calls, self.free_terms).equity[-1] - 1
        expected = float(np.sum(np.abs(contest.outcomes) - contest.outcomes * (2 * played.p_up - 1))) / 2
        guarantee = {
            "expected_mistakes": expected,
            "expected_hit_rate": 1 - expected / contest.scored_days if contest.scored_days else None,
            "regret": played.last.regret,
            "regret_bound": played.last.bound,
            "regret_unit": played.unit,
        }
        if played.mixture:
            guarantee["shortfall"] = played.mixture.shortfall[-1] * self.settings.cash
        return Row(self._figures(played.name, figures, 0, gross) | guarantee, traded.equity)

    def _figures(self, name: str, figures: dict[str, np.ndarray], at: int, gross: float) -> dict[str, Any]:
        row = {key: values[at].item() for key, values in figures.items()}
        interval = wilson_interval(row["hit_rate"], self.contest.scored_days)
        return {"name": name, **row, "hit_rate_interval": interval, "gross_return": float(gross)}

    @property
    def is_random(self) -> bool:
        p_up = self.played.p_up[~self.contest.idle]
        return self.played.draw != "fractional" and bool(np.any((p_up > 0) & (p_up < 1)))

    def over_seeds(self, terms: Terms, curves: bool = False) -> np.ndarray:
        """The final equity for each of the seeds 0 to 299, or with `curves` every day's."""
        if not self.is_random:
            equity = trade(self.contest, self.played, self.calls, terms).equity[:, None]
            return equity if curves else equity[-1]
        books = keep_books(calls_of(self.contest, self.played, range(BAND_SEEDS)), self.contest.market, terms, curves)
        return books.curves if curves else books.accounts.equity

    @cached_property
    def final_equities(self) -> np.ndarray:
        return self.over_seeds(self.contest.terms)

    @cached_property
    def growth_lead(self) -> dict[str, float] | None:
        return growth_lead(self.traded.equity, self.rows["buy_and_hold"].equity, self.contest.market.dates)

    def leaders(self, weights: np.ndarray, row: int, most: int | None = LEADERS) -> list[dict[str, Any]]:
        names, votes = self.contest.names, self.contest.votes[row]
        heaviest = np.argsort(-weights, kind="stable")[:most].tolist()
        return [{"name": names[at], "weight": float(weights[at]), "vote": int(votes[at])} for at in heaviest]

    @property
    def next_call(self) -> dict[str, Any]:
        return {
            "as_of": str(self.contest.market.dates[-1]),
            "action": str(ACTIONS[self.calls[-1]]),
            "p_up": float(self.played.p_up[-1]),
            "position": float(self.traded.position[-1]),
            "leaders": self.leaders(self.played.last.weights, -1),
        }

    @property
    def notices(self) -> list[Notice]:
        notices = [*self.contest.warnings, *notices_of(Kind.TOO_GOOD, cautions.too_good_warnings(self.contest))]
        notices += notices_of(Kind.POOL, cautions.constant_warnings(self.contest))
        if self.traded.equity[-1] == 0:
            day = self.contest.market.dates[np.argmax(self.traded.equity == 0)]
            text = f"The learner's account was ruined on {day}: it lost everything, and stays at zero."
            notices.append(Notice(Kind.RUIN, text))
        return notices

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.notices]

    @property
    def command(self) -> str | None:
        dates = self.contest.market.dates
        return command([self.contest.prices.origin.source], self.settings, dates[0].item(), dates[-1].item())

    def summary(self) -> dict[str, Any]:
        contest = self.contest
        rows = {key: row.figures for key, row in self.rows.items()}
        rows["learner"] = rows["learner"] | {
            "draw": self.played.draw,
            "sleeping": self.settings.sleeping,
            "band": band_of(self.final_equities, rows["buy_and_hold"]),
        }
        fills = cautions.fill_counts(contest.market)
        summary = {
            "symbol": contest.prices.origin.symbol,
            "start": str(contest.market.dates[0]),
            "end": str(contest.market.dates[-1]),
            "bars": len(contest.votes),
            "scored_days": contest.scored_days,
            "experts": len(contest.names),
            "plugins": contest.plugins,
            "verdict": verdict(rows, lambda: self.growth_lead),
            **rows,
            "next": self.next_call,
            "fills": fills,
            "assumptions": cautions.assumptions(self.settings, fills, self.played.draw),
            "warnings": self.warnings,
            "data_hash": contest.prices.digest(),
            "command": self.command,
        }
        return dict(plain(summary))
