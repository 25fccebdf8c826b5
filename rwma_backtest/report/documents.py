"""Results as the JSON documents that the manual describes."""

from dataclasses import asdict
from typing import Any

from rwma_backtest.output import plain
from rwma_backtest.report import sentences
from rwma_backtest.results.comparison import Comparison
from rwma_backtest.results.explanation import Explanation
from rwma_backtest.results.summary import Figures, Summary

Document = dict[str, Any]  # in the types of strict JSON


def summary_document(summary: Summary) -> Document:
    """`rwma run --json`, for one symbol."""
    document = _shared(summary)
    document["learner"] |= {"draw": summary.assumptions.draw, "sleeping": summary.assumptions.sleeping}
    return document | plain(
        {"scored_days": summary.scored_days, "next": summary.next_call, "fills": dict(summary.assumptions.fills)}
    )


def portfolio_document(summary: Summary) -> Document:
    """`rwma run --json`, for several."""
    return {
        "portfolio": _shared(summary) | {"weights": dict(summary.weights)},
        "symbols": {name: summary_document(member) for name, member in summary.members.items()},
        "failed": dict(summary.failed),
    }


def comparison_document(comparison: Comparison) -> Document:
    """`rwma compare --json`."""
    summary = comparison.summary
    rows = [
        {**{key: value for key, value in vars(choice).items() if key != "figures"}, **_row(choice.figures)}
        for choice in comparison.choices
    ]
    return plain(
        {
            **_heading(summary),
            **{key: _row(summary.rows[key]) for key in ("best_by_hit_rate", "best_by_return", "buy_and_hold")},
            "rows": rows,
            "reminder": sentences.HINDSIGHT_REMINDER,
            "assumptions": sentences.trading_assumptions(summary.assumptions),
            "warnings": summary.warnings,
        }
    )


def explanation_document(explanation: Explanation) -> Document:
    """`rwma explain --json`. The call's own fields stand at the top level."""
    document = asdict(explanation)
    call = document.pop("call")
    return plain({"date": call.pop("as_of"), "experts": call.pop("leaders"), **call, **document})


def _heading(summary: Summary) -> Document:
    return {
        "symbol": summary.symbol,
        "start": summary.start,
        "end": summary.end,
        "bars": summary.bars,
        "experts": summary.experts,
        "plugins": summary.plugins,
    }


def _shared(summary: Summary) -> Document:
    """The keys that one symbol and a portfolio both have."""
    rows = {key: _row(figures) for key, figures in summary.rows.items()}
    rows["learner"]["band"] = summary.band
    return plain(
        {
            **_heading(summary),
            "verdict": sentences.verdict(summary),
            "alarms": summary.alarms,
            **rows,
            "assumptions": sentences.assumptions(summary),
            "warnings": summary.warnings,
            "data_hash": summary.data_hash,
            "command": summary.command,
        }
    )


def _row(figures: Figures) -> Document:
    """A figure that does not apply to this row has no key."""
    row = {name: value for name, value in vars(figures).items() if value is not None and name != "guarantee"}
    if figures.guarantee:
        row |= vars(figures.guarantee)
        if figures.guarantee.shortfall is None:
            del row["shortfall"]
    return row
