"""How recorded calls turned out, and which prices were revised after they were seen."""

import json
from collections.abc import Collection
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np

from rwma_backtest.analysis.history import result_of
from rwma_backtest.daily.journal import Journal, Row, open_journal
from rwma_backtest.errors import counted, some
from rwma_backtest.market.calendars import close_of
from rwma_backtest.market.prices import Prices
from rwma_backtest.trading.draws import ACTIONS
from rwma_backtest.trading.fills import outcomes_of

NOISE = 2e-5  # in a daily move; Yahoo's adjusted prices vary a little between identical requests
NOON = time(12)
CALL_COLUMNS = ("as_of", "action", "p_up", "position", "close", "recorded_at", "outcome_date", "move")


def note_revisions(journal: Journal, whose: dict[str, str], prices: Prices, stamp: str) -> list[str]:
    """Compare moves, not closes: a dividend or a split rescales every earlier close and revises nothing."""
    notes = []
    dates, closes = prices.dates, prices.close
    for seen in journal.find("seen", **whose):
        old_dates, old_closes = np.frombuffer(seen["dates"], "<M8[D]"), np.frombuffer(seen["closes"], "<f8")
        common, old, new = np.intersect1d(old_dates, dates, return_indices=True)
        with np.errstate(all="ignore"):
            drift = np.diff(np.log(np.abs(closes[new] / old_closes[old])))
        odd = np.setxor1d(old_dates[old_dates <= dates[-1]], dates[dates <= old_dates[-1]])
        if len(revised := np.union1d(common[1:][np.abs(drift) > NOISE], odd)):
            notes.append(
                f"Prices were revised: the move differs, or the bar came or went, on {counted(len(revised), 'day')} "
                f"({some(revised)}). The recorded calls stand."
            )
            journal.add("revisions", **whose, text=notes[-1], recorded_at=stamp)
        elif dates[-1] <= old_dates[-1]:
            return []
    journal.add("seen", **whose, dates=dates.astype("<M8[D]").tobytes(), closes=closes.astype("<f8").tobytes())
    return notes


def note_outcomes(journal: Journal, whose: dict[str, str], prices: Prices, stamp: str) -> None:
    """Score every call on this source whose next bar has come, in older records too."""
    directions = outcomes_of(prices.close)
    for record in journal.find("records", **whose):
        for call in journal.calls(record["id"]):
            row = int(np.searchsorted(prices.dates, day := np.datetime64(call["as_of"])))
            if row + 1 >= len(prices) or prices.dates[row] != day or prices.close[row] <= 0:
                continue
            following = prices.dates[row + 1].item()
            if (call["outcome_date"], call["direction"]) != (str(following), directions[row]):
                journal.add(
                    "outcomes",
                    record=record["id"],
                    as_of=call["as_of"],
                    date=str(following),
                    move=float(prices.close[row + 1] / prices.close[row] - 1),
                    direction=int(directions[row]),
                    late=_is_late(call, following, prices),
                    recorded_at=stamp,
                )


def _is_late(call: Row, following: date, prices: Prices) -> bool:
    """A file does not say when its market closes, so its outcome counts as known from noon of that day."""
    recorded, session = datetime.fromisoformat(call["recorded_at"]), prices.origin.session
    known = close_of(following, *session) if session else datetime.combine(following, NOON, recorded.tzinfo)
    return bool(call["had_later_bars"]) or recorded >= known


def history(path: Path, wanted: Collection[str] = ()) -> dict[str, Any]:
    """Every record with its calls and hit rate, or only those whose symbol or source is `wanted`."""
    names = {name.casefold() for name in wanted}
    with open_journal(path, writing=False) as journal:
        records = [
            _scored(journal, record)
            for record in journal.find("records")
            if not names or names & {record["symbol"].casefold(), record["source"].casefold()}
        ]
    return {"records": records, "journal": str(path)}


def _scored(journal: Journal, record: Row) -> Row:
    calls = []
    for call in journal.calls(record["id"]):
        sign = (0, 1, -1)[ACTIONS.tolist().index(call["action"])]
        result = "pending" if call["direction"] is None else result_of(sign, call["direction"])
        late = bool(call["late"] or call["had_later_bars"])
        calls.append({key: call[key] for key in CALL_COLUMNS} | {"result": result, "late": late})
    credit = {"hit": 1.0, "cash": 0.5, "miss": 0.0}
    points = [credit[call["result"]] for call in calls if call["result"] in credit and not call["late"]]
    whose = {key: record[key] for key in ("symbol", "source")}
    began = datetime.fromisoformat(record["recorded_at"])
    revisions = [
        each for each in journal.find("revisions", **whose) if datetime.fromisoformat(each["recorded_at"]) >= began
    ]
    return {
        "record": record["id"],
        **whose,
        "start": record["start"],
        "settings": json.loads(record["settings"]),
        "experts": len(json.loads(record["pool"])),
        "code": record["code"],
        "recorded_at": record["recorded_at"],
        "scored": len(points),
        "hit_rate": sum(points) / len(points) if points else None,
        "late": sum(call["late"] for call in calls),
        "calls": calls,
        "revisions": [f"{each['recorded_at'][:10]}: {each['text']}" for each in revisions],
    }
