"""What a reader must know to trust a result: its assumptions and warnings."""

import math

import numpy as np

from rwma_backtest.analysis.bootstrap import LEAST_DAYS
from rwma_backtest.analysis.contest import Contest
from rwma_backtest.analysis.metrics import curve_accounts, money_figures, years_of
from rwma_backtest.errors import counted, some
from rwma_backtest.formats import share
from rwma_backtest.settings import Settings
from rwma_backtest.trading.fills import AT_NEXT_CLOSE, AT_OPEN, FILL_NAMES, Market, stale_opens

BELIEVABLE_HIT_RATE = 0.55
BELIEVABLE_SHARPE = 0.5


def fill_counts(market: Market) -> dict[str, int]:
    counts = np.bincount(market.fill_kind[1:], minlength=len(FILL_NAMES)).tolist()
    return {name: count for name, count in zip(FILL_NAMES, counts, strict=True) if count}


def fill_warnings(market: Market, fill: str) -> list[str]:
    if fill == "close":
        return ["Trades are filled at the very close that gave the signal, which a real order can hardly get."]
    warnings = []
    days = len(market.dates) - 1
    if len(delayed := market.dates[1:][market.fill_kind[1:] == AT_NEXT_CLOSE]):
        warnings.append(
            f"Opens are missing or stale on {len(delayed):,} of {days:,} days, between {delayed[0]} and "
            f"{delayed[-1]}; trades on those days are delayed to the next close."
        )
    trusted = stale_opens(market.fill, market.close) & (market.fill_kind == AT_OPEN)
    if fill == "open" and (stale := np.count_nonzero(trusted)):
        warnings.append(
            f"Opens are stale on {stale:,} of {days:,} days: they copy the previous close. --fill open trusts "
            "them, which can flatter the result."
        )
    return warnings


def late_warnings(names: list[str], ready: np.ndarray, first: int) -> list[str]:
    late = [names[column] for column in np.flatnonzero(ready > first)]
    if not late:
        return []
    return [
        f"Too little history before the start for {counted(len(late), 'expert')}, "
        f"abstaining until ready: {some(late, 8)}."
    ]


def constant_warnings(contest: Contest) -> list[str]:
    """An indicator that is returned as it is, such as RSI, is never below zero."""
    if not contest.plugins or len(contest.votes) < LEAST_DAYS:
        return []
    changing = (contest.figures["trades"] > 1) | contest.figures["ruined"]
    lively = {contest.names[column].partition(":")[0] for column in np.flatnonzero(changing)}
    constant = [name for name in contest.plugins if name.partition(":")[0] not in lively]
    return [f"The position of {some(constant)} never changes. Only the sign of its value counts."] if constant else []


def too_good_warnings(contest: Contest) -> list[str]:
    return _too_many_hits(contest) or _too_much_money(contest)


def _best_of_many(experts: int) -> float:
    """In standard errors: more than the best of so many reaches by chance."""
    return math.sqrt(2 * math.log(experts) + 4)


def _too_much_money(contest: Contest) -> list[str]:
    """A leak that knows the trend, but not each day, leaves the hit rate ordinary."""
    market, figures = contest.market, contest.figures
    holding = money_figures(curve_accounts(market.close / market.close[0], market.dates, 1), market.dates)["sharpe"][0]
    chance = _best_of_many(len(contest.names)) / math.sqrt(years_of(market.dates))
    sharpes = np.nan_to_num(np.where(figures["ruined"], 0, figures["sharpe"]))
    best = int(sharpes.argmax())
    if len(market.dates) < LEAST_DAYS or sharpes[best] - chance <= np.fmax(abs(holding), BELIEVABLE_SHARPE):
        return []
    return [
        f"A return too good to be true: {contest.names[best]} has a Sharpe ratio of {sharpes[best]:.2f}. That "
        "usually means a look-ahead leak, or quotes that could not be traded."
    ]


def _too_many_hits(contest: Contest) -> list[str]:
    """Judged on the days that an expert voted, and beyond what the best of so many would reach by chance."""
    figures, days = contest.figures, contest.scored_days
    voted = np.maximum(np.nan_to_num(figures["voting_rate"]) * days, 1)
    rates = 0.5 + (days / 2 - figures["mistakes"]) / voted
    ups = np.count_nonzero(contest.outcomes > 0) / max(days, 1)
    chance = _best_of_many(len(rates)) * 0.5 / np.sqrt(voted)
    suspects = np.flatnonzero(rates - chance > max(BELIEVABLE_HIT_RATE, ups, 1 - ups))
    ranked = sorted(suspects.tolist(), key=lambda column: -rates[column])
    named = [f"{contest.names[column]} ({share(rates[column])} of its votes)" for column in ranked]
    if not named:
        return []
    return [
        f"A hit rate too good to be true: {some(named)}. On liquid prices more than about 56% usually means "
        "a look-ahead leak, or quotes that could not be traded."
    ]


def assumptions(settings: Settings, fills: dict[str, int], draw: str) -> list[str]:
    total = sum(fills.values())
    where = " or ".join(
        f"the {name}" + (f" ({share(count / total, 0)} of days)" if len(fills) > 1 else "")
        for name, count in fills.items()
    )
    fee = f"{settings.short_bps:g} bps a year" if settings.short_bps else "no fee"
    sell = "SELL goes to cash" if settings.long_only else f"SELL goes short, for {fee}"
    calls = (
        "Positions are fractional."
        if draw == "fractional"
        else f"Calls are drawn {draw.replace('lazy', 'lazi')}ly, with seed {settings.seed}."
    )
    return [
        f"Trades are filled at {where}, and cost {settings.cost_bps:g} bps a side.",
        f"{sell}. Cash starts at {settings.cash:,.10g} and earns nothing.",
        calls,
    ]
