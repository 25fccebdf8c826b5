"""The track record, on standard output and as a chart."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rwma_backtest.daily.history import History, JointDay, Portfolio, ScoredCall, TrackRecord
from rwma_backtest.daily.money import Money
from rwma_backtest.daily.rows import show_rows
from rwma_backtest.errors import counted, some
from rwma_backtest.formats import BLANK, change, figure, share
from rwma_backtest.market.prices import date_index
from rwma_backtest.report import calls
from rwma_backtest.report.terminal.printing import say, say_whole
from rwma_backtest.specs import spell
lazy from rwma_backtest.report.curves import save_curves

SHOWN_CALLS = 30
UNCOUNTED = {
    "replaced": "A replaced call gave way to a later one for the same day, made before the outcome was known.",
    "misdated": "A misdated call rests on a bar dated after the day on which it was made, and is never scored.",
}
TITLES = {"followed": "Recorded calls", "buy_and_hold": "Buy and hold", "backtest": "Backtest"}


def show_history(history: History) -> None:
    if not history.portfolios:
        say("The journal holds no such calls. rwma signal records them.")
    for portfolio in history.portfolios:
        if portfolio.is_joint:
            _show_joint(portfolio)
        else:
            for track in portfolio.tracks:
                _show_track(track, with_money=len(portfolio.tracks) > 1)
        _show_money(portfolio, history.cash)
    say_whole(f"Journal: {history.journal}")


def save_charts(history: History, folder: Path, inputs: Iterable[Path]) -> dict[int, Path]:
    """A picture of each portfolio's money, by the number of its first record."""
    paths = {}
    for portfolio in history.portfolios:
        if money := portfolio.money:
            number, dates = portfolio.tracks[0].record.number, date_index(money.dates)
            curves = {TITLES[name]: pd.Series(history.cash * each, dates) for name, each in money.curves.items()}
            title = f"{_symbols(portfolio)}: the track record after costs"
            if np.array_equal(money.curves["followed"], money.curves.get("backtest", [])):  # one would hide the other
                del curves[TITLES["backtest"]]
                title = f"{_symbols(portfolio)}: after costs, the same as the backtest"
            paths[number] = save_curves(folder / f"track-record-{number}.png", title, curves, inputs)
    return paths


def _symbols(portfolio: Portfolio) -> str:
    return some([track.record.subject.symbol for track in portfolio.tracks], 6)


def _show_track(track: TrackRecord, with_money: bool) -> None:
    record, shown = track.record, track.calls[-SHOWN_CALLS:]
    say(f"{record.subject.symbol}, record {record.number}, begun on {record.recorded_at.date()}", style="bold")
    say(f"{record.subject.source} {_setup(track)}")
    show_rows(["As of", "Call", "Recorded", "Result", "Vote up", "Move"], map(_cells, shown), figures=(4, 5))
    _show_score(len(track.calls) - len(shown), track.hit_rate, track.scored, track.late)
    if with_money and track.money:
        returns = (f"{TITLES[name].lower()} {change(track.money.total_return(name), 2)}" for name in track.money.curves)
        say(f"After costs: {', '.join(returns)}.")
    results = {each.result for each in shown}
    say(*(meaning for result, meaning in UNCOUNTED.items() if result in results))
    say(*map(str, track.revisions), "")


def _show_joint(portfolio: Portfolio) -> None:
    first, last, days = portfolio.tracks[0].record, portfolio.tracks[-1].record, list(portfolio.days.values())
    numbers = f"record {first.number}" if first is last else f"records {first.number} to {last.number}"
    say(f"Joint account of {_symbols(portfolio)}, {numbers}, begun on {first.recorded_at.date()}", style="bold")
    say(f"Learning {_setup(portfolio.tracks[0])}")
    show_rows(["As of", "Recorded", "Right", "Targets"], map(_joint_cells, days[-SHOWN_CALLS:]), figures=[2])
    late = sum(day.late for day in days)
    _show_score(len(days) - SHOWN_CALLS, portfolio.hit_rate, len(portfolio.credits), late)
    say(*(f"{track.record.subject.symbol}, {each}" for track in portfolio.tracks for each in track.revisions), "")


def _setup(track: TrackRecord) -> str:
    setup = track.record.setup
    options = ", ".join(f"{name}={spell(value)}" for name, value in setup.options.items() if value not in (None, {}))
    return f"from {track.record.start}; {counted(len(setup.experts), 'expert')}, code {setup.code[:8]}; {options}"


def _show_score(not_shown: int, hit_rate: float | None, scored: int, late: int) -> None:
    if not_shown > 0:
        say(f"and {counted(not_shown, 'earlier call')}, in --csv and --json")
    say(f"Hit rate so far: {share(hit_rate)} of {counted(scored, 'scored call')}.")
    if late:
        say(f"Left out: {counted(late, 'late call')}, recorded after the outcome was known.")


def _show_money(portfolio: Portfolio, cash: float) -> None:
    money = portfolio.money
    if money is None:
        say("No money to show yet: that takes a call that was recorded in time, and the next day's bar.", "")
        return
    days = f"from {money.dates[0]} to {money.dates[-1]}"
    say(f"What {cash:,.10g} would have made in {_symbols(portfolio)} {days}, after costs", style="bold")
    rows = (_money_cells(money, name, cash) for name in money.curves)
    show_rows(["", "Equity", "Profit", "Return"], rows, figures=(1, 2, 3))
    if money.missed_days:
        say(f"On {counted(money.missed_days, 'day')} without a call in time, the last position was kept.")
    if isinstance(portfolio.tracks[0].record.setup.option("interest_pct"), str):
        say("Cash earns nothing here: the journal does not keep a table of interest rates.")
    say("")


def _money_cells(money: Money, name: str, cash: float) -> list[str]:
    gain = money.total_return(name)
    return [TITLES[name], figure(cash * (1 + gain)), f"{cash * gain:+z,.2f}", change(gain, 2)]


def _cells(scored: ScoredCall) -> list[str]:
    call = scored.call
    return [
        str(call.as_of),
        call.decision.action,
        f"{call.recorded_at:%Y-%m-%d %H:%M}",
        f"{scored.result} (late)" if scored.late else scored.result,
        share(call.decision.p_up),
        f"{scored.outcome.move:+.2%}" if scored.outcome else BLANK,
    ]


def _joint_cells(day: JointDay) -> list[str]:
    call = next(iter(day.calls.values())).call
    return [
        str(call.as_of),
        f"{call.recorded_at:%Y-%m-%d %H:%M}",
        "late" if day.late else share(day.credit, 0),
        calls.holdings({symbol: each.call.decision.position for symbol, each in day.calls.items()}, most=3),
    ]
