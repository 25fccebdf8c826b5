"""Results as the JSON documents that the manual describes."""

from dataclasses import replace
from typing import Any

from rwma_backtest.output import plain
from rwma_backtest.report import calls, sentences
from rwma_backtest.report.choices import HINDSIGHT_REMINDER
from rwma_backtest.results.comparison import AFTER, BEFORE, WHOLE, Comparison, Scores
from rwma_backtest.results.explanation import Explanation
from rwma_backtest.results.summary import Call, Figures, Summary

Document = dict[str, Any]  # in the types of strict JSON


def summary_document(summary: Summary) -> Document:
    """`rwma run --json`, for one account."""
    document = _shared(summary)
    document["learner"] |= {"draw": summary.assumptions.draw, "sleeping": summary.assumptions.sleeping}
    trips = summary.round_trips
    document["learner"] |= plain({**vars(trips["all"]), "long": trips["long"], "short": trips["short"]})
    if summary.universe:
        document |= {name: dict(getattr(summary, name)) for name in ("weights", "parts", "failed")}
        document["universe"] = list(summary.universe)
    assert summary.next_call
    return document | {
        "scored_days": summary.scored_days,
        "next": call_document(summary.next_call),
        "fills": dict(summary.assumptions.fills),
    }


def call_document(call: Call) -> Document:
    document = plain(replace(call, by_symbol={}))
    del document["held_target"]  # it only serves the instruction's words
    if call.by_symbol:
        document["by_symbol"] = {name: _symbols_call(each) for name, each in call.by_symbol.items()}
    else:
        del document["by_symbol"], document["following"]
        for leader in document["leaders"]:
            del leader["targets"]
    return document | {"instruction": calls.instruction(call)}


def _symbols_call(call: Call) -> Document:
    """One symbol of a joint run, without what all share."""
    return plain({name: getattr(call, name) for name in ("action", "p_up", "p_down", "position", "held", "order")})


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
    best_keys = ("best_across_all",) if summary.members else ("best_by_hit_rate", "best_by_return")
    document = {
        **_heading(summary),
        **{key: _row(summary.rows[key]) for key in best_keys},
        "buy_and_hold": _scores(comparison.holding),
        "best_expert": _scores(comparison.best_expert),
        "rows": [vars(choice) | _scores(scores) for choice, scores in comparison.choices.items()],
        "reminder": HINDSIGHT_REMINDER,
        "assumptions": sentences.trading_assumptions(summary.assumptions),
        "warnings": summary.warnings,
        "failed": dict(summary.failed),
    }
    if comparison.test_from:
        winner = comparison.ranked(BEFORE)[0]
        document["test_from"] = comparison.test_from
        document["earlier_winner"] = vars(winner) | {"later_rank": comparison.rank(winner, AFTER)}
    return plain(document)


def _scores(scores: Scores) -> Document:
    """The whole window's figures at the top level, and each part's under its name."""
    periods = {
        period: _row(score.figures) | {"expected_hit_rate": score.expected_hit_rate, "cagr_band": score.cagr_band}
        for period, score in scores.items()
    }
    return periods.pop(WHOLE) | periods


def explanation_document(explanation: Explanation) -> Document:
    """`rwma explain --json`. The call's own fields stand at the top level."""
    document = plain(explanation)
    del document["call"]
    if not explanation.call.by_symbol:
        (trade,) = document.pop("trades") or [None]
        document["trade"] = trade and {key: value for key, value in trade.items() if key != "symbol"}
    call = call_document(explanation.call)
    return {"date": call.pop("as_of"), "experts": call.pop("leaders"), **call, **document}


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
